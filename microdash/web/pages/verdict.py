"""Should the result be believed?"""

from typing import Any

from microdash.figures.blocks import View
from microdash.studies.compare.candidates import paper_classifiers
from microdash.studies.framework.result import Result
from microdash.web.similar_samples import SimilarSamples
from microdash.web.study_page import StudyPage


class VerdictPage(SimilarSamples, StudyPage):
    path, title, section, kind = "verdict", "Verdict", "Evaluate", "verdict"
    invitation = (
        "Is the result better than chance, what error should you report, and could it be the batch? "
        "List every classifier and gene count that you tried: the error to report allows for picking the best."
    )
    doing = "Testing the result"

    def defaults(self) -> dict[str, Any]:
        """Everything that the comparisons of this class column have tried."""
        tried = [
            run.request.spec
            for run in self.runs_of("compare")
            if self.visit.workspace.runs.status(run.id).state == "done"
        ]
        settings = super().defaults() | {
            name: value for name, value in (tried[0] if tried else {}).items() if name != "label"
        }
        usual = paper_classifiers(len(self.visit.classes))
        for name in ("classifiers", "genes", "selection", "d") if tried else ():
            settings[name] = list(dict.fromkeys(item for spec in tried for item in spec[name] or usual))
        return settings

    def blocks(self, result: Result, view: View) -> list[Any]:
        return [*super().blocks(result, view), *self.similar_samples(result["similar"])]
