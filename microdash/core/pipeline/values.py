"""What flows from one step of a pipeline to the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.memo import Memo

# How far preparation has come. Nearly everything works on "standard", its last stage.
Stage = Literal["unlogged", "logged", "standard"]

CELLS_IN_A_BLOCK = 1 << 16  # half a megabyte, which stays in the processor's cache
_NONE = np.empty(0)


@dataclass(eq=False, slots=True)
class Values:
    """A row for each sample and a column for each gene.

    Prepared values are held once, as logs. The other stages are worked out for just the genes that are asked for.
    """

    matrix: np.ndarray
    genes: np.ndarray  # of each column, its position among the genes as read
    centres: np.ndarray | None = None  # of each sample, if samples are standardised
    scales: np.ndarray | None = None
    base: float | None = None  # of the logarithm, if preparation took one
    ids: Sequence[str] = ()  # of the samples, for messages
    open_rows: slice | np.ndarray = field(default_factory=lambda: slice(None))  # all that are not held out
    log_depths: np.ndarray | None = None  # of each sample, if these are counts that could still be thinned
    memo: Memo | None = field(default=None, repr=False)  # for wide values that many learning sets draw on

    @classmethod
    def of(cls, matrix: np.ndarray, ids: Sequence[str] = ()) -> "Values":
        """Values to which no step has been applied."""
        return cls(matrix, np.arange(matrix.shape[1]), ids=ids, memo=Memo())

    @property
    def shape(self) -> tuple[int, ...]:
        return self.matrix.shape

    @property
    def standard(self) -> np.ndarray:
        """All genes at once. For a wide matrix, `blocks` saves the copy."""
        if self.centres is None and self.matrix.flags.c_contiguous:
            return self.matrix
        return self.take(np.arange(self.shape[1]))

    def take(self, columns: np.ndarray, stage: Stage = "standard") -> np.ndarray:
        standard = stage == "standard" and self.centres is not None
        taken = _gather(self.matrix, columns, *((self.centres, self.scales) if standard else (_NONE, _NONE)))
        if stage == "unlogged" and self.base is not None:
            taken *= np.log(self.base)
            np.exp(taken, out=taken)
        return taken

    def blocks(self, stage: Stage = "standard", multiple: int = 8) -> Iterator[tuple[slice, np.ndarray]]:
        """All genes, a `multiple` of them at a time: which columns, and their values."""
        samples, genes = self.shape
        width = max(CELLS_IN_A_BLOCK // samples // multiple, 1) * multiple
        for start in range(0, genes, width):
            stop = min(start + width, genes)
            yield slice(start, stop), self.take(np.arange(start, stop), stage)

    def replaced(self, matrix: np.ndarray) -> "Values":
        """New numbers for the same samples and genes, as most steps give."""
        return Values(matrix, self.genes, ids=self.ids)

    def rows(self, rows: np.ndarray) -> "Values":
        centres, scales = (None if part is None else part[rows] for part in (self.centres, self.scales))
        ids = [self.ids[row] for row in rows.tolist()] if self.ids else ()
        return Values(self.matrix[rows], self.genes, centres, scales, self.base, ids=ids)

    def columns_of(self, genes: np.ndarray) -> np.ndarray:
        """Where those of `genes` are that are here at all. Steps before selection keep the genes in order."""
        columns = np.searchsorted(self.genes, genes).clip(max=len(self.genes) - 1)
        return columns[self.genes[columns] == genes]


def all_missing(x: np.ndarray, axis: int = 0) -> np.ndarray:
    """A mask of the genes without any value or, along axis 1, of such samples. It needs no mask of all cells."""
    return np.isnan(np.fmax.reduce(x, axis))


@kernel
def _gather(matrix: np.ndarray, columns: np.ndarray, centres: np.ndarray, scales: np.ndarray) -> np.ndarray:
    """In C order. Without centres, the values are left as they are."""
    samples, last = len(matrix), len(columns) - 1
    taken, shifts, units = np.empty((samples, len(columns))), np.zeros(samples), np.ones(samples)
    for i in range(len(centres)):
        shifts[i], units[i] = centres[i], 1 / scales[i]
    for j in range(0, len(columns), 4):  # four at a time, so that the memory fetches them side by side
        to = np.uint64(j), np.uint64(min(j + 1, last)), np.uint64(min(j + 2, last)), np.uint64(min(j + 3, last))
        source = (
            np.uint64(columns[to[0]]),
            np.uint64(columns[to[1]]),
            np.uint64(columns[to[2]]),
            np.uint64(columns[to[3]]),
        )
        for i in range(samples):
            shift, unit = shifts[i], units[i]
            for place in range(4):
                taken[i, to[place]] = (matrix[i, source[place]] - shift) * unit
    return taken
