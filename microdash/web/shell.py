"""What surrounds every page: the header with the data set and class column, and the side bar."""

from itertools import groupby
from typing import Any

import dash_mantine_components as dmc
from dash import html

from microdash.errors import InputError
from microdash.figures.theme import FONT
from microdash.studies.cohort.columns import class_columns
from microdash.studies.framework.options import Choice
from microdash.web import controls
from microdash.web.access import Access
from microdash.web.pages import PAGES
from microdash.web.titles import about_entry
from microdash.web.visit import Visit

_BLUES = ["#e6f3fa", "#cce3f0", "#99c7e0", "#66aad1", "#338ec1", "#1a80ba", "#0072b2", "#00669f", "#005b8e", "#00446b"]
# Where a view of one thing carries over to another page.
_CARRIED = {("compare", "samples"): ["run"], ("correlations", "genes"): ["genes", "selection"]}


def layout(access: Access) -> Any:
    settings = controls.marks(data_prefix=access.prefix, data_origin=access.public_origin or "")
    frame = [
        html.Header(
            [
                html.A("microdash", href=f"{access.prefix}data", className="brand"),
                html.Div(id="context"),
                html.Button("Copy link", className="button", **controls.marks(data_copy="")),
            ]
        ),
        html.Nav(id="pages", **controls.marks(aria_label="Pages")),
        html.Aside(id="panel", **controls.marks(aria_label="Settings")),
        html.Main(id="body"),
        html.Div(id="connection", role="alert"),
        html.Div(id="message", role="status"),
    ]
    theme = {"fontFamily": FONT, "colors": {"brand": _BLUES}, "primaryColor": "brand", "defaultRadius": "sm"}
    return dmc.MantineProvider(html.Div(frame, id="root", **settings), theme=theme, forceColorScheme="light")


def context(visit: Visit) -> list[Any]:
    entries = [
        Choice(e.id, e.name, about_entry(e), "Examples" if e.is_example else "Your data sets")
        for e in visit.workspace.datasets.entries()
    ]
    chosen = visit.entry.id if visit.entry else None
    pickers = [
        controls.select(
            "data", "Data set", entries, chosen, "context", placeholder="Choose one", w=340, searchable=True
        )
    ]
    if visit.entry:
        try:
            columns = class_columns(visit.data)
        except InputError:  # the URL names a column that is not there; the body says so
            columns = [visit.entry.setup.label] if visit.entry.setup.label else []
        else:
            columns += [visit.label] if visit.label and visit.label not in columns else []
        pickers.append(
            controls.select("label", "Class column", columns, visit.label, "save", placeholder="None", w=280)
        )
    return pickers


def side_bar(visit: Visit) -> list[Any]:
    items = []
    for section, pages in groupby(PAGES.values(), lambda page: page.section):
        items.append(html.Div(section, className="section"))
        for page in pages:
            carried = next((names for pair, names in _CARRIED.items() if {page.path, visit.page} <= set(pair)), [])
            attributes = controls.marks(
                aria_current="page" if page.path == visit.page else "false",
                data_carry=" ".join(carried),
            )
            items.append(controls.link(page.title, visit.to(page.path), **attributes))
    return items
