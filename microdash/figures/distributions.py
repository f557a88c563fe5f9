"""Distributions of genes and samples, and error against the number of genes: figures 8, 9 and 18 of Dudoit et al."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from microdash.core.pipeline import Values
from microdash.figures import theme
from microdash.figures.theme import colour, figure, line, named, percent, plain, titled

_MOST_SAMPLES, _MOST_GENES = 60, 5000


def gene_by_class(values: np.ndarray, y: np.ndarray, classes: Sequence[str], ids: Sequence[str]) -> go.Figure:
    boxes = [
        {
            "type": "box",
            "x0": k,
            "y": values[y == k],
            "text": [plain(ids[i]) for i in np.flatnonzero(y == k).tolist()],
            "boxpoints": "all",
            "pointpos": 0,
            "jitter": 0.6,
            "marker": {"color": colour(k), "size": 5},
            "line": {"width": 1},
            "hoveron": "points",
            "hovertemplate": "%{text}: %{y:.2f}<extra></extra>",
        }
        for k in range(len(classes))
    ]
    return figure(boxes, 300, xaxis=named(classes, 16), yaxis=titled("Prepared expression"), showlegend=False)


def gene_quartiles(x: np.ndarray, y: np.ndarray, classes: Sequence[str], genes: Sequence[str]) -> go.Figure:
    traces = []
    for k, name in enumerate(theme.distinct(classes)):
        low, median, high = np.quantile(x[y == k], [0.25, 0.5, 0.75], axis=0)
        bars = {"array": high - median, "arrayminus": median - low, "width": 0, "color": colour(k)}
        places = np.arange(len(genes)) + 0.6 * ((k + 0.5) / len(classes) - 0.5)
        labels = [f"{gene} in {name}: {value:.2f}" for gene, value in zip(genes, median, strict=True)]
        traces.append(theme.dots(places, median, name, colour(k), labels, error_y=bars, customdata=list(genes)))
    return figure(
        traces,
        288 + 6 * len(classes),
        xaxis=named(genes, 14),
        yaxis=titled("Prepared expression"),
        legend=theme.LEGEND_ABOVE,
    )


def sample_spreads(values: Values, ids: Sequence[str]) -> go.Figure:
    """A box for each sample, with whiskers at the 1st and 99th percentiles. A large matrix is thinned."""
    rows = np.unique(np.linspace(0, len(ids) - 1, _MOST_SAMPLES).astype(int))
    some = values.take(np.arange(0, values.shape[1], values.shape[1] // _MOST_GENES + 1))[rows]
    ordered, counts = np.sort(some, axis=1), (~np.isnan(some)).sum(1)
    parts = {"lowerfence": 0.01, "q1": 0.25, "median": 0.5, "q3": 0.75, "upperfence": 0.99}
    box = {name: ordered[np.arange(len(rows)), (share * (counts - 1)).astype(int)] for name, share in parts.items()}
    trace = {"type": "box", "x": np.arange(len(rows)), **box, "marker": {"color": theme.ACCENT}, "line": {"width": 1}}
    samples = titled("Samples", **named([ids[row] for row in rows], showticklabels=False))
    return figure([trace | {"hoverinfo": "x+y"}], 260, xaxis=samples, yaxis=titled("Value"))


def error_curves(curves: pd.DataFrame, column: str, count: int) -> go.Figure:
    by_method = curves.groupby("method", sort=False)
    lines = [
        line(rows["genes"], rows[column], str(title), colour(place)) for place, (title, rows) in enumerate(by_method)
    ]
    top = 1.05 * max(curves["balanced_error"].max(), 0.05)
    return figure(
        lines,
        360,
        xaxis=titled("Genes", type="log", tickvals=[1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]),
        yaxis=percent("Balanced error", range=[-0.02 * top, top]),
        **theme.upright(count),
        legend=theme.LEGEND_ABOVE,
    )
