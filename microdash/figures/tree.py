"""Draw a classification tree."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from microdash.figures import theme
from microdash.figures.theme import plain


def tree_figure(nodes: pd.DataFrame, classes: list[str]) -> go.Figure:
    """It grows to the right, so that any number of leaves has room for its names."""
    parents, is_leaf = nodes["parent"].to_numpy(), nodes["threshold"].isna().to_numpy()
    depth, row = np.zeros(len(nodes)), np.cumsum(is_leaf) - 1.0
    for node in range(1, len(nodes)):
        depth[node] = depth[parents[node]] + 1
    for node in np.flatnonzero(~is_leaf)[::-1]:
        row[node] = row[parents == node].mean()

    x: list[float | None] = []
    y: list[float | None] = []
    labels = []
    for node in range(1, len(nodes)):
        parent, lower = parents[node], parents[node] == node - 1
        x += [depth[parent], depth[parent], depth[node], None]
        y += [row[parent], row[node], row[node], None]
        rule = f"{plain(nodes['gene'][parent], 14)}<br>{'≤' if lower else '>'} {nodes['threshold'][parent]:.3g}"
        labels.append(
            {
                "x": depth[parent] + 0.5,
                "y": row[node],
                "text": rule,
                "showarrow": False,
                "font": {"size": 11},
                "bgcolor": "white",
            }
        )
    leaves, short = nodes[is_leaf], dict(zip(classes, theme.distinct(classes, 18), strict=True))
    ends = {
        "type": "scatter",
        "mode": "markers+text",
        "x": depth[is_leaf],
        "y": row[is_leaf],
        "text": [f" {plain(short[leaf.call], 18)} ({leaf.correct}/{leaf.samples})" for leaf in leaves.itertuples()],
        "textposition": "middle right",
        "marker": {"size": 14, "color": [theme.colour(classes.index(call)) for call in leaves["call"]]},
        "cliponaxis": False,
    }
    return theme.figure(
        [{"type": "scatter", "mode": "lines", "x": x, "y": y, "line": {"color": "#cbd2d9", "width": 1.5}}, ends],
        60 + 46 * len(leaves),
        xaxis={"visible": False, "range": [-0.1, max(depth.max(), 2) + 0.1]},
        yaxis={"visible": False, "range": [len(leaves) - 0.4, -0.6]},
        annotations=labels,
        showlegend=False,
        hovermode=False,
        margin={"r": 180},
    )
