"""Error estimators side by side."""

import numpy as np
import pandas as pd

from microdash.core.estimators import ESTIMATORS
from microdash.figures import theme
from microdash.figures.blocks import Block, Focus, Plot, Table, Text, View
from microdash.studies.framework.result import Result

_BLIND = (
    "These score the very samples that chose the genes, so they look far better than the truth. They hold only for "
    "genes fixed in advance: give a gene list from elsewhere to use them."
)


def _group(name: str, title: str, rows: pd.DataFrame, top: float, shade: str) -> list[Block]:
    places = np.arange(len(rows))
    bars = theme.bars(rows["balanced_error"].to_numpy(), "Balanced error", shade, width=0.6, hoverinfo="x")
    plain = theme.dots(rows["error"].to_numpy(), places, "Plain error", theme.INK, [f"{e:.1%}" for e in rows["error"]])
    axes = {
        "xaxis": theme.percent("Estimate", range=[0, top], tickformat=".1~%"),
        "yaxis": theme.named(rows["title"], 40, reverse=True),
    }
    table = rows[["title", "balanced_error", "error", "deviation_bound"]].dropna(axis="columns", how="all")
    table = table.assign(what_it_is=[ESTIMATORS[id].help for id in rows["estimator"]])
    return [
        Plot(name, title, theme.figure([bars, plain], 80 + 28 * len(rows), **axes)),
        Table(name, "The figures", table),
    ]


def _estimates(result: Result, focus: Focus) -> list[Block]:
    summary = result["summary"]
    top, valid = 1.1 * max(summary[["error", "balanced_error"]].max().max(), 0.02), summary["valid"]
    title = (
        "Estimates for the given genes"
        if result.spec["gene_list"]
        else "Estimates that choose the genes again each time"
    )
    blocks = _group("estimates", title, summary[valid], top, theme.ACCENT) if valid.any() else []
    if not valid.all():
        blocks.append(Text(_BLIND, "Only for genes fixed in advance", warning=True))
        blocks += _group("blind-estimates", "Estimates that cannot see the selection", summary[~valid], top, "#cbd2d9")
    return blocks


VIEWS = [View("estimates", "Estimates", _estimates)]
