"""The import preview: what was read, and how."""

from functools import cached_property
from typing import Any

import pandas as pd
from dash import html

from microdash.core.pipeline import Values
from microdash.errors import InputError, counted, listing
from microdash.figures.blocks import Plot, Table
from microdash.figures.distributions import sample_spreads
from microdash.io import ReadOptions
from microdash.limits import MAX_CLASSES
from microdash.recipe import SCALES
from microdash.studies.cohort.columns import batch_columns
from microdash.web import controls
from microdash.web.pages.data_set import ABOUT_BOXES, DataSetPage
from microdash.web.rendering import card, notes
from microdash.web.similar_samples import SimilarSamples
from microdash.web.uploading import ImportForm


class Overview(SimilarSamples, DataSetPage):
    @cached_property
    def _form(self) -> ImportForm | None:
        """An example has none."""
        run = self.visit.workspace.runs.find(self.visit.chosen.id)
        return run and ImportForm(self.visit, run.request.spec)

    def panel(self) -> list[Any]:
        if self._form is None:
            return []
        return [
            controls.button("Read again", "read_again", primary=True),
            *controls.form(ReadOptions, self._form.options()),
        ]

    def blocks(self) -> list[Any]:
        data, sizes = self.visit.data, self.class_sizes()
        reading, (samples, genes), setup = data.reading, data.values.shape, data.setup
        answer = (
            f"This data set has {counted(samples, 'sample')}, {counted(genes, 'gene')} and "
            f"{counted(len(sizes), 'class')}."
        )
        missing = data.missing
        facts = {
            "Layout": ", ".join(filter(None, [reading.layout, (reading.orientation or "").replace("_", " ")])),
            "Classes": [html.Div(f"{name}: {size}") for name, size in list(sizes.items())[:MAX_CLASSES]],
            "Samples": listing(data.samples.index, 3),
            "Genes": listing(data.genes.index, 3),
            "Set aside as annotation": listing(reading.set_aside, 20) or "Nothing",
            "Missing values": f"{missing:,} ({missing / data.values.size:.1%})" if missing else "None",
            "Values look like": SCALES[self.recipe_in_use().scale].capitalize(),
            "Sample sheet joined on": reading.matched_by,
            "Not in the sample sheet": listing(reading.only_in_matrix, 40),
            "Only in the sample sheet": listing(reading.only_in_sheet, 40),
            "Without a class, kept for prediction": listing(data.samples.index[data.column(setup.label) == ""])
            if setup.label
            else "",
            "Patient column, kept together": setup.groups,
            "Batch columns": listing(batch_columns(data)),
        }
        rows = [html.Tr([html.Th(name, scope="row"), html.Td(value)]) for name, value in facts.items() if value]
        blocks: list[Any] = [
            card("What was understood", html.Table(html.Tbody(rows), className="list facts"), *notes(reading.notes))
        ]
        if self._form:
            blocks.append(
                card("Files", self._form.zones(), tools=[controls.button("Read with these files", "read_again")])
            )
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
        workspace, id = self.visit.workspace, self.visit.chosen.id
        run = ImportForm(self.visit, workspace.runs.get(id).request.spec).submit()
        # A misreading that nobody has worked on is of no use; its files live on in the new import.
        if run != id and not workspace.runs_on(id) and not self.visit.chosen.edited:
            workspace.delete_dataset(id)
        return self.visit.address("data", {"run": run})
