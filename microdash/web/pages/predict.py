"""Call new samples: with a classifier that is trained here, or with a saved model."""

from typing import Any

from dash import html

from microdash.errors import InputError, counted
from microdash.io.examples import catalogue
from microdash.settings import Settings
from microdash.studies.framework.options import Choice
from microdash.studies.framework.result import Result
from microdash.studies.prediction.known_classes import UNSCORED
from microdash.studies.prediction.model import load_model
from microdash.studies.prediction.predict import PredictSpec
from microdash.studies.prediction.train import TrainSpec
from microdash.web import controls, progress
from microdash.web.page import Page
from microdash.web.rendering import alert, card, lead, notes, row
from microdash.web.study_page import StudyPage
from microdash.web.titles import about_entry
from microdash.web.uploading import FILES, ImportForm, zone
from microdash.web.visit import Visit
from microdash.workspace.datasets import Entry
from microdash.workspace.runs import PREDICT

_OWN = "unlabelled"


class PredictPage(StudyPage):
    """What its two ways share: the samples to call can be any data set, or a file that is uploaded here."""

    path, title, section = "predict", "Predict", "Use"
    opens_latest = False  # it could be about other samples than those that were just chosen

    @classmethod
    def open(cls, visit: Visit) -> Page:
        if visit.workspace.datasets.find(imported := visit.text("importing")):  # it has just been read
            visit.query.pop("importing")
            visit.pin(target=imported, imported=imported)
            visit.is_arrival = True
        is_saved = visit.run.request.kind == PREDICT if visit.run else "model" in visit.query
        return WithSavedModel(visit) if is_saved else WithTraining(visit)

    @property
    def target(self) -> Entry | None:
        """None for the chosen data set's own unlabelled samples."""
        run = self.visit.run
        called = run.request.inputs[-1].data if run and run.request.kind in ("validate", PREDICT) else ""
        return self.visit.workspace.datasets.find(self.visit.text("target", called))

    def target_menu(self, choices: list[Choice], value: str | None) -> Any:
        return controls.select("target", "Samples to call", choices, value, "page", searchable=len(choices) > 8)

    def scoring_choices(self) -> dict[str, controls.Menu]:
        target = self.target
        columns = self.visit.workspace.datasets.open(target.id, target.setup, target.name).samples if target else []
        return {"new_label": [Choice(UNSCORED, "None: do not score"), *(name for name in columns if name != UNSCORED)]}

    def body(self) -> list[Any]:
        visit = self.visit
        if importing := visit.text("importing"):
            if (status := visit.workspace.runs.status(importing)).state != "failed":
                return progress.unfinished(visit, importing, status, "Reading the new file")
            mend = controls.link("Correct how it is read", visit.address("data", {"run": importing}), "button")
            return [alert("That could not be read", status.message, row(mend)), self._upload_card()]
        return [self._ways(), *self._just_read(), *self.main_part(), *self._remedies(), self._upload_card()]

    def main_part(self) -> list[Any]:
        return super().body()

    def _ways(self) -> Any:
        target = self.target.id if self.target else None
        ways = {"Train a classifier": (WithTraining, None), "Use a saved model": (WithSavedModel, "")}
        links = [
            controls.link(
                title,
                self.visit.to(self.path, target=target, model=model),
                **controls.marks(aria_current="page" if isinstance(self, kind) else "false"),
            )
            for title, (kind, model) in ways.items()
        ]
        return html.Nav(links, className="tabs", **controls.marks(aria_label="Source of the model"))

    def _just_read(self) -> list[Any]:
        if not (target := self.target) or self.visit.text("imported") != target.id:
            return []
        check = controls.link(
            "Check what was read", self.visit.address("data", {"data": target.id, "view": "overview"})
        )
        size = f"{counted(target.shape[0], 'sample')} and {counted(target.shape[1], 'gene')}"
        return [html.P([f"{target.name} has {size}, and is chosen under Samples to call. ", check], className="note")]

    def _remedies(self) -> list[Any]:
        if not self.run or self.visit.workspace.runs.status(self.run.id).state != "failed":
            return []
        own = [source for source in self.run.request.inputs if source.data not in catalogue()]
        address = self.visit.address
        return [
            row(
                *(
                    controls.link(
                        f"Gene table and sheet of {self.visit.workspace.results.name_of(source)}",
                        address("data", {"data": source.data, "view": "overview"}),
                        "button",
                    )
                    for source in own
                )
            )
        ]

    def _upload_card(self) -> Any:
        form = ImportForm(self.visit)
        start = controls.button("Import", "import", disabled=not form.uploads("matrix"))
        return card("Upload new samples to call", form.zones(), tools=[start])

    def on_import(self, target: str) -> str:
        saved = self.model_upload if isinstance(self, WithSavedModel) else None
        return self.visit.here(importing=ImportForm(self.visit).submit(), run=None, model=saved, **dict.fromkeys(FILES))


