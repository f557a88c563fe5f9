"""The simulations of Braga-Neto's figures."""

from typing import Any

from microdash.studies.framework.options import Choice
from microdash.studies.simulations.base import simulations
from microdash.web import controls
from microdash.web.rendering import tabs
from microdash.web.study_page import StudyPage
from microdash.web.visit import Visit
from microdash.workspace.datasets import Entry

_SOURCES = [Choice("model", "A Gaussian model"), Choice("data", "The data set at the top")]


class SimulationsPage(StudyPage):
    path, title, section = "simulations", "Simulations", "Go further"
    doing, run_label = "Simulating", "Simulate"

    def __init__(self, visit: Visit) -> None:
        super().__init__(visit)
        if visit.run and visit.run.request.kind in simulations():
            visit.pin(view=visit.run.request.kind)
        self.kind = visit.choice("view", list(simulations()))
        self.invitation = simulations()[self.kind].shows

    def _source(self) -> str:
        return self.visit.text("source", "data" if self.visit.run and self.visit.run.request.inputs else "model")

    def inputs(self) -> list[Entry]:
        return super().inputs() if self.kind == "learning" and self._source() == "data" else []

    def defaults(self) -> dict[str, Any]:
        return {}

    def choices(self) -> dict[str, controls.Menu]:
        return {}

    def unused_settings(self) -> list[str]:
        return ["groups"]

    def panel(self) -> list[Any]:
        run, *fields = super().panel()
        source = [controls.select("source", "Draw samples from", _SOURCES, self._source(), "draft")] * (
            self.kind == "learning"
        )
        return [run, *source, *fields]

    def body(self) -> list[Any]:
        return [tabs(self.visit, {id: study.title for id, study in simulations().items()}, keep=False), *super().body()]
