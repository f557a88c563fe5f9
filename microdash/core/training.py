"""Selection followed by a classifier. This is the only path to a fitted rule, and it sees learning labels only."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from microdash.core.classifiers.base import Classifier, LearningSet, View
from microdash.core.classifiers.rules import OnlyClass, Rule
from microdash.core.metrics import pooled_errors
from microdash.core.moments import Moments, class_moments
from microdash.core.randomness import generator
from microdash.core.resampling import Design
from microdash.core.selection import CRITERIA


@dataclass(frozen=True)
class Values:
    """Prepared expression, samples by genes, with the way back to its earlier stages."""

    standard: np.ndarray
    centres: np.ndarray | None = None  # of each sample, if samples were standardised
    scales: np.ndarray | None = None
    base: float | None = None  # of the logarithm, if one was taken

    def view(self, name: View) -> np.ndarray:
        return getattr(self, name)

    @cached_property
    def logged(self) -> np.ndarray:
        if self.centres is None or self.scales is None:
            return self.standard
        logs = self.standard * self.scales[:, None]
        logs += self.centres[:, None]
        return logs.round(10, out=logs)  # so that values at the floor are equal again

    @cached_property
    def unlogged(self) -> np.ndarray:
        if self.base is None:
            return self.logged
        exponents = self.logged * np.log(self.base)
        return np.exp(exponents, out=exponents)


@dataclass(frozen=True)
class Method:
    classifier: Classifier
    genes: int | tuple[int, ...]  # how many to choose, or the positions of genes fixed in advance
    selection: str = "bss"

    @property
    def size(self) -> int:
        return len(self.genes) if isinstance(self.genes, tuple) else self.genes


@dataclass
class Fitted:
    rule: Rule
    genes: np.ndarray
    view: View
    present: np.ndarray  # the classes that the learning set held; no other is ever called

    def inputs(self, values: Values) -> np.ndarray:
        return values.view(self.view).take(self.genes, axis=1)

    def calls(self, inputs: np.ndarray) -> np.ndarray:
        return self.present[self.rule.scores(inputs).argmax(1)]


class Learner:
    """One learning set. Methods that choose genes in the same way share that work."""

    def __init__(self, values: Values, rows: np.ndarray, y: np.ndarray, groups: np.ndarray) -> None:
        """`y` and `groups` are those of `rows`, which may repeat."""
        self._values, self._rows, self._groups = values, rows, groups
        sizes = np.bincount(y)
        self._present = sizes.nonzero()[0]
        self._y = y if len(self._present) == len(sizes) else np.searchsorted(self._present, y)
        self._moments: dict[View, Moments] = {}
        self._rankings: dict[tuple[View, str], np.ndarray] = {}
        self._inputs: dict[object, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    def moments(self, view: View = "standard") -> Moments:
        if view not in self._moments:
            self._moments[view] = class_moments(self._values.view(view), self._y, len(self._present), self._rows)
        return self._moments[view]

    def choose(self, count: int, selection: str, view: View = "standard") -> np.ndarray:
        if len(self._present) < 2:
            return np.arange(count)
        if len(self._rankings.get((view, selection), ())) < count:
            self._rankings[view, selection] = CRITERIA[selection].choose(self.moments(view), count)
        return self._rankings[view, selection][:count]

    def fit(self, method: Method, seed: int) -> tuple[Fitted, np.ndarray]:
        """The fitted method, and its inputs for every sample of the matrix."""
        classifier = method.classifier
        selection, view = classifier.selection or method.selection, classifier.trains_on
        key = (method.genes, selection, classifier.selects_on, view)
        if key not in self._inputs:
            if isinstance(method.genes, tuple):
                genes = np.array(method.genes)
            else:
                genes = self.choose(method.genes, selection, classifier.selects_on)
            inputs = self._values.view(view).take(genes, axis=1)
            self._inputs[key] = genes, inputs, inputs.take(self._rows, axis=0)
        genes, inputs, x = self._inputs[key]
        learn = LearningSet(x, self._y, len(self._present), self._groups, seed)
        rule = classifier.train(learn) if learn.classes > 1 else OnlyClass()
        return Fitted(rule, genes, view, self._present), inputs


@dataclass(frozen=True)
class Labelled:
    """Labelled, prepared samples, from which learning sets are drawn."""

    values: Values
    y: np.ndarray
    groups: np.ndarray

    def learner(self, rows: np.ndarray | None = None) -> Learner:
        rows = np.arange(len(self.y)) if rows is None else rows
        return Learner(self.values, rows, self.y[rows], self.groups[rows])

    def test_calls(
        self, method: Method, tested: np.ndarray, seed: int, learned: np.ndarray | None = None
    ) -> np.ndarray:
        """Splits by samples: the call for each tested sample, and -1 elsewhere. By default the rest are learned."""
        calls = np.full(tested.shape, -1, np.int8)
        for split, (test, learn) in enumerate(zip(tested, ~tested if learned is None else learned, strict=True)):
            fitted, inputs = self.learner(learn.nonzero()[0]).fit(method, seed + split)
            calls[split, test] = fitted.calls(inputs[test])
        return calls

    def split_errors(self, method: Method, splits: int, seed: int, test_share: float = 1 / 3) -> tuple[float, float]:
        """Plain and balanced error over random splits, stratified on these labels."""
        tested = Design(self.y, self.groups).splits(splits, test_share, np.random.default_rng(seed))
        return pooled_errors(self.test_calls(method, tested, seed), self.y)

    def shuffled(self, seed: int) -> "Labelled":
        return Labelled(self.values, Design(self.y, self.groups).permuted(generator(seed, "labels")).y, self.groups)
