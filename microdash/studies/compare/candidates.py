"""Many pipelines on the same splits: what a comparison and a verdict share."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Annotated, TypeVar

import numpy as np
from pydantic import Field

from microdash.core.classifiers import CLASSIFIERS
from microdash.core.discrimination import areas
from microdash.core.metrics import INTERVAL_METHOD
from microdash.core.pipeline import Pipeline, Plan, evaluate
from microdash.core.prepare.combat import AdjustBatches
from microdash.core.randomness import generator, seeds
from microdash.core.selection import CRITERIA
from microdash.dataset import Dataset
from microdash.errors import InputError, counted, in_words, numbered
from microdash.studies.cohort.batches import batches_in
from microdash.studies.cohort.pipelines import criterion_of, gene_count, gene_step
from microdash.studies.compare.standings import Standings
from microdash.studies.framework.options import Column, Rare, Several
from microdash.studies.framework.spec import (
    CLASSIFIER_CHOICES,
    CRITERION_CHOICES,
    AnyClassifier,
    Blend,
    Count,
    CriterionId,
    TrainingSpec,
)
from microdash.studies.framework.study import DataStudy, Part, joined

PAPER_CLASSIFIERS = ("flda", "dlda", "dqda", "golub", "knn", "cart", "bag", "mvn", "cpd", "boost")
_MOST_CANDIDATES = 200


def paper_classifiers(classes: int) -> list[str]:
    return [id for id in PAPER_CLASSIFIERS if classes == 2 or not CLASSIFIERS[id].two_classes_only]


class CandidatesSpec(TrainingSpec):
    classifiers: Annotated[tuple[AnyClassifier, ...], Several, CLASSIFIER_CHOICES] = Field(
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
        ("bss",), min_length=1, title="Selection criteria", description="How genes are ranked. Each is tried."
    )
    d: Annotated[tuple[Blend, ...], Several, Rare] = Field(
        (0.75,), min_length=1, title="Blending, d", description="Of convex pseudo-data, 0 to 1; 'cv' tunes it."
    )
    test_share: Annotated[float, Rare] = Field(
        1 / 3, gt=0, lt=1, title="Test share", description="The share of the samples in each test set."
    )
    stratified: Annotated[bool, Rare] = Field(True, title="Stratified", description="Keep the classes' proportions.")

    adjust: Annotated[str | None, Column, Rare] = Field(
        None, title="Adjust for batch", description="A batch column. Each classifier is also tried after ComBat."
    )

    def compared(self, classes: int) -> tuple[AnyClassifier, ...]:
        return self.classifiers or tuple(paper_classifiers(classes))

    def chosen_classifiers(self, classes: int) -> tuple[AnyClassifier, ...]:
        return self.compared(classes)

    def memory(self, samples: int, genes: int, classes: int, threads: int) -> float:
        pipelines = (len(self.compared(classes)) + len(self.d) - 1) * len(self.genes) * len(self.selection)
        pipelines *= 1 + bool(self.adjust)
        each_trial = samples * (60 + 8 * classes * self.test_share) + 40 * self.width(max(self.genes), genes)
        fit = self.fit_memory(samples, self.width(max(self.genes), genes), classes)
        fit += 4 * 8.0 * samples * genes * bool(self.adjust)
        return super().memory(samples, genes, classes, threads) + self.splits * pipelines * each_trial + threads * fit


C = TypeVar("C", bound=CandidatesSpec)


class CandidatesStudy(DataStudy[C]):
    compares = True  # unless that has been done already

    def __init__(self, spec: C, *data: Dataset) -> None:
        super().__init__(spec, *data)
        self.series: dict[str, str] = {}  # from each candidate's title to that title without its number of genes
        self.adjusting = (
            AdjustBatches(tuple(batches_in(self.cohort, spec.adjust).codes.tolist())) if spec.adjust else None
        )
        self.candidates = self._candidates()
        self.takes_turns = self.has_small_fits(self.candidates) and not spec.holds_objects()
        plan = self.splits()
        own_seeds = [seeds(spec.seed, candidate.classifier.id, len(plan)) for candidate in self.candidates]
        self.plan = replace(plan, seeds=np.transpose(own_seeds))
        seconds = np.inf if plan.apart else self.seconds(self.candidates)
        self.compared = self.add_chunks(self._run_splits, len(self.plan) * self.compares, seconds)

    def splits(self) -> Plan:
        self.allow_for_batches()
        spec = self.spec
        tested = self.samples.design.splits(
            spec.splits, spec.test_share, generator(spec.seed, "splits"), spec.stratified
        )
        return Plan.testing(tested, spec.seed)

    def _candidates(self) -> list[Pipeline]:
        found: dict[str, Pipeline] = {}
        for candidate in self._sweep():
            found.setdefault(candidate.title, candidate)  # not every classifier has everything that is swept
            if len(found) > _MOST_CANDIDATES:
                raise InputError(f"The sweep has more than {_MOST_CANDIDATES} combinations. Ask for fewer.")
        return list(found.values())

    def _sweep(self) -> Iterator[Pipeline]:
        spec, chosen = self.spec, self.spec.compared(len(self.cohort.classes))
        names = numbered(CLASSIFIERS[given].title if isinstance(given, str) else given.full_title for given in chosen)
        for (given, name), genes, selection, d in product(
            zip(chosen, names, strict=True), spec.genes, spec.selection, spec.d
        ):
            candidate = self.pipeline(spec.build(given, d=d), genes, selection, spec.gene_list)
            size, variant = f", {counted(gene_count(candidate), 'gene')}" if len(spec.genes) > 1 else "", ""
            size = size if gene_count(candidate) else ""
            if len(spec.selection) > 1 and criterion_of(candidate) in CRITERIA:
                variant += f", {CRITERIA[criterion_of(candidate)].title}"
            if len(spec.d) > 1 and isinstance(given, str) and hasattr(candidate.classifier, "d"):
                variant += f", d = {d}"
            self.series[name + size + variant] = name + variant
            yield replace(candidate, title=name + size + variant)
            if self.adjusting:
                self.series[f"{name}{size}{variant}, adjusted"] = f"{name}{variant}, adjusted"
                yield replace(self.adjusted(candidate), title=f"{name}{size}{variant}, adjusted")

    def adjusted(self, candidate: Pipeline) -> Pipeline:
        """Between preparation and the choice of genes."""
        prepare, *later = candidate.steps
        return replace(candidate, steps=(prepare, self.adjusting, *later)) if self.adjusting else candidate

    def _run_splits(self, splits: range) -> Part:
        outcome = evaluate(self.candidates, self.samples, self.plan[splits])
        for records in (outcome.chosen, outcome.tuned):
            records["split"] += splits.start
        auc = areas(outcome.scores, outcome.calls >= 0, self.samples.design)
        return outcome._asdict() | {"auc": auc}

    def standings(self, parts: list[Part]) -> Standings:
        calls = joined(parts[self.compared], "calls")
        auc = joined(parts[self.compared], "auc")
        return Standings(self.candidates, self.series, self.samples, calls, auc, self.spec.seed, self.is_inseparable)

    def division(self) -> str:
        """How the samples were divided, for the methods paragraph."""
        how = ", stratified by class," if self.spec.stratified else ""
        return f"The samples were divided {self.spec.splits} times at random (seed {self.spec.seed}){how}"

    def comparison_methods(self) -> str:
        spec = self.spec
        text = f"{self.division()} into a learning set and a test set of {self.plan.tested.sum(1).mean():.0f}. "
        if self.has_fixed_genes:
            text += f"The {counted(len(spec.gene_list), 'gene')} were fixed in advance. "
        elif selected := [candidate for candidate in self.candidates if gene_step(candidate)]:
            counts = " or ".join(dict.fromkeys(str(gene_count(candidate)) for candidate in selected))
            criteria = " or ".join(CRITERIA[selection].title for selection in spec.selection)
            text += f"In each learning set alone, the best {counts} genes were chosen by {criteria}. "
        if own := list(dict.fromkeys(c.classifier.title for c in self.candidates if not gene_step(c))):
            text += f"{in_words(own, most=4)} chose among all genes in each learning set. "
        if spec.adjust:
            text += (
                f"Each was also tried after adjusting for '{spec.adjust}' by ComBat (Johnson et al. 2007), fitted on "
                "the learning set with its classes allowed for, and applied to test samples without their labels. "
            )
        titles = ", ".join(dict.fromkeys(candidate.classifier.title for candidate in self.candidates))
        text += (
            "These classifiers were trained and tuned on each learning set, following Dudoit, Fridlyand and Speed "
            f"(2000): {titles}. Balanced error is the mean of the classes' pooled test errors, and AUC the mean over "
            "the test sets."
        )
        if len(self.candidates) == 1:
            return (
                f"{text} Its 95% interval is from a bootstrap of the samples, widened to Wilson's where that is wider."
            )
        overlap = ", with its variance doubled for the overlap of the splits," if len(self.plan) > 1 else ","
        return (
            f"{text} Classifiers were compared by a paired, class-weighted McNemar test on each sample's share of "
            f"wrong calls{overlap} and Holm's adjustment. The error of the best allows for its choice by "
            f"{INTERVAL_METHOD}."
        )
