"""What all tree ensembles share: the weighted vote."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from microdash.core.classifiers.base import Classifier, LearningSet
from microdash.core.classifiers.rules import Rule
from microdash.core.kernels.compiling import kernel
from microdash.core.randomness import new_stream, uniform
from microdash.core.trees.nodes import Nodes, find_leaves, trimmed


@dataclass
class ForestRule(Rule):
    gene: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    label: np.ndarray
    roots: np.ndarray
    weights: np.ndarray  # of the trees; they sum to 1
    tie_breaks: np.ndarray

    @classmethod
    def of(cls, nodes: Nodes, learn: LearningSet, weights: np.ndarray | None = None) -> Self:
        gene, threshold, left, label, roots = trimmed(nodes)
        if weights is None or not weights.any():
            weights = np.ones(len(roots) - 1)
        return cls(gene, threshold, left, label, roots, weights / weights.sum(), tie_breaks(learn.classes, learn.seed))

    def scores(self, x: np.ndarray) -> np.ndarray:
        nodes = Nodes(self.gene, self.threshold, self.left, self.label, self.roots)
        return _tally(nodes, self.weights, self.tie_breaks, x)


class Ensemble(Classifier):
    family, effort = "Tree ensembles", 30

    def __init__(self, trees: int = 50, random_state: int | None = None) -> None:
        self.trees, self.random_state = trees, random_state


@kernel
def tie_breaks(classes: int, seed: int) -> np.ndarray:
    """A random trifle for each class. Drawn in training, so that a call does not depend on the other samples."""
    stream, trifles = new_stream(~seed), np.empty(classes)
    for k in range(classes):
        trifles[k] = 1e-10 * uniform(stream)
    return trifles


@kernel
def _tally(nodes: Nodes, weights: np.ndarray, start: np.ndarray, x: np.ndarray) -> np.ndarray:
    votes, leaves = np.empty((len(x), len(start))), np.empty(len(x), np.int64)
    for i in range(len(x)):
        for k in range(len(start)):
            votes[i, k] = start[k]
    for tree in range(len(weights)):
        find_leaves(nodes, tree, x, leaves)
        for i in range(len(x)):
            votes[i, nodes.label[leaves[i]]] += weights[tree]
    return votes
