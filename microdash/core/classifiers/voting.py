"""What all tree ensembles share: the weighted vote."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from microdash.core.classifiers.base import ClassWeights
from microdash.core.classifiers.stacking import StackedClassifier, origin_of
from microdash.core.kernels.compiling import kernel
from microdash.core.pipeline import LearningSet, Rule
from microdash.core.randomness import new_stream, uniform
from microdash.core.trees.nodes import Nodes, find_leaves, trimmed


@dataclass
class ForestRule(Rule):
    kind = "forest"

    gene: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    label: np.ndarray
    roots: np.ndarray
    weights: np.ndarray  # of the trees; they sum to 1
    tie_breaks: np.ndarray
    origin: np.ndarray  # of each gene, from which thresholds are measured

    @classmethod
    def of(cls, nodes: Nodes, learn: LearningSet, weights: np.ndarray | None = None) -> Self:
        gene, threshold, left, label, roots = trimmed(nodes)
        total = 0 if weights is None else weights.sum()
        shares = weights / total if weights is not None and total else np.full(len(roots) - 1, 1 / (len(roots) - 1))
        return cls(gene, threshold, left, label, roots, shares, tie_breaks(learn.classes, learn.seed), origin_of(learn))

    def scores(self, x: np.ndarray) -> np.ndarray:
        nodes = self.gene, self.threshold, self.left, self.label, self.roots  # a plain tuple is passed faster
        return _tally(nodes, self.weights, self.tie_breaks, x - self.origin)


class Ensemble(StackedClassifier):
    family, effort = "Tree ensembles", 30

    def __init__(self, trees: int = 50, random_state: int | None = None, class_weights: ClassWeights = "sizes") -> None:
        self.trees, self.random_state = trees, random_state
        self.class_weights = class_weights

    def rule(self, grown: Any, learn: LearningSet) -> ForestRule:
        return ForestRule.of(grown, learn)

    def memory(self, samples: int, genes: int, classes: int) -> float:
        return super().memory(samples, genes, classes) + 40.0 * samples * self.trees


@kernel
def tie_breaks(classes: int, seed: int) -> np.ndarray:
    """A tiny random head start for each class. It is drawn in training, so that no call depends on other samples."""
    stream, head_starts = new_stream(~seed), np.empty(classes)
    for k in range(classes):
        head_starts[k] = 1e-10 * uniform(stream)
    return head_starts


@kernel
def _tally(arrays: Any, weights: np.ndarray, start: np.ndarray, x: np.ndarray) -> np.ndarray:
    nodes = Nodes(*arrays)
    votes, leaves = np.empty((len(x), len(start))), np.empty(len(x), np.int64)
    for i in range(len(x)):
        for k in range(len(start)):
            votes[i, k] = start[k]
    for tree in range(len(weights)):
        find_leaves(nodes, tree, x, leaves)
        for i in range(len(x)):
            votes[i, nodes.label[leaves[i]]] += weights[tree]
    return votes
