"""Boosting by adaptive resampling."""

from typing import Any

import numpy as np

from microdash.core.classifiers.stacking import Stack, unstacked
from microdash.core.classifiers.voting import Ensemble, ForestRule
from microdash.core.kernels.compiling import kernel
from microdash.core.pipeline import LearningSet
from microdash.core.randomness import new_stream, uniform
from microdash.core.trees.growing import grow, new_bench, place
from microdash.core.trees.nodes import Nodes, find_leaves, new_nodes


class Boosting(Ensemble):
    """Each tree draws more of the samples that the last one got wrong; better trees weigh more."""

    id, title, position = "boost", "Boosting", 110

    def grow(self, stack: Stack) -> list[Any]:
        return _boost_each(stack, int(self.trees), self.class_weights == "equal")

    def as_grown_on(self, learn: LearningSet) -> LearningSet:
        """Equal weights come from the starting chances, and from drawing no more than the rarest class fills."""
        return learn

    def rule(self, grown: Any, learn: LearningSet) -> ForestRule:
        nodes, weights = grown
        return ForestRule.of(nodes, learn, weights)


@kernel
def _boost_each(stack: Stack, trees: int, equal: bool) -> list[Any]:
    return [_boost(*unstacked(stack, s), trees, equal) for s in range(len(stack.seeds))]


@kernel
def _draw_rows(rows: np.ndarray, chances: np.ndarray, cumulative: np.ndarray, stream: np.ndarray) -> None:
    total = 0.0
    for i in range(len(chances)):
        total += chances[i]
        cumulative[i] = total
    for i in range(len(rows)):
        lot, row, span = total * uniform(stream), 0, len(chances)
        while span > 1:  # a binary search without branches
            half = span // 2
            row += half * (cumulative[np.uint64(row + half - 1)] <= lot)
            span -= half
        rows[i] = row


@kernel
def _boost(
    x: np.ndarray, y: np.ndarray, classes: int, groups: np.ndarray, seed: int, trees: int, equal: bool
) -> tuple[Nodes, np.ndarray]:
    samples, genes = x.shape
    stream, nodes, bench = new_stream(seed), new_nodes(trees, samples), new_bench(samples, genes, classes, samples)
    place(bench, x, y)
    sizes = np.bincount(y)
    at_first = 1 / (classes * sizes[y]) if equal else np.full(samples, 1 / samples)
    rows, leaves = np.empty(classes * sizes.min() if equal else samples, np.int64), np.empty(samples, np.int64)
    weights, chances, cumulative = np.zeros(trees), np.empty(samples), np.empty(samples)
    chances[:] = at_first
    for tree in range(trees):
        _draw_rows(rows, chances, cumulative, stream)
        grow(nodes, tree, bench, rows, stream, np.int64(1), genes)
        find_leaves(nodes, tree, x, leaves)
        error = 0.0
        for i in range(samples):
            error += chances[i] * (nodes.label[leaves[i]] != y[i])
        if error < 0.5:
            counted = error if error > 0 else 1 / (2 * samples)  # a perfect tree would weigh infinitely
            weights[tree] = np.log((1 - counted) / counted)
        if 0 < error < 0.5:
            # Multiplying the wrong ones by beta and renormalising gives them half of the probability.
            for i in range(samples):
                chances[i] *= 0.5 / error if nodes.label[leaves[i]] != y[i] else 0.5 / (1 - error)
        else:
            chances[:] = at_first
    return nodes, weights
