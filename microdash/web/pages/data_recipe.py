"""The recipe, step by step."""

from typing import Any, get_args

import pandas as pd

from microdash.core.pipeline import Values
from microdash.errors import InputError, counted
from microdash.figures.blocks import Plot, Table, Text
from microdash.figures.distributions import sample_spreads
from microdash.recipe import SCALES, Recipe, Scale, idle_on
from microdash.studies.cohort.recipes import proposed_recipe
from microdash.studies.framework.options import Choice
from microdash.web import controls
from microdash.web.pages.data_set import ABOUT_BOXES, DataSetPage
from microdash.web.rendering import row


class RecipeSteps(DataSetPage):
    def panel(self) -> list[Any]:
        scales = [Choice(scale, SCALES[scale].capitalize()) for scale in get_args(Scale)]
        scale = self.visit.choice("scale", [self.recipe_in_use().scale, *get_args(Scale)])
        values = self.visit.settings(Recipe, self.recipe_in_use().on_scale(scale).model_dump())
        fields = controls.form(Recipe, values, {"scale": scales}, idle_on(scale), {"scale": "page"})
        return [
            row(
                controls.button("Apply", "save_recipe", primary=True),
                controls.button("Propose again", "propose_recipe"),
            ),
            *fields,
        ]

    def blocks(self) -> list[Any]:
        data, recipe = self.visit.data, self.recipe_in_use()
        answer = f"The values are taken as {recipe.values_are}"
        try:
            cohort = self.visit.cohort
        except InputError:
            return [f"{answer}."]
        steps = pd.DataFrame(cohort.preparation.account, columns=["step", "genes_left"])
        blocks: list[Any] = [
            f"{answer}, and {len(cohort.gene_ids):,} of {counted(data.values.shape[1], 'gene')} are left after "
            "preparation.",
            Table(
                "steps",
                "Step by step",
                steps,
                "They are fitted on the labelled samples, then frozen for new ones. Labels decide only whether counts "
                "are thinned, and each learning set decides that for itself.",
            ),
            Plot(
                "before",
                "Before",
                sample_spreads(Values.of(data.values), data.samples.index.tolist()),
                ABOUT_BOXES,
                half=True,
            ),
            Plot("after", "After", sample_spreads(cohort.values, cohort.ids), half=True),
        ]
        if recipe.scale != "logs" and data.setup.recipe and proposed_recipe(data).scale == "logs":
            blocks.insert(
                1,
                Text(
                    "These values look like logarithms already, and this recipe takes another.",
                    "Check the scale",
                    warning=True,
                ),
            )
        return blocks

    def on_save_recipe(self, target: str) -> str:
        visit, idle = self.visit, idle_on(self.visit.text("scale"))
        shown = {name: value for name, value in visit.settings(Recipe, {}).items() if name not in idle}
        visit.workspace.datasets.set_up(visit.chosen.id, recipe=Recipe(**shown))
        return visit.to("data", view="recipe")

    def on_propose_recipe(self, target: str) -> str:
        self.visit.workspace.datasets.set_up(self.visit.chosen.id, recipe=None)
        return self.visit.to("data", view="recipe")
