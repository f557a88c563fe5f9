"""The labelled samples of a data set, prepared and grouped: what every study works on."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from microdash.core.copies import FEWEST_TO_CORRELATE, copies_among, equal_by_chance, nearest_by_distance
from microdash.core.pipeline import LearningSet, Samples, Values
from microdash.core.prepare import Preparation
from microdash.core.quality import flaws, likeness, measures_of
from microdash.core.selection import CRITERIA
from microdash.core.similarity import most_correlated
from microdash.dataset import Dataset
from microdash.errors import InputError, SmallClassError, counted, listing, of_class
from microdash.io.text.headings import Words
from microdash.limits import MAX_CLASSES, MIN_CLASS_SIZE
from microdash.studies.cohort.classes import class_column, label_notes, labelled_rows
from microdash.studies.cohort.columns import PATIENT_IN_IDS, batch_columns, patient_column
from microdash.studies.cohort.grouping import declared_groups, with_copies
from microdash.studies.cohort.recipes import prepare_step
from microdash.studies.framework.resources import one_blas_thread
from microdash.studies.framework.spec import NO_GROUPS

T = TypeVar("T")
_DESCRIBES = Words(r"description|(.* )?(gene ?)?symbol|gene ?name")
_MOST_SIMILAR = 10  # others, that are kept for each sample


class Cohort:
    def __init__(self, data: Dataset, label: str, held_out: np.ndarray | None = None, **preparing: bool) -> None:
        """`held_out` masks the labelled samples that play no part in preparation. `preparing` goes to `Prepare`."""
        self.name, self.label, self.setup, self.arguments = data.name, label, data.setup, data.reading.arguments
        self.rows = labelled_rows(data, label)
        self.ids: list[str] = data.samples.index[self.rows].tolist()
        names, self.y = np.unique(data.column(label)[self.rows], return_inverse=True)
        self.classes: list[str] = names.tolist()
        self._check_classes()
        self._all_ids, self._all_values = data.samples.index.tolist(), data.values
        self._all_annotation = {column: data.column(column) for column in data.samples}
        self.annotation = {name: column[self.rows] for name, column in self._all_annotation.items()}
        self.batches, self._likely_patient = batch_columns(data), patient_column(data)
        self._likely_patient = self._likely_patient or (PATIENT_IN_IDS if PATIENT_IN_IDS in self.annotation else None)

        raw = data.values if len(self.rows) == len(data.values) else data.values[self.rows]
        self.prepare = prepare_step(data, **preparing)  # starts every pipeline
        self.ungrouped = Samples(Values.of(raw, self.ids), self.y, np.arange(len(self.y)), held_out)
        learn = self.prepared(self.ungrouped.learning_set(self.ungrouped.open_rows))
        self.values, self.preparation = learn.values, cast(Preparation, learn.transforms[0])
        self.notes = label_notes(data, label)
        genes = data.genes
        about = next((name for name in ("description", *genes) if name in genes and name in _DESCRIBES), None)
        descriptions = genes[about].to_numpy(object) if about else np.full(len(genes), "", object)
        self._as_read = {"gene": genes.index.to_numpy(object), "description": descriptions}
        self.gene_ids, self.descriptions = self.gene_columns(self.values.genes).values()  # of the prepared genes
        self._remembered: dict[Hashable, Any] = {}

    def prepared(self, learn: LearningSet) -> LearningSet:
        with one_blas_thread():
            return self.ungrouped.through((self.prepare,), [learn])[0]

    def gene_columns(self, genes: np.ndarray) -> dict[str, np.ndarray]:
        """The two columns that name a gene in every table, from positions among the genes as read."""
        return {name: column[genes] for name, column in self._as_read.items()}

    def _check_classes(self) -> None:
        if not 2 <= len(self.classes) <= MAX_CLASSES:
            raise InputError(
                f"The column '{self.label}' has {counted(len(self.classes), 'class')}, and 2 to {MAX_CLASSES} are "
                "needed. Choose another class column."
            )
        if small := [name for name, size in zip(self.classes, self.sizes, strict=True) if size < MIN_CLASS_SIZE]:
            raise SmallClassError(
                f"Too few samples to resample in {listing(small)}: a class needs at least {MIN_CLASS_SIZE}. "
                "Drop it, or merge it with another."
            )

    @property
    def sizes(self) -> list[int]:
        return np.bincount(self.y).tolist()

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keeps the last few things that pages worked out from the whole matrix."""
        found = self._remembered.get(key)
        found = compute() if found is None else found
        others = [entry for entry in self._remembered.items() if entry[0] != key]
        self._remembered = dict([*others, (key, found)][-8:])  # replaced whole, since pages share it across threads
        return found

    def learning_set(self, rows: np.ndarray | None = None) -> LearningSet:
        """Of prepared values, for choosing genes outside a pipeline. By default, all samples."""
        rows = np.arange(len(self.y)) if rows is None else rows
        return LearningSet.of(self.values, rows, self.y[rows], rows)

    @cached_property
    def _nearest(self) -> tuple[np.ndarray, np.ndarray]:
        # Thinning would add noise of its own to each of two near copies.
        _, values = self.ungrouped.after((self.prepare,))
        with one_blas_thread():
            return most_correlated(values, _MOST_SIMILAR, centre_on=self.ungrouped.open_rows)

    @cached_property
    def _similar(self) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of samples, each once, with the most similar first; and their correlations."""
        nearest, r = self._nearest
        own = np.arange(len(nearest)).repeat(nearest.shape[1])
        low, high = np.minimum(own, nearest.ravel()), np.maximum(own, nearest.ravel())
        once = np.unique(low * len(nearest) + high, return_index=True)[1]
        order = once[np.argsort(-r.ravel()[once], kind="stable")]
        return np.column_stack([low, high])[order], r.ravel()[order]

    @cached_property
    def copies(self) -> np.ndarray:
        genes = len(self.gene_ids)
        if equal_by_chance(self.ungrouped.values.matrix):
            return np.empty((0, 2), np.int64)
        if genes < FEWEST_TO_CORRELATE:
            return copies_among(*nearest_by_distance(self.values, _MOST_SIMILAR), self.y, genes)
        nearest, r = self._nearest
        return copies_among(nearest, np.sqrt(2 - 2 * r), self.y, genes)

    @cached_property
    def flaws(self) -> np.ndarray:
        """How each sample was poorly measured, in words; "" for most."""
        raw, recipe, alike = self._all_values, self.preparation.recipe, np.full(len(self._all_ids), np.nan)
        with one_blas_thread():
            alike[self.rows] = likeness(self.ungrouped.after((self.prepare,))[1])
        return flaws(measures_of(raw, recipe) | {"likeness": alike}, recipe, raw.shape[1])[self.rows]

    def similar_pairs(self, groups: np.ndarray, count: int = _MOST_SIMILAR) -> pd.DataFrame:
        (first, second), r = self._similar[0][:count].T, self._similar[1][:count]
        ids, names = np.array(self.ids, object), np.array(self.classes, object)[self.y]
        pairs = {"sample_1": ids[first], "sample_2": ids[second], "class_1": names[first], "class_2": names[second]}
        return pd.DataFrame(pairs | {"correlation": r, "together": groups[first] == groups[second]})

    def column(self, name: str) -> np.ndarray:
        if name not in self.annotation:
            raise InputError(f"The samples have no column '{name}'. The columns are {listing(self.annotation, 20)}.")
        return self.annotation[name]

    def groups(self, column: str | None) -> tuple[np.ndarray, list[str]]:
        """Group numbers, and notes on what they join."""
        if column == NO_GROUPS:
            return np.arange(len(self.y)), []
        column = column or self.setup.groups
        notes = []
        if self.setup.together:
            notes.append(
                f"{counted(len(self.setup.together), 'pair')} of samples marked as replicates stayed together."
            )
        if len(self.copies):
            copied = listing(self.ids[i] for i in np.unique(self.copies))
            notes.append(f"The samples {copied} include copies of each other, which stayed together.")
        if column:
            self.column(column)
            notes.append(f"Samples with the same '{column}' stayed together.")
        elif self._likely_patient:
            notes.append(f"'{self._likely_patient}' looks like a patient id, but its samples were not kept together.")
        declared = declared_groups(self._all_ids, self.setup.together, self._all_annotation.get(column or ""))
        return with_copies(declared[self.rows], self.copies), notes

    def samples(self, column: str | None) -> tuple[Samples, list[str]]:
        """As read, with their groups; and notes on what those join."""
        groups, notes = self.groups(column)
        for k, name in enumerate(self.classes):
            if (units := len(set(groups[self.y == k]))) < MIN_CLASS_SIZE:
                raise SmallClassError(
                    f"The class '{name}' has {counted(units, 'independent group')} of samples, and resampling needs "
                    f"{MIN_CLASS_SIZE}. {' '.join(notes)} Drop or merge the class, or change what is kept together."
                )
        return replace(self.ungrouped, groups=groups), self.notes + notes

    def check_criterion(self, selection: str) -> None:
        criterion = CRITERIA[CRITERIA.checked(selection)]
        if len(self.classes) not in criterion.classes:
            needed = "two classes" if len(self.classes) > 2 else "three classes or more"
            raise InputError(f"{criterion.title} takes {needed}, and '{self.label}' has {len(self.classes)}.")

    def values_phrase(self) -> str:
        """How the values were taken, in a few words."""
        recipe, depth = self.preparation.recipe, self.preparation.depth
        if self.prepare.on_ranks:
            return "ranks within each sample"
        normalised = "normalised for depth" if recipe.scale == "counts" else "normalised"
        done = {normalised: recipe.normalisation != "none", "thinned to equal depth": depth and depth.cap}
        return ", ".join([recipe.values_are, *(text for text, holds in done.items() if holds)])

    def facts(self) -> dict[str, Any]:
        """What a result records of its data."""
        return {
            "name": self.name,
            "label": self.label,
            "classes": dict(zip(self.classes, self.sizes, strict=True)),
            "genes": len(self.gene_ids),
            "values": self.values_phrase(),
            "description": self.description(),
            "setup": self.setup.changed(
                batches=self.batches,
                recipe=self.setup.recipe if self.prepare.on_references else self.preparation.recipe,
            ).model_dump(mode="json", exclude_defaults=True),
            "arguments": list(self.arguments),
        }

    def description(self) -> str:
        """The opening of a methods paragraph."""
        classes = ", ".join(of_class(size, name) for name, size in zip(self.classes, self.sizes, strict=True))
        text = (
            f"The data were {len(self.y)} samples ({self.label}: {classes}) and "
            f"{counted(len(self._as_read['gene']), 'gene')}."
        )
        if (horizon := self.setup.horizon) and self.label == horizon.column:
            text += (
                f" The classes say whether '{horizon.event}' had occurred by a '{horizon.time}' of {horizon.at:g}; "
                "samples censored earlier were left out."
            )
        if self.setup.exclude:
            text += f" The samples {listing(self.setup.exclude, 20)} were excluded."
        for old, new in self.setup.relabel.get(self.label, {}).items():
            text += f" The class {old} was {f'counted as {new}' if new else 'dropped'}."
        if steps := [done[0].lower() + done[1:] for done, _ in self.preparation.account[1:]]:
            unseen = "no test sample's label" if self.ungrouped.held_out is None else "no test sample"
            text += f" Preparation, which saw {unseen}, left {counted(len(self.gene_ids), 'gene')}: {'; '.join(steps)}."
        return text


_latest: WeakKeyDictionary[Dataset, Cohort] = WeakKeyDictionary()
_locks: WeakKeyDictionary[Dataset, threading.Lock] = WeakKeyDictionary()


def cohort_of(data: Dataset, label: str | None) -> Cohort:
    """A data set keeps its latest cohort, so that several studies or page views prepare it once."""
    label = class_column(data, label)
    with _locks.setdefault(data, threading.Lock()):
        if data not in _latest or _latest[data].label != label:
            _latest[data] = Cohort(data, label)
        return _latest[data]
