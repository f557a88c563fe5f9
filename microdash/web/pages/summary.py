"""One button, and the whole answer on one screen."""

from typing import Any

from dash import html

from microdash.figures.summary import findings
from microdash.settings import Settings
from microdash.studies.framework.result import ANALYSE, Result
from microdash.studies.summary.answers import QUESTIONS, Findings
from microdash.studies.summary.parts import SummarySpec
from microdash.web import controls, progress
from microdash.web.rendering import card, finding_card, lead, row
from microdash.web.study_page import StudyPage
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


class SummaryPage(StudyPage):
    path, title, section, kind = "summary", "Summary", "", ANALYSE
    invitation = (
        "One button gives the whole answer: from whether the data are sound to a gene panel, and what to do next."
    )
    doing, run_label = "Analysing", "Analyse"

    @property
    def spec_type(self) -> type[Settings]:
        return SummarySpec

    def panel(self) -> list[Any]:
        return []

    def defaults(self) -> dict[str, Any]:
        return {}

    def on_run(self, target: str) -> str:
        return self.on_analyse(target)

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
        return self.on_analyse("")

    def unfinished(self, run: Run, status: Status) -> list[Any]:
        if not status.is_open:
            return super().unfinished(run, status)
        visit, runs = self.visit, self.visit.workspace.runs
        parts, ids = visit.workspace.results.finished_parts(run), run.request.spec["parts"]
        # The answers that need all parts come with the summary itself.
        so_far = {kind: part for kind, part in parts.items() if kind in ("quality", "compare")}
        found = {own.topic: own for own in findings(Findings(so_far).answers(), so_far)}
        visit.refresh_after, cards = 0.4 if found else 0.1, []
        for topic, question in QUESTIONS.items():
            id = ids[_MORE[topic][2]]
            own = runs.status(id)
            state = (
                progress.state_text(own)
                if own.state == "running"
                else progress.waiting_for(visit, id)
                if own.is_open
                else "Waiting for the other answers."
            )
            waiting = card(question, progress.bar(own), html.P(state, className="caption"), kind="finding")
            cards.append(finding_card(found[topic], self._more(run, topic)) if topic in found else waiting)
        about = html.P(
            "You can close this tab. The work goes on, and this address will show the result.",
            className="caption basis",
        )
        return [html.Div([lead("Analysing…"), about, row(controls.button("Cancel", "cancel", run.id))]), *cards]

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
