"""The labelled samples of a data set, prepared and grouped: what every study works on."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from microdash.core.pipeline import LearningSet, Samples, Values
from microdash.core.prepare import Preparation, Prepare
from microdash.core.selection import CRITERIA
from microdash.core.similarity import COPY_CORRELATION, COPY_GENES, linked_groups, most_correlated
from microdash.dataset import Dataset
from microdash.errors import InputError, SmallClassError, counted, listing
from microdash.limits import MAX_CLASSES, MIN_CLASS_SIZE
from microdash.studies.cohort.columns import batch_columns, class_columns, patient_column
from microdash.studies.framework.resources import one_blas_thread
from microdash.studies.framework.spec import NO_GROUPS

T = TypeVar("T")
_MOST_SIMILAR = 10  # others, that are kept for each sample


def labelled_rows(data: Dataset, label: str) -> np.ndarray:
    return np.flatnonzero((data.column(label) != "") & ~data.samples.index.isin(data.setup.exclude))


def classes_in(data: Dataset, label: str) -> list[str]:
    """Without preparing the matrix."""
    return sorted(set(data.column(label)[labelled_rows(data, label)]))


class Cohort:
    def __init__(self, data: Dataset, label: str, held_out: np.ndarray | None = None) -> None:
        """`held_out` is a mask of the labelled samples that must play no part in preparation."""
        self.name, self.label, self.setup, self.arguments = data.name, label, data.setup, data.reading.arguments
        self.rows = labelled_rows(data, label)
        self.ids: list[str] = data.samples.index[self.rows].tolist()
        names, self.y = np.unique(data.column(label)[self.rows], return_inverse=True)
        self.classes: list[str] = names.tolist()
        self._check_classes()
        self.annotation = {column: data.column(column)[self.rows] for column in data.samples}
        self.batches, self._likely_patient = batch_columns(data), patient_column(data)

        raw = data.values if len(self.rows) == len(data.values) else data.values[self.rows]
        self.prepare = Prepare(data.setup.recipe)  # the first step of every pipeline
        self.ungrouped = Samples(Values.of(raw, self.ids), self.y, np.arange(len(self.y)), held_out)
        with one_blas_thread():
            transforms, self.values = self.ungrouped.after((self.prepare,))
        self.preparation = cast(Preparation, transforms[0])
        genes = data.genes
        self._as_read = {
            "gene": genes.index.to_numpy(object),
            "description": genes["description"].to_numpy(object)
            if "description" in genes
            else np.full(len(genes), "", object),
        }
        self.gene_ids, self.descriptions = self.gene_columns(self.values.genes).values()  # of the prepared genes
        self._remembered: dict[Hashable, Any] = {}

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
    def _similar(self) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of samples, each once, with the most similar first; and their correlations."""
        with one_blas_thread():
            nearest, r = most_correlated(self.values, _MOST_SIMILAR, centre_on=self.ungrouped.open_rows)
        own = np.arange(len(nearest)).repeat(nearest.shape[1])
        low, high = np.minimum(own, nearest.ravel()), np.maximum(own, nearest.ravel())
        once = np.unique(low * len(nearest) + high, return_index=True)[1]
        order = once[np.argsort(-r.ravel()[once], kind="stable")]
        return np.column_stack([low, high])[order], r.ravel()[order]

    @property
    def copies(self) -> np.ndarray:
        pairs, r = self._similar
        return pairs[(r > COPY_CORRELATION) & (len(self.gene_ids) >= COPY_GENES)]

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
        position = {sample: i for i, sample in enumerate(self.ids)}
        links = [(position[a], position[b]) for a, b in self.setup.together if a in position and b in position]
        notes = [f"{counted(len(links), 'pair')} of samples marked as replicates stayed together."] if links else []
        if len(self.copies):
            links += self.copies.tolist()
            copied = listing(self.ids[i] for i in np.unique(self.copies))
            notes.append(f"The samples {copied} include copies (r above {COPY_CORRELATION}), which stayed together.")
        if column:
            first: dict[str, int] = {}
            links += [(first.setdefault(name, i), i) for i, name in enumerate(self.column(column)) if name]
            notes.append(f"Samples with the same '{column}' stayed together.")
        elif self._likely_patient:
            notes.append(f"'{self._likely_patient}' looks like a patient id, but its samples were not kept together.")
        return linked_groups(len(self.y), np.array(links, np.int64).reshape(-1, 2)), notes

    def samples(self, column: str | None) -> tuple[Samples, list[str]]:
        """As read, with their groups; and notes on what those join."""
        groups, notes = self.groups(column)
        for k, name in enumerate(self.classes):
            if (units := len(set(groups[self.y == k]))) < MIN_CLASS_SIZE:
                raise SmallClassError(
                    f"The class '{name}' has {counted(units, 'independent group')} of samples, and resampling needs "
                    f"{MIN_CLASS_SIZE}. {' '.join(notes)} Drop or merge the class, or change what is kept together."
                )
        return replace(self.ungrouped, groups=groups), notes

    def check_criterion(self, selection: str) -> None:
        criterion = CRITERIA[CRITERIA.checked(selection)]
        if len(self.classes) not in criterion.classes:
            needed = "two classes" if len(self.classes) > 2 else "three classes or more"
            raise InputError(f"{criterion.title} takes {needed}, and '{self.label}' has {len(self.classes)}.")

    def facts(self) -> dict[str, Any]:
        """What a result records of its data."""
        return {
            "name": self.name,
            "label": self.label,
            "classes": dict(zip(self.classes, self.sizes, strict=True)),
            "genes": len(self.gene_ids),
            "setup": self.setup.changed(recipe=self.preparation.recipe).model_dump(mode="json", exclude_defaults=True),
            "arguments": list(self.arguments),
        }

    def description(self) -> str:
        """The opening of a methods paragraph."""
        classes = ", ".join(f"{size} {name}" for name, size in zip(self.classes, self.sizes, strict=True))
        text = f"The data were {len(self.y)} samples ({classes}) and {counted(len(self._as_read['gene']), 'gene')}."
        if self.setup.exclude:
            text += f" The samples {listing(self.setup.exclude, 20)} were excluded."
        for old, new in self.setup.relabel.get(self.label, {}).items():
            text += f" The class {old} was {f'counted as {new}' if new else 'dropped'}."
        if steps := [done[0].lower() + done[1:] for done, _ in self.preparation.account[1:]]:
            unseen = "no labels" if self.ungrouped.held_out is None else "neither labels nor test samples"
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


def class_column(data: Dataset, label: str | None) -> str:
    if not isinstance(data, Dataset):
        raise InputError("A study takes a data set, such as md.read(...), md.example(...) or md.Dataset(...) gives.")
    if label := label or data.setup.label:
        return label
    if likely := class_columns(data):
        raise InputError(f"Name the class column: one of {listing(likely)}.")
    raise InputError("No annotation column holds classes. Add a sample sheet with a column of ids and one of classes.")
