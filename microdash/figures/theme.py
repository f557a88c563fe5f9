"""One look for all figures, and users' text made safe for Plotly."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

import plotly.graph_objects as go

INK, MUTED, GRID, ACCENT, WARNING = "#1f2933", "#7b8794", "#e8ebef", "#0072b2", "#d55e00"
# Okabe and Ito's colours, then Tol's muted ones; both sets are safe for colour-blind readers.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933")
PALETTE_REST = ("#882255", "#44aa99", "#aa4499", "#117733", "#ddcc77", "#661100", "#888888", "#000000")
DIVERGING = [[0, "#2166ac"], [0.25, "#92c5de"], [0.5, "#f7f7f7"], [0.75, "#f4a582"], [1, "#b2182b"]]
REDS = [[0, "#f7f7f7"], [0.5, "#f4a582"], [1, "#b2182b"]]
RED_BLACK_GREEN = [[0, "#00ff00"], [0.5, "#000000"], [1, "#ff0000"]]
SEQUENTIAL = [[0, "#f7fbff"], [0.5, "#6baed6"], [1, "#08306b"]]
FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, 'Helvetica Neue', Arial, sans-serif"
CONFIG: Any = {"displayModeBar": False, "showSendToCloud": False, "displaylogo": False, "responsive": True}

_AXIS = {
    "gridcolor": GRID,
    "zeroline": False,
    "automargin": True,
    "ticks": "",
    "ticklabelstandoff": 3,
    "title": {"standoff": 8, "font": {"size": 12}},
}
_TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 12, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "margin": {"l": 10, "r": 16, "t": 12, "b": 10},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "bordercolor": MUTED, "font": {"color": INK}},
        "legend": {"itemclick": "toggle", "itemsizing": "constant"},
    }
}

LEGEND_ABOVE = {"orientation": "h", "y": 1, "yanchor": "bottom", "traceorder": "normal", "font": {"size": 11}}

Trace = dict[str, Any]
Attributes = dict[str, Any]


def figure(traces: Iterable[Trace], height: int = 340, **layout: Any) -> go.Figure:
    # Validation costs more than the rest of a page; the tests validate every figure instead.
    return go.Figure(
        {"data": list(traces), "layout": {"template": _TEMPLATE, "height": height, **layout}}, _validate=False
    )


def titled_copy(plot: go.Figure, title: str) -> go.Figure:
    """For use outside a page, whose card would carry the title. The copy validates what a user changes in it."""
    copy = go.Figure({"data": [trace.to_plotly_json() for trace in plot.data], "layout": plot.layout.to_plotly_json()})
    heading = {"text": plain(title), "font": {"size": 14}, "x": 0.01, "y": 1, "yanchor": "top", "pad": {"t": 8}}
    return copy.update_layout(title=heading, height=copy.layout.height + 50, margin_t=(copy.layout.margin.t or 12) + 50)


def colour(index: int) -> str:
    colours = PALETTE + PALETTE_REST
    return colours[index % len(colours)]


def plain(text: object, most: int = 200) -> str:
    """Plotly reads tags and links in any label."""
    text = str(text)
    # Names in a series often differ at the end only.
    short = text if len(text) <= most else f"{text[: most - most // 3 - 1]}…{text[-(most // 3) :]}"
    return html.escape(short, quote=False)


def _shared_words(texts: list[str]) -> int:
    """The length of the whole words that all texts start with."""
    shared = "".join(
        letters[0] for letters in takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
    )
    return len(re.sub(r"[^\W_]*$", "", shared))


def distinct(names: Sequence[object], most: int = 24) -> list[str]:
    """Long names lose what they all share first, so that what tells them apart is what remains."""
    texts = [str(name) for name in names]
    if len(set(texts)) < 2 or max(map(len, texts)) <= most:
        return texts
    start = _shared_words(texts)
    end = _shared_words([text[start:][::-1] for text in texts])
    if max(map(len, texts)) - start - end < most / 2:  # room for one more word: "subtype 3" says more than "3"
        start = len(re.sub(r"[^\W_]*[\W_]*$", "", texts[0][:start]))
    return ["…" * bool(start) + text[start : len(text) - end] + "…" * bool(end) for text in texts]


def class_styles(classes: Iterable[str]) -> list[tuple[str, str, str]]:
    """For each class, its name, its name in a legend, and the colour that it keeps everywhere."""
    names = list(classes)
    return [(name, short, colour(k)) for k, (name, short) in enumerate(zip(names, distinct(names), strict=True))]


def titled(title: str, **axis: Any) -> dict[str, Any]:
    return {"title": {"text": plain(title, 60)}, **axis}


def percent(title: str, **axis: Any) -> dict[str, Any]:
    return titled(title, **{"tickformat": ".0%", "hoverformat": ".1%", "rangemode": "tozero", **axis})


def named(names: Sequence[object], most: int = 24, reverse: bool = False, **axis: Any) -> dict[str, Any]:
    """An axis of positions 0, 1, ... with names as ticks. Plotly would merge repeated names and read some as dates."""
    ends = [-0.5, len(names) - 0.5]
    most = most if axis.get("showticklabels", True) else 200  # then only hovering shows them
    ticks: Attributes = {
        "tickvals": list(range(len(names))),
        "ticktext": [plain(name, most) for name in distinct(names, most)],
    }
    ticks["ticklabeloverflow"] = "allow"  # or a slanted last name would be hidden
    return {"tickmode": "array", **ticks, "range": ends[::-1] if reverse else ends, "showgrid": False, **axis}


def zoomable(names: Sequence[object], most: int, reverse: bool = False) -> tuple[list[str], Attributes]:
    """Coordinates for these names, and an axis that shows as many of them as there is room for."""
    seen: Counter[str] = Counter()
    places = []
    for name in (plain(name, most) for name in distinct(names, most)):
        places.append(name + "\u200b" * seen[name])  # Plotly would merge repeated names
        seen[name] += 1
    ends = [-0.5, len(names) - 0.5]
    return places, {
        "type": "category",
        "range": ends[::-1] if reverse else ends,
        "showgrid": False,
        "tickfont": {"size": 9},
    }


def line(x: Any, y: Any, name: str, colour: str, dash: str = "solid", **more: Any) -> Trace:
    style = {
        "line": {"color": colour, "dash": dash, "width": 2},
        "marker": {"size": 5},
        "hoverlabel": {"namelength": -1},
    }
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": list(x),
        "y": list(y),
        "name": plain(name, 36),
        **style,
        **more,
    }


def band(x: Any, low: Any, high: Any, name: str) -> Trace:
    outline = {"x": [*x, *list(x)[::-1]], "y": [*high, *list(low)[::-1]], "fill": "toself", "line": {"width": 0}}
    return {
        "type": "scatter",
        "mode": "lines",
        **outline,
        "fillcolor": "rgba(0,114,178,0.13)",
        "name": name,
        "hoverinfo": "skip",
    }


def dots(x: Any, y: Any, name: str, colour: str, labels: Iterable[object], size: int = 8, **more: Any) -> Trace:
    marker = {"color": colour, "size": size, "line": {"color": "white", "width": 0.5}}
    hover = {"text": [plain(label) for label in labels], "hovertemplate": "%{text}<extra></extra>"}
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "name": plain(name, 24),
        "marker": marker,
        **hover,
        **more,
    }


def whiskers(values: Any, low: Any, high: Any) -> Attributes:
    return {"array": high - values, "arrayminus": values - low, "color": MUTED, "thickness": 1, "width": 0}


def bars(values: Any, name: str, colour: str, along: str = "x", **more: Any) -> Trace:
    """One for each of the positions 0, 1, ..."""
    shape = {along: values, "orientation": "h" if along == "x" else "v"}
    return {"type": "bar", **shape, "name": plain(name, 36), "marker": {"color": colour, "line": {"width": 0}}, **more}


def colour_bar(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": f"{title}<br> "}, "thickness": 10, "len": 0.6, "outlinewidth": 0, **more}


def upright(at: float, text: str = "", colour: str = MUTED) -> dict[str, Any]:
    """The layout entries for a labelled vertical line."""
    style = {"color": colour, "dash": "dash", "width": 1.5}
    label = {"text": plain(text), "x": at, "y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
    shape = {"type": "line", "x0": at, "x1": at, "y0": 0, "y1": 1, "yref": "paper", "line": style}
    return {"shapes": [shape], "annotations": [label] if text else []}


def panels(
    rows: int, columns: int, gap: float = 0.04, gap_y: float = 0.08
) -> list[tuple[str, dict[str, Any], dict[str, Any]]]:
    """For each panel, row by row: the suffix of its axes' names, and the two axes."""
    width, height = (1 - gap * (columns - 1)) / columns, (1 - gap_y * (rows - 1)) / rows
    found = []
    for place in range(rows * columns):
        suffix, (row, column) = str(place + 1) if place else "", divmod(place, columns)
        left, top = column * (width + gap), 1 - row * (height + gap_y)
        x = {"domain": [left, min(left + width, 1)], "anchor": f"y{suffix}"}
        found.append((suffix, x, {"domain": [max(top - height, 0), top], "anchor": f"x{suffix}"}))
    return found


def panel_title(suffix: str, text: str) -> dict[str, Any]:
    place = {"xref": f"x{suffix} domain", "yref": f"y{suffix} domain", "x": 0.5, "y": 1, "yanchor": "bottom"}
    return {"text": plain(text), "showarrow": False, **place}
