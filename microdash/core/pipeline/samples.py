"""The labelled samples from which learning sets are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from microdash.core.batches import BatchedDesign
from microdash.core.memo import Memo
from microdash.core.pipeline.learning_set import LearningSet
from microdash.core.pipeline.steps import SharedStep, Transform
from microdash.core.pipeline.values import Values
from microdash.core.resampling import Design


@dataclass(frozen=True, eq=False)
class Samples:
    values: Values
    y: np.ndarray
    groups: np.ndarray
    held_out: np.ndarray | None = None  # a mask of the samples that not even a shared step may learn from
    batches: np.ndarray | None = None  # if they go with the classes
    memo: Memo = field(default_factory=Memo, repr=False)  # of the shared steps

    @classmethod
    def of(cls, x: np.ndarray, y: np.ndarray) -> "Samples":
        """Independent samples."""
        return cls(Values.of(x), y, np.arange(len(y)))

    @property
    def design(self) -> Design:
        return Design(self.y, self.groups) if self.batches is None else BatchedDesign(self.y, self.groups, self.batches)

    @property
    def open_rows(self) -> np.ndarray:
        """Those that are not held out."""
        return np.arange(len(self.y)) if self.held_out is None else np.flatnonzero(~self.held_out)

    def holding_out(self, mask: np.ndarray) -> "Samples":
        """For a fixed test set or a left-out batch. Shared steps are trained again, on the other samples."""
        return replace(self, held_out=mask, memo=Memo())

    def after(self, steps: tuple[SharedStep, ...]) -> tuple[tuple[Transform, ...], Values]:
        """What the steps learn and make of the values. Other labels or groups for the same values share this."""
        return self.memo.get(steps, partial(self._train, steps)) if steps else ((), self.values)

    def _train(self, steps: tuple[SharedStep, ...]) -> tuple[tuple[Transform, ...], Values]:
        earlier, values = self.after(steps[:-1])
        transform, values = steps[-1].train_on_rows(values, self.open_rows)
        return (*earlier, transform), values

    def through(
        self, steps: tuple[SharedStep, ...], sets: Sequence[LearningSet], taken: tuple[SharedStep, ...] = ()
    ) -> list[LearningSet]:
        """Learning sets of these samples as the steps leave them, each in the variants that it needs."""
        if not steps:
            return list(sets)
        step, rest = steps[0], steps[1:]
        transforms, values = self.after((*taken, step))
        passed = []
        for learn in sets:
            own = learn.after(transforms[-1], values)
            if (variant := step.variant_for(own)) is not step:
                others, other_values = self.after((*taken, variant))
                own = learn.after(others[-1], other_values)
            passed += self.through(rest, [own], (*taken, variant)) if rest else [own]
        return passed

    def learning_set(self, rows: np.ndarray, y: np.ndarray | None = None) -> LearningSet:
        """`y` stands in for the labels of all samples, as in a permutation."""
        return LearningSet.of(self.values, rows, (self.y if y is None else y)[rows], self.groups[rows])
