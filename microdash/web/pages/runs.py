"""Every run, with its state and settings."""

from datetime import datetime
from typing import Any

from dash import html

from microdash.errors import counted
from microdash.studies.framework.options import options
from microdash.studies.framework.study import STUDIES
from microdash.studies.prediction.predict import PredictSpec
from microdash.web import controls, progress
from microdash.web.page import Page
from microdash.web.rendering import alert, card, lead, row
from microdash.workspace.runs import IMPORT, PREDICT, Run, Status

_PER_PAGE = 15
_PAGE_OF = {
    IMPORT: "data",
    "compare": "compare",
    "verdict": "verdict",
    "estimate": "estimators",
    "search": "pairs",
    "signature": "signature",
    "train": "predict",
    "validate": "predict",
    PREDICT: "predict",
}


def title_of(run: Run) -> str:
    request = run.request
    if request.kind == IMPORT:
        return f"Import: {request.spec['name']}"
    if request.kind == PREDICT:
        return f"Prediction: {request.inputs[0].name}, by {request.spec['name']}"
    on = f": {request.inputs[0].name}, by {request.spec['label']}" if request.inputs else ""
    return STUDIES[request.kind].title + on + "".join(f", in {new.name}" for new in request.inputs[1:])


def _settings(run: Run) -> str:
    if run.request.kind == IMPORT:
        return ""
    changed = []
    for option in options(PredictSpec if run.request.kind == PREDICT else STUDIES[run.request.kind].spec_type):
        value = run.request.spec.get(option.name, option.default)
        items = value if isinstance(value, list) else [value]
        if option.name != "label" and (tuple(items) if option.several else value) != option.default:
            titles = {choice.value: choice.title for choice in option.choices}
            changed.append(f"{option.title}: {', '.join(str(titles.get(item, item)) for item in items[:12])}")
    return "; ".join(changed) or "Default settings"


class RunsPage(Page):
    path, title, section = "runs", "Runs", ""

    def body(self) -> list[Any]:
        visit, store = self.visit, self.visit.workspace.runs
        runs = store.all()
        if not runs:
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
        body = [lead(f"{counted(len(runs), 'run')}, of which {active or 'none'} under way.")]
        if doomed := store.find(visit.text("delete")):
            buttons = row(
                controls.button("Delete for good", "delete", doomed.id),
                controls.link("Keep it", visit.here(delete=None), "button"),
            )
            body.append(
                alert("Delete this run?", f"{title_of(doomed)}. Its result and any shared link go too.", buttons)
            )
        return [*body, card("Newest first", html.Table(html.Tbody(rows), className="list"), tools=paging)]

    def _row(self, run: Run, status: Status) -> Any:
        visit, is_import = self.visit, run.request.kind == IMPORT
        address = visit.address(_PAGE_OF.get(run.request.kind, "simulations"), {"run": run.id})
        when = f"{datetime.fromtimestamp(run.asked):%Y-%m-%d %H:%M}"
        about = html.Div(" · ".join(filter(None, [when, _settings(run), status.message])), className="caption")
        shared = " · shared" if visit.workspace.runs.share_key(run.id) else ""
        state = [html.Span(progress.state_text(status) + shared, className=f"state {status.state}")]
        if status.is_open:
            state, tools = [*state, progress.bar(status)], [controls.button("Cancel", "cancel", run.id)]
        else:
            tools = [] if is_import else [controls.link("Run again with changes", address, "button")]
            if not (is_import and status.state == "done"):
                tools.append(controls.link("Delete", visit.here(delete=run.id), "button"))
        return html.Tr(
            [
                html.Td([controls.link(title_of(run), address), about]),
                html.Td(state, className="narrow"),
                html.Td(row(*tools)),
            ],
            key=run.id,
        )

    def on_delete(self, run: str) -> str:
        self.visit.workspace.delete_run(run)
        return self.visit.here(delete=None)
