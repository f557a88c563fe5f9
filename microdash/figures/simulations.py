"""The simulations: figures 2, 3, 5, 6, 8 and 9 of Braga-Neto."""

from typing import Any

import numpy as np
from scipy.special import betaln, xlog1py, xlogy

from microdash.figures import theme
from microdash.figures.blocks import Block, Focus, Plot, Table, View, chosen
from microdash.figures.tables import wide
from microdash.figures.theme import Trace, colour, figure, line, panel_title, panels, percent, titled
from microdash.studies.framework.result import Result

_BELOW = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"}
_TITLED = {"t": 28}


def _stability(result: Result, focus: Focus) -> list[Block]:
    points, regions = result["points"], result["regions"].groupby(["title", "left_out"], sort=False)
    rules = len(result["summary"])
    traces: list[Trace] = []
    layout: dict[str, Any] = {"annotations": []}
    for (suffix, x, y), ((title, left_out), grid) in zip(
        panels(rules, len(regions) // rules, 0.02, 0.24 / rules), regions, strict=True
    ):
        axes = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
        xs, ys = np.unique(grid["x"]), np.unique(grid["y"])
        shades = {
            "colorscale": [[0, "#cce3f0"], [1, "#faeccc"]],
            "zmin": 0,
            "zmax": 1,
            "showscale": False,
            "hoverinfo": "skip",
        }
        traces.append(
            {"type": "heatmap", "x": xs, "y": ys, "z": wide(grid, "call", y=ys, x=xs).astype(np.int8), **shades, **axes}
        )
        gone = (points["sample"] == left_out).to_numpy()
        marker = {"color": [colour(k) for k in points["class"]], "size": np.where(gone, 12, 7), "opacity": 1}
        marker |= {
            "symbol": np.where(gone, "circle-open", "circle").tolist(),
            "line": {"width": np.where(gone, 2.5, 0)},
        }
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": points["x"].to_numpy(),
                "y": points["y"].to_numpy(),
                "marker": marker,
                "hoverinfo": "skip",
                **axes,
            }
        )
        layout[f"xaxis{suffix}"] = x | {"visible": False, "range": [xs[0], xs[-1]]}
        layout[f"yaxis{suffix}"] = y | {"visible": False, "range": [ys[0], ys[-1]]}
        layout["annotations"].append(panel_title(suffix, f"{grid['change'].iloc[0]:.0%} change" if left_out else title))
    caption = "Left: trained on all samples. Then without each of the three that matter most, drawn as open circles."
    return [
        Plot(
            "regions",
            "Decision regions",
            figure(traces, 30 + 195 * rules, **layout, showlegend=False, margin=_TITLED),
            caption,
        ),
        Table("summary", "Averaged over all data sets", result["summary"].drop(columns="classifier")),
    ]


def _peaking(result: Result, focus: Focus) -> list[Block]:
    summary = result["summary"]
    curves = (
        ("true_error", "True error", "solid"),
        ("bayes_error", "Bayes error", "dash"),
        ("apparent_error", "Apparent error", "dot"),
    )
    lines = [
        line(summary["genes"], summary[column], name, colour(k), dash) for k, (column, name, dash) in enumerate(curves)
    ]
    plot = figure(lines, 400, xaxis=titled("Genes"), yaxis=percent("Expected error"))
    return [Plot("peaking", "Error against number of genes", plot), Table("summary", "The figures", summary)]


def _learning(result: Result, focus: Focus) -> list[Block]:
    summary, bounds = result["summary"], result["bounds"]
    curves = [
        line(r["samples"], r["balanced_error"], str(t), colour(k))
        for k, (t, r) in enumerate(summary.groupby("title", sort=False))
    ]
    limits = [
        line(r["samples"], r["bound"], str(t), colour(k)) for k, (t, r) in enumerate(bounds.groupby("rule", sort=False))
    ]
    samples = titled("Learning samples")
    return [
        Plot(
            "learning",
            "Learning curves",
            figure(curves, 400, xaxis=samples, yaxis=percent("Balanced error", rangemode="normal"), showlegend=True),
        ),
        Plot(
            "vc-bound",
            "The VC bound on the design error",
            figure(limits, 240, xaxis=samples, yaxis=titled("Bound", rangemode="tozero")),
            "No error exceeds 1, so a bound above that says nothing.",
        ),
        Table("summary", "The figures", summary.drop(columns="classifier")),
    ]


