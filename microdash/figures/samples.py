"""A comparison, sample by sample: figures 14 to 17 of Dudoit et al."""

import numpy as np
import pandas as pd

from microdash.core.classifiers.golub import WEAK_PREDICTION, prediction_strength
from microdash.errors import listing
from microdash.figures import theme
from microdash.figures.blocks import Block, Focus, Plot, Table, Text, View
from microdash.figures.candidates import has_listed_genes, leading_methods, method_choice
from microdash.figures.tables import wide
from microdash.figures.theme import dots, figure, line, named, percent
from microdash.studies.framework.result import Result

_MOST_TICKS = 75


def answer(result: Result) -> str:
    hardest = result["hardest"]
    missed = hardest[hardest["error_rate"] > 0]
    if missed.empty:
        return "Every sample was called correctly every time."
    text = f"The hardest samples, averaged over the classifiers, are {', '.join(missed['sample'].head(3))}."
    if len(suspects := hardest.loc[hardest["possibly_mislabelled"], "sample"]):
        text += (
            f" Check the label{'s' * (len(suspects) > 1)} of {listing(suspects, 5)}: "
            f"{'it looks' if len(suspects) == 1 else 'they look'} like another class."
        )
    if "poorly_measured" in hardest and len(poor := hardest.loc[hardest["poorly_measured"] != "", "sample"]):
        text += f" Poor measurement may explain the misses of {listing(poor, 5)}; see Quality, under Data."
    return text


def _sample_axis(ids: pd.Series, **axis: object) -> dict[str, object]:
    ticks: theme.Attributes = {"showticklabels": len(ids) <= _MOST_TICKS, "tickangle": -90, "tickfont": {"size": 9}}
    return theme.titled("Samples, by class", **named(ids, 14, **ticks), **axis)


def _votes(result: Result, focus: Focus) -> list[Block]:
    summary = result["summary"]
    # Ensembles' votes tell more than posterior probabilities, which are nearly always 0 or 1.
    voters = summary[summary["classifier"].isin(["bag", "mvn", "mvn_diagonal", "cpd", "boost", "forest"])]
    method = method_choice(
        result, focus, voters.sort_values(["balanced_error", "mean_error"])["method"].iloc[0] if len(voters) else None
    )
    rows = result["samples"][result["samples"]["method"] == method.value].sort_values("class", kind="stable")
    rows = rows.dropna(subset="error_rate").reset_index(drop=True)
    is_golub = rows["classifier"].iloc[0] == "golub"
    quartiles = rows[["vote_low", "vote_median", "vote_high"]].to_numpy(float)
    low, median, high = (prediction_strength(quartiles) if is_golub else quartiles).T
    traces = []
    for name, short, shade in theme.class_styles(result.data["classes"]):
        own = np.flatnonzero(rows["class"] == name)
        correct, ids = 1 - rows["error_rate"].to_numpy()[own], rows["sample"][own].tolist()
        labels = [f"{id}: {c:.0%} correct, median {m:.2f}" for id, c, m in zip(ids, correct, median[own], strict=True)]
        bars = {
            "array": (high - median)[own],
            "arrayminus": (median - low)[own],
            "width": 0,
            "color": shade,
            "thickness": 1.2,
        }
        shared = {"customdata": ids, "legendgroup": shade, "cliponaxis": False}
        traces += [
            dots(own, correct, short, shade, labels, yaxis="y2", **shared),
            dots(own, median[own], short, shade, labels, 6, error_y=bars, showlegend=False, **shared),
        ]
    weak = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": WEAK_PREDICTION, "y1": WEAK_PREDICTION}
    plot = figure(
        traces,
        470,
        xaxis=_sample_axis(rows["sample"]),
        yaxis=theme.titled(
            "Prediction strength" if is_golub else "Vote for the call", domain=[0, 0.46], range=[0, 1.03]
        ),
        yaxis2=percent("Called correctly", domain=[0.54, 1], range=[-0.03, 1.03]),
        shapes=[weak | {"line": {"dash": "dash", "color": theme.MUTED, "width": 1}}] if is_golub else [],
    )
    caption = "Above: the share of correct calls when a sample was tested. Below: the median and quartiles of its vote."
    caption += " Golub et al. make no call under the dashed line." if is_golub else ""
    about_list = (
        "Averaged over the classifiers; Golub's vote, which prepares samples differently, counts only when alone. "
        "Possibly mislabelled: most calls agree on one other class, "
        "the two classes stand well apart, and the sample lies among the others."
    )
    return [
        method,
        Plot("votes", f"Calls and votes: {method.value}", plot, caption, picks="sample"),
        Table("hardest", "Hardest samples", result["hardest"], about_list, picks="sample"),
    ]


