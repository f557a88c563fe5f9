"""A result as one HTML file that works offline."""

import json
from functools import cache
from html import escape

from plotly.graph_objects import Figure
from plotly.offline import get_plotlyjs

from microdash.bundled import ASSETS
from microdash.figures import (
    comparison,
    estimates,
    gene_sets,
    prediction,
    quality,
    samples,
    signature,
    simulations,
    verdict,
    volcano,
)
from microdash.figures.blocks import Block, Plot, Table, Text, View
from microdash.figures.tables import as_text
from microdash.figures.theme import CONFIG, titled_copy
from microdash.studies.framework.result import Result
from microdash.studies.framework.study import STUDIES

_VIEWS: dict[str, list[View]] = {
    "quality": quality.VIEWS,
    "verdict": verdict.VIEWS,
    "estimate": estimates.VIEWS,
    "search": gene_sets.VIEWS,
    "signature": signature.VIEWS,
    "genes": volcano.VIEWS,
    **simulations.VIEWS,
}
# The report may run its own scripts, and reach nothing.
POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:"

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}"><link rel="icon" href="data:,">
<title>{title}</title><style>{style}</style></head>
<body class="report"><h1>{title}</h1><p class="lead">{answer}</p><p class="caption basis">{basis}</p>{notes}
<div class="blocks">{blocks}</div>
<h2>Methods</h2><p>{methods}</p>
<h2>To repeat this</h2><pre>{command}</pre><p class="caption">{versions}</p>
<script>{plotly}</script>
<script>for (const plot of document.querySelectorAll("[data-figure]"))
  Plotly.newPlot(plot, {{...JSON.parse(plot.dataset.figure), config: {config}}});</script>
</body></html>
"""


@cache
def _plotly() -> str:
    return get_plotlyjs()


def _html(block: Block) -> str:
    if isinstance(block, Text):
        heading = f"<h2>{escape(block.heading)}</h2>" if block.heading else ""
        return f'<div class="text{" warning" * block.warning}">{heading}<p>{escape(block.text)}</p></div>'
    if isinstance(block, Plot):
        content = f'<div data-figure="{escape(block.figure.to_json(validate=False))}"></div>'
    elif isinstance(block, Table):
        content = (
            f'<div class="scroll">{as_text(block.frame.head(block.most_rows)).to_html(index=False, border=0)}</div>'
        )
        if len(block.frame) > block.most_rows:
            content += f'<p class="caption">The first {block.most_rows:,} of {len(block.frame):,} rows.</p>'
    else:
        return ""
    caption = f'<p class="caption">{escape(block.caption)}</p>'
    return f'<section class="card{" half" * block.half}"><h3>{escape(block.title)}</h3>{content}{caption}</section>'


def views_of(result: Result) -> list[View]:
    if result.kind == "compare":
        return comparison.views(result) + samples.VIEWS
    return prediction.views(result) if result.kind in ("train", "predict", "validate") else _VIEWS[result.kind]


def _blocks(result: Result) -> list[Block]:
    return [block for view in views_of(result) for block in view.blocks(result, {})]


def figures(result: Result) -> dict[str, Figure]:
    return {block.name: titled_copy(block.figure, block.title) for block in _blocks(result) if isinstance(block, Plot)}


def report(result: Result) -> str:
    title = STUDIES[result.kind].title if result.kind in STUDIES else "Prediction"
    if result.data:
        title += f": {result.data['name']}" + f", by {result.data['label']}" * bool(result.data["label"])
    if result.kind == "validate":
        title += f", in {result.data['called']}"
    return _PAGE.format(
        policy=POLICY,
        title=escape(title),
        style=(ASSETS / "content.css").read_text("utf-8"),
        answer=escape(result.answer),
        basis=escape(result.basis),
        notes="".join(f'<p class="note">{escape(note)}</p>' for note in result.notes),
        blocks="".join(map(_html, _blocks(result))),
        methods=escape(result.methods),
        command=escape(result.command),
        versions=escape(", ".join(f"{name} {version}" for name, version in result.versions.items())),
        plotly=_plotly(),
        config=json.dumps(CONFIG | {"displayModeBar": "hover"}),
    )
