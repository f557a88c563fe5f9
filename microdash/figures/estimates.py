"""Error estimators side by side."""

import numpy as np
import pandas as pd

from microdash.core.estimators import ESTIMATORS
from microdash.figures import theme
from microdash.figures.blocks import Block, Focus, Plot, Table, Text, View
from microdash.studies.framework.result import Result

_BLIND = (
    "These also score the very samples that chose the genes and trained the rule, so they can look far better than "
    "the truth, even on noise. They hold for a linear rule on a few genes that were fixed in advance."
)


def _group(name: str, title: str, rows: pd.DataFrame, guessing: float, top: float, shade: str) -> list[Block]:
    places = np.arange(len(rows))
    bars = theme.bars(rows["balanced_error"].to_numpy(), "Balanced error", shade, width=0.6, hoverinfo="x")
    plain = theme.dots(rows["error"].to_numpy(), places, "Plain error", theme.INK, [f"{e:.1%}" for e in rows["error"]])
    axes = {
        "xaxis": theme.percent("Estimate", range=[0, top], tickformat=".1~%"),
        "yaxis": theme.named(
            rows["title"] + np.where(rows.get("report", False), " (report this)", ""), 44, reverse=True
        ),
    }
    table = rows[["title", "balanced_error", "error", "deviation_bound"]].dropna(axis="columns", how="all")
    table = table.assign(what_it_is=[ESTIMATORS[id].help for id in rows["estimator"]])
    return [
        Plot(
            name,
            title,
            theme.figure(
                [bars, plain], 90 + 28 * len(rows), **axes, **theme.upright(guessing, "guessing"), margin={"t": 24}
            ),
        ),
        Table(name, "The figures", table),
    ]


def _estimates(result: Result, focus: Focus) -> list[Block]:
    summary = result["summary"]
    guessing, valid = 1 - 1 / len(result.data["classes"]), summary["valid"]
    top = 1.08 * max(summary[["error", "balanced_error"]].max().max(), guessing)
    blocks = _group("estimates", "Fair estimates", summary[valid], guessing, top, theme.ACCENT) if valid.any() else []
    if not valid.all():
        blocks.append(Text(_BLIND, "Not for reporting", warning=True))
        blocks += _group("blind-estimates", "Optimistic estimates", summary[~valid], guessing, top, "#cbd2d9")
    return blocks


VIEWS = [View("estimates", "Estimates", _estimates)]
