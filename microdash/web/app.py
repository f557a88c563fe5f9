"""The app factory. Two callbacks reach the server: one draws an address, and one carries out a button's action."""

from contextlib import suppress
from typing import Any

from dash import MATCH, ClientsideFunction, Dash, Input, Output, State, html, no_update

from microdash.bundled import ASSETS
from microdash.errors import InputError
from microdash.web import controls, progress, shell
from microdash.web.access import Access
from microdash.web.pages import PAGES
from microdash.web.rendering import alert, components, lead, notes, row
from microdash.web.routes import add_routes
from microdash.web.visit import Visit
from microdash.workspace import Workspace
from microdash.workspace.faults import explain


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

    @app.callback(
        [Output(part, "children") for part in ("context", "pages", "panel", "body")] + [Output("arrival", "data")],
        Input("address", "data"),
        prevent_initial_call=True,
    )
    def draw(address: dict[str, Any]) -> list[Any]:
        return _draw(Visit.at(workspace, access, address["page"], address["search"]), address)

    @app.callback(Output("outcome", "data"), Input("action", "data"), prevent_initial_call=True)
    def act(action: dict[str, Any]) -> dict[str, Any]:
        visit = Visit.at(workspace, access, action["page"], action["search"])
        try:
            return {"go": PAGES[visit.page].open(visit).act(action["name"], action["target"]), "turn": action["turn"]}
        except Exception as error:
            return {"problem": explain(error), "turn": action["turn"]}

    def in_browser(function: str, *dependencies: Any, at_start: bool = False) -> None:
        app.clientside_callback(
            ClientsideFunction("microdash", function), *dependencies, prevent_initial_call=not at_start
        )

    # An output on the component itself keeps Dash from calling these when the component first appears.
    control, plot = {"parameter": MATCH, "effect": MATCH}, {"plot": MATCH, "picks": MATCH}
    in_browser("changed", Output(control, "className"), Input(control, "value"), State(control, "id"))
    in_browser("clicked", Output(plot, "className"), Input(plot, "clickData"), State(plot, "id"))
    in_browser("arrived", Input("arrival", "data"), at_start=True)
    in_browser("acted", Input("outcome", "data"))
    return app


def _draw(visit: Visit, address: dict[str, Any]) -> list[Any]:
    page_type, panel = PAGES.get(visit.page), []
    try:
        if page_type is None:
            raise InputError("There is no such page.")
        page = page_type.open(visit)
        visit.entry  # noqa: B018 (a run in the URL decides the data set)
        if address["scope"] == "page" or visit.moved:
            with suppress(InputError):  # the body says what is wrong
                panel = page.panel()
        body = page.body()
    except Exception as error:
        body = _problem(visit, error)
    if progress.is_compiling(visit) and not visit.refresh_after:
        body = [*notes([progress.COMPILING]), *body]
    title = page_type.title if page_type else "Not found"
    arrival = {"address": visit.here(), "title": title, "refresh": visit.refresh_after, "turn": address["turn"]}
    content = [html.H1(title, className="unseen"), components(visit, body)]
    if address["scope"] == "page" or visit.moved:
        return [shell.context(visit), shell.side_bar(visit), panel, content, arrival]
    return [no_update, no_update, no_update, content, arrival]


def _problem(visit: Visit, error: Exception) -> list[Any]:
    if visit.entry is None:
        return [lead(explain(error)), row(controls.link("Go to Data", visit.address("data"), "button primary"))]
    fix = controls.link("Check samples, classes and preparation", visit.to("data", view="classes"), "button")
    return [alert("This cannot be shown yet", explain(error), row(fix))]
