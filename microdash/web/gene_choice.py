"""The live choice of genes that Correlations and Genes share."""

from typing import Any

from microdash.core.selection import CRITERIA
from microdash.io.examples import catalogue
from microdash.studies.framework.options import Choice
from microdash.web import controls
from microdash.web.page import Page

FOR_LOOKING = "These genes were chosen on all samples, so the picture is for looking, not for scoring."
_MOST_GENES = 200


class GeneChoice(Page):
    @property
    def _criteria(self) -> list[Choice]:
        return [Choice(c.id, c.title, c.help) for c in CRITERIA.values() if len(self.visit.cohort.classes) in c.classes]

    @property
    def _most(self) -> int:
        return min(_MOST_GENES, len(self.visit.cohort.gene_ids))

    @property
    def selection(self) -> str:
        return self.visit.choice("selection", [choice.value for choice in self._criteria])

    @property
    def count(self) -> int:
        bundled = catalogue().get(self.visit.chosen.id)
        return self.visit.number("genes", bundled.study["genes"][0] if bundled else 50, 1, self._most)

    def panel(self) -> list[Any]:
        return [
            controls.slider("genes", "Number of genes", self.count, 1, self._most),
            controls.select("selection", "Criterion", self._criteria, self.selection, "body"),
        ]
