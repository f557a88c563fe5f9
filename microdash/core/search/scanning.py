"""The search's inner loop: two anchor genes stay fixed while the last gene runs through the vector lanes.

A pair is a triple whose first gene is all zeros. Two lower bounds drop sets that cannot make the list:

1. A misclassified sample has at least half of its cloud on the wrong side.
2. That share only grows as the cloud narrows, and distances to a few neighbours give an upper bound on its width.

Whatever is left is scored exactly.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.kernels.lanes import WIDTH, aligned, greater, lesser, load, root, spread, store, where

NO_GENE = -1
_SINGULAR = 1e-7  # the share of a gene's variance that the others must leave unexplained
_SLACK = 1e-9  # keeps rounding from dropping a set that ties with the bound
_WINDOW = 3  # neighbours on each side, in the order of an anchor gene


class Genes(NamedTuple):
    """Residuals from the class means, with the first class's samples first."""

    by_gene: np.ndarray  # genes x samples
    lanes: np.ndarray  # blocks x samples x WIDTH
    apart: np.ndarray  # second mean less first
    within: np.ndarray  # sums of squares
    first_size: int


@kernel
def _exact_score(
    genes: Genes, a: int, b: int, c: int, margins: np.ndarray, median: float, nearest: np.ndarray
) -> float:
    """`margins` are distances to the boundary, negative on the wrong side. A `median` of 0 asks for a plain count."""
    samples, loss = len(margins), 0.0
    for start, stop in ((np.int64(0), genes.first_size), (genes.first_size, samples)):
        width = 0.0
        if median > 0 and stop - start > 1:
            u, v, w = genes.by_gene[a, start:stop], genes.by_gene[b, start:stop], genes.by_gene[c, start:stop]
            nearest[:] = np.inf
            for i in range(len(u)):
                for j in range(len(u)):
                    square = (u[i] - u[j]) ** 2 + (v[i] - v[j]) ** 2 + (w[i] - w[j]) ** 2
                    nearest[j] = square if (square < nearest[j]) & (i != j) else nearest[j]
            for j in range(len(u)):
                width += math.sqrt(nearest[j]) / len(u) / median
        for i in range(start, stop):
            if width > 0:
                loss += 0.5 * math.erfc(margins[i] / (width * math.sqrt(2)))
            else:
                loss += margins[i] < 0 or (margins[i] == 0 and start > 0)
    return loss / samples


@kernel
def _least_loss(
    genes: Genes,
    block: int,
    order: np.ndarray,
    gaps: np.ndarray,
    margins: np.ndarray,
    median: float,
    bounds: np.ndarray,
) -> None:
    """Write into `bounds` the least summed loss that each lane's set can have, by bound 2 above."""
    lanes, loss = genes.lanes, spread(0.0)
    for start, stop in ((np.int64(0), genes.first_size), (genes.first_size, len(order))):
        total = spread(1e-300)
        for i in range(start, stop):
            own, nearest = load(lanes, (block, order[i])), spread(1e300)
            for j in range(max(i - _WINDOW, start), min(i + _WINDOW + 1, stop)):
                step = own - load(lanes, (block, order[j]))
                nearest = lesser(nearest, step * step + gaps[i, j - i + _WINDOW])
            total = total + root(nearest)
        per_width = (stop - start) * median / total
        for i in range(start, stop):
            z = (0 - load(margins, (i,))) * per_width
            # Chords of the normal distribution function, which is concave above zero.
            under = lesser(lesser(0.5 + 0.3413 * z, 0.7054 + 0.1358 * z), 0.9772)
            loss = loss + where(0 < z, under, spread(0.0))  # noqa: SIM300 (lanes have no >)
    store(bounds, (0,), loss)


@kernel
def _sort_classes(values: np.ndarray, first_size: int, order: np.ndarray) -> None:
    for i in range(len(order)):
        place, start = i, 0 if i < first_size else first_size
        while place > start and values[order[place - 1]] > values[i]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = i


@kernel
def _insert(best: np.ndarray, count: int, entry: Any) -> int:
    """Keep the rows of `best` in rising order of their first two columns."""
    place = count
    while place and (entry[0], entry[1]) < (best[place - 1, 0], best[place - 1, 1]):
        place -= 1
    for row in range(min(count, len(best) - 1), place - 1, -1):
        for column in range(len(entry)):
            best[row, column] = entry[column] if row == place else best[row - 1, column]
    return min(count + 1, len(best))


