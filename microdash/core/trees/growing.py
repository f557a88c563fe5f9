"""Growing a Gini tree with genes in the vector lanes.

Each value is packed into an integer key that sorts as the value does and has the sample's class in its lowest bits.
A node then sorts all genes at once with a sorting network, and counts classes in one pass over the sorted keys.
Nothing is presorted, so trees on made-up samples cost the same as trees on bootstrap samples.
"""

from typing import Any, NamedTuple

import numpy as np

from microdash.core.kernels.compiling import inner_kernel, kernel
from microdash.core.kernels.lanes import WIDTH, aligned, load, store
from microdash.core.randomness import below
from microdash.core.trees.nodes import LEAF, Nodes
from microdash.core.trees.purity import purity_ceilings, score_splits
from microdash.core.trees.sorting import RUN, sort_lanes

_AS_GOOD = np.float32(1 - 5e-7)  # splits this close to the best differ by rounding only
_FEW = 24  # of one class: counting around each of more would take longer than sorting


class Bench(NamedTuple):
    """The samples that trees draw from, and scratch space, allocated once for many trees."""

    keys: np.ndarray  # samples x blocks x WIDTH
    class_bits: int  # a mask
    sorted_keys: np.ndarray  # blocks x rows x WIDTH, so that a block stays in the processor's cache while it is sorted
    purity: np.ndarray  # of the split after each sorted position
    best: np.ndarray  # purity of each gene's best split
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
        aligned(blocks, most_rows + RUN, np.int32),
        aligned(blocks, most_rows, np.float32),
        aligned(np.int64(1), blocks, np.float32)[0],
        reciprocals,
        np.zeros(classes, np.int64),
        np.empty((2 * most_rows, 2), np.int64),
        order,
    )


@kernel
def _flip_negatives(bits: Any) -> Any:
    """Makes the bits of floats sort as integers. It is its own inverse."""
    return np.int32(bits ^ ((bits >> 31) & 0x7FFFFFFF))


@inner_kernel
def place(bench: Bench, x: np.ndarray, y: np.ndarray) -> None:
    """Pack each value with its sample's class into a key, for trees to be grown on."""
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


@inner_kernel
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


@inner_kernel
def _put_rare_first(bench: Bench, rows: np.ndarray) -> int:
    """If the node has two classes and few of one, reorder `rows` so that those come first and count them; else 0."""
    counts, present, rarest = bench.counts, 0, 0
    for k in range(len(counts)):
        if counts[k]:
            rarest, present = k if not present or counts[k] < counts[rarest] else rarest, present + 1
    if present > 2 or counts[rarest] > min(_FEW, (len(rows) - _FEW) // 2):
        return 0
    rare = 0
    for i in range(len(rows)):
        if bench.keys[rows[i], 0, 0] & bench.class_bits == rarest:
            rows[i], rows[rare] = rows[rare], rows[i]
            rare += 1
    return rare


@inner_kernel
def _score_genes(bench: Bench, rows: np.ndarray, stream: np.ndarray, min_leaf: int, width: int) -> None:
    """Fill `bench.best` for `width` random genes, or for all. One that cannot be the best may keep its ceiling."""
    keys, class_bits, sorted_keys, purity, best, reciprocals, counts, _, genes = bench
    size, blocks, everyone = len(rows), (width + WIDTH - 1) // WIDTH, width == len(genes)
    for j in range(0 if everyone else width):
        other = j + below(stream, len(genes) - j)
        genes[j], genes[other] = genes[other], genes[j]
        for i in range(size):
            sorted_keys[j // WIDTH, i, j % WIDTH] = keys[rows[i], genes[j] // WIDTH, genes[j] % WIDTH]
    scores, first, bar = best.reshape(-1)[:width], 0, np.float32(0)
    rare = _put_rare_first(bench, rows) if everyone and blocks > 1 else 0
    if rare:
        for block in range(blocks):
            store(best, (block,), purity_ceilings(keys, block, rows, rare, sorted_keys[block]))
        first = int(scores.argmax()) // WIDTH
    for turn in range(blocks):
        block = first + turn if first + turn < blocks else first + turn - blocks
        if rare and _highest(scores, block) < bar * _AS_GOOD:
            continue
        for i in range(size if everyone else 0):
            store(sorted_keys, (block, i), load(keys, (np.uint64(rows[i]), block)))
        sort_lanes(sorted_keys[block], size)
        store(
            best,
            (block,),
            score_splits(sorted_keys[block], size, class_bits, counts, reciprocals, min_leaf, purity[block]),
        )
        bar = max(bar, _highest(scores, block)) if rare else bar


@inner_kernel
def _highest(scores: np.ndarray, block: int) -> Any:
    highest = np.float32(0)
    for gene in range(block * WIDTH, min((block + 1) * WIDTH, len(scores))):
        highest = max(highest, scores[np.uint64(gene)])
    return highest


@inner_kernel
def grow(
    nodes: Nodes, tree: int, bench: Bench, rows: np.ndarray, stream: np.ndarray, min_leaf: int, tried: int
) -> None:
    """Grow tree number `tree` on `rows` of the bench, which may repeat. Each node tries `tried` random genes."""
    keys, class_bits, sorted_keys, purity, best, _, counts, spans, genes = bench
    flat_keys = keys.reshape(len(keys), -1)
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
            _score_genes(bench, rows[start:stop], stream, min_leaf, width)
            lane = _draw_best(best.reshape(-1)[:width], stream)
            if lane >= 0 or width == len(genes):
                break
            width = len(genes)  # the genes drawn were all constant here

        if lane >= 0:
            gene = lane if width == len(genes) else genes[lane]
            own, scores, lane = sorted_keys[lane // WIDTH], purity[lane // WIDTH], lane % WIDTH
            last_left = min_leaf - 1 + _draw_best(scores[min_leaf - 1 : size - min_leaf, lane], stream)
            low, high = own[last_left, lane] | class_bits, own[last_left + 1, lane] & ~class_bits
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