class WithTraining(PredictPage):
    kinds = ("train", "validate")
    invitation = (
        "Train a classifier on all labelled samples, and call this data set's unlabelled ones, or another cohort. That "
        "may be from another platform, and its labels, if it has any, only score the calls."
    )
    doing = "Training and predicting"

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        is_back = visit.is_arrival and visit.entry and not {"run", "target", "classifier"} & set(visit.query)
        if is_back and (latest := self.latest_run()):
            visit.pin(run=latest.id)
            visit.run = latest
        self.kind = "validate" if self.target else "train"
        self.run_label = "Train and validate" if self.target else "Train and predict"

    def inputs(self) -> list[Entry]:
        return [self.visit.chosen, *filter(None, [self.target])]

    def starting_settings(self) -> dict[str, Any]:
        """The default criterion is another for a validation, and must not pass for a choice."""
        settings = super().starting_settings()
        is_usual = settings.get("selection") in (None, TrainSpec().selection)
        is_other_kind = self.run and self.run.request.kind != self.kind
        return {
            name: value for name, value in settings.items() if not (name == "selection" and is_usual and is_other_kind)
        }

    def choices(self) -> dict[str, controls.Menu]:
        return super().choices() | self.scoring_choices() | {"positive": self.visit.classes}

    def panel(self) -> list[Any]:
        run, *fields = super().panel()
        entries = self.visit.workspace.datasets.entries()
        others = [
            Choice(entry.id, entry.name, about_entry(entry)) for entry in entries if entry.id != self.visit.chosen.id
        ]
        return [
            run,
            self.target_menu([Choice(_OWN, "Those without a label"), *others], self.target.id if self.target else _OWN),
            *fields,
        ]

    def before_any_run(self) -> list[Any]:
        if self.target or (self.visit.data.column(self.visit.cohort.label) == "").any():
            return super().before_any_run()
        return [
            lead(
                "Upload another cohort below, or choose it under Samples to call. It may be from another platform, and "
                "its labels, if it has any, only score the calls."
            ),
            *notes(["Every sample of this data set has a label, so training alone gives only a model to download."]),
        ]

    def answer(self, result: Result) -> str:
        return result.answer + " Every sample here has a label, so choose another data set to call." * (
            "calls" not in result
        )


class WithSavedModel(PredictPage):
    kind, doing, run_label = PREDICT, "Calling the samples", "Call the samples"
    invitation = "Upload a model that microdash saved, and choose the samples to call."

    @property
    def spec_type(self) -> type[Settings]:
        return PredictSpec

    @property
    def model_upload(self) -> str:
        return (
            self.visit.text("model") if "model" in self.visit.query or not self.run else self.run.request.spec["model"]
        )

    def inputs(self) -> list[Entry]:
        return []

    def defaults(self) -> dict[str, Any]:
        return {}

    def panel(self) -> list[Any]:
        entries = [
            Choice(entry.id, entry.name, about_entry(entry)) for entry in self.visit.workspace.datasets.entries()
        ]
        return [
            controls.button(self.run_label, "run", primary=True),
            self.target_menu(entries, self.target.id if self.target else None),
            *controls.form(PredictSpec, self.settings(), self.scoring_choices()),
        ]

    def main_part(self) -> list[Any]:
        upload, about = self.model_upload, []
        if upload and not (self.run and upload == self.run.request.spec["model"]):
            try:
                model = load_model(self.visit.workspace.uploads.source(upload).path)
                about = notes([model.methods, model.needs])
            except InputError as error:
                about = [alert("That is no model", str(error))]
        drop = zone(self.visit, "model", "Saved model", "A model.npz, from Download model", [upload] * bool(upload))
        return [*(super().main_part() if self.run else [lead(self.invitation)]), card("Model", drop, *about)]

    def on_run(self, target: str) -> str:
        if not self.model_upload or not self.target:
            raise InputError("Choose the samples to call." if self.model_upload else "Upload a saved model first.")
        workspace, spec = self.visit.workspace, PredictSpec(**self.settings()).model_dump(mode="json")
        spec |= {"model": self.model_upload, "name": workspace.uploads.source(self.model_upload).name}
        return self.visit.address(self.path, {"run": workspace.submit(PREDICT, spec, (self.target, self.target.setup))})
