"""A comparison's errors, classes and differences: figures 4 to 13 of Dudoit et al."""

import numpy as np
import pandas as pd

from microdash.core.discrimination import roc_table
from microdash.core.resampling import Design
from microdash.figures import batches, curves, theme, tuning
from microdash.figures.blocks import Block, Focus, Plot, Table, Text, View, chosen
from microdash.figures.candidates import leading_methods, method_choice
from microdash.figures.tables import wide
from microdash.figures.theme import colour, figure, line, named, percent, titled
from microdash.labels import positive_class
from microdash.studies.framework.result import Result

_MOST_DIFFERENCES, _FEWEST_FOR_A_BOX = 16, 5


def _errors(result: Result, focus: Focus) -> list[Block]:
    summary, splits = result["summary"], result["splits"]
    measures = ["Balanced error", "Error"] if summary["balanced_error"].notna().any() else ["Error"]
    measure = chosen(focus, "measure", "Plot the", measures, measures[0])
    balanced = measure.value == "Balanced error"
    column, boxed = "balanced_error" if balanced else "error", result.get("random_splits", splits)
    errors = wide(boxed, column, method=summary["method"], split=boxed["split"].unique())
    boxes = [
        {
            "type": "box",
            "orientation": "h",
            "x": errors[rows].ravel(),
            "y": rows.repeat(errors.shape[1]),
            "marker": {"color": shade, "size": 4},
            "line": {"width": 1.5},
            "boxmean": True,
            "width": 0.6,
            "hoverinfo": "x",
            "showlegend": False,
        }
        for rows, shade in (
            (np.flatnonzero(~summary["winner"]), theme.MUTED),
            (np.flatnonzero(summary["winner"]), theme.ACCENT),
        )
    ]
    if are_few := errors.shape[1] < _FEWEST_FOR_A_BOX:
        shades = np.where(summary["winner"], theme.ACCENT, theme.MUTED).repeat(errors.shape[1]).tolist()
        places, labels = np.arange(len(errors)).repeat(errors.shape[1]), [f"{own:.1%}" for own in errors.ravel()]
        boxes = [
            theme.dots(errors.ravel(), places, "", "", labels, marker={"color": shades, "size": 10}, showlegend=False)
        ]
    if boxed is not splits:
        fixed = wide(splits, column, method=summary["method"])
        marks = [f"The fixed split: {error:.1%}" for error in fixed]
        diamond = {"symbol": "diamond", "color": theme.WARNING, "size": 10}
        boxes.append(theme.dots(fixed, np.arange(len(fixed)), "", "", marks, marker=diamond, showlegend=False))
    guessing = summary["guessing_error"].iloc[0]
    by_chance = summary["chance_error"].iloc[0] if "chance_error" in summary else 1 - 1 / len(result.data["classes"])
    chance = theme.upright(by_chance if balanced else guessing, "guessing")
    plot = figure(
        boxes,
        90 + 30 * max(len(summary), 3),
        xaxis=percent(f"{measure.value} on the test set"),
        yaxis=named(summary["method"], 48, reverse=True),
        **chance,
        margin={"t": 24, "r": 30},
    )
    recall = wide(result["classes"], "recall", **{"method": summary["method"], "class": result.data["classes"]})
    table = summary.filter(["method", "balanced_error", "mean_error", "auc", "p_against_winner"]).assign(
        **{f"Recall: {name}": recall[:, k] for k, name in enumerate(theme.distinct(list(result.data["classes"])))}
    )
    about_boxes = (
        f"Each box holds {errors.shape[1]:,} test sets; the dashed line in it is the mean. "
        "The spread shows how the splits differ. It is not a confidence interval."
    )
    about_boxes = "Each dot is one test set." if are_few else about_boxes
    if boxed is not splits:
        about_boxes = f"Diamonds are the fixed split, and the rest are random splits of the same size. {about_boxes}"
    about_table = (
        f"Always guessing the largest class has an error of {guessing:.1%}. Balanced error counts every class equally. "
        "A classifier with p of 0.05 or more cannot be told apart from the best."
    )
    if "weight" in result["samples"]:
        about_table += " The plain error is across batches, which flatters it."
    blocks: list[Block] = [
        measure,
        Plot("errors", "Test errors", plot, about_boxes),
        Table("summary", "Classifiers, best first", table.sort_values(["balanced_error", "mean_error"]), about_table),
    ]
    return [*sweep, blocks[2], *blocks[:2]] if (sweep := _sweep(summary)) else blocks


def _sweep(summary: pd.DataFrame) -> list[Block]:
    summary = summary[summary["genes"] > 0]
    if summary["genes"].nunique() < 2:
        return []
    series = summary.sort_values("genes", kind="stable").groupby("series", sort=False)
    lines = [
        line(rows["genes"], rows["balanced_error"], str(title), colour(place))
        for place, (title, rows) in enumerate(series)
    ]
    genes = titled("Genes", type="log", tickvals=sorted(set(summary["genes"])))
    best = summary[summary["winner"]]
    ring = {"symbol": "circle-open", "color": theme.INK, "size": 16, "line": {"width": 2}}
    lines.append(
        theme.dots(best["genes"].tolist(), best["balanced_error"].tolist(), "The best", "", best["method"], marker=ring)
    )
    return [Plot("sweep", "Error against number of genes", figure(lines, xaxis=genes, yaxis=percent("Balanced error")))]


