"""The best pairs and triples with their boundaries: figures 4 and 7 of Braga-Neto."""

from itertools import product
from textwrap import shorten

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from microdash.figures import theme
from microdash.figures.blocks import Block, Focus, Plot, Table, Text, View, chosen
from microdash.figures.theme import Trace
from microdash.studies.framework.result import Result

_EASILY_FOUND = 50  # a gene ranked below this would miss a usual single-gene list


def _crossings(low: np.ndarray, high: np.ndarray, weights: np.ndarray, intercept: float) -> np.ndarray:
    """Where the boundary cuts the edges of the box."""
    corners, points = np.array(list(product(*zip(low, high, strict=True)))), []
    for a, b in product(corners, repeat=2):
        at_a, at_b = a @ weights + intercept, b @ weights + intercept
        if (a != b).sum() == 1 and at_a < 0 <= at_b:
            points.append(a + (b - a) * at_a / (at_a - at_b))
    return np.array(points).reshape(-1, len(low))


def _described(row: pd.Series, place: int) -> str:
    gene, description = row[f"gene_{place}"], row.get(f"description_{place}")  # results of format 1 have none
    return f"{gene}: {shorten(description, 40, placeholder='…')}" if description else gene


def _scatter(result: Result, number: int) -> go.Figure:
    row, points = result["sets"].iloc[number - 1], result["points"][result["points"]["set"] == number]
    places = range(1, result.spec["size"] + 1)
    x, weights = points[[f"value_{i}" for i in places]].to_numpy(), row[[f"weight_{i}" for i in places]].to_numpy(float)
    low, high = x.min(0) - 0.06 * np.ptp(x, axis=0), x.max(0) + 0.06 * np.ptp(x, axis=0)
    edge = _crossings(low, high, weights, row["intercept"])
    names = theme.distinct([_described(row, i) for i in places], 60 if len(places) == 2 else 20)
    titles = [{"text": theme.plain(name, 60 if len(places) == 2 else 20)} for name in names]
    axes = {f"{'xyz'[i]}axis": {"title": title, "range": [low[i], high[i]]} for i, title in enumerate(titles)}
    traces: list[Trace] = []
    for name, short, shade in theme.class_styles(result.data["classes"]):
        if (own := (points["class"] == name).to_numpy()).any():
            trace = theme.dots(x[own, 0], x[own, 1], short, shade, points["sample"][own], 9 if len(places) == 2 else 4)
            traces.append(trace | ({"type": "scatter3d", "z": x[own, 2]} if len(places) == 3 else {}))
    if len(places) == 2:
        return theme.figure(
            [*traces, theme.line(edge[:, 0], edge[:, 1], "Boundary", theme.INK, "dash", mode="lines")], 420, **axes
        )
    plane = {
        "type": "mesh3d",
        **dict(zip("xyz", edge.T, strict=True)),
        "color": theme.MUTED,
        "opacity": 0.3,
        "hoverinfo": "skip",
    }
    plane["delaunayaxis"] = "xyz"[np.abs(weights * (high - low)).argmax()]
    return theme.figure(
        [*traces, plane],
        520,
        scene=axes | {"aspectmode": "cube", "camera": {"eye": {"x": 1.7, "y": 1.7, "z": 0.8}}},
        legend=theme.LEGEND_ABOVE,
    )


def _sets(result: Result, focus: Focus) -> list[Block]:
    sets, greedy = result["sets"], result["greedy"]
    shown = chosen(focus, "set", "Set", [str(number) for number in sets["set"]], "1")
    table = sets.filter(regex=r"^(set|gene_\d|score|rank_\d)$").copy()
    for place in range(1, result.spec["size"] + 1):
        table[f"gene_{place}"] = [_described(row, place) for _, row in sets.iterrows()]
    table = table.assign(hidden_gene=table.filter(like="rank_").max(axis="columns") > _EASILY_FOUND)
    about = (
        "The score ranks sets; it is not an error to report, since the search picked the lowest. Ranks are by "
        f"BSS/WSS for each gene alone. A hidden gene ranks below {_EASILY_FOUND}, so a single-gene test would miss "
        "the set."
    )
    last, best = greedy["score"].iloc[-1], sets["score"].iloc[0]
    outcome = "as good as the best set" if last <= best + 1e-9 else f"where the exhaustive search reaches {best:.3g}"
    blocks: list[Block] = [
        shown,
        Plot(
            "set",
            f"Set {shown.value} with its LDA boundary",
            _scatter(result, int(shown.value)),
            "Prepared expression.",
        ),
        Table("sets", "The best sets", table, about, picks="set"),
        Text(
            f"Adding the best gene at each step gives {' with '.join(greedy['gene'])}, which scores {last:.3g}, "
            f"{outcome}.",
            "Greedy forward selection",
        ),
    ]
    if "folds" in result:
        about = (
            "The search was repeated without each fold, and its winner tested on that fold. Winners that differ show "
            "how unstable the choice is."
        )
        blocks.append(Table("folds", "Validation", result["folds"], about))
    return blocks


VIEWS = [View("sets", "Sets", _sets)]
