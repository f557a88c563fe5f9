"""One button, and the whole answer on one screen."""

from typing import Any

from dash import html

from microdash.figures.summary import findings
from microdash.studies.cohort.classes import class_column
from microdash.studies.framework.resources import check_memory
from microdash.studies.framework.result import ANALYSE, Result
from microdash.studies.summary.answers import QUESTIONS, Findings
from microdash.studies.summary.parts import SummarySpec
from microdash.web import controls, progress
from microdash.web.rendering import card, finding_card, lead, row
from microdash.web.study_page import StudyPage
from microdash.web.visit import Visit
from microdash.workspace.files import Damaged, NotFound
from microdash.workspace.runs import Run, Status

# For each question, the page that has more, and the kind of run that it shows.
_MORE = {
    "quality": ("Quality", "data", "quality"),
    "difference": ("Verdict", "verdict", "verdict"),
    "error": ("Compare", "compare", "compare"),
    "panel": ("Signature", "signature", "signature"),
    "samples": ("Samples", "samples", "compare"),
    "next": ("Verdict", "verdict", "verdict"),
}


def analyse(visit: Visit) -> str:
    """Asks for the summary of the data set at the top, and gives its address."""
    spec = SummarySpec(label=class_column(visit.data, visit.label))
    parts = spec.parts(len(visit.classes))
    for own in parts.values():
        check_memory(own, *visit.chosen.shape, len(visit.classes))
    stored = {kind: own.model_dump(mode="json") for kind, own in parts.items()}
    run = visit.workspace.submit_summary(spec.model_dump(mode="json"), stored, (visit.chosen, visit.data.setup))
    return visit.to(SummaryPage.path, run=run)


class SummaryPage(StudyPage):
    path, title, section, kind = "summary", "Summary", "", ANALYSE
    invitation = (
        "One button gives the whole answer: from whether the data are sound to a gene panel, and what to do next."
    )
    doing, run_label = "Analysing", "Analyse"

    def panel(self) -> list[Any]:
        return []

    def on_run(self, target: str) -> str:
        return analyse(self.visit)

    def body(self) -> list[Any]:
        if self.run is None:
            return super().body()
        try:
            return super().body()
        except (NotFound, Damaged):
            again = controls.button("Analyse again", "run", primary=True)
            return [lead("A run that this summary rests on is deleted or damaged."), row(again)]

    def on_cancel(self, run: str) -> str:
        for id in [run, *self.visit.workspace.results.sources_of(self.visit.workspace.runs.get(run))]:
            super().on_cancel(id)
        return self.visit.here()

    def on_retry(self, run: str) -> str:
        return analyse(self.visit)

    def unfinished(self, run: Run, status: Status) -> list[Any]:
        if not status.is_open:
            return super().unfinished(run, status)
        visit, parts = self.visit, self.visit.workspace.results.finished_parts(run)
        # The answers that need all parts come with the summary itself.
        so_far = {kind: part for kind, part in parts.items() if kind in ("quality", "compare")}
        found = {own.topic: own for own in findings(Findings(so_far).answers(), so_far)}
        visit.refresh_after = 0.4 if found else 0.1
        cards = [
            finding_card(found[topic], self._more(run, topic)) if topic in found else self._waiting(run, topic)
            for topic in QUESTIONS
        ]
        about = html.P(progress.GOES_ON, className="caption basis")
        return [html.Div([lead("Analysing…"), about, row(controls.button("Cancel", "cancel", run.id))]), *cards]

    def _waiting(self, run: Run, topic: str) -> Any:
        id = run.request.spec["parts"][_MORE[topic][2]]
        status = self.visit.workspace.runs.status(id)
        state = progress.how_far(self.visit, id, status) if status.is_open else "Waiting for the other answers."
        return card(QUESTIONS[topic], progress.bar(status), html.P(state, className="caption"), kind="finding")

    def blocks(self, result: Result, view: Any) -> list[Any]:
        assert self.run
        return [
            finding_card(own, self._more(self.run, own.topic) if _MORE[own.topic][2] in result.parts else [])
            for own in view.blocks(result, {})
        ]

    def _more(self, run: Run, topic: str) -> list[Any]:
        title, page, kind = _MORE[topic]
        address = self.visit.to(page, run=run.request.spec["parts"][kind], view="quality" if page == "data" else None)
        return [controls.link(f"{title} →", address, "tool", **controls.marks(aria_label=f"More on {title}"))]

    def tools(self, run: Run, result: Result) -> list[Any]:
        everything = controls.link(
            "Download everything", self.visit.address(f"everything/{run.id}"), "button", download=""
        )
        elsewhere = self.visit.to("predict", classifier="signature", genes=run.request.spec["genes"])
        return [
            *[controls.button("Analyse again", "run", primary=True)] * bool(self.warnings(run)),
            everything,
            *super().tools(run, result),
            *[controls.link("Validate in another cohort", elsewhere, "button")] * bool(result.model_file),
        ]
