"""Trees on bootstrap samples: bagging and the random forest."""

import math
from typing import Any

import numpy as np

from microdash.core.classifiers.base import ClassWeights
from microdash.core.classifiers.stacking import Stack, unstacked
from microdash.core.classifiers.voting import Ensemble, ForestRule
from microdash.core.kernels.compiling import kernel
from microdash.core.pipeline import LearningSet
from microdash.core.randomness import below, new_stream
from microdash.core.trees.growing import grow, new_bench, place
from microdash.core.trees.nodes import Nodes, find_leaves, new_nodes


class Bagging(Ensemble):
    """Trees on bootstrap samples vote."""

    id, title, position = "bag", "Bagging", 70

    def _tried(self, genes: int) -> int:
        return genes

    def grow(self, stack: Stack) -> list[Any]:
        return _bag_each(stack, int(self.trees), self._tried(stack.x.shape[1]), self.class_weights == "equal")

    def as_grown_on(self, learn: LearningSet) -> LearningSet:
        return learn  # pure trees would only learn repeats by heart, so each bootstrap draws fewer of the large classes

    def rule(self, grown: Any, learn: LearningSet) -> ForestRule:
        nodes, out_of_bag = grown
        rule = ForestRule.of(nodes, learn)
        judged = out_of_bag.any(1)
        wrong = (out_of_bag + rule.tie_breaks).argmax(1) != learn.y
        if count := np.count_nonzero(judged):
            rule.tuned["out_of_bag_error"] = np.count_nonzero(wrong & judged) / count
        return rule


class RandomForest(Bagging):
    """Bagging in which each split tries only a few random genes."""

    id, title, position, effort = "forest", "Random forest", 220, 100

    def __init__(
        self, trees: int = 200, random_state: int | None = None, class_weights: ClassWeights = "equal"
    ) -> None:
        self.trees, self.random_state = trees, random_state
        self.class_weights = class_weights

    def _tried(self, genes: int) -> int:
        return math.isqrt(genes)


@kernel
def _bag_each(stack: Stack, trees: int, tried: int, equal: bool) -> list[Any]:
    return [_grow_on_bootstraps(*unstacked(stack, s), trees, tried, equal) for s in range(len(stack.seeds))]


@kernel
def _chain_groups(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first sample of each group, and for each sample the next of its group, or -1."""
    highest = 0
    for group in groups:
        highest = max(highest, group)
    latest = np.zeros(highest + 1, np.int64)  # position + 1
    firsts, following, count = np.empty(len(groups), np.int64), np.empty(len(groups), np.int64), 0
    for i in range(len(groups)):
        following[i] = -1
        if latest[groups[i]]:
            following[latest[groups[i]] - 1] = i
        else:
            firsts[count] = i
            count += 1
        latest[groups[i]] = i + 1
    return firsts[:count], following


@kernel
def _grow_on_bootstraps(
    x: np.ndarray, y: np.ndarray, classes: int, groups: np.ndarray, seed: int, trees: int, tried: int, equal: bool
) -> tuple[Nodes, np.ndarray]:
    """The trees, and the votes for each sample by the trees that did not draw its group."""
    samples, genes = x.shape
    stream, nodes, bench = new_stream(seed), new_nodes(trees, samples), new_bench(samples, genes, classes, 2 * samples)
    place(bench, x, y)
    firsts, following = _chain_groups(groups)
    rows, leaves = np.empty(2 * samples, np.int64), np.empty(samples, np.int64)
    left_out, out_of_bag = np.empty(samples), np.zeros((samples, classes))
    room, quota = np.empty(classes, np.int64), np.bincount(y).min() if equal else 2 * samples
    for tree in range(trees):
        left_out[:], room[:] = 1, quota
        drawn = 0
        while drawn < min(samples, quota * classes):
            first = row = firsts[below(stream, len(firsts))]
            is_used = False
            while row >= 0:
                if room[y[row]]:
                    rows[drawn], room[y[row]], drawn, is_used = row, room[y[row]] - 1, drawn + 1, True
                row = following[row]
            while is_used and first >= 0:
                left_out[first], first = 0, following[first]
        grow(nodes, tree, bench, rows[:drawn], stream, np.int64(1), tried)
        find_leaves(nodes, tree, x, leaves)
        for i in range(samples):
            out_of_bag[i, nodes.label[leaves[i]]] += left_out[i]
    return nodes, out_of_bag
