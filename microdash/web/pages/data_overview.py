"""The import preview: what was read, and how."""

from functools import cached_property
from typing import Any

import pandas as pd
from dash import html

from microdash.core.pipeline import Values
from microdash.dataset import Setup
from microdash.errors import InputError, counted, listing
from microdash.figures.blocks import Plot, Table
from microdash.figures.distributions import sample_spreads
from microdash.io import ReadOptions
from microdash.limits import MAX_CLASSES
from microdash.studies.cohort.classes import class_sizes
from microdash.studies.cohort.columns import batch_columns
from microdash.studies.cohort.recipes import proposed_recipe
from microdash.web import controls, progress
from microdash.web.pages.data_set import ABOUT_BOXES, DataSetPage
from microdash.web.rendering import alert, card, notes, row
from microdash.web.similar_samples import SimilarSamples
from microdash.web.uploading import ImportForm, Importing
from microdash.web.visit import Visit


class Overview(SimilarSamples, DataSetPage):
    def __init__(self, visit: Visit, importing: Importing | None) -> None:
        super().__init__(visit)
        self.importing = importing

    @cached_property
    def _form(self) -> ImportForm | None:
        """An example has none."""
        run = self.importing.run if self.importing else self.visit.workspace.runs.find(self.visit.chosen.imported_by)
        return ImportForm(self.visit, run.request.spec) if run else None

    def body(self) -> list[Any]:
        if self.importing is None:
            return super().body()
        run, status = self.importing
        if status.is_open:
            return progress.unfinished(self.visit, run.id, status, "Reading the files again")
        keep = row(controls.link("Keep it as it is", self.visit.to("data", view="overview"), "button"))
        cause = f"{status.message or 'The reading was cancelled.'} The data set is unchanged."
        return [alert("That could not be read", cause, keep), *super().body()]

    def panel(self) -> list[Any]:
        if self._form is None:
            return []
        return [
            controls.button("Read again", "read_again", primary=True),
            *controls.form(ReadOptions, self._form.options()),
        ]

    def blocks(self) -> list[Any]:
        data, sizes = self.visit.data, class_sizes(self.visit.data)
        reading, (samples, genes), setup = data.reading, data.values.shape, data.setup
        answer = (
            f"This data set has {counted(samples, 'sample')}, {counted(genes, 'gene')} and "
            f"{counted(len(sizes), 'class')}."
        )
        if unmatched := len(reading.only_in_matrix):
            answer += f" Only {samples - unmatched:,} of the {samples:,} are in the sample sheet."
        looks_like, taken_as = proposed_recipe(data).values_are, self.recipe_in_use().values_are
        missing = data.missing
        facts = {
            "Layout": ", ".join(filter(None, [reading.layout, (reading.orientation or "").replace("_", " ")])),
            "Classes": [
                html.Div(f"{name}: {counted(size, 'sample')}") for name, size in list(sizes.items())[:MAX_CLASSES]
            ],
            "Samples": listing(data.samples.index, 3),
            "Genes": listing(data.genes.index, 3),
            "Set aside as annotation": listing(reading.set_aside, 20) or "Nothing",
            "Missing values": f"{missing:,} ({missing / data.values.size:.1%})" if missing else "None",
            "Values look like": looks_like[0].upper() + looks_like[1:],
            "Taken as, by your choice": taken_as * (taken_as != looks_like),
            "Reference genes": listing(self.recipe_in_use().references),
            "Sample sheet joined on": reading.matched_by,
            "Not in the sample sheet": listing(reading.only_in_matrix, 40),
            "Only in the sample sheet": listing(reading.only_in_sheet, 40),
            "Without a class, kept for prediction": listing(data.samples.index[data.column(setup.label) == ""])
            if setup.label
            else "",
            "Patient column, kept together": setup.groups,
            "Batch columns": listing(batch_columns(data)),
            "Excluded": listing(setup.exclude, 20),
            "Your choices that these files have no place for": "; ".join(
                Setup.model_fields[name].title or name for name in self.visit.chosen.unfit
            ),
        }
        lines = [html.Tr([html.Th(name, scope="row"), html.Td(value)]) for name, value in facts.items() if value]
        blocks: list[Any] = [
            card("What was understood", html.Table(html.Tbody(lines), className="list facts"), *notes(reading.notes))
        ]
        if self._form:
            is_new = self._form.has_new_files
            start = controls.button("Read with these files", "read_again", primary=True, disabled=not is_new)
            needs_a_sheet = not sizes or 2 * unmatched > samples
            blocks.insert(not needs_a_sheet, card("Files", self._form.zones(), tools=[start]))
        if reading.renamed:
            matches = pd.DataFrame(reading.renamed.items(), columns=["in_the_matrix", "in_the_sample_sheet"])
            blocks.append(
                Table(
                    "matches",
                    "Ids that were matched though they differ",
                    matches,
                    "Check these. 'Id matches' corrects one.",
                )
            )
        return [
            answer,
            *blocks,
            Plot(
                "values",
                "Values as read",
                sample_spreads(Values.of(data.values), data.samples.index.tolist()),
                ABOUT_BOXES,
            ),
            *self._similar(),
        ]

    def _similar(self) -> list[Any]:
        try:
            cohort = self.visit.cohort
        except InputError:
            return []  # _problems says why
        return self.similar_samples(cohort.similar_pairs(cohort.groups(None)[0], 8))

    def on_read_again(self, target: str) -> str:
        if self._form is None:
            raise InputError("This data set's files are no longer here. Upload them again.")
        run = self._form.submit(into=self.visit.chosen.id)
        return self.visit.address("data", {"data": self.visit.chosen.id, "view": "overview", "run": run})
