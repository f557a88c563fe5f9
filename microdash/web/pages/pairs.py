"""Exhaustive search for pairs and triples."""

from typing import Any

from microdash.errors import InputError
from microdash.figures.blocks import Text
from microdash.studies.framework.options import Choice
from microdash.studies.framework.warm_up import is_compiled
from microdash.studies.search import GeneSearch, SearchSpec
from microdash.web import controls
from microdash.web.study_page import StudyPage


class PairsPage(StudyPage):
    path, title, section, kind = "pairs", "Gene pairs", "Go further", "search"
    invitation = "Two genes can separate classes that neither separates alone. This tries every pair, or every triple."
    doing, run_label = "Searching", "Search"
    live = ("size", "candidates", "positive", "against", "score", "splits")

    def choices(self) -> dict[str, controls.Menu]:
        sizes = [Choice("2", "Pairs"), Choice("3", "Triples")]
        return super().choices() | {"size": sizes, "positive": self.visit.classes, "against": self.visit.classes}

    def unused_settings(self) -> list[str]:
        return ["positive", "against"] if len(self.visit.classes) == 2 else []

    def body(self) -> list[Any]:
        body = super().body()
        if (self.run and not set(self.live) & set(self.visit.query)) or self.visit.refresh_after or not is_compiled():
            return body
        try:
            spec = self.spec()
            assert isinstance(spec, SearchSpec)
            forecast = Text(GeneSearch(spec, self.visit.data).forecast(), "With these settings")
        except InputError as error:
            forecast = Text(str(error), "With these settings", warning=True)
        return [forecast, *body] if self.run else [body[0], forecast, *body[1:]]