def _error_map(result: Result, focus: Focus) -> list[Block]:
    samples, titles, classes = result["samples"], result["summary"]["method"], list(result.data["classes"])
    first = samples.drop_duplicates("sample").sort_values("class", kind="stable")
    errors = wide(samples, "error_rate", method=titles, sample=first["sample"])
    ids = first["sample"].tolist()
    cells = {"type": "heatmap", "z": errors, "zmin": 0, "zmax": 1, "customdata": [ids] * len(titles), "ygap": 1}
    cells |= {"colorscale": theme.SEQUENTIAL, "colorbar": theme.colour_bar("Error", tickformat=".0%", len=0.9)}
    cells |= {"hovertemplate": "%{x}, %{y}: %{z:.0%} wrong<extra></extra>"}
    strips = [
        dots(
            own,
            np.full(len(own), -1),
            short,
            shade,
            [name] * len(own),
            marker={"symbol": "square", "color": shade, "size": 8},
        )
        for name, short, shade in theme.class_styles(classes)
        for own in [np.flatnonzero(first["class"] == name)]
    ]
    plot = figure(
        [cells, *strips],
        190 + 24 * len(titles) + 8 * len(classes),
        xaxis=_sample_axis(first["sample"]),
        yaxis=named(titles, 36) | {"range": [len(titles) - 0.5, -1.5]},
        legend=theme.LEGEND_ABOVE,
    )
    caption = "A dark column is a sample that every classifier misses; a dark row is a weak classifier."
    table = samples.drop(columns=["classifier", "group"], errors="ignore").sort_values(
        "error_rate", ascending=False, kind="stable"
    )
    return [
        Plot("error-map", "Errors by sample and classifier", plot, caption, picks="sample"),
        Table("samples", "Every sample and classifier", table, picks="sample", most_rows=200),
    ]


def _threshold(result: Result, focus: Focus) -> list[Block]:
    by_method, thresholds = result["predictions"].groupby("method", observed=True), np.linspace(0, 1, 21)
    lines, tables = [], []
    for title, shade in leading_methods(result):
        rows = by_method.get_group(title)
        called = rows["vote"].to_numpy() >= thresholds[:, None] - 1e-6
        correct = (rows["class"] == rows["call"]).to_numpy()
        curve = pd.DataFrame({"method": title, "least_vote": thresholds, "share_called": called.mean(1)})
        curve = curve.assign(share_correct=(called & correct).sum(1) / np.maximum(called.sum(1), 1))[called.any(1)]
        tables.append(curve := curve.drop_duplicates("share_called", keep="last"))
        hover = "vote of at least %{customdata:.2f}: %{x} called, %{y} of them correct"
        lines.append(
            line(
                curve["share_called"],
                curve["share_correct"],
                title,
                shade,
                customdata=curve["least_vote"].tolist(),
                hovertemplate=hover,
            )
        )
    axes = {
        "xaxis": percent("Share of samples called", rangemode="normal"),
        "yaxis": percent("Correct among them", rangemode="normal"),
    }
    caption = (
        "From right to left, the vote needed for a call rises: fewer samples are called, and more of those calls are "
        "right."
    )
    return [
        Plot("threshold", "Accuracy against the share called", figure(lines, 400, **axes, showlegend=True), caption),
        Table("threshold", "At each threshold", pd.concat(tables)),
    ]


def one_sample(result: Result, sample: str) -> list[Block]:
    """What it was called and by whom, and its nearest neighbours."""
    rows = result["predictions"][result["predictions"]["sample"] == sample]
    titles, classes = result["summary"]["method"], list(result.data["classes"])
    tally = rows.groupby(["method", "call"], observed=True).size().rename("count").reset_index()
    counts = np.nan_to_num(wide(tally, "count", method=titles, call=classes))
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    bars = [
        theme.bars(shares[:, k], short, shade)
        for k, (_, short, shade) in enumerate(theme.class_styles(classes))
        if counts[:, k].any()
    ]
    axes = {"xaxis": percent("Share of its tests"), "yaxis": named(titles, 30, reverse=True)}
    plot = figure(bars, 90 + 20 * max(len(titles), len(bars)), **axes, barmode="stack", showlegend=True)
    neighbours = result["neighbours"][result["neighbours"]["sample"] == sample].drop(columns="sample")
    genes = "your listed genes" if has_listed_genes(result["summary"]) else "the best genes, chosen on all samples"
    return [
        Plot("calls", f"What {sample} was called", plot)
        if len(rows)
        else Text(f"{sample} was in no test set, so it has no calls."),
        Table("neighbours", "Its nearest neighbours", neighbours, f"Over {genes}."),
    ]


VIEWS = [
    View("votes", "Votes", _votes),
    View("map", "Error map", _error_map),
    View("threshold", "Vote threshold", _threshold),
]
