"""Nearest-neighbour rules."""

from dataclasses import dataclass

import numpy as np

from microdash.core.classifiers.base import Classifier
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

    def scores(self, x: np.ndarray) -> np.ndarray:
        return _votes(self.closeness(_positions(x, self.origin, self.by_correlation)), self.y, self.classes, self.k)

    def closeness(self, points: np.ndarray) -> np.ndarray:
        """Orders the learning set for each point as distance does, with the nearest highest."""
        closeness = np.dot(points, self.points.T)
        if not self.by_correlation:
            closeness -= 0.5 * np.vecdot(self.points, self.points)
        return closeness


def _rule(learn: LearningSet, k: int, by_correlation: bool) -> NeighbourRule:
    origin = learn.x[0]
    points = _positions(learn.x, origin, by_correlation)
    return NeighbourRule(points, learn.y, origin, learn.classes, min(k, len(points)), by_correlation)


class _Neighbours(Classifier):
    def memory(self, samples: int, genes: int, classes: int) -> float:
        return super().memory(samples, genes, classes) + 8.0 * samples**2


class NearestNeighbours(_Neighbours):
    """The most correlated samples vote; their number k is tuned in the learning set."""

    id, title, family, position, effort = "knn", "Nearest neighbours", FAMILY, 50, 5

    def __init__(self, k: int | None = None) -> None:
        self.k = k

    def train(self, learn: LearningSet) -> NeighbourRule:
        # Over two genes every correlation is 1 or -1.
        rule = _rule(learn, self.k or 1, by_correlation=learn.x.shape[1] >= 3)
        if self.k is None:
            errors = _errors_for_each_k(rule.closeness(rule.points), learn.y, learn.groups, learn.classes)
            rule.k = int(errors.argmin()) + 1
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

    def train(self, learn: LearningSet) -> NeighbourRule:
        return _rule(learn, 3, by_correlation=False)


def _positions(x: np.ndarray, origin: np.ndarray, by_correlation: bool) -> np.ndarray:
    """Points whose products are correlations; or, for distances, points moved near zero to keep precision."""
    if not by_correlation:
        return x - origin
    centred = x - x.sum(1, keepdims=True) / x.shape[1]
    return centred / np.sqrt(np.vecdot(centred, centred) + 1e-300)[:, None]


@kernel
def _add_vote(tally: np.ndarray, label: int, place: int) -> None:
    # A class's nearest member counts for a tiny bit more, which settles ties.
    tally[label] += 1 + (1e-9 / (1 + place) if tally[label] == 0 else 0)


@kernel
def _votes(closeness: np.ndarray, y: np.ndarray, classes: int, k: int) -> np.ndarray:
    votes, nearest, values = np.zeros((len(closeness), classes)), np.zeros(k, np.int64), np.empty(k)
    for i in range(len(closeness)):
        find_nearest(closeness[i], nearest, values)
        for place in range(k):
            _add_vote(votes[i], y[nearest[place]], place)
        for label in range(classes):
            votes[i, label] /= k
    return votes


@kernel
def _errors_for_each_k(closeness: np.ndarray, y: np.ndarray, groups: np.ndarray, classes: int) -> np.ndarray:
    """Leave-one-out errors. A sample's whole group is left out with it, or it would find its own copy."""
    largest = max(min(_LARGEST_K, len(y) - 1), 1)
    errors, tally = np.zeros(largest, np.int64), np.empty(classes)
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
                _add_vote(tally, label, place)
                call = label if tally[label] > tally[call] else call
            errors[place] += call != y[i]
    return errors
