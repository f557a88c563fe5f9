"""The labelled samples of a data set, prepared and grouped: what every study works on."""

import threading
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from threadpoolctl import ThreadpoolController

from microdash.core.classifiers import Classifier
from microdash.core.prepare import prepare, propose_recipe
from microdash.core.resampling import Design
from microdash.core.selection import CRITERIA
from microdash.core.similarity import COPY_CORRELATION, COPY_GENES, correlations, linked_groups
from microdash.core.training import Labelled, Learner, Method
from microdash.dataset import Dataset
from microdash.errors import InputError, counted, listing
from microdash.limits import MAX_CLASSES, MIN_CLASS_SIZE
from microdash.studies.cohort.columns import batch_columns, class_columns, patient_column
from microdash.studies.framework.spec import NO_GROUPS

T = TypeVar("T")
_libraries = ThreadpoolController()


def one_blas_thread() -> Any:
    """Studies bring their own threads, and sums must not depend on how many there are."""
    return _libraries.limit(limits=1, user_api="blas")


def labelled_rows(data: Dataset, label: str) -> np.ndarray:
    return np.flatnonzero((data.column(label) != "") & ~data.samples.index.isin(data.setup.exclude))


class Cohort:
    def __init__(self, data: Dataset, label: str) -> None:
        self.name, self.label, self.setup, self.arguments = data.name, label, data.setup, data.reading.arguments
        self.rows = labelled_rows(data, label)
        self.ids: list[str] = data.samples.index[self.rows].tolist()
        names, self.y = np.unique(data.column(label)[self.rows], return_inverse=True)
        self.classes: list[str] = names.tolist()
        self._check_classes()
        self.annotation = pd.DataFrame({column: data.column(column)[self.rows] for column in data.samples})
        self.batches, self._likely_patient = batch_columns(data), patient_column(data)

        raw = data.values.take(self.rows, axis=0)
        with one_blas_thread():
            self.preparation, self.values, self.steps = prepare(raw, data.setup.recipe or propose_recipe(raw), self.ids)
        genes = data.genes.iloc[self.preparation.kept]
        self.gene_ids = genes.index.to_numpy(object)
        self.descriptions = genes["description"].to_numpy(object) if "description" in genes else np.full(len(genes), "")
        self._remembered: dict[Hashable, Any] = {}

    def _check_classes(self) -> None:
        if not 2 <= len(self.classes) <= MAX_CLASSES:
            raise InputError(
                f"The column '{self.label}' has {counted(len(self.classes), 'class')}, and 2 to {MAX_CLASSES} are "
                "needed. Choose another class column."
            )
        if small := [name for name, size in zip(self.classes, self.sizes, strict=True) if size < MIN_CLASS_SIZE]:
            raise InputError(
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

    @property
    def everyone(self) -> Learner:
        """All samples as one learning set."""
        return Labelled(self.values, self.y, np.arange(len(self.y))).learner()

    @cached_property
    def similarity(self) -> np.ndarray:
        with one_blas_thread():
            return correlations(self.values.standard, centre_genes=True)

    @cached_property
    def copies(self) -> np.ndarray:
        enough = len(self.gene_ids) >= COPY_GENES
        return np.argwhere(np.triu(self.similarity > COPY_CORRELATION, 1)) if enough else np.empty((0, 2), np.int64)

    def similar_pairs(self, groups: np.ndarray, count: int = 10) -> pd.DataFrame:
        first, second = np.triu_indices(len(self.ids), 1)
        r = self.similarity[first, second]
        top = np.argpartition(-r, min(count, len(r) - 1))[:count]
        top = top[np.argsort(-r[top])]
        ids, names = np.array(self.ids, object), np.array(self.classes, object)[self.y]
        first, second = first[top], second[top]
        pairs = {"sample_1": ids[first], "sample_2": ids[second], "class_1": names[first], "class_2": names[second]}
        return pd.DataFrame(pairs | {"correlation": r[top].astype(float), "together": groups[first] == groups[second]})

    def column(self, name: str) -> np.ndarray:
        if name not in self.annotation:
            raise InputError(f"The samples have no column '{name}'. The columns are {listing(self.annotation, 20)}.")
        return self.annotation[name].to_numpy(object)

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

    def labelled(self, column: str | None) -> tuple[Labelled, Design, list[str]]:
        groups, notes = self.groups(column)
        for k, name in enumerate(self.classes):
            if (units := len(set(groups[self.y == k]))) < MIN_CLASS_SIZE:
                raise InputError(
                    f"The class '{name}' has {counted(units, 'independent group')} of samples, and resampling needs "
                    f"{MIN_CLASS_SIZE}. {' '.join(notes)} Drop or merge the class, or change what is kept together."
                )
        return Labelled(self.values, self.y, groups), Design(self.y, groups), notes

    def method(self, classifier: Classifier, genes: int, selection: str, gene_list: tuple[str, ...] = ()) -> Method:
        classes = len(self.classes)
        if classifier.two_classes_only and classes > 2:
            raise InputError(f"{classifier.title} takes two classes, and '{self.label}' has {classes}.")
        if gene_list:
            if unknown := [gene for gene in gene_list if gene not in self.gene_ids]:
                raise InputError(
                    f"The genes {listing(unknown)} are not in the data set, or its recipe filters them out."
                )
            return Method(classifier, tuple(np.flatnonzero(pd.Index(self.gene_ids).isin(gene_list)).tolist()))
        self.check_criterion(selection)
        return Method(classifier, min(genes, len(self.gene_ids)), selection)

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
        text = f"The data were {len(self.y)} samples ({classes}) and {counted(self.steps[0].genes, 'gene')}."
        if self.setup.exclude:
            text += f" The samples {listing(self.setup.exclude, 20)} were excluded."
        for old, new in self.setup.relabel.get(self.label, {}).items():
            text += f" The class {old} was {f'counted as {new}' if new else 'dropped'}."
        if steps := [step.text[0].lower() + step.text[1:] for step in self.steps[1:]]:
            text += (
                f" Preparation, which saw no labels, left {counted(len(self.gene_ids), 'gene')}: {'; '.join(steps)}."
            )
        return text


_latest: WeakKeyDictionary[Dataset, Cohort] = WeakKeyDictionary()
_locks: WeakKeyDictionary[Dataset, threading.Lock] = WeakKeyDictionary()


def cohort_of(data: Dataset, label: str | None) -> Cohort:
    """A data set keeps its latest cohort, so that several studies or page views prepare it once."""
    if not isinstance(data, Dataset):
        raise InputError("A study takes a data set, such as md.read(...), md.example(...) or md.Dataset(...) gives.")
    label = class_column(data, label)
    with _locks.setdefault(data, threading.Lock()):
        if data not in _latest or _latest[data].label != label:
            _latest[data] = Cohort(data, label)
        return _latest[data]


def class_column(data: Dataset, label: str | None) -> str:
    if label := label or data.setup.label:
        return label
    if likely := class_columns(data):
        raise InputError(f"Name the class column: one of {listing(likely)}.")
    raise InputError("No annotation column holds classes. Add a sample sheet with a column of ids and one of classes.")
