"""Each sample's measures of quality, with the outliers marked."""

import numpy as np
import pandas as pd

from microdash.figures import theme
from microdash.figures.blocks import Block, Focus, Plot, Table, View
from microdash.figures.theme import Trace, figure, titled
from microdash.studies.framework.result import Result

_MOST_NAMED = 12


def _by_class(result: Result, x: np.ndarray, y: np.ndarray) -> list[Trace]:
    samples, traces = result["samples"], []
    for name, short, shade in [*theme.class_styles(result.data["classes"]), ("", "no class", theme.MUTED)]:
        if (own := (samples["class"] == name).to_numpy()).any():
            traces.append(theme.dots(x[own], y[own], short, shade, samples["sample"][own], 7))
    if (poor := samples["outlier"].to_numpy()).any():
        ring = {"symbol": "circle-open", "color": theme.WARNING, "size": 14, "line": {"width": 2}}
        names = {"mode": "markers+text", "textposition": "middle right", "textfont": {"size": 10}, "cliponaxis": False}
        more: theme.Attributes = names if poor.sum() <= _MOST_NAMED else {}
        traces.append(theme.dots(x[poor], y[poor], "stands out", "", samples["sample"][poor], marker=ring, **more))
    return traces


def _titles(result: Result) -> dict[str, str]:
    depths = {"read counts": "Reads", "logarithms": "Mean value", "Ct values": "Mean Ct, with its sign changed"}
    return {
        "depth": depths.get(result.data["values"], "Sum of values"),
        "detected": "Genes detected",
        "share_missing": "Share missing",
        "likeness": "Likeness",
        "controls": "Positive controls",
    }


def _axis(result: Result, measure: str) -> theme.Attributes:
    title, values = _titles(result)[measure], result["samples"][measure]
    if measure == "share_missing":
        return theme.percent(title)
    is_wide = measure == "depth" and 0 < 10 * values.min() < values.max()
    return titled(title, type="log", dtick=1) if is_wide else titled(title)


def overview(result: Result) -> Plot:
    samples = result["samples"]
    upward = "likeness" if samples["likeness"].notna().any() else "detected"
    traces = _by_class(result, samples["depth"].to_numpy(), samples[upward].to_numpy())
    axes = {"xaxis": _axis(result, "depth"), "yaxis": _axis(result, upward)}
    plot = figure(traces, 340, **axes, legend=theme.LEGEND_ABOVE, showlegend=True)
    return Plot(
        "quality",
        "Depth and likeness",
        plot,
        "Likeness is the correlation with the two nearest samples. A poor sample lies low, or far to the left.",
        half=True,
    )


def _components(result: Result) -> Plot:
    samples, shares = result["samples"], result["components"].set_index("component")["share_of_variance"]
    first, second = (titled(f"{name.title()} component, {shares[name]:.0%}") for name in ("first", "second"))
    traces = _by_class(result, samples["first"].to_numpy(), samples["second"].to_numpy())
    plot = figure(traces, 340, xaxis=first, yaxis=second, legend=theme.LEGEND_ABOVE, showlegend=True)
    return Plot(
        "components", "Principal components", plot, "Of all prepared genes. No label went into them.", half=True
    )


def _in_order(result: Result, measure: str) -> Plot:
    values: pd.Series = result["samples"][measure]
    traces = _by_class(result, np.arange(len(values)) + 1, values.to_numpy())
    plot = figure(traces, 240, xaxis=titled("Samples, as in the file"), yaxis=_axis(result, measure), showlegend=False)
    return Plot(measure.replace("_", "-"), _titles(result)[measure], plot, half=True)


def _blocks(result: Result, focus: Focus) -> list[Block]:
    samples = result["samples"]
    varied = [
        name for name in ("detected", "share_missing", "controls") if name in samples and samples[name].nunique() > 1
    ]
    table = samples.sort_values(["outlier", "likeness"], ascending=[False, True]).drop(
        columns=["outlier", "first", "second"]
    )
    about = (
        "Depth is the reads, or else the values' sum or mean. Likeness is the correlation with the two nearest "
        "samples. Exclude a sample for how it was measured, never for how it is called."
    )
    return [
        overview(result),
        *([_components(result)] if samples["first"].notna().any() else []),
        *(_in_order(result, measure) for measure in varied),
        Table("quality", "Samples, the poorest first", table, about),
    ]


VIEWS = [View("quality", "Quality", _blocks)]
