"""Every run, with its state and settings."""

from contextlib import suppress
from typing import Any

from dash import html

from microdash.errors import counted
from microdash.studies.framework.result import ANALYSE
from microdash.web import controls, progress
from microdash.web.page import Page
from microdash.web.rendering import card, lead, row
from microdash.web.titles import about_run, title_of
from microdash.workspace.files import Damaged
from microdash.workspace.runs import IMPORT, PREDICT, Run, Status

_PER_PAGE = 15
_PAGE_OF = {
    IMPORT: "data",
    ANALYSE: "summary",
    "quality": "data",
    "compare": "compare",
    "verdict": "verdict",
    "estimate": "estimators",
    "search": "pairs",
    "signature": "signature",
    "train": "predict",
    "validate": "predict",
    PREDICT: "predict",
}


class RunsPage(Page):
    path, title, section = "runs", "Runs", ""

    def body(self) -> list[Any]:
        visit, store = self.visit, self.visit.workspace.runs
        runs = store.all()
        if not runs and not store.damaged():
            return [
                lead("Nothing has been run yet."),
                row(controls.link("Start with an example", visit.to("data"), "button primary")),
            ]
        skip = visit.number("skip", 0, 0, len(runs) - 1)
        active = sum(store.is_wanted(run.id) for run in runs)
        visit.refresh_after = 1 if active else None
        rows = [self._row(run, store.status(run.id)) for run in runs[skip : skip + _PER_PAGE]]
        turns = [
            ("Newer", max(skip - _PER_PAGE, 0), skip > 0),
            ("Older", skip + _PER_PAGE, skip + _PER_PAGE < len(runs)),
        ]
        paging = [controls.link(label, visit.here(skip=to), "button") for label, to, possible in turns if possible]
        body = [lead(f"{counted(len(runs), 'run')}, with {active or 'none'} under way.")]
        rows[:0] = map(self._damaged_row, store.damaged())
        return [*body, card("Newest first", html.Table(html.Tbody(rows), className="list"), tools=paging)]

    def _damaged_row(self, id: str) -> Any:
        about = html.Div(f"Its request, in the workspace's folder runs/{id}, cannot be read.", className="caption")
        cells: list[Any] = [
            ["A damaged run", about],
            html.Span("Damaged", className="state failed"),
            row(controls.button("Delete", "delete", id)),
        ]
        return html.Tr([html.Td(cell) for cell in cells], key=id)

    def _row(self, run: Run, status: Status) -> Any:
        visit, is_import = self.visit, run.request.kind == IMPORT
        view = {"view": "quality"} if run.request.kind == "quality" else {}
        address = visit.address(_PAGE_OF.get(run.request.kind, "simulations"), {"run": run.id, **view})
        about = html.Div(" · ".join(filter(None, [about_run(run), status.message])), className="caption")
        is_doomed = visit.text("delete") == run.id
        shared = " · shared" if visit.workspace.runs.share_key(run.id) else ""
        state: list[Any] = [html.Span(progress.state_text(status) + shared, className=f"state {status.state}")]
        if status.is_open:
            state, tools = [*state, progress.bar(status)], [controls.button("Cancel", "cancel", run.id)]
        elif is_doomed:
            state = [html.Strong("Delete this run? Its result and any shared link go too.")]
            tools = [
                controls.button("Delete for good", "delete", run.id),
                controls.link("Keep it", visit.here(delete=None), "button"),
            ]
        else:
            tools = [controls.link("Run again with changes", address, "button")] * (
                run.request.kind not in (IMPORT, ANALYSE, "quality")
            )
            if not (is_import and visit.workspace.datasets.is_read_by(run.id)):
                tools.append(
                    controls.link("Delete", visit.here(delete=run.id), "button", **controls.marks(data_scope="body"))
                )
        return html.Tr(
            [
                html.Td([controls.link(title_of(visit.workspace, run), address), about]),
                html.Td(state, className="narrow"),
                html.Td(row(*tools)),
            ],
            key=run.id,
            className="asking" if is_doomed else "",
        )

    def on_delete(self, run: str) -> str:
        with suppress(Damaged):
            self.visit.workspace.runs.get(run)
        self.visit.workspace.delete_run(run)
        return self.visit.here(delete=None)
