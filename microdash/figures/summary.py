"""A summary's answers, each with one small figure."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from textwrap import shorten

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from microdash.figures import quality, theme, verdict
from microdash.figures.blocks import Block, Finding, Focus, Plot, View
from microdash.figures.theme import ACCENT, MUTED, figure, named, percent
from microdash.studies.framework.result import Result
from microdash.studies.summary.answers import Answer

Parts = Mapping[str, Result]
_HEIGHT, _MOST_BARS = 205, 10


def _bars(values: pd.Series, names: pd.Series, shades: list[str], title: str, **layout: object) -> Figure:
    bars = theme.bars(values.to_numpy(), "", "", hoverinfo="x") | {"marker": {"color": shades}}
    axes = {"xaxis": percent(title), "yaxis": named(names, 22, reverse=True, tickfont={"size": 10})}
    return figure([bars], _HEIGHT, **axes, **layout)


def _difference(parts: Parts) -> Plot | None:
    return verdict.permutations(parts["verdict"]) if parts["verdict"]["summary"]["p_value"].notna().all() else None


def _error(parts: Parts) -> Plot | None:
    summary = parts["compare"]["summary"].dropna(subset="balanced_error")
    best = summary.sort_values(["balanced_error", "mean_error"]).head(_MOST_BARS)
    if best.empty:
        return None
    shades, guessing = (
        np.where(best["winner"], ACCENT, MUTED).tolist(),
        theme.upright(best["chance_error"].iloc[0], "guessing"),
    )
    plot = _bars(
        best["balanced_error"], best["method"], shades, "Balanced error", **guessing, margin={"t": 20, "r": 30}
    )
    return Plot("classifiers", f"The best {len(best)} classifiers", plot)


def _panel(parts: Parts) -> Plot | None:
    if "signature" not in parts:
        return None
    genes = parts["signature"]["panel"].drop_duplicates("gene").head(_MOST_BARS)
    names = (
        (genes["gene"] + " " + genes["description"]).str.strip().map(lambda name: shorten(name, 22, placeholder="…"))
    )
    plot = _bars(
        genes["share_chosen"],
        names.where(names != "…", genes["gene"]),
        [ACCENT] * len(genes),
        "Learning sets that chose it",
    )
    return Plot("panel", "The panel's weightiest genes", plot)


def _samples(parts: Parts) -> Plot | None:
    compared = parts["compare"]
    best, hardest = (
        compared["summary"].query("winner").iloc[0],
        compared["hardest"].query("error_rate > 0").head(_MOST_BARS),
    )
    if hardest.empty or not best["reported_high"] < best["chance_error"]:
        return None
    styles = {name: (short, shade) for name, short, shade in theme.class_styles(compared.data["classes"])}
    names = pd.Series([f"{sample} ({styles[own][0]})" for sample, own in hardest[["sample", "class"]].to_numpy()])
    plot = _bars(hardest["error_rate"], names, [styles[own][1] for own in hardest["class"]], "Called wrongly")
    return Plot("hardest", "The hardest samples", plot)


def _next(parts: Parts) -> Plot | None:
    if parts["verdict"]["summary"]["p_value"].isna().all():
        return None
    plot = verdict.learning_curve(parts["verdict"])
    plot.figure.layout.showlegend = False
    return plot


_FIGURES: dict[str, Callable[[Parts], Plot | None]] = {
    "quality": lambda parts: quality.overview(parts["quality"]),
    "difference": _difference,
    "error": _error,
    "panel": _panel,
    "samples": _samples,
    "next": _next,
}


def findings(answers: Iterable[Answer], parts: Parts) -> list[Finding]:
    found = []
    for answer in answers:
        if plot := _FIGURES[answer.topic](parts):
            plot.figure.layout.height = _HEIGHT
        found.append(Finding(*answer, plot and replace(plot, name=f"summary-{answer.topic}")))
    return found


def _answers(result: Result, focus: Focus) -> list[Block]:
    return list(
        findings(
            (Answer(*row) for row in result["answers"][list(Answer._fields)].itertuples(index=False)), result.parts
        )
    )


VIEWS = [View("answers", "Answers", _answers)]