def _classes(result: Result, focus: Focus) -> list[Block]:
    method, classes = method_choice(result, focus), list(result.data["classes"])
    confusion = result["confusion"][result["confusion"]["method"] == method.value]
    counts = wide(confusion, "count", **{"class": classes, "call": classes})
    matrix = curves.confusion(counts, classes)
    two = len(classes) == 2
    blocks: list[Block] = [
        method,
        Plot("confusion", f"Confusion matrix: {method.value}", matrix, "Shares of each true class.", two),
    ]
    if two and counts.sum(1).all():
        positive = chosen(focus, "positive", "Positive class", classes, positive_class(result.data["classes"]))
        blocks = [positive, *blocks, _roc(result, method.value, positive.value)]
    return [*blocks, Table("confusion", "Calls over all splits", confusion[["class", "call", "count"]])]


def _roc(result: Result, method: str, positive: str) -> Plot:
    rows = result["predictions"][result["predictions"]["method"] == method]
    samples, is_positive = pd.factorize(rows["sample"])[0], (rows["class"] == positive).to_numpy()
    own = result["samples"].drop_duplicates("sample").set_index("sample").loc[rows["sample"].unique()]
    design = Design(
        (own["class"] == positive).to_numpy(int), own["group"].to_numpy() if "group" in own else np.arange(len(own))
    )
    weights = own["weight"].to_numpy()[samples] if "weight" in own else 1
    sign = 1 if positive == list(result.data["classes"])[1] else -1
    table = pd.DataFrame(roc_table(sign * rows["score"].to_numpy(float), samples, is_positive, design, weights=weights))
    return Plot(
        "roc", f"ROC for {positive}", curves.roc({method: table}), "Test scores of all splits, with a 95% band.", True
    )


def _differences(result: Result, focus: Focus) -> list[Block]:
    summary, pairs = result["summary"], result["differences"]
    titles = summary.sort_values(["balanced_error", "mean_error"]).head(_MOST_DIFFERENCES)["method"]
    if pairs["p_value"].isna().all():
        return [Text("There is no pair of classifiers to test.")]
    points = 100 * np.nan_to_num(wide(pairs, "difference", method_1=titles, method_2=titles))
    apart = wide(pairs, "p_value", method_1=titles, method_2=titles) < 0.05
    points, apart = points - points.T, apart + apart.T
    text = np.strings.add(
        np.where(np.abs(points) < 0.05, "0", np.strings.mod("%+.1f", points)), np.where(apart, "*", "")
    )
    np.fill_diagonal(text, "")
    cells = {
        "type": "heatmap",
        "z": points,
        "zmid": 0,
        "colorscale": theme.DIVERGING,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    cells |= {"text": text.tolist(), "hovertemplate": "%{y} less %{x}: %{text}<extra></extra>"}
    cells |= {"texttemplate": "%{text}"}
    plot = figure([cells], 200 + 26 * len(titles), xaxis=named(titles, 36), yaxis=named(titles, 36, reverse=True))
    caption = (
        "Balanced error of the row less that of the column, in points, on the shared splits. A star marks p under "
        "0.05, by the test that the methods name; pairs without one cannot be told apart."
    )
    caption += f" These are the best {len(titles)}; the table has all {len(summary)}." * (len(titles) < len(summary))
    return [
        Plot("differences", "Paired differences", plot, caption),
        Table("differences", "All pairs", pairs.sort_values("p_value")),
    ]


def _consistency(result: Result, focus: Focus) -> list[Block]:
    samples, levels = result["samples"].dropna(subset="error_rate").groupby("method"), np.linspace(0, 1, 101)
    lines = []
    for title, shade in leading_methods(result):
        correct = 1 - samples.get_group(title)["error_rate"].to_numpy()
        lines.append(line(levels, (correct >= levels[:, None] - 1e-9).mean(1), title, shade, mode="lines"))
    axes = {
        "xaxis": percent("Called correctly at least this often"),
        "yaxis": percent("Share of samples", rangemode="normal"),
    }
    caption = (
        "Of the splits that tested each sample. A curve that stays high on the right gets nearly every sample right "
        "every time. Dudoit et al. call this a survival plot."
    )
    return [
        Plot("consistency", "How reliably samples are called", figure(lines, 420, **axes, showlegend=True), caption)
    ]


_VIEWS = [
    View("errors", "Errors", _errors),
    View("consistency", "Consistency", _consistency),
    View("classes", "Classes", _classes),
    View("differences", "Differences", _differences),
    View("tuning", "Tuning and tree", tuning.blocks),
]


def views(result: Result) -> list[View]:
    return [*_VIEWS, *[View("batches", "Batches", batches.blocks)] * ("batches" in result)]
