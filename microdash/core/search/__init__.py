"""Exhaustive search for the sets of two or three genes on which LDA does best."""

from collections.abc import Sequence
from math import comb
from typing import NamedTuple

import numpy as np

from microdash.core.classifiers.discriminant import STEADY
from microdash.core.estimators.bolstering import chi_median
from microdash.core.kernels.lanes import WIDTH, aligned
from microdash.core.moments import Moments
from microdash.core.search.scanning import NO_GENE, Genes, scan

_WARM_UP_SETS = 3000


class Found(NamedTuple):
    sets: np.ndarray  # rows of score, minus the Mahalanobis distance (which breaks ties) and three genes
    skipped: int


def best_of(found: Sequence[np.ndarray], keep: int) -> np.ndarray:
    sets = np.concatenate(found)
    return sets[np.lexsort(sets.T[::-1])[:keep]]


def members(sets: np.ndarray, size: int) -> np.ndarray:
    return sets[..., -size:].astype(np.int64)


def shares_of_work(genes: int, size: int, count: int) -> list[range]:
    """At most `count` ranges of the last gene but one, with about as many sets in each."""
    middle = np.arange(genes)
    done = np.cumsum((genes - 1 - middle) * (middle if size == 3 else 1))
    ends = np.unique(np.searchsorted(done, done[-1] * np.arange(1, count + 1) / count) + 1).tolist()
    return [range(start, end) for start, end in zip([0, *ends], ends, strict=False)]


class Search:
    """The candidate genes of one two-class learning set. Put promising genes first: that only makes it faster."""

    def __init__(self, x: np.ndarray, y: np.ndarray, moments: Moments, bolstered: bool) -> None:
        self.count, self.bolstered = x.shape[1], bolstered
        order = np.argsort(y, kind="stable")
        blocks = self.count // WIDTH + 1  # the padding ends in a gene of zeros, which stands for NO_GENE
        padding = (0, blocks * WIDTH - self.count)
        by_gene = np.zeros((blocks * WIDTH, len(y)))
        by_gene[: self.count] = (x[order] - moments.means[y[order]]).T
        lanes = aligned(blocks, len(y), np.float64)
        lanes[:] = by_gene.reshape(blocks, WIDTH, -1).mT
        apart, within = np.pad(moments.means[1] - moments.means[0], padding), np.pad(moments.squares.sum(0), padding)
        within = np.where(within > 0, within, STEADY * apart**2)  # or a perfect on/off marker would count as constant
        self._genes = Genes(by_gene, lanes, apart, within, int(moments.sizes[0]))

    def bound(self, size: int, keep: int) -> float:
        """A score that the best `keep` sets cannot exceed: that of the best among the first genes."""
        first = next((count for count in range(size, self.count) if comb(count, size) >= _WARM_UP_SETS), self.count)
        sets = self.run(size, range(first), keep, np.inf, first).sets
        return sets[-1, 0] if len(sets) == keep else np.inf

    def run(self, size: int, middles: range, keep: int, bound: float, genes: int | None = None) -> Found:
        """The best of the sets whose last gene but one is in `middles`."""
        anchors = [(a, b, b + 1) for b in middles for a in (range(b) if size == 3 else [NO_GENE])]
        return self._scan(anchors, size, keep, bound, genes or self.count)

    def greedy(self, size: int) -> np.ndarray:
        """Forward selection by the same score: a row like those of `Found.sets` for each step."""
        steps, held = np.empty((0, 5)), (NO_GENE, NO_GENE)
        for step in range(1, size + 1):
            steps = np.vstack([steps, self._scan([(*held, 0)], step, 1, np.inf, self.count).sets])
            if len(steps) < step:
                break
            held = (held[1], int(steps[-1, -1]))
        return steps

    def _scan(self, anchors: list[tuple[int, int, int]], size: int, keep: int, bound: float, genes: int) -> Found:
        median = chi_median(size) if self.bolstered else 0.0
        return Found(*scan(self._genes, np.array(anchors, np.int64).reshape(-1, 3), genes, median, keep, float(bound)))
