"""Which samples and classes studies use, and which belong together."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
from dash import html

from microdash.dataset import Setup
from microdash.errors import InputError, counted, listing
from microdash.figures.blocks import Table
from microdash.horizon import Horizon
from microdash.labels import unify_spellings
from microdash.limits import MAX_CLASSES, MIN_CLASS_SIZE
from microdash.studies.cohort.classes import class_sizes, label_notes, labelled_rows
from microdash.studies.cohort.columns import batch_columns
from microdash.studies.framework.options import Choice
from microdash.web import controls
from microdash.web.pages.data_set import DataSetPage
from microdash.web.rendering import notes, row

_KEEP, _DROP, _MERGE = "keep", "drop", "into:"
_CLASS = "class:"


class SamplesAndClasses(DataSetPage):
    def panel(self) -> list[Any]:
        data = self.visit.data
        columns, setup = list(data.samples), data.setup
        about = {"clearable": True, "placeholder": "None", "description": "Its samples stay together in every split."}
        return [
            html.P("Changes are saved at once.", className="caption"),
            controls.select("patient", "Patient column", columns, setup.groups, "save", **about),
            controls.select(
                "batches", "Batch columns", columns, batch_columns(data), "save", description="Figures allow for these."
            ),
            controls.select("exclude", "Exclude samples", data.samples.index.tolist(), setup.exclude, "save"),
            *self._fates(),
            self._horizon_fields(),
        ]

    def _fates(self) -> list[Any]:
        names, merges = self._classes_as_read(), self.visit.data.setup.relabel.get(self.visit.label or "", {})
        fields = []
        for name in names:
            choices = [Choice(_KEEP, "Keep"), Choice(_DROP, "Drop")]
            choices += [Choice(_MERGE + other, f"Merge into {other}") for other in names if other != name]
            fate = _KEEP if name not in merges else _MERGE + merges[name] if merges[name] else _DROP
            fields.append(controls.select(_CLASS + name, f"Class {name}", choices, fate, "save"))
        return fields

    def _horizon_fields(self) -> Any:
        horizon = self.visit.data.setup.horizon
        columns = [name for name in self.visit.data.samples if not horizon or name != horizon.column]
        values = self.visit.settings(Horizon, dict.fromkeys(Horizon.model_fields) | dict(horizon or {}))
        fields = [
            html.P("Who had the event by the horizon? Those censored earlier are left out.", className="caption"),
            *controls.form(Horizon, values, {"time": columns, "event": columns}),
            row(
                controls.button("Make the class", "horizon", primary=True),
                *[controls.button("Remove", "no_horizon")] * bool(horizon),
            ),
        ]
        return html.Details(
            [html.Summary("Class from a time and an event"), html.Div(fields, className="fields")], open=bool(horizon)
        )

    def blocks(self) -> list[Any]:
        data, sizes = self.visit.data, class_sizes(self.visit.data)
        used = sum(sizes.values())
        answer = (
            f"Studies use {used:,} of the {counted(len(data.values), 'sample')}, in {counted(len(sizes), 'class')}."
        )
        if (column := data.setup.groups) and data.setup.label:
            patients = set(data.column(column)[labelled_rows(data, data.setup.label)]) - {""}
            answer += f" '{column}' names {counted(len(patients), 'patient')}, whose samples stay together."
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

    def _edit(self, changes_to: Callable[[Setup], dict[str, Any]]) -> str:
        self.visit.workspace.datasets.edit(self.visit.chosen.id, changes_to)
        return self.visit.here()

    def save_patient(self, column: str | None, before: str | None) -> str:
        return self._edit(lambda setup: {"groups": column})

    def save_batches(self, columns: list[str], before: list[str]) -> str:
        return self._edit(lambda setup: {"batches": _changed(batch_columns(self.visit.data), columns, before)})

    def save_exclude(self, samples: list[str], before: list[str]) -> str:
        return self._edit(lambda setup: {"exclude": _changed(setup.exclude, samples, before)})

    def on_save(self, change: str) -> str:
        parameter, fate, _ = json.loads(change)
        if not parameter.startswith(_CLASS):
            return super().on_save(change)
        label, name = self.visit.label or "", parameter.removeprefix(_CLASS)

        def relabelled(setup: Setup) -> dict[str, Any]:
            merges = {old: new for old, new in setup.relabel.get(label, {}).items() if old != name}
            merges |= {} if fate == _KEEP else {name: "" if fate == _DROP else fate.removeprefix(_MERGE)}
            if chained := [new for new in merges.values() if new in merges]:
                raise InputError(f"Keep {listing(chained)}, since another class is merged into it.")
            return {"relabel": {column: own for column, own in (setup.relabel | {label: merges}).items() if own}}

        return self._edit(relabelled)

    def on_horizon(self, target: str) -> str:
        given = self.visit.settings(Horizon, {})
        if len(given) < len(Horizon.model_fields):
            raise InputError("Choose the time column and the event column, and type a horizon.")
        horizon = Horizon(**given)
        return self._with_horizon(horizon=horizon, label=horizon.column)

    def on_no_horizon(self, target: str) -> str:
        return self._with_horizon(horizon=None)

    def _with_horizon(self, **changes: Any) -> str:
        self._edit(lambda setup: changes)
        return self.visit.address("data", {"data": self.visit.chosen.id, "view": "classes"})

    def _classes_as_read(self) -> list[str]:
        label = self.visit.label
        names = sorted(set(unify_spellings(self.visit.data.samples[label].tolist())) - {""}) if label else []
        return names if len(names) <= MAX_CLASSES else []


def _changed(stored: Sequence[str], now: list[str], before: list[str]) -> list[str]:
    """The stored list, with what this control has added or taken away. Another tab's changes stay."""
    removed, added = set(before) - set(now), [item for item in now if item not in before]
    return [item for item in dict.fromkeys([*stored, *added]) if item not in removed]
