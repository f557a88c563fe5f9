"""Nearest-neighbour rules."""

from dataclasses import dataclass

import numpy as np

from microdash.core.classifiers.base import Classifier, ClassWeights
from microdash.core.kernels.compiling import kernel
from microdash.core.kernels.nearest import find_nearest
from microdash.core.pipeline import LearningSet, Rule

FAMILY = "Nearest neighbours"
_LARGEST_K = 21


@dataclass
class NeighbourRule(Rule):
    kind = "neighbours"
    holds_samples = True

    points: np.ndarray  # the learning set, as `_positions` places it
    y: np.ndarray
    origin: np.ndarray
    classes: int
    k: int
    by_correlation: bool
    class_weights: np.ndarray  # of a neighbour's vote

    def scores(self, x: np.ndarray) -> np.ndarray:
        closeness = self.closeness(_positions(x, self.origin, self.by_correlation))
        return _votes(closeness, self.y, self.class_weights, self.k)

    def closeness(self, points: np.ndarray) -> np.ndarray:
        """Orders the learning set for each point as distance does, with the nearest highest."""
        closeness = np.dot(points, self.points.T)
        if not self.by_correlation:
            closeness -= 0.5 * np.vecdot(self.points, self.points)
        return closeness


def _rule(learn: LearningSet, k: int, by_correlation: bool, weights: ClassWeights = "sizes") -> NeighbourRule:
    origin = learn.x[0]
    points = _positions(learn.x, origin, by_correlation)
    each = len(points) / np.bincount(learn.y) if weights == "equal" else np.ones(learn.classes)
    return NeighbourRule(points, learn.y, origin, learn.classes, min(k, len(points)), by_correlation, each)


class _Neighbours(Classifier):
    def memory(self, samples: int, genes: int, classes: int) -> float:
        return super().memory(samples, genes, classes) + 8.0 * samples**2


class NearestNeighbours(_Neighbours):
    """The most correlated samples vote; their number k is tuned in the learning set."""

    id, title, family, position, effort = "knn", "Nearest neighbours", FAMILY, 50, 5

    def __init__(self, k: int | None = None, class_weights: ClassWeights = "sizes") -> None:
        self.k = k
        self.class_weights = class_weights

    def train(self, learn: LearningSet) -> NeighbourRule:
        # Over two genes every correlation is 1 or -1.
        rule = _rule(learn, self.k or 1, learn.x.shape[1] >= 3, self.class_weights)
        if self.k is None:
            errors = _errors_for_each_k(rule.closeness(rule.points), learn.y, learn.groups, rule.class_weights)
            rule.k = int(errors.round(9).argmin()) + 1
            rule.tuned["k"] = rule.k
        return rule


class OneNeighbour(_Neighbours):
    """Calls the class of the nearest sample, by Euclidean distance."""

    id, title, family, position = "1nn", "1 neighbour", FAMILY, 140

    def train(self, learn: LearningSet) -> NeighbourRule:
        return _rule(learn, 1, by_correlation=False)


class ThreeNeighbours(_Neighbours):
    """The three nearest samples vote, by Euclidean distance."""

    id, title, family, position = "3nn", "3 neighbours", FAMILY, 150

    def __init__(self, class_weights: ClassWeights = "sizes") -> None:
        self.class_weights = class_weights

    def train(self, learn: LearningSet) -> NeighbourRule:
        return _rule(learn, 3, by_correlation=False, weights=self.class_weights)


def _positions(x: np.ndarray, origin: np.ndarray, by_correlation: bool) -> np.ndarray:
    """Points whose products are correlations; or, for distances, points moved near zero to keep precision."""
    if not by_correlation:
        return x - origin
    centred = x - x.sum(1, keepdims=True) / x.shape[1]
    return centred / np.sqrt(np.vecdot(centred, centred) + 1e-300)[:, None]


@kernel
def _add_vote(tally: np.ndarray, label: int, place: int, weight: float) -> None:
    # A class's nearest member counts for a tiny bit more, which settles ties.
    tally[label] += weight + (1e-9 / (1 + place) if tally[label] == 0 else 0)


@kernel
def _votes(closeness: np.ndarray, y: np.ndarray, weights: np.ndarray, k: int) -> np.ndarray:
    classes = len(weights)
    votes, nearest, values = np.zeros((len(closeness), classes)), np.zeros(k, np.int64), np.empty(k)
    for i in range(len(closeness)):
        find_nearest(closeness[i], nearest, values)
        total = 0.0
        for place in range(k):
            label = y[nearest[place]]
            _add_vote(votes[i], label, place, weights[label])
            total += weights[label]
        for label in range(classes):
            votes[i, label] /= total
    return votes


@kernel
def _errors_for_each_k(closeness: np.ndarray, y: np.ndarray, groups: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Leave-one-out errors. A sample's whole group is left out with it, or it would find its own copy."""
    largest = max(min(_LARGEST_K, len(y) - 1), 1)
    errors, tally = np.zeros(largest), np.empty(len(weights))
    nearest, values = np.zeros(largest, np.int64), np.empty(largest)
    for i in range(len(y)):
        for j in range(len(y)):
            if groups[j] == groups[i]:
                closeness[i, j] = -np.inf
        find_nearest(closeness[i], nearest, values)
        tally[:] = 0
        call = 0
        for place in range(largest):
            if values[place] > -np.inf:
                label = y[nearest[place]]
                _add_vote(tally, label, place, weights[label])
                call = label if tally[label] > tally[call] else call
            errors[place] += weights[y[i]] * (call != y[i])
    return errors
