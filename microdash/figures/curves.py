"""The square figures of a diagnostic test."""

import pandas as pd
import plotly.graph_objects as go

from microdash.figures import theme
from microdash.figures.theme import ACCENT, MUTED, Trace, line, percent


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
