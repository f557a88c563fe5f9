"""What every study is: a list of independent chunks, and a way to finish from their parts."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd

from microdash.core.classifiers import Classifier
from microdash.core.pipeline import Pipeline
from microdash.core.registry import Registry
from microdash.core.turns import in_turn
from microdash.dataset import Dataset
from microdash.errors import counted
from microdash.limits import MAX_CLASSES
from microdash.studies.cohort.batches import Confounding, confounding_in
from microdash.studies.cohort.classes import class_column, classes_in
from microdash.studies.cohort.gene_lists import as_ids, own_top_genes
from microdash.studies.cohort.pipelines import pipeline_for
from microdash.studies.cohort.samples import Cohort, cohort_of
from microdash.studies.framework.commands import command_line, data_arguments
from microdash.studies.framework.options import as_arguments
from microdash.studies.framework.resources import check_memory, split_seconds
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import DataSpec, OneClassifierSpec, Spec

Part = dict[str, np.ndarray]
S = TypeVar("S", bound=Spec)
D = TypeVar("D", bound=DataSpec)

STUDIES: Registry[type["Study[Any]"]] = Registry("study", "microdash.studies")
CHUNK_SECONDS = 0.008
MOST_CHUNKS = 1000
_SMALL_FIT = 30_000  # samples times genes: up to here, NumPy's calls are shorter than waking a thread takes


class Study(Generic[S]):
    id: ClassVar[str]
    title: ClassVar[str]
    position: ClassVar[int]
    spec_type: ClassVar[type[Spec]]
    command: ClassVar[tuple[str, ...]] = ()  # before the id
    gains_from_threads = True  # tiny fits spend their time in Python, where threads only get in each other's way
    takes_turns = False  # whether its threads do, as core/turns.py describes

    def __init_subclass__(cls) -> None:
        if "id" in vars(cls):
            STUDIES.add(cls)

    def __init__(self, spec: S, *data: Dataset) -> None:
        """Validates, and plans the chunks. The plan depends on the spec and the data alone, so a run can resume."""
        self.spec = spec
        self.chunks: list[Callable[[], Part]] = []
        self.notes: list[str] = []
        self.cohort_used: Cohort | None = None
        self.repeats_list = False  # whether a gene list gave way to selection

    def work(self, chunk: int) -> Part:
        with in_turn() if self.takes_turns else nullcontext():
            return self.chunks[chunk]()

    def finish(self, parts: list[Part]) -> Result:
        raise NotImplementedError

    def add_chunks(self, work: Callable[..., Part], replicates: int, seconds_each: float, *arguments: Any) -> slice:
        """Each calls `work(*arguments, some_replicates)`. Returns where their parts will be."""
        # Every chunk reads the whole matrix once, which must stay a small share of its time.
        seconds = max(CHUNK_SECONDS, 1.2e-8 * self.cohort_used.values.matrix.size if self.cohort_used else 0)
        usual, least = int(seconds / seconds_each), max(-(-replicates // MOST_CHUNKS), 1)
        first, start = len(self.chunks), 0
        while start < replicates:
            # Long chunks waste less, and short ones at the end let the threads finish together.
            size = max(min((replicates - start) // 3, 4 * usual), usual // 2, least)
            self.chunks.append(partial(work, *arguments, range(start, min(start + size, replicates))))
            start += size
        return slice(first, len(self.chunks))

    def genes_to_test(self, cohort: Cohort, genes: int, gene_list: tuple[str, ...]) -> tuple[int, tuple[str, ...]]:
        """A number of genes and a list: as given, unless the list would flatter these samples."""
        gene_list = as_ids(gene_list, cohort.gene_ids)
        is_checked = gene_list and self.checks_gene_list()
        if is_checked and (reason := cohort.remembered(gene_list, partial(own_top_genes, cohort, gene_list))):
            self.repeats_list = True
            self.notes.append(
                f"The list looks chosen on these data: {reason}. Its own error would flatter it, so as many genes "
                "were chosen again in each learning set. If it was made without these samples, say so in the "
                "settings (trust_list)."
            )
            return len(gene_list), ()
        return genes, gene_list

    def checks_gene_list(self) -> bool:
        return not getattr(self.spec, "trust_list", False)

    def idle_settings(self) -> Iterable[str]:
        return self.spec.idle(len(self.cohort_used.classes) if self.cohort_used else 2)

    def result(self, tables: dict[str, pd.DataFrame], answer: str, methods: str, parts: Iterable[Part] = ()) -> Result:
        fallbacks = sorted({str(note) for part in parts for note in part.get("notes", ())})
        notes = list(filter(None, dict.fromkeys([*self.notes, self.idle_note(), *fallbacks])))
        spec, facts = self.spec, self.data_facts()
        if self.cohort_used:
            spec = spec.changed(label=facts["label"])
            methods = f"{self.cohort_used.description()} {methods}"
        command = self._command(spec, facts)
        if self.repeats_list:
            answer += " This is with the choice of genes repeated, since the list matches these samples' own best."
        return Result(self.id, tables, answer, methods, spec.model_dump(mode="json"), command, facts, notes)

    def idle_note(self) -> str:
        given, fields = self.spec.model_dump(exclude_defaults=True), type(self.spec).model_fields
        idle = [f"'{fields[name].title}'" for name in dict.fromkeys(self.idle_settings()) if name in given]
        return f"With the other settings as they are, {' and '.join(idle)} had no effect." if idle else ""

    def data_facts(self) -> dict[str, Any]:
        return self.cohort_used.facts() if self.cohort_used else {}

    def data_arguments(self, facts: dict[str, Any]) -> list[str]:
        return data_arguments(facts)

    def _command(self, spec: Spec, facts: dict[str, Any]) -> str:
        if spec.holds_objects():
            given = [f"{name}={getattr(spec, name)!r}" for name in spec.model_dump(exclude_defaults=True)]
            return f"md.{self.id}(data, {', '.join(given)})"
        source = self.data_arguments(facts) if facts else []
        return command_line(["microdash", *self.command, self.id, *source, *as_arguments(spec)])


class DataStudy(Study[D]):
    """A study of a data set's labelled samples."""

    batch_method: ClassVar[str] = (
        "samples were weighted so that the classes of each batch counted equally (Mantel-Haenszel weights), and any "
        "AUC compared samples of the same batch"
    )
    allows_for_batches = False
    confounding: Confounding | None = None

    def __init__(self, spec: D, *data: Dataset) -> None:
        super().__init__(spec)
        classes = classes_in(data[0], class_column(data[0], spec.label))
        samples, genes = data[0].values.shape
        check_memory(spec, samples, genes, min(len(classes), MAX_CLASSES))
        self.cohort = self.cohort_used = self.cohort_in(data[0])
        self.samples, self.notes = self.cohort.samples(spec.groups)

    def cohort_in(self, data: Dataset) -> Cohort:
        return cohort_of(data, self.spec.label)

    def allow_for_batches(self, learned: np.ndarray | None = None, tested: np.ndarray | None = None) -> None:
        """Where they go with the class, figures will be taken within them. A study with fixed test sets names those."""
        self.confounding = found = confounding_in(
            self.cohort, self.samples.groups, slice(None) if tested is None else np.asarray(tested.any(0))
        )
        self.allows_for_batches = True
        if found and not found.alone:
            self.samples = replace(self.samples, batches=found.batches)
            self.notes.append(found.note())
        elif found and learned is not None and tested is not None:
            splits = zip(learned, tested, strict=True)
            if not any(np.isin(found.batches[test], found.batches[learn]).any() for learn, test in splits):
                self.confounding = None  # a rule cannot know a batch that it has never seen

    @property
    def is_inseparable(self) -> bool:
        return bool(self.confounding and self.confounding.alone)

    def result(self, tables: dict[str, pd.DataFrame], answer: str, methods: str, parts: Iterable[Part] = ()) -> Result:
        if not self.allows_for_batches and (found := confounding_in(self.cohort, self.samples.groups)):
            answer += f" {found.caveat()}"
        elif self.confounding and self.is_inseparable:
            answer = self.confounding.inseparable()
        elif self.confounding:
            methods += self.confounding.methods(self.batch_method)
        return super().result(tables, answer, methods, parts)

    def pipeline(self, classifier: Classifier, genes: int, selection: str, gene_list: tuple[str, ...]) -> Pipeline:
        genes, gene_list = self.genes_to_test(self.cohort, genes, gene_list)
        if not gene_list and not classifier.chooses_genes and genes > len(self.cohort.gene_ids):
            self.notes.append(f"There are only {counted(len(self.cohort.gene_ids), 'gene')}, so all of them were used.")
        return pipeline_for(self.cohort, classifier, genes, selection, gene_list)

    def only_pipeline(self, spec: OneClassifierSpec) -> Pipeline:
        return self.pipeline(spec.build(spec.classifier), spec.genes, spec.selection, spec.gene_list)

    @property
    def has_fixed_genes(self) -> bool:
        return bool(getattr(self.spec, "gene_list", ())) and not self.repeats_list

    def seconds(self, pipelines: Sequence[Pipeline]) -> float:
        return split_seconds(pipelines, *self.cohort.values.shape)

    def has_small_fits(self, pipelines: Sequence[Pipeline]) -> bool:
        samples, genes = self.cohort.values.shape
        return all(samples * pipeline.width(genes) <= _SMALL_FIT for pipeline in pipelines)


def joined(parts: Sequence[Part], name: str) -> np.ndarray:
    return np.concatenate([part[name] for part in parts])
