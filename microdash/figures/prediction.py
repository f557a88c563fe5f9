"""Calls for new samples."""

import numpy as np

from microdash.figures import theme
from microdash.figures.blocks import Block, Focus, Plot, Table, View
from microdash.figures.tables import wide
from microdash.studies.framework.result import Result

_MOST_BARS = 150


def _calls(result: Result, focus: Focus) -> list[Block]:
    blocks: list[Block] = []
    if "calls" in result:
        calls, classes = result["calls"], list(result.data["classes"])
        measure = "probability" if "probability" in calls and calls["probability"].notna().all() else "vote"
        votes = wide(result["votes"], measure, **{"sample": calls["sample"], "class": classes})
        order = np.lexsort((-votes.max(1), votes.argmax(1)))
        bars = [
            theme.bars(votes[order, k], short, shade, "y")
            for k, (_, short, shade) in enumerate(theme.class_styles(classes))
        ]
        ticks: theme.Attributes = {"showticklabels": len(calls) <= 60, "tickangle": -90, "tickfont": {"size": 9}}
        samples = theme.titled("Samples, by call", **theme.named(calls["sample"].iloc[order], 16, **ticks))
        gap = 0.15 if len(calls) <= _MOST_BARS else 0
        plot = theme.figure(
            bars, 320, xaxis=samples, yaxis=theme.percent(measure.capitalize()), barmode="stack", bargap=gap
        )
        about = (
            f"No call: the best class has a {measure} under {result.spec['threshold']:.0%}. The vote is the "
            "classifier's own, which can be near 100% even when it is wrong. Distance is to the nearest class, where "
            "a usual training sample has 1."
        )
        unused = [column for column in ("share_missing", "in_training") if not calls[column].any()]
        blocks += [
            Plot("votes", f"Each class's {measure}", plot),
            Table(
                "calls", "Calls", calls.drop(columns=unused).dropna(axis="columns", how="all"), about, most_rows=5000
            ),
        ]
    if "genes" in result:
        blocks.append(Table("genes", "The model's genes", result["genes"]))
    return blocks


VIEWS = [View("calls", "Calls", _calls)]
