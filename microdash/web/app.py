"""The app factory. The browser asks two things of it: to draw an address, and to carry out a button's action."""

from contextlib import suppress
from typing import Any

from dash import MATCH, ClientsideFunction, Dash, Input, Output, State, html
from flask import Response, request
from plotly.io.json import to_json_plotly

from microdash.bundled import ASSETS
from microdash.errors import InputError, NoClassesError
from microdash.web import controls, progress, shell
from microdash.web.access import Access
from microdash.web.pages import PAGES
from microdash.web.rendering import alert, components, lead, notes, row
from microdash.web.routes import add_routes
from microdash.web.visit import Visit
from microdash.workspace import Workspace
from microdash.workspace.faults import explain
from microdash.workspace.files import Damaged, NotFound


def create_app(workspace: Workspace, access: Access) -> Dash:
    app = Dash(
        "microdash",
        title="microdash",
        update_title="",
        assets_folder=str(ASSETS),
        url_base_pathname=access.prefix,
        suppress_callback_exceptions=True,
        eager_loading=False,
        enable_mcp=False,
    )
    app.layout = shell.layout(access)
    access.protect(app.server)
    add_routes(app.server, workspace, access)

    # Plain routes, since a Dash callback does not tell the page when its request has failed.
    @app.server.post(f"{access.prefix}draw")
    def draw() -> Response:
        asked = request.get_json()
        visit = Visit.at(workspace, access, asked["page"], asked["search"])
        visit.is_arrival = asked["scope"] == "page"
        return Response(to_json_plotly(_draw(visit)), mimetype="application/json")

    @app.server.post(f"{access.prefix}act")
    def act() -> dict[str, Any]:
        asked = request.get_json()
        visit = Visit.at(workspace, access, asked["page"], asked["search"])
        visit.take(asked["form"])
        try:
            return {"go": PAGES[visit.page].open(visit).act(asked["name"], asked["target"])}
        except Exception as error:
            return {"problem": explain(error)}

    def in_browser(function: str, *dependencies: Any, at_start: bool = False) -> None:
        app.clientside_callback(
            ClientsideFunction("microdash", function), *dependencies, prevent_initial_call=not at_start
        )

    # An output on the component itself keeps Dash from calling these when the component first appears.
    control, plot = {"parameter": MATCH, "effect": MATCH}, {"plot": MATCH, "picks": MATCH}
    in_browser("changed", Output(control, "className"), Input(control, "value"), State(control, "id"))
    in_browser("clicked", Output(plot, "className"), Input(plot, "clickData"), State(plot, "id"))
    in_browser("started", Input("root", "title"), at_start=True)
    return app


def _draw(visit: Visit) -> dict[str, Any]:
    page_type, panel = PAGES.get(visit.page), []
    try:
        if page_type is None:
            raise InputError("There is no such page.")
        page = page_type.open(visit)
        visit.entry  # noqa: B018 (a run in the URL decides the data set)
        if visit.is_arrival:
            with suppress(InputError):  # the body says what is wrong
                panel = page.panel()
        body = page.body()
    except Exception as error:
        body = _problem(visit, error)
    if progress.is_compiling(visit) and not visit.refresh_after:
        body = [*notes([progress.COMPILING]), *body]
    title = page_type.title if page_type else "Not found"
    parts: dict[str, Any] = {
        "body": [html.H1(title, className="unseen"), components(visit, [*progress.troubles(visit), *body])]
    }
    if visit.is_arrival:
        parts |= {"context": shell.context(visit), "pages": shell.side_bar(visit), "panel": panel}
    return {"parts": parts, "address": visit.here(), "title": title, "refresh": visit.refresh_after}


def _problem(visit: Visit, error: Exception) -> list[Any]:
    """With the ways on."""
    ways = {"Go to Data": visit.address("data")}
    if visit.text("run") and isinstance(error, NotFound | Damaged):
        is_whole = visit.run is not None
        ways = {"Go on": visit.here()} if is_whole else {"Open this page without it": visit.to(visit.page)}
        ways |= {"See all runs": visit.to("runs"), "Go to Data": visit.address("data")}
    elif visit.entry and isinstance(error, NoClassesError):
        ways = {"Add a sample sheet": visit.to("data", view="overview")}
    elif visit.entry and not isinstance(error, Damaged):
        ways = {"Check samples, classes and preparation": visit.to("data", view="classes")}
    links = row(*(controls.link(text, href, "button") for text, href in ways.items()))
    return [alert("This cannot be shown yet", explain(error), links)] if visit.entry else [lead(explain(error)), links]
