"""Heatmaps of samples, with annotation strips, and principal components: figures 1 to 3 of Dudoit et al."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from microdash.figures import theme
from microdash.figures.theme import Trace, colour, figure, named, plain

MOST_SAMPLES_DRAWN = 1500
_MOST_LEVELS = 16
_STRIP_PIXELS = 14
_KEY_LETTERS = 52
_MISSING = "#e4e7eb"


def _levels(column: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Sorted levels and each sample's, -1 if it has none. A measurement with many values is cut into quarters."""
    known, codes = column != "", np.full(len(column), -1)
    numbers = pd.to_numeric(column[known], errors="coerce")
    if len(set(column[known])) > _MOST_LEVELS and not np.isnan(numbers).any():
        edges = np.unique(np.quantile(numbers, [0.25, 0.5, 0.75, 1]))
        codes[known] = np.searchsorted(edges, numbers)
        return [f"up to {edge:.3g}" for edge in edges], codes
    levels, codes[known] = np.unique(column[known], return_inverse=True)
    return levels.tolist(), codes


def _with_strips(
    cells: Trace,
    ids: Sequence[str],
    strips: Mapping[str, np.ndarray],
    order: np.ndarray,
    height: int,
    yaxis: dict[str, Any],
) -> go.Figure:
    """`cells` has the samples `order` as its columns."""
    names, xaxis = theme.zoomable([ids[i] for i in order], 16)
    traces, key, colours_used = [cells | {"x": names}], [], 0
    for row, (name, column) in enumerate(strips.items()):
        levels, codes = _levels(column)
        shades = [_MISSING, *(colour(colours_used + k) for k in range(len(levels)))]
        colours_used += len(levels)
        scale = [[(place + end) / len(shades), shade] for place, shade in enumerate(shades) for end in (0, 1)]
        strip = {
            "type": "heatmap",
            "z": codes[order][None].astype(np.int16),
            "x": names,
            "y0": row,
            "yaxis": "y2",
            "ygap": 2,
        }
        strip |= {"zmin": -1.5, "zmax": len(levels) - 0.5, "colorscale": scale, "showscale": False}
        strip |= {"text": [[plain(value) for value in column[order]]], "hovertemplate": "%{x}: %{text}<extra></extra>"}
        traces.append(strip)
        key += _key_lines(name if len(strips) > 1 else "", levels, shades[1:])
    share, above = min(_STRIP_PIXELS * len(strips) / (height - 60), 0.4), 10 + 14 * len(key)
    corner = {"xref": "paper", "yref": "paper", "x": 0, "y": 1, "xanchor": "left", "yanchor": "bottom", "align": "left"}
    return figure(
        traces,
        height + above,
        xaxis=xaxis | {"tickangle": -90},
        yaxis=yaxis | {"domain": [0, 1 - share - 0.01]},
        yaxis2=named(list(strips), 12, reverse=True, domain=[1 - share, 1], tickfont={"size": 10}),
        annotations=[corner | {"text": "<br>".join(key), "showarrow": False, "font": {"size": 10}}],
        margin={"t": above},
    )


def _key_lines(name: str, levels: list[str], shades: list[str]) -> list[str]:
    """As text, because a legend with this many entries would squeeze the picture."""
    if len(levels) > _MOST_LEVELS:
        return [f"{plain(name, 24)}: {len(levels)} values; hover to see them"]
    lines, used = [f"{plain(name, 14)}: " if name else ""], min(len(name), 14)
    for level, shade in zip(theme.distinct(levels), shades, strict=True):
        length = min(len(level), 24) + 4
        if used + length > _KEY_LETTERS:
            lines, used = [*lines, ""], 0
        lines[-1] += f'<span style="color:{shade}">■</span> {plain(level, 24)}  '
        used += length
    return lines


def correlation_heatmap(
    r: np.ndarray, ids: Sequence[str], strips: Mapping[str, np.ndarray], order: np.ndarray, paper_colours: bool
) -> go.Figure:
    order = order[:: -(-len(order) // MOST_SAMPLES_DRAWN)]
    z, unit, hover = r[np.ix_(order, order)].astype(np.float32), 1, "r = %{z:.2f}"
    if len(order) > 200:  # as whole thousandths it travels twice as fast
        z, unit, hover = (z * 1000).round().astype(np.int16), 1000, "r = %{z}/1000"
    # Over all genes, any two samples correlate highly, and a scale from -1 to 1 would show one flat colour.
    low, high = np.quantile(r[~np.eye(len(r), dtype=bool)], [0.01, 0.99])
    low, high = (np.floor(100 * low) / 100, np.ceil(100 * high + 1e-6) / 100) if low > 0 else (-1, 1)
    marks = np.array([low, (low + high) / 2, high])
    names, yaxis = theme.zoomable([ids[i] for i in order], 16, reverse=True)
    cells = {
        "type": "heatmap",
        "y": names,
        "z": z,
        "zmin": low * unit,
        "zmax": high * unit,
        "colorscale": theme.RED_BLACK_GREEN if paper_colours else theme.REDS if low > 0 else theme.DIVERGING,
        "colorbar": theme.colour_bar("r", tickvals=marks * unit, ticktext=[f"{mark:.3g}" for mark in marks]),
        "hovertemplate": f"%{{x}} and %{{y}}: {hover}<extra></extra>",
    }
    return _with_strips(cells, ids, strips, order, 420, yaxis)


def gene_heatmap(
    x: np.ndarray, genes: Sequence[str], ids: Sequence[str], strips: Mapping[str, np.ndarray], order: np.ndarray
) -> go.Figure:
    """`x` is samples by genes."""
    order = order[:: -(-len(order) // MOST_SAMPLES_DRAWN)]
    z = ((x - x.mean(0)) / np.maximum(x.std(0), 1e-12))[order].T.astype(np.float32)
    cells = {"type": "heatmap", "z": z, "zmin": -2.5, "zmax": 2.5, "colorscale": theme.DIVERGING}
    cells |= {"colorbar": theme.colour_bar("z"), "hovertemplate": "%{y} in %{x}: %{z:.1f}<extra></extra>"}
    cells["y"], rows = theme.zoomable(genes, 22, reverse=True)
    return _with_strips(cells, ids, strips, order, int(np.clip(130 + 10 * len(genes), 320, 730)), rows)


def components(coordinates: np.ndarray, shares: np.ndarray, ids: Sequence[str], column: np.ndarray) -> go.Figure:
    levels, codes = _levels(column)
    names, traces = np.array(ids, object), []
    for k, name in [(-1, "none"), *enumerate(theme.distinct(levels))]:
        if (own := codes == k).any():
            shade = _MISSING if k < 0 else colour(k)
            traces.append(
                theme.dots(
                    coordinates[own, 0], coordinates[own, -1], name, shade, [f"{id}: {name}" for id in names[own]], 9
                )
            )
    first, second = (
        theme.titled(f"Component {place} ({share:.0%})") for place, share in ((1, shares[0]), (2, shares[-1]))
    )
    return figure(
        traces, 440, xaxis=first, yaxis=second, showlegend=len(levels) <= _MOST_LEVELS, legend=theme.LEGEND_ABOVE
    )
