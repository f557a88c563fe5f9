"""Should the result be believed?"""

from functools import cached_property
from typing import Any

from microdash.figures.blocks import View
from microdash.studies.compare.candidates import paper_classifiers
from microdash.studies.framework.result import Result
from microdash.web.similar_samples import SimilarSamples
from microdash.web.study_page import StudyPage
from microdash.workspace.runs import Run

_SWEPT = ("classifiers", "genes", "selection", "d")


class VerdictPage(SimilarSamples, StudyPage):
    path, title, section, kind = "verdict", "Verdict", "Evaluate", "verdict"
    invitation = (
        "Is the result better than chance, what error should you report, and could it be the batch? "
        "List every classifier and gene count that you tried: the error to report allows for picking the best."
    )
    doing = "Testing the result"

    @cached_property
    def _tried(self) -> list[dict[str, Any]]:
        """The settings of every finished comparison and verdict on this class column, newest first."""
        runs = sorted([*self.runs_of("compare"), *self.runs_of("verdict")], key=lambda run: -run.asked)
        return [run.request.spec for run in runs if self.visit.workspace.runs.status(run.id).state == "done"]

    def _swept(self, specs: list[dict[str, Any]]) -> dict[str, list[Any]]:
        usual = paper_classifiers(len(self.visit.classes))
        return {name: list(dict.fromkeys(item for spec in specs for item in spec[name] or usual)) for name in _SWEPT}

    def starting_settings(self) -> dict[str, Any]:
        """Everything that was tried. The first of each stays first, since the test against chance uses it."""
        own = [self.run.request.spec] if self.run else []
        if not (specs := own + self._tried):
            return self.defaults()
        return specs[0] | self._swept(specs)

    def warnings(self, run: Run) -> list[str]:
        counted, tried = self._swept([run.request.spec]), self._swept([run.request.spec, *self._tried])
        stale = (
            "Other classifiers or gene counts were tried too, and this error does not allow for them. Run again to "
            "count all."
        )
        return super().warnings(run) + [stale] * (counted != tried)

    def blocks(self, result: Result, view: View) -> list[Any]:
        return [*super().blocks(result, view), *self.similar_samples(result["similar"])]
