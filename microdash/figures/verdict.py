"""Each of the verdict's answers with its figure."""

import numpy as np
import pandas as pd

from microdash.figures import theme
from microdash.figures.blocks import Block, Focus, Plot, Table, Text, View
from microdash.figures.candidates import has_listed_genes
from microdash.figures.tables import wide
from microdash.figures.theme import ACCENT, MUTED, WARNING, figure, named, percent, titled, upright
from microdash.studies.framework.result import Result
from microdash.studies.verdict.confounding import ROLES
from microdash.studies.verdict.technical import MEASURES

_ABOVE = {"t": 24, "r": 40}


def permutations(result: Result) -> Plot:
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
    return Plot("permutations", "Errors on shuffled labels", plot)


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
        role = columns["role"].map(ROLES)
        table = (
            columns[["column"]]
            .assign(role=role)
            .join(columns[["association", "p_value", "error", "balanced_error", "chance_error"]])
        )
        about = "V runs from 0, unrelated to the class, to 1. The errors are for predicting the column from expression."
        blocks.append(Table("columns", "The other annotation", table, about))
    return blocks


def _shortcut(result: Result) -> list[Block]:
    if has_listed_genes(result["candidates"]):
        return []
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


def _technical(result: Result) -> list[Block]:
    technical, classes = result["technical"], list(result.data["classes"])
    medians = wide(technical, "median", **{"measure": MEASURES, "class": classes})
    table = pd.DataFrame(medians, columns=[f"Median: {name}" for name in theme.distinct(classes)])
    table.insert(0, "measure", [title.capitalize() for title in MEASURES.values()])
    table["p_value"] = wide(technical, "p_value", measure=MEASURES)
    return [
        Table("technical", "How well the samples were measured", table, "For logarithms, depth is a sample's mean.")
    ]


def learning_curve(result: Result) -> Plot:
    learning, traces = result["learning"], []
    if (forecast := result.get("forecast")) is not None:  # results of format 1 have none
        sizes = forecast["samples"]
        traces += [
            theme.band(sizes, forecast["interval_low"], forecast["interval_high"], "95% interval"),
            theme.line(sizes, forecast["balanced_error"], "Fitted curve", ACCENT, "dash", mode="lines"),
        ]
    traces.append(theme.line(learning["samples"], learning["balanced_error"], "Measured", ACCENT, mode="markers"))
    traces[-1]["marker"] = {"size": 8, "color": ACCENT}
    axes = {"xaxis": titled("Learning samples"), "yaxis": percent("Balanced error")}
    now = upright(sum(result.data["classes"].values()), "your samples")
    return Plot("learning", "Learning curve", figure(traces, 270, **axes, **now, margin={"t": 24}))


def _answers(result: Result, focus: Focus) -> list[Block]:
    figures = {"error": _error, "batch": _batch, "shortcut": _shortcut, "technical": _technical}
    figures |= {"chance": lambda result: [permutations(result)], "learning": lambda result: [learning_curve(result)]}
    blocks: list[Block] = []
    for row in result["answers"].itertuples():
        has_figure = row.topic in ("batch", "technical") or result["summary"]["balanced_error"].notna().all()
        blocks += [Text(row.answer, row.question, row.warning), *(figures[row.topic](result) if has_figure else ())]
    return blocks


VIEWS = [View("answers", "Answers", _answers)]
