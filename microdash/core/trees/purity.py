"""How good a node's possible splits are, for a block of genes at once.

Purity is the sum of squared class counts over size, on both sides of a split: higher where Gini impurity is lower. It
equals that of the node, plus a term for each class's surplus on the left over its fair share.
"""

from typing import Any

import numpy as np

from microdash.core.kernels.compiling import inner_kernel
from microdash.core.kernels.lanes import as_single, greater, load, spread, store, where
from microdash.core.trees.sorting import sort_lanes


@inner_kernel
def score_splits(
    keys: np.ndarray,
    size: int,
    class_bits: int,
    counts: np.ndarray,
    reciprocals: np.ndarray,
    min_leaf: int,
    purity: np.ndarray,
) -> Any:
    """Fill `purity` for one block of sorted keys, and return each gene's best."""
    present, last, unsplit = 0, 0, 0.0
    for k in range(len(counts)):
        if counts[k]:
            present, last, unsplit = present + 1, k, unsplit + counts[k] * counts[k] / size
    nothing, started = spread(np.float32(0)), False
    for k in range(last if present > 2 else 0):  # of two classes, one's surplus is the other's shortfall
        if counts[k]:
            surplus, own, other = nothing, spread(np.float32(size - counts[k])), -counts[k]
            for i in range(size - 1):
                surplus = surplus + where((load(keys, (i,)) & class_bits) == k, own, other)
                store(purity, (i,), (load(purity, (i,)) if started else nothing) + surplus * surplus)
            started = True
    surplus, own, other = nothing, spread(np.float32(size - counts[last])), -counts[last]
    best, weight = nothing, reciprocals[size] * np.float32(1 if started else 2)
    for i in range(size - min_leaf):
        key = load(keys, (i,))
        surplus = surplus + where((key & class_bits) == last, own, other)
        squares = (load(purity, (i,)) if started else nothing) + surplus * surplus
        score = squares * (weight * reciprocals[np.uint64(i + 1)] * reciprocals[np.uint64(size - 1 - i)]) + unsplit
        score = where(key < (load(keys, (i + 1,)) & ~class_bits), score, nothing)  # equal values cannot be parted
        store(purity, (i,), score)
        if i >= min_leaf - 1:
            best = greater(best, score)
    return best


@inner_kernel
def _gain_around(others_below: Any, own_below: int, own: int, size: int) -> Any:
    """The most that a cut just below or just above one sample of the rarer class can add to purity."""
    best = spread(np.float32(0))
    for own_left in (own_below, own_below + 1):
        left = as_single(others_below + own_left)
        surplus = left * own - own_left * size
        best = greater(best, surplus * surplus / greater(left * (size - left), 1))
    return best * (2 / size)


@inner_kernel
def purity_ceilings(keys: np.ndarray, block: int, rows: np.ndarray, rare: int, scratch: np.ndarray) -> Any:
    """For a node of two classes, whose first `rare` rows are of the rarer: what each gene's best split cannot exceed.

    The best cut lies next to a sample of the rarer class, so it is enough to count the others below each of those.
    That beats sorting when they are few. It is only a ceiling, because it also cuts between equal values.
    """
    size, best = len(rows), spread(np.float32(0))
    for i in range(rare):
        store(scratch, (i,), load(keys, (rows[i], block)))
    sort_lanes(scratch, rare)
    for first in range(0, rare, 3):
        second, third = min(first + 1, rare - 1), min(first + 2, rare - 1)
        a, b, c = load(scratch, (first,)), load(scratch, (second,)), load(scratch, (third,))
        below_a = below_b = below_c = spread(np.int32(0))
        for i in range(rare, size):
            key = load(keys, (np.uint64(rows[np.uint64(i)]), block))
            below_a = where(key < a, below_a + 1, below_a)
            below_b = where(key < b, below_b + 1, below_b)
            below_c = where(key < c, below_c + 1, below_c)
        best = greater(best, _gain_around(below_a, first, rare, size))
        best = greater(
            best, greater(_gain_around(below_b, second, rare, size), _gain_around(below_c, third, rare, size))
        )
    return (best + (rare * rare + (size - rare) ** 2) / size) * (1 + 1e-5)  # room for rounding
