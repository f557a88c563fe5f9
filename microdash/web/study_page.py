"""A page that runs a study: settings and a Run button beside the run's progress or result."""

from functools import cached_property
from typing import Any, ClassVar

from dash import html

from microdash.errors import InputError
from microdash.figures.blocks import View
from microdash.figures.report import views_of
from microdash.io.examples import catalogue
from microdash.studies.cohort.classes import class_column
from microdash.studies.compare.candidates import CandidatesSpec, paper_classifiers
from microdash.studies.framework.options import Choice, options
from microdash.studies.framework.resources import check_memory
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import NO_GROUPS, Spec
from microdash.studies.framework.study import STUDIES
from microdash.web import controls, progress
from microdash.web.page import Page
from microdash.web.rendering import lead, notes, row, tabs
from microdash.web.sharing import share_card
from microdash.workspace.datasets import Entry
from microdash.workspace.runs import Run, Status


class StudyPage(Page):
    kind: str
    invitation: str  # what the page says before its first run
    doing: ClassVar[str]
    run_label, opens_latest = "Run", True
    live: ClassVar[tuple[str, ...]] = ()  # settings whose change redraws the body

    @property
    def spec_type(self) -> type[Any]:
        return STUDIES[self.kind].spec_type

    @property
    def kinds(self) -> tuple[str, ...]:
        """Of the runs that it can show."""
        return (self.kind,)

    def inputs(self) -> list[Entry]:
        return [self.visit.chosen]

    def runs_of(self, kind: str) -> list[Run]:
        """On this data set and class column, newest first."""
        wanted = (kind, [entry.id for entry in self.inputs()[:1]], self.visit.label if self.inputs() else None)
        return [
            run
            for run in self.visit.workspace.runs.all()
            if (run.request.kind, [source.data for source in run.request.inputs[:1]], run.request.spec.get("label"))
            == wanted
        ]

    @cached_property
    def run(self) -> Run | None:
        if self.visit.text("run"):
            run = self.visit.workspace.runs.get(self.visit.text("run"))
            if run.request.kind not in self.kinds:
                raise InputError("That run belongs on another page. Open it from Runs.")
            return run
        # Only on arrival: the form shows this run's settings, and a colleague's newer run must not slip in later.
        if self.visit.is_arrival and self.opens_latest and (latest := self.latest_run()):
            self.visit.pin(run=latest.id)
            self.visit.run = latest
            return latest
        return None

    def latest_run(self) -> Run | None:
        """A refused or cancelled one only if there is no other."""
        runs = sorted((run for kind in self.kinds for run in self.runs_of(kind)), key=lambda run: -run.asked)
        status = self.visit.workspace.runs.status
        return next(
            (run for run in runs if status(run.id).state not in ("failed", "cancelled")), runs[0] if runs else None
        )

    def defaults(self) -> dict[str, Any]:
        """An example starts from its paper's number of genes."""
        bundled = catalogue().get(self.visit.text("data"))
        several = {option.name: option.several for option in options(self.spec_type)}
        if bundled is None or "genes" not in several:
            return {}
        return {"genes": bundled.study["genes"] if several["genes"] else bundled.study["genes"][0]}

    def starting_settings(self) -> dict[str, Any]:
        return self.run.request.spec if self.run else self.defaults()

    def settings(self) -> dict[str, Any]:
        return self.visit.settings(self.spec_type, {} if self.visit.has_form else self.starting_settings())

    def spec(self) -> Spec:
        settings = {name: value for name, value in self.settings().items() if name != "label"}
        if self.inputs():
            if issubclass(self.spec_type, CandidatesSpec) and tuple(self.visit.texts("classifiers")) == self._usual():
                del settings["classifiers"]
            settings["label"] = class_column(self.visit.data, self.visit.label)
        return self.spec_type(**settings)

    def _usual(self) -> tuple[str, ...]:
        return tuple(paper_classifiers(len(self.visit.classes)))

    def choices(self) -> dict[str, controls.Menu]:
        columns = [column for column in self.visit.data.samples if column != self.visit.label]
        listed: dict[str, controls.Menu] = {option.name: columns for option in options(self.spec_type) if option.column}
        return listed | {
            "groups": [Choice(NO_GROUPS, "Nothing"), *(column for column in columns if column != NO_GROUPS)]
        }

    def panel(self) -> list[Any]:
        settings = self.settings()
        if issubclass(self.spec_type, CandidatesSpec) and not settings.get("classifiers"):
            settings["classifiers"] = self._usual()  # shown, so that some can be taken out
        fields = controls.form(
            self.spec_type,
            settings,
            self.choices(),
            ["label", *self.unused_settings()],
            dict.fromkeys(self.live, "body"),
        )
        return [controls.button(self.run_label, "run", primary=True), *fields]

    def unused_settings(self) -> list[str]:
        return []

    def on_run(self, target: str) -> str:
        visit, spec, inputs = self.visit, self.spec(), self.inputs()
        if inputs:
            check_memory(spec, *inputs[0].shape, len(visit.classes))
        setups = [
            (entry, entry.setup.changed(label=visit.label) if not place else entry.setup)
            for place, entry in enumerate(inputs)
        ]
        return visit.to(
            self.path,
            run=visit.workspace.submit(self.kind, spec.model_dump(mode="json"), *setups),
            view=visit.text("view") or None,
        )

    def on_offer_to_share(self, run: str) -> str:
        return self.visit.here(share=run)

    def on_share(self, run: str) -> str:
        self.visit.workspace.runs.share(run)
        return self.visit.here(share=None)

    def on_unshare(self, run: str) -> str:
        self.visit.workspace.runs.unshare(run)
        return self.visit.here()

    def body(self) -> list[Any]:
        if self.run is None:
            return self.before_any_run()
        status = self.visit.workspace.runs.status(self.run.id)
        if status.state != "done":
            return self.unfinished(self.run, status)
        result = self.visit.workspace.results.shown(self.run.id)
        views = {view.id: view for view in self.views(result)}
        view = views[self.visit.choice("view", list(views))]
        switch = [tabs(self.visit, {id: view.title for id, view in views.items()})] if len(views) > 1 else []
        opening = html.Div(
            [
                lead(self.answer(result)),
                html.P(result.basis, className="caption basis"),
                *notes(self.warnings(self.run) + self.notes(result)),
                row(*self.tools(self.run, result)),
            ]
        )
        methods = [
            html.Summary("Methods, and the command that repeats this"),
            html.P(result.methods),
            html.Pre(result.command),
        ]
        return [
            opening,
            *share_card(self.visit, self.run, result),
            *switch,
            *self.blocks(result, view),
            html.Details(methods, className="card"),
        ]

    def before_any_run(self) -> list[Any]:
        if self.inputs():
            self.visit.cohort  # noqa: B018 (a class that is too small is named before the run)
        return [lead(self.invitation), row(controls.button(self.run_label, "run", primary=True))]

    def unfinished(self, run: Run, status: Status) -> list[Any]:
        return progress.unfinished(self.visit, run.id, status, self.doing)

    def views(self, result: Result) -> list[View]:
        return views_of(result)

    def answer(self, result: Result) -> str:
        return result.answer

    def notes(self, result: Result) -> list[str]:
        return result.notes

    def blocks(self, result: Result, view: View) -> list[Any]:
        return list(view.blocks(result, self.visit.focus))

    def warnings(self, run: Run) -> list[str]:
        for source in run.request.inputs:
            entry = self.visit.workspace.datasets.find(source.data)
            if entry and entry.version != source.version:
                return [f"This result is from before {entry.name} was read again. Run again to update it."]
            if entry and entry.setup.changed(label=None) != source.setup.changed(label=None):
                return [
                    f"This result is from before the samples, groups or recipe of {entry.name} were changed. Run "
                    "again to update it."
                ]
        return []

    def tools(self, run: Run, result: Result) -> list[Any]:
        tools = [controls.link("Download report", self.visit.address(f"report/{run.id}"), "button", download="")]
        if result.model_file:
            tools.append(controls.link("Download model", self.visit.address(f"model/{run.id}"), "button", download=""))
        if self.visit.workspace.runs.share_key(run.id) is None:
            tools.append(controls.button("Share", "offer_to_share", run.id))
        return tools
