"""Which classifier makes the fewest mistakes? The study of Dudoit, Fridlyand and Speed."""

from itertools import product
from typing import Annotated

import numpy as np
from pydantic import Field

from microdash.core.classifiers import CLASSIFIERS
from microdash.core.metrics import INTERVAL_METHOD
from microdash.core.randomness import generator, seeds
from microdash.core.selection import CRITERIA
from microdash.dataset import Dataset
from microdash.errors import InputError, counted, listing
from microdash.studies.compare.tables import Candidate, Outcomes
from microdash.studies.framework.options import Column, Rare, Several
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import (
    CLASSIFIER_CHOICES,
    CRITERION_CHOICES,
    Blend,
    ClassifierId,
    Count,
    CriterionId,
    Tunable,
)
from microdash.studies.framework.study import DataStudy, Part, cores, joined

PAPER_CLASSIFIERS = ("flda", "dlda", "dqda", "golub", "knn", "cart", "bag", "mvn", "cpd", "boost")
_MOST_CANDIDATES = 200
_TEST_NAMES = {"test", "testing", "validation", "holdout", "hold-out", "independent"}
_OUT_OF_BAG = "Out-of-bag error tends to be optimistic here: the genes were chosen with the out-of-bag samples' help."


def paper_classifiers(classes: int) -> list[str]:
    return [id for id in PAPER_CLASSIFIERS if classes == 2 or not CLASSIFIERS[id].two_classes_only]


class CandidatesSpec(Tunable):
    classifiers: Annotated[tuple[ClassifierId, ...], Several, CLASSIFIER_CHOICES] = Field(
        (), title="Classifiers", description="Default: those of Dudoit et al."
    )
    genes: Annotated[tuple[Count, ...], Several] = Field(
        (50,),
        min_length=1,
        title="Genes",
        description="Chosen in each learning set. Several, as 10, 50, are each tried.",
    )
    splits: Count = Field(150, le=100_000, title="Splits", description="Random divisions into learning and test set.")
    selection: Annotated[tuple[CriterionId, ...], Several, CRITERION_CHOICES, Rare] = Field(
        ("bss",), min_length=1, title="Selection criteria"
    )
    d: Annotated[tuple[Blend, ...], Several, Rare] = Field(
        (0.75,), min_length=1, title="Blending, d", description="Of convex pseudo-data, 0 to 1; 'cv' tunes it."
    )
    test_share: Annotated[float, Rare] = Field(
        1 / 3, gt=0, lt=1, title="Test share", description="The share of the samples in each test set."
    )
    stratified: Annotated[bool, Rare] = Field(True, title="Stratified", description="Keep the classes' proportions.")

    def memory(self, samples: int, genes: int) -> float:
        classifiers = self.classifiers or PAPER_CLASSIFIERS
        calls = self.splits * samples * (len(classifiers) + len(self.d) - 1) * len(self.genes) * len(self.selection)
        fits = cores() * self.fit_memory(samples, min(max(self.genes), genes), classifiers)
        return super().memory(samples, genes) + 60.0 * calls + fits


class CompareSpec(CandidatesSpec):
    split_column: Annotated[str | None, Column, Rare] = Field(
        None, title="Fixed split", description="A column that marks one test set, in place of random splits."
    )
    test_value: Annotated[str | None, Rare] = Field(
        None, title="Test samples are marked", description="Their value in that column. Default: 'test'."
    )