@kernel
def scan(
    genes: Genes, anchors: np.ndarray, stop: int, median: float, keep: int, bound: float
) -> tuple[np.ndarray, int]:
    """Each row of `anchors` holds two genes, and the first gene to try with them."""
    by_gene, lanes, apart, within, first_size = genes
    samples, one = by_gene.shape[1], np.int64(1)
    apart_lanes, within_lanes = apart.reshape(-1, WIDTH), within.reshape(-1, WIDTH)
    margins, notes = aligned(one, samples, np.float64)[0], aligned(one, 3 * one, np.float64)[0]
    order, gaps = np.empty(samples, np.int64), np.empty((samples, 2 * _WINDOW + 1))
    own_margins, nearest, best = np.empty(samples), np.empty(samples), np.empty((keep, 5))
    count, skipped, sorted_by = np.int64(0), 0, -2
    for row in range(len(anchors)):
        a, b, start = anchors[row, 0], anchors[row, 1], anchors[row, 2]
        u, v = by_gene[a], by_gene[b]
        uu, uv, vv = 1.0 if a == NO_GENE else within[a], 0.0, 1.0 if b == NO_GENE else within[b]
        for i in range(samples):
            uv += u[i] * v[i]
        determinant = uu * vv - uv * uv
        if determinant <= _SINGULAR * uu * vv:
            skipped += max(stop - start, 0)
            continue
        inverse_uu, inverse_uv, inverse_vv = vv / determinant, -uv / determinant, uu / determinant
        alone_u, alone_v = inverse_uu * apart[a] + inverse_uv * apart[b], inverse_uv * apart[a] + inverse_vv * apart[b]
        gaps_known = False

        for block in range(start // WIDTH, (stop + WIDTH - 1) // WIDTH):
            # LDA's direction, by regressing the last gene on the anchors.
            with_u, with_v = spread(0.0), spread(0.0)
            for i in range(samples):
                w = load(lanes, (block, i))
                with_u, with_v = with_u + w * u[i], with_v + w * v[i]
            on_u, on_v = with_u * inverse_uu + with_v * inverse_uv, with_u * inverse_uv + with_v * inverse_vv
            own_apart, own_within = load(apart_lanes, (block,)), load(within_lanes, (block,))
            unexplained = own_within - with_u * on_u - with_v * on_v
            along_w = (own_apart - on_u * apart[a] - on_v * apart[b]) / unexplained
            along_u, along_v = alone_u - on_u * along_w, alone_v - on_v * along_w
            distance = along_u * apart[a] + along_v * apart[b] + along_w * own_apart
            unit = 1 / greater(root(along_u * along_u + along_v * along_v + along_w * along_w), 1e-300)
            along_u, along_v, along_w, half = along_u * unit, along_v * unit, along_w * unit, distance * unit * 0.5

            wrong = spread(0.0)
            for i in range(samples):
                shift = along_u * u[i] + along_v * v[i] + along_w * load(lanes, (block, i))
                margin = half - shift if i < first_size else half + shift
                store(margins, (i,), margin)
                wrong = where(margin < 0, wrong + 1, wrong)
            store(notes, (0,), wrong * (0.5 if median > 0 else 1.0))
            store(notes, (1,), unexplained - own_within * _SINGULAR)
            store(notes, (2,), distance)

            refined = median == 0
            for c in range(max(start, block * WIDTH), min(stop, (block + 1) * WIDTH)):
                lane, limit = c - block * WIDTH, (bound + _SLACK) * samples
                if notes[1, lane] <= 0:
                    skipped += 1
                    continue
                if notes[0, lane] <= limit and not refined:
                    if sorted_by != b:
                        _sort_classes(v, first_size, order)
                    for i in range(0 if gaps_known else samples):
                        for j in range(max(i - _WINDOW, 0), min(i + _WINDOW + 1, samples)):
                            gap = (u[order[i]] - u[order[j]]) ** 2 + (v[order[i]] - v[order[j]]) ** 2
                            gaps[i, j - i + _WINDOW] = 1e300 if i == j else gap
                    _least_loss(genes, block, order, gaps, margins, median, notes)
                    refined, gaps_known, sorted_by = True, True, b
                if notes[0, lane] <= limit:
                    for i in range(samples):
                        own_margins[i] = margins[i, lane]
                    score = _exact_score(genes, a, b, c, own_margins, median, nearest)
                    if score <= bound + _SLACK:
                        count = _insert(best, count, (score, -notes[2, lane], float(a), float(b), float(c)))
                        if count == keep:
                            bound = min(bound, best[keep - 1, 0])
    return best[:count], skipped
