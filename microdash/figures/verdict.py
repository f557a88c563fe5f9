"""Each of the verdict's answers with its figure."""

import numpy as np

from microdash.figures import theme
from microdash.figures.blocks import Block, Focus, Plot, Table, Text, View
from microdash.figures.tables import wide
from microdash.figures.theme import ACCENT, MUTED, WARNING, figure, named, percent, titled, upright
from microdash.studies.framework.result import Result

_ABOVE = {"t": 24, "r": 40}


def _chance(result: Result) -> list[Block]:
    null = {
        "type": "histogram",
        "x": result["permutations"]["balanced_error"].to_numpy(),
        "marker": {"color": "#9aa5b1"},
    }
    own = upright(result["summary"]["tested_error"].iloc[0], "your labels", ACCENT)
    plot = figure(
        [null | {"hoverinfo": "y"}],
        220,
        xaxis=percent("Balanced error"),
        yaxis=titled("Shuffles"),
        **own,
        margin=_ABOVE | {"l": 60},
    )
    return [Plot("permutations", "Errors on shuffled labels", plot)]


def _error(result: Result) -> list[Block]:
    summary, tried = result["summary"].iloc[0], result["candidates"]
    error, errors = summary["balanced_error"], tried["balanced_error"].to_numpy()
    bar = {
        "array": [summary["interval_high"] - error],
        "arrayminus": [error - summary["interval_low"]],
        "color": ACCENT,
    }
    traces = [
        theme.dots(
            errors,
            np.zeros(len(tried)),
            "",
            MUTED,
            [f"{m}: {e:.1%}" for m, e in zip(tried["method"], errors, strict=True)],
        ),
        theme.dots([error], [1], "", ACCENT, [f"{error:.1%}"], 12, error_x=bar),
    ]
    axes = {"xaxis": percent("Balanced error"), "yaxis": named(["Each try", "To report"], reverse=True)}
    plot = figure(traces, 170, **axes, **upright(summary["chance_error"], "guessing"), showlegend=False, margin=_ABOVE)
    return [Plot("reported-error", "The tries, and the figure to report", plot)]


def _batch(result: Result) -> list[Block]:
    blocks: list[Block] = []
    for place, (column, rows) in enumerate(result["batches"].groupby("column", sort=False)):
        levels = rows["batch"].unique().tolist()
        bars = [
            theme.bars(wide(rows[rows["class"] == name], "samples", batch=levels), short, shade)
            for name, short, shade in theme.class_styles(result.data["classes"])
        ]
        axes = {"xaxis": titled("Samples"), "yaxis": named(levels, reverse=True)}
        plot = figure(bars, 100 + 24 * len(levels) + 6 * len(bars), **axes, barmode="stack", legend=theme.LEGEND_ABOVE)
        blocks.append(Plot(f"batch-{place + 1}", f"Classes in each {column}", plot))
    if len(columns := result["columns"]):
        role = np.select(
            [columns["flagged"], columns["batch"], columns["nested"] & columns["association"].notna()],
            ["batch: confounded", "batch", "finer class label"],
            "",
        )
        table = (
            columns[["column"]]
            .assign(role=role.astype(object))
            .join(columns[["association", "p_value", "error", "balanced_error", "chance_error"]])
        )
        about = "V runs from 0, unrelated to the class, to 1. The errors are for predicting the column from expression."
        blocks.append(Table("columns", "The other annotation", table, about))
    return blocks


def _shortcut(result: Result) -> list[Block]:
    bars = [
        theme.bars(wide(result["shortcut"], column, labels=["true", "shuffled"]), name, shade)
        | {"texttemplate": "%{x:.1%}", "textposition": "outside", "cliponaxis": False, "hoverinfo": "skip"}
        for column, name, shade in (
            ("honest_error", "Genes chosen in each learning set", ACCENT),
            ("shortcut_error", "Genes chosen first", WARNING),
        )
    ]
    axes = {"xaxis": percent("Balanced error"), "yaxis": named(["Your labels", "Shuffled labels"], reverse=True)}
    return [
        Plot(
            "shortcut",
            "Honest error and the shortcut's",
            figure(bars, 220, **axes, legend=theme.LEGEND_ABOVE, margin={"r": 50}),
        )
    ]


def _learning(result: Result) -> list[Block]:
    curve = theme.line(result["learning"]["samples"], result["learning"]["balanced_error"], "", ACCENT, hoverinfo="x+y")
    return [
        Plot(
            "learning",
            "Learning curve",
            figure([curve], 240, xaxis=titled("Learning samples"), yaxis=percent("Balanced error")),
        )
    ]


def _answers(result: Result, focus: Focus) -> list[Block]:
    figures = {"chance": _chance, "error": _error, "batch": _batch, "shortcut": _shortcut, "learning": _learning}
    blocks: list[Block] = []
    for row in result["answers"].itertuples():
        blocks += [Text(row.answer, row.question, row.warning), *figures[row.topic](result)]
    return blocks


VIEWS = [View("answers", "Answers", _answers)]
