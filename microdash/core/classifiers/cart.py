"""Single classification trees."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from microdash.core.classifiers.base import ClassWeights
from microdash.core.classifiers.stacking import Stack, StackedClassifier, origin_of, unstacked
from microdash.core.kernels.compiling import kernel
from microdash.core.pipeline import LearningSet, Rule
from microdash.core.randomness import new_stream, shuffle
from microdash.core.trees.growing import grow, new_bench, place
from microdash.core.trees.nodes import LEAF, Nodes, find_leaves, new_nodes, trimmed
from microdash.core.trees.pruning import count_classes, pruned_call, trial_prices, weakest_links

_PRUNING_FOLDS = 10


@dataclass
class TreeRule(Rule):
    kind = "tree"

    gene: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    label: np.ndarray
    roots: np.ndarray
    counts: np.ndarray  # nodes x classes
    origin: np.ndarray  # of each gene, from which thresholds are measured

    def scores(self, x: np.ndarray) -> np.ndarray:
        leaves = np.empty(len(x), np.int64)
        find_leaves(Nodes(self.gene, self.threshold, self.left, self.label, self.roots), 0, x - self.origin, leaves)
        return (self.counts / self.counts.sum(1, keepdims=True)).take(leaves, axis=0)


class SingleTree(StackedClassifier):
    family = "Trees"

    def rule(self, grown: Any, learn: LearningSet) -> TreeRule:
        nodes, counts, leaves = grown
        gene, threshold, left, label, roots = trimmed(nodes)
        return TreeRule(gene, threshold, left, label, roots, counts, origin_of(learn), tuned={"leaves": leaves})


class PrunedCART(SingleTree):
    """One tree, pruned by 10-fold cross-validation; easy to read, but unstable."""

    id, title, position, effort = "cart", "CART", 60, 10

    def __init__(self, random_state: int | None = None, class_weights: ClassWeights = "sizes") -> None:
        self.random_state = random_state
        self.class_weights = class_weights

    def grow(self, stack: Stack) -> list[Any]:
        return _prune_each(stack, 1, _PRUNING_FOLDS)


class StoppedCART(SingleTree):
    """One tree that stops before a leaf gets fewer than six samples."""

    id, title, position, effort = "cart_stopped", "CART, stopped", 160, 2

    def __init__(self, leaf: int = 6, random_state: int | None = None, class_weights: ClassWeights = "sizes") -> None:
        self.leaf, self.random_state = leaf, random_state
        self.class_weights = class_weights

    def grow(self, stack: Stack) -> list[Any]:
        return _prune_each(stack, max(int(self.leaf), 1), 0)


@kernel
def _prune_each(stack: Stack, min_leaf: int, folds: int) -> list[Any]:
    return [_grow_and_prune(*unstacked(stack, s), min_leaf, folds) for s in range(len(stack.seeds))]


@kernel
def _assign_folds(groups: np.ndarray, folds: int, stream: np.ndarray) -> np.ndarray:
    order, fold = np.empty(len(groups), np.int64), np.empty(len(groups), np.int64)
    highest = 0
    for i in range(len(groups)):
        order[i], highest = i, max(highest, groups[i])
    shuffle(stream, order)
    turn_of_group, turns = np.zeros(highest + 1, np.int64), 0
    for row in order:
        if turn_of_group[groups[row]] == 0:
            turns += 1
            turn_of_group[groups[row]] = turns
        fold[row] = turn_of_group[groups[row]] % folds
    return fold


@kernel
def _grow_and_prune(
    x: np.ndarray, y: np.ndarray, classes: int, groups: np.ndarray, seed: int, min_leaf: int, folds: int
) -> tuple[Nodes, np.ndarray, int]:
    """The smallest subtree with the least cross-validated error. Without folds, only useless splits are cut."""
    samples, genes = x.shape
    stream, bench = new_stream(seed), new_bench(samples, genes, classes, samples)
    place(bench, x, y)
    rows, first = np.empty(samples, np.int64), np.int64(0)
    for i in range(samples):
        rows[i] = i
    tree = new_nodes(first + 1, samples)
    grow(tree, first, bench, rows, stream, min_leaf, genes)
    counts = count_classes(tree, x, y, rows, classes)
    price = weakest_links(tree, counts)

    trials, best = trial_prices(price), 0
    if folds:
        errors, fold = np.zeros(len(trials), np.int64), _assign_folds(groups, folds, stream)
        other = new_nodes(first + 1, samples)
        for held_out in range(folds):
            kept = 0
            for i in range(samples):
                rows[kept] = i
                kept += fold[i] != held_out
            if 0 < kept < samples:
                grow(other, first, bench, rows[:kept], stream, min_leaf, genes)
                other_price = weakest_links(other, count_classes(other, x, y, rows[:kept], classes))
                for i in range(samples):
                    for trial in range(len(trials) if fold[i] == held_out else 0):
                        errors[trial] += pruned_call(other, other_price, trials[trial], x[i]) != y[i]
        for trial in range(len(trials)):
            best = trial if errors[trial] <= errors[best] else best

    leaves = 1
    for node in range(len(price)):
        if price[node] > trials[best]:
            leaves += 1
        else:
            tree.gene[node] = LEAF
    return tree, counts, leaves
