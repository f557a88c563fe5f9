"""What the views of one data set share. Each shows what microdash understood, and can correct it."""

from typing import Any

from dash import html

from microdash.errors import InputError, NoClassesError, SmallClassError
from microdash.recipe import Recipe
from microdash.studies.cohort.recipes import recipe_of
from microdash.web import controls
from microdash.web.page import Page
from microdash.web.pages.summary import analyse
from microdash.web.rendering import alert, lead, row, tabs

VIEWS = {"overview": "What was read", "quality": "Quality", "classes": "Samples and classes", "recipe": "Preparation"}
ABOUT_BOXES = "A box for each of up to 60 samples, with whiskers at the 1st and 99th percentiles."
_REMEDIES: dict[type, tuple[str, str]] = {
    SmallClassError: ("Drop or merge classes", "classes"),
    NoClassesError: ("Add a sample sheet", "overview"),
}


class DataSetPage(Page):
    def on_analyse(self, target: str) -> str:
        return analyse(self.visit)

    def blocks(self) -> list[Any]:
        """The answer as text, then blocks."""
        raise NotImplementedError

    def body(self) -> list[Any]:
        (answer, *blocks), problems = self.blocks(), self._problems()
        onward = row(
            controls.button("Analyse", "analyse", primary=True, disabled=bool(problems)),
            controls.link("Compare classifiers", self.visit.to("compare"), "button"),
            controls.link("All data sets", self.visit.to("data"), "button"),
        )
        return [html.Div([lead(answer), onward]), tabs(self.visit, VIEWS, keep=False), *problems, *blocks]

    def _problems(self) -> list[Any]:
        try:
            self.visit.cohort.samples(None)
        except InputError as error:
            title, view = _REMEDIES.get(type(error), ("", self.visit.text("view")))
            fix = row(controls.link(title, self.visit.to("data", view=view), "button"))
            return [alert("Not ready for a study yet", str(error), *[fix] * (view != self.visit.text("view")))]
        return []

    def recipe_in_use(self) -> Recipe:
        try:
            return self.visit.cohort.preparation.recipe
        except InputError:
            return recipe_of(self.visit.data)
