"""The card of a result's link: first what it would reveal, and then the link."""

from typing import Any

from dash import html

from microdash.errors import listing
from microdash.studies.framework.result import Result
from microdash.web import controls
from microdash.web.rendering import card
from microdash.web.visit import Visit
from microdash.workspace.runs import Run


def share_card(visit: Visit, run: Run, result: Result) -> list[Any]:
    key = visit.workspace.runs.share_key(run.id)
    if key is None and visit.text("share") != run.id:
        return []
    revealed: list[Any] = [html.P("Anyone with the link can read this result's report, without a token. It may show:")]
    revealed += [html.Ul([html.Li(item) for item in _revealed(visit, run, result)])]
    revealed += [html.P("It holds neither the matrix nor the names of your files.", className="caption")]
    if key is None:
        preview = visit.address(f"report/{run.id}", {"to_share": "yes"})
        tools = [
            controls.button("Make the link", "share", run.id, primary=True),
            controls.link("Download it to check", preview, "button", download=""),
            controls.link("Cancel", visit.here(share=None), "button"),
        ]
        return [card("Share this result?", *revealed, tools=tools)]
    address = visit.address(f"shared/{run.id}/{key}")
    tools = [
        html.Button("Copy shared link", className="button", **controls.marks(data_copy=address)),
        controls.link("Open shared report", address, "button", target="_blank"),
        controls.button("Stop sharing", "unshare", run.id),
    ]
    return [card("Shared", *revealed, tools=tools)]


def _revealed(visit: Visit, run: Run, result: Result) -> list[str]:
    if not run.request.inputs:
        return ["The simulation's settings and figures."]
    workspace, items = visit.workspace, []
    for source in run.request.inputs:
        entry = workspace.datasets.entry(source.data)
        samples = workspace.datasets.open(entry.id, entry.setup, entry.name).samples
        items += [
            f"The name '{entry.name}', which you can change under Data.",
            f"Sample ids: {listing(samples.index, 3)}.",
        ]
    items.append(f"The classes {listing(result.data['classes'])}, with each sample's class and calls.")
    return [
        *items,
        "Genes, and the values of a few.",
        "The sheet's other columns, where they were tested or are batches.",
    ]
