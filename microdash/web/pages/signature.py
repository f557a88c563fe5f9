"""A small panel, its performance and its rule."""

from typing import Any

from microdash.studies.framework.result import Result
from microdash.web import controls
from microdash.web.study_page import StudyPage
from microdash.workspace.runs import Run


class SignaturePage(StudyPage):
    path, title, section, kind = "signature", "Signature", "Use", "signature"
    invitation = "Which few genes should you measure, how are they combined, and how good is that test on new samples?"
    doing, run_label = "Choosing and testing a panel", "Find a signature"

    def choices(self) -> dict[str, controls.Menu]:
        return super().choices() | {"positive": self.visit.classes}

    def unused_settings(self) -> list[str]:
        columns = [column for column in self.visit.data.samples if column != self.visit.label]
        return ["specificity"] * (len(self.visit.classes) > 2) + ["covariates"] * (not columns)

    def tools(self, run: Run, result: Result) -> list[Any]:
        workbook = controls.link("Download workbook", self.visit.address(f"workbook/{run.id}"), "button", download="")
        spec = run.request.spec
        same = {name: str(spec[name]) for name in ("positive", "panel_only", "seed", "groups") if spec[name]}
        elsewhere = self.visit.to("predict", classifier="signature", genes=spec["max_genes"], **same)
        return [workbook, controls.link("Validate in another cohort", elsewhere, "button"), *super().tools(run, result)]
