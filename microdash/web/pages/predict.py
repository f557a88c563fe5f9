"""Freeze a classifier and call new samples."""

from typing import Any

from microdash.studies.framework.options import Choice
from microdash.studies.framework.result import Result
from microdash.web import controls
from microdash.web.study_page import StudyPage
from microdash.workspace.datasets import Entry

_OWN = "unlabelled"


class PredictPage(StudyPage):
    path, title, section, kind = "predict", "Predict", "Use", "train"
    invitation = (
        "Train a classifier on all labelled samples, and call this data set's unlabelled ones or those of another. "
        "To call a new file, upload it on the Data page first."
    )
    doing, run_label = "Training and predicting", "Train and predict"

    def _target(self) -> str:
        earlier = self.visit.run.request.inputs[1:] if self.visit.run else ()
        return self.visit.text("target", earlier[0].data if earlier else _OWN)

    def inputs(self) -> list[Entry]:
        target = self._target()
        return super().inputs() + ([] if target == _OWN else [self.visit.workspace.datasets.entry(target)])

    def panel(self) -> list[Any]:
        run, *fields = super().panel()
        others = [
            Choice(entry.id, entry.name)
            for entry in self.visit.workspace.datasets.entries()
            if entry.id != self.visit.chosen.id
        ]
        return [
            run,
            controls.select(
                "target", "Samples to call", [Choice(_OWN, "Those without a label"), *others], self._target(), "draft"
            ),
            *fields,
        ]

    def answer(self, result: Result) -> str:
        return result.answer + (
            "" if "calls" in result else " Every sample here has a label, so choose another data set to call."
        )
