"""All genes in single precision, laid out for passes over the whole matrix. Such a pass only shortlists genes."""

from typing import NamedTuple

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.kernels.lanes import WIDTH, greater, lined_up, load, spread, store
from microdash.core.moments import Moments
from microdash.core.pipeline import LearningSet, Stage, Values

_FURTHEST = 1e6  # units. Only a sample that is held out can lie beyond 1.


class Wide(NamedTuple):
    """Each gene's offset and unit are taken out, which spares single precision the large numbers."""

    # Blocks of WIDTH genes, each with all of its samples side by side, so that it stays in the processor's cache.
    # A last row of zeros pads sums.
    blocks: np.ndarray
    units: np.ndarray  # what each gene was divided by

    @classmethod
    def of(cls, values: Values, stage: Stage = "standard") -> "Wide":
        def lay_out() -> Wide:
            samples, genes = values.shape
            blocks, units = lined_up((-(-genes // WIDTH), samples + 1, WIDTH), np.float32), np.empty(genes)
            blocks[:, -1] = blocks[-1] = 0
            rows = np.arange(samples)[values.open_rows]
            for columns, x in values.blocks(stage, WIDTH):
                _fill_blocks(blocks[columns.start // WIDTH :], units[columns], x, rows)
            return cls(blocks, units)

        return values.memo.get(("wide", stage), lay_out) if values.memo else lay_out()

    def in_lanes(self, by_gene: np.ndarray) -> np.ndarray:
        """A number for each gene, as a row for each block."""
        lanes = np.zeros((len(self.blocks), WIDTH), np.float32)
        lanes.reshape(-1)[: len(by_gene)] = by_gene
        return lanes


@kernel
def _fill_blocks(blocks: np.ndarray, units: np.ndarray, x: np.ndarray, rows: np.ndarray) -> None:
    """Offsets and units come from `rows`. The offset is a median of three, which one wild sample cannot move."""
    samples, genes = x.shape
    centres, reach = np.empty(genes), np.full(genes, 1e-100)
    first, middle, last = x[rows[0]], x[rows[len(rows) // 2]], x[rows[-1]]
    for g in range(genes):
        centres[g] = max(min(first[g], middle[g]), min(max(first[g], middle[g]), last[g]))
    for i in rows:
        for g in range(genes):
            reach[g] = max(reach[g], abs(x[i, g] - centres[g]))
    for g in range(genes):
        units[g], reach[g] = reach[g], 1 / reach[g]
    for start in range(0, genes, WIDTH):
        block, own_centres, own_reach = blocks[start // WIDTH], centres[start:], reach[start:]
        for i in range(samples):
            row = x[i, start : start + WIDTH]
            for g in range(len(row)):
                block[i, g] = min(max((row[g] - own_centres[g]) * own_reach[g], -_FURTHEST), _FURTHEST)


def rough_moments(learn: LearningSet) -> Moments:
    """Of the genes as `Wide` has them, in one pass."""
    if "rough moments" not in learn.known:
        wide, sizes = Wide.of(learn.values), np.bincount(learn.y)
        found = _class_moments(wide.blocks, learn.rows[np.argsort(learn.y, kind="stable")], sizes)
        means, squares = found.reshape(2, len(sizes), -1)[..., : len(wide.units)]
        learn.known["rough moments"] = Moments(sizes.astype(np.float32), means, squares)
    return learn.known["rough moments"]


@kernel
def _class_moments(blocks: np.ndarray, rows: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Means, and then sums of squares. `rows` go class by class."""
    found, nothing = np.empty((2, len(sizes), len(blocks), WIDTH), np.float32), spread(np.float32(0))
    for place in range(len(blocks)):
        block, start = blocks[place], 0
        for k in range(len(sizes)):
            total = square = nothing
            for i in range(start, start + sizes[k]):
                x = load(block, (rows[np.uint64(i)],))
                total, square = total + x, square + x * x
            store(found, (0, k, place), total / sizes[k])
            store(found, (1, k, place), greater(square - total * (total / sizes[k]), nothing))
            start += sizes[k]
    return found
