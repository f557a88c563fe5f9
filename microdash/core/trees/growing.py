"""Growing a Gini tree with genes in the vector lanes.

Each value is packed into an integer key that sorts as the value does and has the sample's class in its lowest bits.
A node then sorts all genes at once with a sorting network, and counts classes in one pass over the sorted keys.
Nothing is presorted, so trees on made-up samples cost the same as trees on bootstrap samples.
"""

from typing import Any, NamedTuple

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.kernels.lanes import WIDTH, aligned, greater, lesser, load, spread, store, where
from microdash.core.randomness import below
from microdash.core.trees.nodes import LEAF, Nodes

_AS_GOOD = np.float32(1 - 5e-7)  # splits this close to the best differ by rounding only


class Bench(NamedTuple):
    """The samples that trees draw from, and scratch space, allocated once for many trees."""

    keys: np.ndarray  # samples x blocks x WIDTH
    class_bits: int  # a mask
    sorted_keys: np.ndarray
    purity: np.ndarray  # of the split after each sorted position; the last row holds each gene's best
    reciprocals: np.ndarray
    counts: np.ndarray  # of each class in the node
    spans: np.ndarray  # of each node, in the list of rows
    genes: np.ndarray  # in the order that a random forest last drew them


@kernel
def new_bench(samples: int, genes: int, classes: int, most_rows: int) -> Bench:
    blocks = (genes + WIDTH - 1) // WIDTH
    class_bits = 1
    while class_bits < classes - 1:
        class_bits = 2 * class_bits + 1
    reciprocals, order = np.zeros(most_rows + 1, np.float32), np.empty(genes, np.int64)
    for count in range(1, most_rows + 1):
        reciprocals[count] = 1 / count
    for gene in range(genes):
        order[gene] = gene
    return Bench(
        aligned(samples, blocks, np.int32),
        class_bits,
        aligned(most_rows, blocks, np.int32),
        aligned(most_rows + 1, blocks, np.float32),
        reciprocals,
        np.zeros(classes, np.int64),
        np.empty((2 * most_rows, 2), np.int64),
        order,
    )


@kernel
def _flip_negatives(bits: Any) -> Any:
    """Makes the bits of floats sort as integers. It is its own inverse."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@kernel
def place(bench: Bench, x: np.ndarray, y: np.ndarray) -> None:
    """Put samples on the bench."""
    keys = bench.keys.reshape(len(bench.keys), -1)
    value_bits = np.int32(~bench.class_bits)
    for i in range(len(x)):
        label = np.int32(y[i])
        for g in range(x.shape[1]):
            bits = np.float32(np.float32(x[i, g]) + np.float32(0)).view(np.int32)  # adding 0 turns -0 into 0
            keys[i, g] = _flip_negatives(bits) & value_bits | label


@kernel
def _value(key: int) -> float:
    return np.float64(np.int32(_flip_negatives(key)).view(np.float32))


@kernel
def _sort(keys: np.ndarray, size: int, blocks: int) -> None:
    """Batcher's merge exchange on the first `size` rows, every lane on its own."""
    top = 1
    while 2 * top < size:
        top *= 2
    stride = top
    while stride:
        distance, offset, rest = stride, 0, top
        while True:
            i = offset
            while i + distance < size:
                for block in range(blocks):
                    a, b = load(keys, (i, block)), load(keys, (i + distance, block))
                    store(keys, (i, block), lesser(a, b))
                    store(keys, (i + distance, block), greater(a, b))
                i = ((i | stride) + 1) & ~stride | offset  # the next row with the same `stride` bit
            if rest == stride:
                break
            distance, offset, rest = rest - stride, stride, rest // 2
        stride //= 2


