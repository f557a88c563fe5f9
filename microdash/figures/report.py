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
    summary,
    verdict,
    volcano,
)
from microdash.figures.blocks import Block, Finding, Plot, Table, Text, View
from microdash.figures.references import REFERENCES
from microdash.figures.tables import as_text
from microdash.figures.theme import CONFIG, titled_copy
from microdash.studies.framework.result import ANALYSE, Result
from microdash.studies.framework.study import STUDIES

_VIEWS: dict[str, list[View]] = {
    ANALYSE: summary.VIEWS,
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
{parts}<h2>Methods</h2><p>{methods}</p>{references}
<h2>To repeat this</h2><pre>{command}</pre><p class="caption">{versions}</p>
<script>{plotly}</script>
<script>for (const plot of document.querySelectorAll("[data-figure]"))
  Plotly.newPlot(plot, {{...JSON.parse(plot.dataset.figure), config: {config}}});</script>
</body></html>
"""


@cache
def _plotly() -> str:
    return get_plotlyjs()


def _placeholder(plot: Plot) -> str:
    return f'<div data-figure="{escape(plot.figure.to_json(validate=False))}"></div>'


def _html(block: Block) -> str:
    if isinstance(block, Text):
        heading = f"<h2>{escape(block.heading)}</h2>" if block.heading else ""
        return f'<div class="text{" warning" * block.warning}">{heading}<p>{escape(block.text)}</p></div>'
    if isinstance(block, Finding):
        words = f"<h3>{escape(block.question)}</h3><p>{escape(block.answer)}</p>"
        plot = _placeholder(block.plot) if block.plot else ""
        return f'<section class="card finding{" warning" * block.warning}">{words}{plot}</section>'
    if isinstance(block, Plot):
        content = _placeholder(block)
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
    plots = (block.plot if isinstance(block, Finding) else block for block in _blocks(result))
    own = {plot.name: titled_copy(plot.figure, plot.title) for plot in plots if isinstance(plot, Plot)}
    return own | {f"{kind}-{name}": plot for kind, part in result.parts.items() for name, plot in figures(part).items()}


def kind_title(kind: str) -> str:
    return STUDIES[kind].title if kind in STUDIES else "Summary" if kind == ANALYSE else "Prediction"


def _part(result: Result) -> str:
    blocks = "".join(map(_html, _blocks(result)))
    opening = f'<h2>{kind_title(result.kind)}</h2><p class="lead">{escape(result.answer)}</p>'
    return f'{opening}<div class="blocks">{blocks}</div>'


def report(result: Result) -> str:
    title = kind_title(result.kind)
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
        parts="".join(map(_part, result.parts.values())),
        references=f"<h2>References</h2>{''.join(f'<p>{escape(work)}</p>' for work in REFERENCES)}"
        * bool(result.parts),
        methods=escape(result.methods),
        command=escape(result.command),
        versions=escape(", ".join(f"{name} {version}" for name, version in result.versions.items())),
        plotly=_plotly(),
        config=json.dumps(CONFIG | {"displayModeBar": "hover"}),
    )