def _beta_density(x: np.ndarray, a: float, b: float) -> np.ndarray:
    share = (x + 1) / 2
    return np.exp(xlogy(a - 1, share) + xlog1py(b - 1, -share) - betaln(a, b)) / 2


def _deviation(result: Result, focus: Focus) -> list[Block]:
    summary, deviations = result["summary"], result["deviations"]
    titles = summary["title"].unique().tolist()
    under = chosen(
        focus, "histogram", "Histogram of", titles, "Leave-one-out" if "Leave-one-out" in titles else titles[0]
    )
    reach = min(float((summary["bias"].abs() + 3 * np.sqrt(summary["variance"])).max()), 0.99)
    x, rules = np.linspace(-reach, reach, 120), summary.groupby("rule", sort=False)
    traces: list[Trace] = []
    layout: dict[str, Any] = {"annotations": []}
    for (suffix, across, up), (rule, rows) in zip(panels(1, len(rules)), rules, strict=True):
        axes = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
        for k, row in enumerate(rows.itertuples()):
            density = _beta_density(x, row.beta_a, row.beta_b)
            traces.append(
                line(
                    x,
                    density,
                    row.title,
                    colour(k),
                    mode="lines",
                    legendgroup=row.estimator,
                    showlegend=not suffix,
                    **axes,
                )
            )
            if row.title == under.value:
                own = deviations.loc[
                    (deviations["classifier"] == row.classifier) & (deviations["estimator"] == row.estimator),
                    "deviation",
                ]
                bars = {"type": "histogram", "x": own.to_numpy(), "histnorm": "probability density", "opacity": 0.25}
                traces.append(bars | {"marker": {"color": colour(k)}, "showlegend": False, "hoverinfo": "skip", **axes})
        layout[f"xaxis{suffix}"] = across | titled(
            "Estimate − truth", range=[-reach, reach], zeroline=True, zerolinecolor=theme.MUTED
        )
        layout[f"yaxis{suffix}"] = up | ({"matches": "y", "showticklabels": False} if suffix else titled("Density"))
        layout["annotations"].append(panel_title(suffix, rule))
    table = summary.merge(result["timing"])[["rule", "title", "bias", "variance", "rms", "milliseconds"]]
    caption = "Beta fits. A narrow curve is a steady estimator, and one centred on zero is unbiased."
    return [
        under,
        Plot(
            "deviation",
            "Deviation distributions",
            figure(traces, 440, **layout, legend=_BELOW, margin=_TITLED),
            caption,
        ),
        Table("summary", "Bias, variance, RMS and time", table),
    ]


def _discrete(result: Result, focus: Focus) -> list[Block]:
    sizes = result["summary"].groupby("samples")
    traces: list[Trace] = []
    layout: dict[str, Any] = {"annotations": []}
    for (suffix, across, up), (samples, rows) in zip(panels(1, len(sizes)), sizes, strict=True):
        for k, (title, own) in enumerate(rows.groupby("title", sort=False)):
            shared = {"legendgroup": title, "showlegend": not suffix, "xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
            traces.append(
                line(own["bins"], own["rms"], str(title), colour(k), "solid" if own["exact"].all() else "dot", **shared)
            )
        layout[f"xaxis{suffix}"] = across | titled("Bins")
        layout[f"yaxis{suffix}"] = up | ({"matches": "y", "showticklabels": False} if suffix else titled("RMS"))
        layout["annotations"].append(panel_title(suffix, f"{samples} samples"))
    plot = figure(traces, 420, **layout, legend=_BELOW, margin=_TITLED)
    return [
        Plot("discrete", "RMS against number of bins", plot, "Solid lines are exact, dotted ones Monte Carlo."),
        Table("summary", "The figures", result["summary"].drop(columns="estimator")),
    ]


VIEWS = {
    "stability": [View("regions", "Decision regions", _stability)],
    "peaking": [View("peaking", "Peaking", _peaking)],
    "learning": [View("learning", "Learning curves", _learning)],
    "deviation": [View("deviation", "Deviation", _deviation)],
    "discrete": [View("discrete", "Bins", _discrete)],
}
