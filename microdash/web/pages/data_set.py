"""What the three views of one data set share. Each shows what microdash understood, and can correct it."""

from collections import Counter
from typing import Any

from dash import html

from microdash.core.prepare import propose_recipe
from microdash.errors import InputError, SmallClassError
from microdash.recipe import Recipe
from microdash.studies.cohort.classes import labelled_rows
from microdash.web import controls
from microdash.web.page import Page
from microdash.web.rendering import alert, lead, row, tabs

VIEWS = {"overview": "What was read", "classes": "Samples and classes", "recipe": "Preparation"}
ABOUT_BOXES = "A box for each of up to 60 samples, with whiskers at the 1st and 99th percentiles."


class DataSetPage(Page):
    def blocks(self) -> list[Any]:
        """The answer as text, then blocks."""
        raise NotImplementedError

    def body(self) -> list[Any]:
        answer, *blocks = self.blocks()
        onward = row(
            controls.link("Compare classifiers", self.visit.to("compare"), "button primary"),
            controls.link("All data sets", self.visit.to("data"), "button"),
        )
        return [html.Div([lead(answer), onward]), tabs(self.visit, VIEWS, keep=False), *self._problems(), *blocks]

    def _problems(self) -> list[Any]:
        try:
            self.visit.cohort.samples(None)
        except InputError as error:
            fix = (
                []
                if self.visit.text("view") == "classes"
                else [row(controls.link("Drop or merge classes", self.visit.to("data", view="classes"), "button"))]
            )
            return [
                alert("Not ready for a study yet", str(error), *(fix if isinstance(error, SmallClassError) else []))
            ]
        return []

    def class_sizes(self) -> Counter[str]:
        data, label = self.visit.data, self.visit.label
        return Counter(sorted(data.column(label)[labelled_rows(data, label)])) if label else Counter()

    def recipe_in_use(self) -> Recipe:
        try:
            return self.visit.cohort.preparation.recipe
        except InputError:
            return self.visit.data.setup.recipe or propose_recipe(self.visit.data.values, self.visit.data.reading.hints)
