"""Blocks as Dash components."""

from collections.abc import Sequence
from typing import Any

import dash_ag_grid as dag
import pandas as pd
from dash import dcc, html

from microdash.figures.blocks import Choose, Finding, Plot, Table, Text
from microdash.figures.tables import as_text, number_format
from microdash.figures.theme import CONFIG
from microdash.web import controls
from microdash.web.visit import Visit

_ROW_PIXELS, _ROWS_IN_SIGHT = 28, 12
_NEVER_CUT = ("Classifier", "Against")  # in a sweep, their ends tell them apart


def lead(text: str) -> Any:
    return html.P(text, className="lead")


def notes(texts: Sequence[str]) -> list[Any]:
    return [html.P(text, className="note") for text in texts]


def card(title: str, *content: Any, tools: Sequence[Any] = (), kind: str = "") -> Any:
    head = html.Div([html.H3(title), *tools], className="card-head")
    return html.Section([head, *content], className=f"card {kind}".strip())


def alert(heading: str, text: str, *more: Any) -> Any:
    return html.Div([html.H2(heading), html.P(text), *more], className="text warning", role="alert")


def row(*content: Any) -> Any:
    return html.Div(list(content), className="row")


def tabs(visit: Visit, titles: dict[str, str], keep: bool = True) -> Any:
    current = visit.choice("view", list(titles))
    links = [
        controls.link(
            title,
            visit.here(view=id) if keep else visit.to(visit.page, view=id),
            **controls.marks(aria_current="page" if id == current else "false", data_scope="body" if keep else "page"),
        )
        for id, title in titles.items()
    ]
    return html.Nav(links, className="tabs", **controls.marks(aria_label="Views"))


def components(visit: Visit, items: Sequence[Any]) -> Any:
    """Blocks are drawn; anything else is a component already. Neighbouring choices share a row."""
    drawn: list[Any] = []
    for place, item in enumerate(items):
        if isinstance(item, Choose):
            choice = controls.select(item.parameter, item.label, item.choices, item.value, "body", w=280)
            if place and isinstance(items[place - 1], Choose):
                drawn[-1].children.append(choice)
            else:
                drawn.append(row(choice))
        elif isinstance(item, Text):
            heading = [html.H2(item.heading)] if item.heading else []
            drawn.append(html.Div([*heading, html.P(item.text)], className="text warning" if item.warning else "text"))
        elif isinstance(item, Plot):
            drawn.append(_plot(item))
        elif isinstance(item, Table):
            drawn.append(_table(visit, item))
        else:
            drawn.append(item)
    return html.Div(drawn, className="blocks")


def _caption(text: str) -> Any:
    return html.P(text, className="caption")


def finding_card(finding: Finding, links: Sequence[Any]) -> Any:
    graph = [_graph(finding.plot)] if finding.plot else []
    return card(
        finding.question, html.P(finding.answer), *graph, tools=links, kind="finding" + " warning" * finding.warning
    )


def _graph(plot: Plot) -> Any:
    figure = plot.figure.to_dict()
    return dcc.Graph(
        id={"plot": plot.name, "picks": plot.picks},
        figure=figure,
        config=CONFIG,
        style={"height": figure["layout"]["height"]},
        className="picks" if plot.picks else "",
    )


def _saves(plot: Plot) -> list[Any]:
    return [
        html.Button(
            kind.upper(),
            className="tool",
            **controls.marks(
                data_save=kind, data_name=plot.name, aria_label=f"Download {plot.title} as {kind.upper()}"
            ),
        )
        for kind in ("svg", "png")
    ]


def _plot(plot: Plot) -> Any:
    return card(plot.title, _graph(plot), _caption(plot.caption), tools=_saves(plot), kind="half" * plot.half)


def _grid(table: Table) -> Any:
    frame = table.frame.head(table.most_rows)
    text, fits = as_text(frame), len(frame) <= _ROWS_IN_SIGHT
    # Fields are positions, since the grid reads a dot in a name as a path. Numbers travel twice: to show, and to sort.
    cells = {f"text{place}": column.tolist() for place, (_, column) in enumerate(text.items())}
    columns = []
    for place, ((_, column), header) in enumerate(zip(frame.items(), text.columns, strict=True)):
        longest = max([*map(len, cells[f"text{place}"]), *map(len, header.split()), len(header) // 3])
        definition = {
            "field": f"text{place}",
            "headerName": header,
            "flex": min(longest, 60) + 6,
            "minWidth": 140 if fits and longest > 22 else 8.2 * min(longest, 48 if header in _NEVER_CUT else 22) + 20,
        }
        if number_format(column):
            cells[f"number{place}"] = [None if pd.isna(value) else value for value in column.tolist()]
            definition |= {
                "field": f"number{place}",
                "type": "rightAligned",
                "valueFormatter": {"function": f"params.data.text{place}"},
            }
        elif longest > 22:
            definition |= {"wrapText": True, "autoHeight": True} if fits else {"tooltipField": f"text{place}"}
        columns.append(definition)
    if table.picks:
        cells["pick"] = frame[table.picks].astype(str).tolist()
    return dag.AgGrid(
        id={"table": table.name, "picks": table.picks},
        rowData=[dict(zip(cells, values, strict=True)) for values in zip(*cells.values(), strict=True)],
        columnDefs=columns,
        defaultColDef={
            "cellDataType": False,
            "wrapHeaderText": True,
            "autoHeaderHeight": True,
            "suppressMovable": True,
        },
        dashGridOptions={
            "rowHeight": _ROW_PIXELS,
            "headerHeight": 32,
            "domLayout": "autoHeight" if fits else "normal",
            "enableCellTextSelection": True,
            "animateRows": False,
            # Arrow keys move within a table, and Tab leaves it.
            **dict.fromkeys(("tabToNextCell", "tabToNextHeader"), {"function": "leaveTable()"}),  # noqa: RUF024
            "tooltipShowDelay": 300,
            "rowClass": "picks" if table.picks else "",
        },
        eventListeners={event: [f"pickRow(params, '{table.picks}')"] for event in ("cellClicked", "cellKeyDown")},
        style={"height": None if fits else _ROW_PIXELS * _ROWS_IN_SIGHT + 46},
    )


def _table(visit: Visit, table: Table) -> Any:
    caption = table.caption
    if table.most_rows < len(table.frame):
        caption += f" The first {table.most_rows:,} of {len(table.frame):,} rows are shown; the CSV has them all."
    href = visit.address("table", visit.query | {"page": [visit.page], "table": [table.name]})
    download = controls.link(
        "CSV", href, "tool", download="", **controls.marks(aria_label=f"Download {table.title} as CSV")
    )
    return card(
        table.title,
        html.Div(_grid(table), className="grid") if table.content is None else table.content,
        _caption(caption),
        tools=[download],
        kind="half" * table.half,
    )
