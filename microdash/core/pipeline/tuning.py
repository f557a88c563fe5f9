"""A pipeline that chooses its classifier's parameter by inner folds, each of which chooses its own genes."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from microdash.core.pipeline.learning_set import LearningSet
from microdash.core.pipeline.loop import trials
from microdash.core.pipeline.pipelines import Lockstep, Pipeline, narrowed
from microdash.core.pipeline.plans import Plan
from microdash.core.pipeline.samples import Samples
from microdash.core.pipeline.steps import FinalStep, OnlyClass, Rule, Step
from microdash.core.resampling import Design

INNER_FOLDS = 5
TUNE = "cv"  # as the value of a parameter


class Tunable(FinalStep):
    """A classifier with a parameter that can be set to "cv". Its `train` only ever sees a number there."""

    tunes: ClassVar[str]
    grid: ClassVar[tuple[float, ...]]  # among equally good values, the first wins

    def at(self, value: float) -> Self:
        fixed = copy(self)
        setattr(fixed, self.tunes, value)
        return fixed

    def train_grid(self, learn: LearningSet) -> Rule:
        """A rule whose scores have a leading axis along the grid. Override it if the values can share work."""
        return _RuleGrid([self.at(value).train(learn) for value in self.grid])


@dataclass
class _RuleGrid(Rule):
    rules: list[Rule]

    def scores(self, x: np.ndarray) -> np.ndarray:
        return np.array([rule.scores(x) for rule in self.rules])


@dataclass
class _WholeGrid(FinalStep):
    classifier: Tunable

    def train(self, learn: LearningSet) -> Rule:
        return self.classifier.train_grid(learn)


def inner_folds(learn: LearningSet, folds: int, seed: int, repeats: int = 1) -> tuple[Samples, Plan]:
    """Cross-validation inside a learning set. The samples outside it have no label, and are in no fold."""
    count = learn.values.shape[0]
    y, groups = np.full((2, count), -1)
    y[learn.rows], groups[learn.rows] = learn.y, learn.groups
    in_fold = Design(learn.y, learn.groups).folds(folds, np.random.default_rng(seed), repeats)
    tested = np.zeros((len(in_fold), count), bool)
    tested[:, learn.rows] = in_fold
    plan = Plan(np.bincount(learn.rows, minlength=count) * ~tested, tested, np.full((len(tested), 1), seed))
    return Samples(learn.values, y, groups), plan


@dataclass(frozen=True, eq=False)
class TunedPipeline(Pipeline):
    classifier: Tunable

    @property
    def effort(self) -> float:
        return self.classifier.effort * (1 + INNER_FOLDS)

    def train_each(self, lockstep: Lockstep, seeds: Sequence[int]) -> Iterator[tuple[LearningSet, Rule]]:
        for before, after, seed in zip(
            lockstep.after(self.shared_steps), lockstep.after(self.steps), seeds, strict=True
        ):
            if after.classes == 1:
                yield after, OnlyClass()
                continue
            value = self._best_value(before, seed)
            after, rule = narrowed(after, self.classifier.at(value).train(after.seeded(seed)))
            rule.tuned.setdefault(self.classifier.tunes, value)
            yield after, rule

    def _best_value(self, learn: LearningSet, seed: int) -> float:
        inner = Pipeline(self.steps[len(self.shared_steps) :], _WholeGrid(self.classifier))
        samples, plan = inner_folds(learn, INNER_FOLDS, seed)
        mistakes, copies = np.zeros(len(self.classifier.grid)), plan.learned.max(0)
        for trial in trials([inner], samples, plan) if len(plan) > 1 else ():
            mistakes += (trial.calls != samples.y[trial.test]) @ copies[trial.test]
        return self.classifier.grid[mistakes.argmin()]


def pipeline(steps: Sequence[Step], classifier: FinalStep, title: str = "") -> Pipeline:
    """Tuned as a whole, if the classifier asks for tuning."""
    if isinstance(classifier, Tunable) and getattr(classifier, classifier.tunes) == TUNE:
        return TunedPipeline(tuple(steps), classifier, title=title or classifier.title)
    return Pipeline(tuple(steps), classifier, title=title or classifier.title)
