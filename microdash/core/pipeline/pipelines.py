"""A pipeline, before and after training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import cast

import numpy as np

from microdash.core.calibration import Calibration
from microdash.core.pipeline.learning_set import LearningSet
from microdash.core.pipeline.samples import Samples
from microdash.core.pipeline.steps import ChosenGenes, FinalStep, OnGenes, OnlyClass, Rule, SharedStep, Step, Transform
from microdash.core.pipeline.values import Values
from microdash.core.storable import Storable


@dataclass
class FittedPipeline(Storable):
    """All that was learned from one learning set."""

    kind = "pipeline"

    transforms: tuple[Transform, ...]
    rule: Rule
    present: np.ndarray  # the classes that the learning set held; no other is ever called
    genes: np.ndarray  # that reach the rule, as positions among the genes as read
    calibration: Calibration | None = None  # only a pipeline that is to be saved gets one

    def inputs(self, values: Values, start: int = 0) -> np.ndarray:
        """From values as read, or from those that the first `start` transforms gave, to those that the rule takes."""
        for transform in self.transforms[start:]:
            values = transform.apply(values)
        return values.standard

    def calls(self, inputs: np.ndarray) -> np.ndarray:
        return self.present[self.rule.scores(inputs).argmax(-1)]


class Lockstep:
    """Learning sets of the same samples, which go through each step together."""

    def __init__(self, samples: Samples, sets: Sequence[LearningSet]) -> None:
        self._samples = samples
        self._sets: dict[tuple[Step, ...], Sequence[LearningSet]] = {(): sets}

    def after(self, steps: tuple[Step, ...]) -> Sequence[LearningSet]:
        """The learning sets as these steps leave them. No step is trained twice."""
        if steps not in self._sets:
            self._sets[steps] = self._train(steps)
        return self._sets[steps]

    def _train(self, steps: tuple[Step, ...]) -> Sequence[LearningSet]:
        if (shared := shared_start(steps)) == steps:
            return self._samples.through(shared, self.after(()))
        sets = self.after(steps[:-1])
        trained = zip(sets, steps[-1].train_each(sets), strict=True)
        return [learn.after(transform, transform.apply(learn.values)) for learn, transform in trained]


def narrowed(learn: LearningSet, rule: Rule) -> tuple[LearningSet, Rule]:
    if not isinstance(rule, OnGenes):
        return learn, rule
    chosen = ChosenGenes(rule.columns, "standard")
    return learn.after(chosen, chosen.apply(learn.values)), rule.rule


def shared_start(steps: tuple[Step, ...]) -> tuple[SharedStep, ...]:
    """The steps before the first that sees labels."""
    return cast(tuple[SharedStep, ...], tuple(takewhile(lambda step: isinstance(step, SharedStep), steps)))


@dataclass(frozen=True, eq=False)
class Pipeline:
    steps: tuple[Step, ...]
    classifier: FinalStep
    title: str = field(default="", kw_only=True)  # in tables

    @cached_property
    def shared_steps(self) -> tuple[SharedStep, ...]:
        return shared_start(self.steps)

    @property
    def effort(self) -> float:
        return self.classifier.effort

    def width(self, genes: int) -> int:
        """The most genes that reach the classifier, of this many as read."""
        for step in self.steps:
            genes = step.width(genes)
        return genes

    def train_each(self, lockstep: Lockstep, seeds: Sequence[int]) -> Iterator[tuple[LearningSet, Rule]]:
        """For each learning set: what reached the classifier, and the rule that it gave."""
        sets = list(map(LearningSet.seeded, lockstep.after(self.steps), seeds))
        rules = iter(self.classifier.train_each([learn for learn in sets if learn.classes > 1]))
        return (narrowed(learn, next(rules) if learn.classes > 1 else OnlyClass()) for learn in sets)
