"""One data set: what the import understood, its samples and classes, and its preparation. Each can be corrected."""

from collections import Counter
from typing import Any, get_args

import numpy as np
import pandas as pd
from dash import html

from microdash.core.prepare import propose_recipe
from microdash.dataset import unify_spellings
from microdash.errors import InputError, counted, listing
from microdash.figures.blocks import Plot, Table, Text
from microdash.figures.distributions import sample_spreads
from microdash.io import ReadOptions
from microdash.limits import MAX_CLASSES, MIN_CLASS_SIZE
from microdash.recipe import Recipe, Scale
from microdash.studies.cohort import labelled_rows
from microdash.studies.columns import batch_columns
from microdash.studies.options import Choice
from microdash.web import controls
from microdash.web.rendering import alert, card, lead, notes, row, tabs
from microdash.web.similar_samples import SimilarSamples

_VIEWS = {"overview": "What was read", "classes": "Samples and classes", "recipe": "Preparation"}
_SCALES = {"logs": "logarithms", "linear": "linear values", "counts": "read counts", "intensities": "array intensities"}
_KEEP, _DROP, _MERGE = "keep", "drop", "into:"


class DataSet(SimilarSamples):
    @property
    def _view(self) -> str:
        return self.visit.choice("view", list(_VIEWS))

    def panel(self) -> list[Any]:
        return getattr(self, f"_{self._view}_panel")()

    def body(self) -> list[Any]:
        answer, *blocks = getattr(self, f"_{self._view}")()
        onward = row(
            controls.link("Compare classifiers", self.visit.to("compare"), "button primary"),
            controls.link("All data sets", self.visit.to("data"), "button"),
        )
        return [html.Div([lead(answer), onward]), tabs(self.visit, _VIEWS, keep=False), *self._problems(), *blocks]

    def _problems(self) -> list[Any]:
        try:
            self.visit.cohort.labelled(None)
        except InputError as error:
            fix = (
                []
                if self._view == "classes"
                else [row(controls.link("Drop or merge classes", self.visit.to("data", view="classes"), "button"))]
            )
            return [alert("Not ready for a study yet", str(error), *(fix if "merge" in str(error) else []))]
        return []

    def _class_sizes(self) -> Counter[str]:
        data, label = self.visit.data, self.visit.label
        return Counter(sorted(data.column(label)[labelled_rows(data, label)])) if label else Counter()

    def _overview_panel(self) -> list[Any]:
        run = self.visit.workspace.runs.find(self.visit.chosen.id)
        if run is None:
            return []
        fields = controls.form(ReadOptions, self.visit.settings(ReadOptions, run.request.spec["options"]))
        return [controls.button("Read again", "read_again", primary=True), *fields]

    def _overview(self) -> list[Any]:
        data, sizes = self.visit.data, self._class_sizes()
        reading, (samples, genes), setup = data.reading, data.values.shape, data.setup
        answer = (
            f"This data set has {counted(samples, 'sample')}, {counted(genes, 'gene')} and "
            f"{counted(len(sizes), 'class')}."
        )
        missing = int(np.isnan(data.values).sum())
        facts = {
            "Layout": ", ".join(filter(None, [reading.layout, (reading.orientation or "").replace("_", " ")])),
            "Classes": [html.Div(f"{name}: {size}") for name, size in list(sizes.items())[:MAX_CLASSES]],
            "Samples": listing(data.samples.index, 3),
            "Genes": listing(data.genes.index, 3),
            "Set aside as annotation": listing(reading.set_aside, 20) or "Nothing",
            "Missing values": f"{missing:,} ({missing / data.values.size:.1%})" if missing else "None",
            "Values look like": _SCALES[self._recipe_in_use().scale].capitalize(),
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
            Plot("values", "Values as read", sample_spreads(data.values, data.samples.index.tolist()), _BOXES),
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
        spec = workspace.runs.get(id).request.spec
        options = ReadOptions.checked(**self.visit.settings(ReadOptions, spec["options"]))
        run = workspace.submit_import(spec["matrix"], spec["samples"], spec["genes"], options)
        # A misreading that nobody has worked on is of no use; its files live on in the new import.
        if run != id and not workspace.runs_on(id) and not self.visit.chosen.edited:
            workspace.delete_dataset(id)
        return self.visit.address("data", {"run": run})

    def _classes_as_read(self) -> list[str]:
        label = self.visit.label
        names = sorted(set(unify_spellings(self.visit.data.samples[label])) - {""}) if label else []
        return names if len(names) <= MAX_CLASSES else []

    def _fate(self, place: int, name: str) -> str:
        merges = self.visit.data.setup.relabel.get(self.visit.label or "", {})
        return self.visit.text(
            f"class{place}", _KEEP if name not in merges else _MERGE + merges[name] if merges[name] else _DROP
        )

    def _listed(self, name: str, stored: tuple[str, ...]) -> list[str]:
        return self.visit.texts(name) if name in self.visit.query else list(stored)

    def _classes_panel(self) -> list[Any]:
        data, names = self.visit.data, self._classes_as_read()
        columns, patient = list(data.samples), self._listed("patient", (data.setup.groups or "",))
        fates = [
            controls.select(
                f"class{place}",
                f"Class {name}",
                [
                    Choice(_KEEP, "Keep"),
                    Choice(_DROP, "Drop"),
                    *(Choice(_MERGE + other, f"Merge into {other}") for other in names if other != name),
                ],
                self._fate(place, name),
                "draft",
            )
            for place, name in enumerate(names)
        ]
        return [
            controls.button("Save", "save_classes", primary=True),
            controls.select(
                "patient",
                "Patient column",
                columns,
                "".join(patient) or None,
                "draft",
                clearable=True,
                placeholder="None",
                description="Its samples stay together in every split.",
            ),
            controls.select(
                "batches",
                "Batch columns",
                columns,
                self._listed("batches", batch_columns(data)),
                "draft",
                description="Verdict checks these.",
            ),
            controls.select(
                "exclude",
                "Exclude samples",
                data.samples.index.tolist(),
                self._listed("exclude", data.setup.exclude),
                "draft",
            ),
            *fates,
        ]

    def _classes(self) -> list[Any]:
        data, sizes = self.visit.data, self._class_sizes()
        used = sum(sizes.values())
        answer = (
            f"Studies use {used:,} of the {counted(len(data.values), 'sample')}, in {counted(len(sizes), 'class')}."
        )
        counts = pd.DataFrame(
            {
                "class": list(sizes),
                "samples": list(sizes.values()),
                "too_small": [n < MIN_CLASS_SIZE for n in sizes.values()],
            }
        )
        annotation = data.samples.rename(columns=":{}".format).reset_index()
        annotation.insert(1, "excluded", annotation["sample"].isin(data.setup.exclude))
        return [
            answer,
            Table("classes", "Classes", counts if counts["too_small"].any() else counts.drop(columns="too_small")),
            Table("annotation", "Samples", annotation, most_rows=1000),
        ]

    def on_save_classes(self, target: str) -> str:
        visit, setup = self.visit, self.visit.data.setup
        fates = {name: self._fate(place, name) for place, name in enumerate(self._classes_as_read())}
        merges = {
            name: "" if fate == _DROP else fate.removeprefix(_MERGE) for name, fate in fates.items() if fate != _KEEP
        }
        if chained := [new for new in merges.values() if new in merges]:
            raise InputError(f"Keep {listing(chained)}, since another class is merged into it.")
        relabel = {column: own for column, own in (setup.relabel | {visit.label or "": merges}).items() if own}
        visit.workspace.datasets.set_up(
            visit.chosen.id,
            label=visit.label,
            groups="".join(self._listed("patient", (setup.groups or "",))) or None,
            batches=self._listed("batches", batch_columns(visit.data)),
            exclude=self._listed("exclude", setup.exclude),
            relabel=relabel,
        )
        return visit.to("data", view="classes")

    def _recipe_in_use(self) -> Recipe:
        try:
            return self.visit.cohort.preparation.recipe
        except InputError:
            return self.visit.data.setup.recipe or propose_recipe(self.visit.data.values)

    def _recipe_panel(self) -> list[Any]:
        scales = [Choice(scale, _SCALES[scale].capitalize()) for scale in get_args(Scale)]
        fields = controls.form(
            Recipe, self.visit.settings(Recipe, self._recipe_in_use().model_dump()), {"scale": scales}
        )
        return [
            row(
                controls.button("Apply", "save_recipe", primary=True),
                controls.button("Propose again", "propose_recipe"),
            ),
            *fields,
        ]

    def _recipe(self) -> list[Any]:
        data, recipe = self.visit.data, self._recipe_in_use()
        answer = f"The values are taken as {_SCALES[recipe.scale]}"
        try:
            cohort = self.visit.cohort
        except InputError:
            return [f"{answer}."]
        steps = pd.DataFrame(cohort.steps, columns=["step", "genes_left"])
        blocks: list[Any] = [
            f"{answer}, and {len(cohort.gene_ids):,} of {counted(data.values.shape[1], 'gene')} are left after "
            "preparation.",
            Table(
                "steps",
                "Step by step",
                steps,
                "No step sees a label. They are fitted on the labelled samples, then frozen for new ones.",
            ),
            Plot("before", "Before", sample_spreads(data.values, data.samples.index.tolist()), _BOXES, half=True),
            Plot("after", "After", sample_spreads(cohort.values.standard, cohort.ids), half=True),
        ]
        if recipe.scale != "logs" and data.setup.recipe and propose_recipe(data.values).scale == "logs":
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
        visit, current = self.visit, self._recipe_in_use()
        base = current.on_scale(visit.text("scale", current.scale))
        visit.workspace.datasets.set_up(
            visit.chosen.id, recipe=Recipe.checked(**visit.settings(Recipe, base.model_dump()))
        )
        return visit.to("data", view="recipe")

    def on_propose_recipe(self, target: str) -> str:
        self.visit.workspace.datasets.set_up(self.visit.chosen.id, recipe=None)
        return self.visit.to("data", view="recipe")


_BOXES = "A box for each of up to 60 samples, with whiskers at the 1st and 99th percentiles."
