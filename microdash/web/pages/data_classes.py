"""Which samples and classes studies use, and which belong together."""

from typing import Any

import pandas as pd

from microdash.errors import InputError, counted, listing
from microdash.figures.blocks import Table
from microdash.labels import unify_spellings
from microdash.limits import MAX_CLASSES, MIN_CLASS_SIZE
from microdash.studies.cohort.classes import label_notes
from microdash.studies.cohort.columns import batch_columns
from microdash.studies.framework.options import Choice
from microdash.web import controls
from microdash.web.pages.data_set import DataSetPage
from microdash.web.rendering import notes

_KEEP, _DROP, _MERGE = "keep", "drop", "into:"


class SamplesAndClasses(DataSetPage):
    def panel(self) -> list[Any]:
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

    def blocks(self) -> list[Any]:
        data, sizes = self.visit.data, self.class_sizes()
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
            *notes(label_notes(data, self.visit.label) if self.visit.label else []),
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

    def _classes_as_read(self) -> list[str]:
        label = self.visit.label
        names = sorted(set(unify_spellings(self.visit.data.samples[label].tolist())) - {""}) if label else []
        return names if len(names) <= MAX_CLASSES else []

    def _fate(self, place: int, name: str) -> str:
        merges = self.visit.data.setup.relabel.get(self.visit.label or "", {})
        return self.visit.text(
            f"class{place}", _KEEP if name not in merges else _MERGE + merges[name] if merges[name] else _DROP
        )

    def _listed(self, name: str, stored: tuple[str, ...]) -> list[str]:
        return self.visit.texts(name) if name in self.visit.query else list(stored)
