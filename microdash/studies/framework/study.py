"""What every study is: a list of independent chunks, and a way to finish from their parts."""

import json
import os
import shlex
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd
import psutil

from microdash.core.classifiers import Classifier
from microdash.core.registry import Registry
from microdash.core.selection import CRITERIA
from microdash.core.training import Method
from microdash.dataset import Dataset
from microdash.errors import InputError, counted
from microdash.studies.cohort.samples import Cohort, cohort_of
from microdash.studies.framework.options import as_arguments
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import DataSpec, OneMethodSpec, Spec

Part = dict[str, np.ndarray]
S = TypeVar("S", bound=Spec)
D = TypeVar("D", bound=DataSpec)

STUDIES: Registry[type["Study[Any]"]] = Registry("study", "microdash.studies")
CHUNK_SECONDS = 0.008  # short, so that threads finish together
MOST_CHUNKS = 1000


class Study(Generic[S]):
    id: ClassVar[str]
    title: ClassVar[str]
    position: ClassVar[int]
    spec_type: ClassVar[type[Spec]]
    command: ClassVar[tuple[str, ...]] = ()  # before the id
    gains_from_threads = True  # tiny fits spend their time in Python, where threads only get in each other's way

    def __init_subclass__(cls) -> None:
        if "id" in vars(cls):
            STUDIES.add(cls)

    def __init__(self, spec: S, *data: Dataset) -> None:
        """Validates, and plans the chunks. The plan depends on the spec and the data alone, so a run can resume."""
        self.spec = spec
        self.chunks: list[Callable[[], Part]] = []
        self.notes: list[str] = []
        self.cohort_used: Cohort | None = None

    def work(self, chunk: int) -> Part:
        return self.chunks[chunk]()

    def finish(self, parts: list[Part]) -> Result:
        raise NotImplementedError

    def plan(self, work: Callable[..., Part], replicates: int, seconds_each: float, *arguments: Any) -> slice:
        """Add chunks that each call `work(*arguments, some_replicates)`. Returns where their parts will be."""
        size, first = max(int(CHUNK_SECONDS / seconds_each), -(-replicates // MOST_CHUNKS), 1), len(self.chunks)
        starts = range(0, replicates, size)
        self.chunks += [partial(work, *arguments, range(start, min(start + size, replicates))) for start in starts]
        return slice(first, len(self.chunks))

    def result(self, tables: dict[str, pd.DataFrame], answer: str, methods: str, parts: Iterable[Part] = ()) -> Result:
        notes = list(
            dict.fromkeys([*self.notes, *sorted({str(n) for part in parts for n in part.get("notes", ()) if n})])
        )
        spec, source, facts = self.spec, [], {}
        if self.cohort_used:
            facts = self.cohort_used.facts()
            spec = spec.changed(label=facts["label"])
            source = [*(facts["arguments"] or ["MATRIX"]), f"--setup={json.dumps(facts['setup'], ensure_ascii=False)}"]
            methods = f"{self.cohort_used.description()} {methods}"
        command = shlex.join(["microdash", *self.command, self.id, *source, *as_arguments(spec)])
        return Result(self.id, tables, answer, methods, spec.model_dump(mode="json"), command, facts, notes)


class DataStudy(Study[D]):
    """A study of a data set's labelled samples."""

    def __init__(self, spec: D, *data: Dataset) -> None:
        super().__init__(spec)
        if isinstance(data[0], Dataset):
            check_memory(spec, *data[0].values.shape)
        self.cohort = self.cohort_used = cohort_of(data[0], spec.label)
        self.data, self.design, self.notes = self.cohort.labelled(spec.groups)

    def method(self, classifier: Classifier, genes: int, selection: str, gene_list: tuple[str, ...]) -> Method:
        if not gene_list and genes > len(self.cohort.gene_ids):
            self.notes.append(f"There are only {counted(len(self.cohort.gene_ids), 'gene')}, so all of them were used.")
        return self.cohort.method(classifier, genes, selection, gene_list)

    def only_method(self, spec: OneMethodSpec) -> Method:
        return self.method(spec.build(spec.classifier), spec.genes, spec.selection, spec.gene_list)

    def seconds(self, methods: Sequence[Method]) -> float:
        return fit_seconds(methods, *self.data.values.standard.shape)


def fit_seconds(methods: Sequence[Method], samples: int, genes: int) -> float:
    """A rough guess at the time for one learning set. It only sizes chunks."""
    fits = sum(method.classifier.effort * (1 + samples * method.size / 3000) for method in methods)
    return 5e-10 * samples * genes + 5e-6 * fits + 3e-5


def check_memory(spec: Spec, samples: int, genes: int) -> None:
    needed, free = spec.memory(samples, genes), psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"This request needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB are free. "
            "Ask for fewer splits, classifiers or genes."
        )


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def joined(parts: Sequence[Part], name: str) -> np.ndarray:
    return np.concatenate([part[name] for part in parts])


def genes_phrase(method: Method) -> str:
    """For a methods paragraph."""
    if isinstance(method.genes, tuple):
        return f"{counted(method.size, 'gene')} fixed in advance"
    return (
        f"the best {counted(method.size, 'gene')} by {CRITERIA[method.classifier.selection or method.selection].title}"
    )
