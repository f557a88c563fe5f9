"""Classifiers whose kernel trains on many learning sets in one call, during which other threads run Python."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from microdash.core.classifiers.base import Classifier, ClassWeights
from microdash.core.kernels.compiling import kernel
from microdash.core.pipeline import LearningSet, Rule
from microdash.core.turns import out_of_turn

_BYTES_IN_A_STACK = 16e6


def origin_of(learn: LearningSet) -> np.ndarray:
    """Trees work in single precision, so they measure each gene from a value of its own: the median of three."""
    if "origin" not in learn.known:
        learn.known["origin"] = np.sort(learn.x[[0, len(learn.y) // 2, -1]], axis=0)[1]
    return learn.known["origin"]


class Stack(NamedTuple):
    """Learning sets with the same number of genes, one below the other, each measured from its origin."""

    x: np.ndarray
    y: np.ndarray
    groups: np.ndarray
    starts: np.ndarray  # of each set's rows, and their end
    classes: np.ndarray
    seeds: np.ndarray

    @classmethod
    def of(cls, sets: Sequence[LearningSet]) -> "Stack":
        x = np.concatenate([learn.x - origin_of(learn) for learn in sets])
        y, groups = (np.concatenate([getattr(learn, name) for learn in sets]) for name in ("y", "groups"))
        classes, seeds = np.array([(learn.classes, learn.seed) for learn in sets], np.int64).T.copy()
        return cls(x, y, groups, np.cumsum([0, *(len(learn.y) for learn in sets)]), classes, seeds)


@kernel
def unstacked(stack: Stack, number: int) -> tuple[np.ndarray, np.ndarray, int, np.ndarray, int]:
    """One set's x, y, classes, groups and seed."""
    start, stop = stack.starts[number], stack.starts[number + 1]
    return (
        stack.x[start:stop],
        stack.y[start:stop],
        stack.classes[number],
        stack.groups[start:stop],
        stack.seeds[number],
    )


class StackedClassifier(Classifier):
    class_weights: ClassWeights

    def grow(self, stack: Stack) -> list[Any]:
        """Call the kernel, which gives something for each learning set."""
        raise NotImplementedError

    def as_grown_on(self, learn: LearningSet) -> LearningSet:
        """For equal weights, each class's samples are repeated in turn up to the size of the largest."""
        if self.class_weights != "equal":
            return learn
        largest = np.bincount(learn.y).max()
        own = np.concatenate([np.resize(np.flatnonzero(learn.y == k), largest) for k in range(learn.classes)])
        return replace(learn, rows=learn.rows[own], y=learn.y[own], groups=learn.groups[own], known={})

    def rule(self, grown: Any, learn: LearningSet) -> Rule:
        raise NotImplementedError

    def train(self, learn: LearningSet) -> Rule:
        return next(iter(self.train_each([learn])))

    def train_each(self, sets: Sequence[LearningSet]) -> Iterable[Rule]:
        for some in self._stackable(sets):
            some = list(map(self.as_grown_on, some))
            stack = Stack.of(some)
            with out_of_turn():
                grown = self.grow(stack)
            yield from map(self.rule, grown, some)

    def _stackable(self, sets: Sequence[LearningSet]) -> Iterator[list[LearningSet]]:
        some: list[LearningSet] = []
        for learn in sets:
            samples, genes = learn.x.shape
            is_full = len(some) * self.memory(samples, genes, learn.classes) > _BYTES_IN_A_STACK
            if some and (is_full or genes != some[0].x.shape[1]):
                yield some
                some = []
            some.append(learn)
        if some:
            yield some