class Compare(DataStudy[CompareSpec]):
    id, title, position, spec_type = "compare", "Comparison", 10, CompareSpec

    def __init__(self, spec: CompareSpec, *data: Dataset) -> None:
        super().__init__(spec, *data)
        self.candidates = self._candidates()
        if spec.split_column:
            self.tested, self.learned = self._fixed_split(spec.split_column)
        else:
            self.tested = self.design.splits(
                spec.splits, spec.test_share, generator(spec.seed, "splits"), spec.stratified
            )
            self.learned = ~self.tested
        self.seeds = {c.id: seeds(spec.seed, c.id, len(self.tested)) for c in self.candidates}
        self.plan(self._run_splits, len(self.tested), self.seconds([c.method for c in self.candidates]))

    def _candidates(self) -> list[Candidate]:
        spec = self.spec
        ids = spec.classifiers or paper_classifiers(len(self.cohort.classes))
        found: dict[str, Candidate] = {}
        for id, genes, selection, d in product(ids, spec.genes, spec.selection, spec.d):
            classifier = spec.build(id, d=d)
            method = self.method(classifier, genes, classifier.selection or selection, spec.gene_list)
            blends = hasattr(classifier, "d")
            title = classifier.title
            if len(spec.genes) > 1:
                title += f", {counted(method.size, 'gene')}"
            if len(spec.selection) > 1 and not spec.gene_list:
                title += f", {CRITERIA[method.selection].title}"
            if len(spec.d) > 1 and blends:
                title += f", d = {d}"
            found.setdefault(title, Candidate(id, title, method, str(d) if blends else ""))
            if len(found) > _MOST_CANDIDATES:
                raise InputError(f"The sweep has more than {_MOST_CANDIDATES} combinations. Ask for fewer.")
        return list(found.values())

    def _fixed_split(self, column: str) -> tuple[np.ndarray, np.ndarray]:
        marks = np.array([mark.casefold() for mark in self.cohort.column(column)])
        test = np.isin(marks, [self.spec.test_value.casefold()] if self.spec.test_value else list(_TEST_NAMES))
        learn = ~test & (marks != "")
        if not test.any() or not learn.any():
            values = listing(sorted(set(self.cohort.column(column)) - {""}))
            raise InputError(
                f"Say which value of '{column}' marks the test samples, and leave some to learn from: {values}."
            )
        if torn := np.flatnonzero(test & np.isin(self.data.groups, self.data.groups[learn])).tolist():
            raise InputError(
                f"The test samples {listing(self.cohort.ids[i] for i in torn)} have a copy or a sample of the same "
                "patient in the learning set, which would flatter the error. Move or exclude them."
            )
        return test[None], learn[None]

    def _run_splits(self, splits: range) -> Part:
        shape = (len(splits), len(self.candidates), len(self.data.y))
        calls, votes, margins = np.full(shape, -1, np.int8), np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        chosen, tuned, notes = [], [], set()
        for row, split in enumerate(splits):
            learner, test = self.data.learner(self.learned[split].nonzero()[0]), self.tested[split].nonzero()[0]
            for column, candidate in enumerate(self.candidates):
                fitted, inputs = learner.fit(candidate.method, self.seeds[candidate.id][split])
                scores = fitted.rule.scores(inputs.take(test, axis=0))
                best = scores.argmax(1)
                calls[row, column][test] = fitted.present[best]
                votes[row, column][test] = fitted.rule.shares(scores)[np.arange(len(test)), best]
                margins[row, column][test] = scores[:, -1] - scores[:, 0]
                tuned += [(split, column, *entry) for entry in fitted.rule.tuned.items()]
                notes.add(fitted.rule.note)
                if column == 0:
                    chosen.append(fitted.genes)
        return {
            "calls": calls,
            "votes": votes,
            "margins": margins,
            "chosen": np.concatenate(chosen),
            "tuned": np.array(tuned, [("split", int), ("candidate", int), ("parameter", "U20"), ("value", float)]),
            "notes": np.array(list(notes)),
        }

    def outcomes(self, parts: list[Part]) -> Outcomes:
        return Outcomes(self.cohort, self.data, self.candidates, joined(parts, "calls"), self.learned, self.spec.seed)

    def finish(self, parts: list[Part]) -> Result:
        outcomes, tuned = self.outcomes(parts), joined(parts, "tuned")
        if "out_of_bag_error" in tuned["parameter"] and not self.spec.gene_list:
            self.notes.append(_OUT_OF_BAG)
        tables = outcomes.tables(joined(parts, "votes"), joined(parts, "margins"), joined(parts, "chosen"), tuned)
        return self.result(tables, outcomes.answer(), self.methods(), parts)

    def methods(self) -> str:
        spec = self.spec
        if spec.split_column:
            text = f"The column '{spec.split_column}' divided the samples"
        else:
            text = f"The samples were divided {spec.splits} times at random (seed {spec.seed})"
            text += ", stratified by class," if spec.stratified else ""
        text += f" into a learning set and a test set of {self.tested.sum(1).mean():.0f}. "
        if spec.gene_list:
            text += f"The {counted(len(spec.gene_list), 'gene')} were fixed in advance. "
        else:
            counts = " or ".join(dict.fromkeys(str(c.method.size) for c in self.candidates))
            criteria = " or ".join(CRITERIA[selection].title for selection in spec.selection)
            text += f"In each learning set alone, the best {counts} genes were chosen by {criteria}. "
        titles = ", ".join(dict.fromkeys(c.method.classifier.title for c in self.candidates))
        return (
            f"{text}These classifiers were trained and tuned on each learning set, following Dudoit, Fridlyand and "
            f"Speed (2000): {titles}. Balanced error is the mean of the classes' pooled test errors. Classifiers were "
            "compared on the shared splits by the corrected resampled t-test (Nadeau and Bengio 2003), with Holm's "
            f"adjustment against the best. The error of the best allows for its choice by {INTERVAL_METHOD}."
        )
