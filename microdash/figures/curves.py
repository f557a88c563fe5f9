"""The square figures of a diagnostic test."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from microdash.figures import theme
from microdash.figures.theme import ACCENT, MUTED, Trace, line, percent

ABOUT_CALIBRATION = (
    "True probabilities lie on the diagonal. Larger dots hold more calls; bars are 95% intervals, and classes count "
    "equally."
)


def square(traces: list[Trace], across: str, up: str, diagonal: bool = True) -> go.Figure:
    unit = {"range": [-0.02, 1.02], "constrain": "domain", "dtick": 0.2}
    reference = line([0, 1], [0, 1], "", MUTED, "dot", mode="lines", showlegend=False, hoverinfo="skip")
    legend = theme.LEGEND_ABOVE | {"x": 0.5, "xanchor": "center"}
    axes = {"xaxis": percent(across, **unit), "yaxis": percent(up, **unit, scaleanchor="x")}
    return theme.figure([reference] * diagonal + traces, 380, **axes, legend=legend)


def roc(curves: dict[str, pd.DataFrame], marks: list[Trace] | None = None) -> go.Figure:
    """The first curve gets its band."""
    first = next(iter(curves.values()))
    band = theme.band(1 - first["specificity"], first["sensitivity_low"], first["sensitivity_high"], "95% band")
    lines = [
        line(
            [0, *(1 - own["specificity"])],
            [0, *own["sensitivity"]],
            name,
            theme.colour(place) if place else ACCENT,
            mode="lines",
        )
        for place, (name, own) in enumerate(curves.items())
    ]
    return square(
        [band | {"showlegend": False}, *lines, *(marks or [])], "False positives (1 − specificity)", "Sensitivity"
    )


def calibration(bins: pd.DataFrame, of: str) -> go.Figure:
    said, true = bins["probability"].to_numpy(), bins["share_true"].to_numpy()
    labels = [
        f"Said {row.probability:.0%}, true for {row.share_true:.0%}; {row.share_of_calls:.0%} of the calls"
        for row in bins.itertuples()
    ]
    bar = theme.whiskers(true, bins["share_low"].to_numpy(), bins["share_high"].to_numpy())
    points = theme.dots(said, true, "", ACCENT, labels, showlegend=False, error_y=bar)
    points["marker"]["size"] = (5 + 30 * bins["share_of_calls"] ** 0.5).to_numpy()
    return square([points], f"Probability of {of}", "How often it was so")


def confusion(counts: np.ndarray, classes: list[str]) -> go.Figure:
    """`counts` has a row for each true class."""
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    cells = {"type": "heatmap", "z": shares, "zmin": 0, "zmax": 1, "colorscale": theme.SEQUENTIAL, "showscale": False}
    cells |= {"xgap": 2, "ygap": 2, "texttemplate": "%{z:.0%}"}
    cells["hovertemplate"] = "%{y} called %{x}: %{z:.1%}<extra></extra>"
    return theme.figure(
        [cells],
        max(340, 140 + 32 * len(classes)),
        xaxis=theme.titled("Called", **theme.named(classes, 16)),
        yaxis=theme.titled("True class", **theme.named(classes, 16, reverse=True)),
    )
