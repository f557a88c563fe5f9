"""Calls for new samples, and how they compare with the samples' labels."""

import numpy as np
import pandas as pd

from microdash.figures import curves, theme
from microdash.figures.blocks import Block, Focus, Plot, Table, View, chosen
from microdash.figures.tables import wide, with_interval
from microdash.studies.framework.result import Result

_MOST_BARS = 150
_COHORTS = {"learning": "Learning cohort", "new": "New cohort"}


def _calls(result: Result, focus: Focus) -> list[Block]:
    calls, classes = result["calls"], list(result.data["classes"])
    measure = "probability" if "probability" in calls and calls["probability"].notna().all() else "vote"
    votes = wide(result["votes"], measure, **{"sample": calls["sample"], "class": classes})
    order = np.lexsort((-votes.max(1), votes.argmax(1), calls["unlike_training"]))
    is_unlike = calls["unlike_training"].to_numpy()[order]
    traces = [
        theme.bars(votes[order, k], short, shade, "y")
        for k, (_, short, shade) in enumerate(theme.class_styles(classes))
    ]
    if is_unlike.any():
        for bars in traces:
            bars["marker"]["opacity"] = np.where(is_unlike, 0.25, 1)
        places, names = np.flatnonzero(is_unlike), calls["sample"].to_numpy()[order][is_unlike]
        mark = {"symbol": "x", "color": theme.WARNING, "size": 8}
        traces.append(
            theme.dots(places, np.full(len(places), 1.05), "Unlike the training data", "", names, marker=mark)
        )
    ticks: theme.Attributes = {"showticklabels": len(calls) <= 60, "tickangle": -90, "tickfont": {"size": 9}}
    samples = theme.titled("Samples, by call", **theme.named(calls["sample"].iloc[order], 16, **ticks))
    gap = 0.15 if len(calls) <= _MOST_BARS else 0
    plot = theme.figure(
        traces, 320, xaxis=samples, yaxis=theme.percent(measure.capitalize()), barmode="stack", bargap=gap
    )
    about = (
        f"No call: the best class has a {measure} under {result.spec['threshold']:.0%}, or the sample is unlike the "
        "training data. The vote is the classifier's own, which can be near 100% even when it is wrong. Distance is to "
        "the nearest class, where a usual training sample has 1."
    )
    unused = [column for column in ("share_missing", "in_training", "unlike_training") if not calls[column].any()]
    table = calls.drop(columns=unused).dropna(axis="columns", how="all")
    return [Plot("votes", f"Each class's {measure}", plot), Table("calls", "Calls", table, about, most_rows=5000)]


def _performance(result: Result, focus: Focus) -> list[Block]:
    blocks = _scores(result, focus) if "scores" in result else []
    classes, positive = list(result.data["classes"]), result.data["positive"]
    rows = pd.concat([result[name] for name in ("summary", "internal") if name in result])
    table = {
        "cohort": ["New", "Learning, cross-validated"][: len(rows)],
        "samples": rows["samples"].to_numpy(),
        "balanced_error": with_interval(rows, "balanced_error", ".0%", "balanced"),
        "auc": with_interval(rows, "auc", ".2f"),
        **{name: with_interval(rows, name, ".0%") for name in ("sensitivity", "specificity")},
        "brier": rows["brier"].to_numpy(),
    }
    about = (
        f"With 95% intervals. Sensitivity and specificity are for {positive}. Every sample counts as its best class."
    )
    blocks.insert(0, Table("summary", "Performance", pd.DataFrame(table), about))
    if "roc" in result:
        own = result["summary"].iloc[0]
        cut_off = theme.dots(
            [1 - own["specificity"]], [own["sensitivity"]], "At the cut-off", theme.WARNING, ["At the cut-off"], 10
        )
        plot = curves.roc({"New samples": result["roc"]}, [cut_off])
        blocks.append(Plot("roc", f"ROC for {positive}", plot, "With a 95% band.", True))
    if "calibration" in result:
        plot = curves.calibration(result["calibration"], positive if len(classes) == 2 else "a class")
        blocks.append(Plot("calibration", "Do the probabilities come true?", plot, curves.ABOUT_CALIBRATION, True))
    counts = wide(result["confusion"], "count", **{"class": classes, "call": classes}).astype(int)
    confusion = pd.DataFrame(counts, columns=[f"Best class: {name}" for name in classes])
    confusion.insert(0, "true_class", classes)
    return [*blocks, Table("confusion", "Confusion table", confusion)]


def _scores(result: Result, focus: Focus) -> list[Block]:
    scores, names = result["scores"], result["scores"]["score_for"].unique().tolist()
    choice = chosen(focus, "score_for", "Score for", names, result.data["positive"])
    scores = scores[scores["score_for"] == choice.value]
    shades = {name: shade for name, _, shade in theme.class_styles(result.data["classes"])}
    rows: list[str] = []
    traces, rng = [], np.random.default_rng(0)
    for cohort, title in _COHORTS.items():
        for name, own in scores[scores["cohort"] == cohort].groupby("class"):
            heights = len(rows) + rng.uniform(-0.28, 0.28, len(own))
            traces.append(
                theme.dots(own["score"].to_numpy(), heights, "", shades.get(str(name), theme.MUTED), own["sample"], 6)
            )
            rows.append(f"{title}: {name or 'no label'}")
    axes = {"xaxis": theme.titled(f"Log odds of {choice.value}"), "yaxis": theme.named(rows, 44, reverse=True)}
    plot = theme.figure(
        traces, 90 + 44 * len(rows), **axes, **theme.upright(0, "even odds"), showlegend=False, margin={"t": 24}
    )
    about = (
        "The learning cohort's are cross-validated. Classes that stay apart but move together mean a shifted cut-off."
    )
    return [*[choice] * (len(names) > 1), Plot("scores", "Scores in both cohorts", plot, about)]


def _genes(result: Result, focus: Focus) -> list[Block]:
    titles = {"genes": "The model's genes", "matches": "The genes that the cohorts share"}
    return [Table(name, title, result[name]) for name, title in titles.items() if name in result]


def views(result: Result) -> list[View]:
    """Those that this result has something for."""
    every = {
        View("performance", "Performance", _performance): "confusion" in result,
        View("calls", "Calls", _calls): "calls" in result,
        View("scores", "Scores", _scores): "scores" in result and "confusion" not in result,
        View("genes", "Genes", _genes): "genes" in result,
    }
    return [view for view, applies in every.items() if applies]