@kernel
def _score_splits(bench: Bench, size: int, blocks: int, min_leaf: int) -> None:
    """Purity is the sum of squared class counts over size, on both sides: higher where Gini impurity is lower."""
    keys, purity, reciprocals, class_bits = bench.sorted_keys, bench.purity, bench.reciprocals, bench.class_bits
    nothing = spread(np.float32(0))
    for block in range(blocks):
        started = False
        for k in range(len(bench.counts)):
            total = np.float32(bench.counts[k])
            if total == 0:
                continue
            left = nothing
            for i in range(size - 1):
                left = where((load(keys, (i, block)) & class_bits) == k, left + 1, left)
                right = total - left
                so_far = load(purity, (i, block)) if started else nothing
                so_far = so_far + left * left * reciprocals[i + 1] + right * right * reciprocals[size - 1 - i]
                store(purity, (i, block), so_far)
            started = True
        best = nothing
        for i in range(min_leaf - 1, size - min_leaf):
            apart = load(keys, (i, block)) < (load(keys, (i + 1, block)) & ~class_bits)
            score = where(apart, load(purity, (i, block)), nothing)
            store(purity, (i, block), score)
            best = greater(best, score)
        store(purity, (len(purity) - 1, block), best)


@kernel
def _draw_best(scores: np.ndarray, stream: np.ndarray) -> int:
    """One of the positions with the highest score, at random; -1 if no score is positive."""
    best = np.float32(0)
    for i in range(len(scores)):
        best = max(best, scores[i])
    if best == 0:
        return -1
    best *= _AS_GOOD
    tied = 0
    for i in range(len(scores)):
        tied += scores[i] >= best
    remaining, position = below(stream, tied) + 1, -1
    while remaining:
        position += 1
        remaining -= scores[position] >= best
    return position


@kernel
def grow(
    nodes: Nodes, tree: int, bench: Bench, rows: np.ndarray, stream: np.ndarray, min_leaf: int, tried: int
) -> None:
    """Grow tree number `tree` on `rows` of the bench, which may repeat. Each node tries `tried` random genes."""
    keys, class_bits, sorted_keys, purity, _, counts, spans, genes = bench
    flat_keys, flat_sorted = keys.reshape(len(keys), -1), sorted_keys.reshape(len(sorted_keys), -1)
    flat_purity = purity.reshape(len(purity), -1)
    root = nodes.roots[tree]
    spans[0, 0], spans[0, 1] = 0, len(rows)
    node, end = root, root + 1
    while node < end:
        start, stop = spans[node - root, 0], spans[node - root, 1]
        size = stop - start
        counts[:] = 0
        for i in range(start, stop):
            counts[flat_keys[rows[i], 0] & class_bits] += 1
        label = 0
        for k in range(len(counts)):
            label = k if counts[k] > counts[label] else label
        nodes.label[node], nodes.gene[node], nodes.threshold[node], nodes.left[node] = label, LEAF, 0, 0

        width, lane = tried, -1
        while counts[label] < size and size >= 2 * min_leaf:
            blocks = (width + WIDTH - 1) // WIDTH
            if width == len(genes):
                for i in range(size):
                    for block in range(blocks):
                        store(sorted_keys, (i, block), load(keys, (rows[start + i], block)))
            else:
                for j in range(width):
                    other = j + below(stream, len(genes) - j)
                    genes[j], genes[other] = genes[other], genes[j]
                    for i in range(size):
                        flat_sorted[i, j] = flat_keys[rows[start + i], genes[j]]
            _sort(sorted_keys, size, blocks)
            _score_splits(bench, size, blocks, min_leaf)
            lane = _draw_best(flat_purity[-1, :width], stream)
            if lane >= 0 or width == len(genes):
                break
            width = len(genes)  # the genes drawn were all constant here

        if lane >= 0:
            gene = lane if width == len(genes) else genes[lane]
            last_left = min_leaf - 1 + _draw_best(flat_purity[min_leaf - 1 : size - min_leaf, lane], stream)
            low, high = flat_sorted[last_left, lane] | class_bits, flat_sorted[last_left + 1, lane] & ~class_bits
            middle = start
            for i in range(start, stop):
                row = rows[i]
                rows[i], rows[middle] = rows[middle], row
                middle += flat_keys[row, gene] <= low
            nodes.gene[node], nodes.threshold[node], nodes.left[node] = gene, (_value(low) + _value(high)) / 2, end
            spans[end - root, 0], spans[end - root, 1] = start, middle
            spans[end - root + 1, 0], spans[end - root + 1, 1] = middle, stop
            end += 2
        node += 1
    nodes.roots[tree + 1] = end
