"""The lasso and the elastic net on all genes, with glmnet's objective and classes weighted equally.

The path is solved on a small working set of genes. Every few penalties, one pass over the matrix checks that no other
gene would have entered, so the result is that of solving on all.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from microdash.core.calibration import equal_weights
from microdash.core.kernels.compiling import kernel
from microdash.core.kernels.lanes import WIDTH, greater, load, spread, store
from microdash.core.panels.descent import descend
from microdash.core.panels.paths import PanelMethod, Path
from microdash.core.pipeline import LearningSet
from microdash.core.pipeline.steps import OnGenes
from microdash.core.selection import best_first
from microdash.core.wide import Wide, rough_moments

_SHARES = 0.87 ** np.arange(1, 33)  # of the penalty at which the first gene enters
_BETWEEN_CHECKS = 16
_NEARLY_IN = 0.8
_ADDED_AT_ONCE = 250


class Solutions(NamedTuple):
    """Of the log odds that a sample is of the class, on the genes' own scale."""

    columns: np.ndarray
    weights: np.ndarray  # penalties x columns
    intercepts: np.ndarray


class Regression:
    """Of one class against the others. `l1_share` is glmnet's alpha."""

    def __init__(self, learn: LearningSet, k: int, l1_share: float = 1.0, tolerance: float = 1e-7) -> None:
        self.learn, self.l1_share, self.tolerance = learn, l1_share, tolerance
        self._at_once = min(_ADDED_AT_ONCE, 20 + len(learn.y))  # a lasso holds no more genes than samples
        self.is_own = (learn.y == k).astype(float)
        self.weights = equal_weights(self.is_own.astype(np.int64))
        sizes, means, squares = rough_moments(learn)
        each = np.where(np.arange(len(sizes)) == k, 0.5 / sizes[k], 0.5 / (sizes.sum() - sizes[k]))
        offsets = means - (each * sizes) @ means
        variances = each @ squares + (each * sizes) @ offsets**2
        self._scales = np.where(variances > 1e-9, 1 / np.sqrt(variances + 1e-30), 0).astype(np.float32)
        self._first_pulls = np.abs(offsets[k]) / 2 * self._scales

    @property
    def first_penalty(self) -> float:
        return float(self._first_pulls.max()) / self.l1_share

    def solve(self, penalties: np.ndarray, most_genes: int) -> Solutions:
        """At falling penalties. It ends early once more than `most_genes` are in, or the classes are wholly parted."""
        columns, x, centres, units = np.empty(0, np.int64), np.empty((0, len(self.is_own))), np.empty(0), np.empty(0)
        entering, state = best_first(self._first_pulls, self._at_once), np.zeros((2, 1))
        solved: list[np.ndarray] = []
        while len(solved) < len(penalties):
            new, new_centres, new_units = _standardised(self.learn.values.take(entering), self.learn.rows, self.weights)
            x, columns = np.vstack([x, new]), np.append(columns, entering)
            centres, units = np.append(centres, new_centres), np.append(units, new_units)
            state = np.hstack([state, np.zeros((2, len(entering)))])
            some = penalties[len(solved) :][:_BETWEEN_CHECKS]
            found, residuals = descend(
                x, self.is_own, self.weights, some, self.l1_share, state, most_genes, self.tolerance
            )
            sound, entering = self._checked(columns, residuals, some[: len(found)])
            solved += list(found[:sound])
            state = np.vstack([state, found[:sound]])[-2:]
            if sound == len(found) < len(some) or (sound and np.count_nonzero(found[sound - 1, 1:]) > most_genes):
                break
        table = np.zeros((len(solved), 1 + len(columns)))
        for row, own in zip(table, solved, strict=True):
            row[: len(own)] = own
        used = table[:, 1:].any(0)
        weights = table[:, 1:][:, used] / units[used]
        return Solutions(columns[used], weights, table[:, 0] - weights @ centres[used])

    def _checked(self, columns: np.ndarray, residuals: np.ndarray, penalties: np.ndarray) -> tuple[int, np.ndarray]:
        """How many of the solutions hold for all genes, and the genes that come nearest to entering."""
        wide = Wide.of(self.learn.values)
        if len(columns) == len(wide.units) or not len(penalties):
            return len(penalties), columns[:0]
        scales = wide.in_lanes(self._scales)
        scales.reshape(-1)[columns] = 0
        sound, nearest = _survey(wide.blocks, self.learn.rows, residuals / (self.l1_share * penalties[:, None]), scales)
        entering = np.flatnonzero(nearest > _NEARLY_IN)
        return sound, entering[best_first(nearest[entering], self._at_once)]


@kernel
def _standardised(x: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Those rows of `x` with a row for each gene, and the genes' weighted means and standard deviations."""
    genes = x.shape[1]
    by_gene, centres, units = np.empty((genes, len(rows))), np.empty(genes), np.empty(genes)
    for g in range(genes):
        own, anchor, shift, square = by_gene[g], x[rows[0], g], 0.0, 0.0
        for i in range(len(rows)):
            own[i] = x[np.uint64(rows[i]), g] - anchor  # exactly zero for a constant gene
        for i in range(len(rows)):
            shift += weights[i] * own[i]
        for i in range(len(rows)):
            square += weights[i] * (own[i] - shift) ** 2
        centres[g], units[g] = anchor + shift, np.sqrt(square) + 1e-300
        scale = 1 / units[g]
        for i in range(len(rows)):
            own[i] = (own[i] - shift) * scale
    return by_gene, centres, units


@kernel
def _survey(blocks: np.ndarray, rows: np.ndarray, residuals: np.ndarray, scales: np.ndarray) -> tuple[int, np.ndarray]:
    """The first step at which a new gene would enter, and each gene's highest pull.

    A pull is a gene's product with a step's residuals, times its scale. The gene enters once that reaches 1.
    """
    steps, nothing = len(residuals), spread(np.float32(0))
    fours = np.zeros(((steps + 3) // 4, len(rows), 4), np.float32)  # steps that share each load of a row
    for step in range(steps):
        for i in range(len(rows)):
            fours[step // 4, i, step % 4] = residuals[step, i]
    by_step, by_gene = np.zeros((4 * len(fours), WIDTH), np.float32), np.empty(scales.shape, np.float32)
    for place in range(len(blocks)):
        block, highest = blocks[place], nothing
        for turn in range(len(fours)):
            a = b = c = d = nothing
            four = fours[turn].reshape(-1)
            for i in range(len(rows)):
                x, at = load(block, (rows[i],)), np.uint64(4 * i)
                a, b = a + x * four[at], b + x * four[at + np.uint64(1)]
                c, d = c + x * four[at + np.uint64(2)], d + x * four[at + np.uint64(3)]
            for step, product in enumerate((a, b, c, d), 4 * turn):
                pull = greater(product, nothing - product) * load(scales, (place,))
                store(by_step, (step,), greater(load(by_step, (step,)), pull))
                highest = greater(highest, pull)
        store(by_gene, (place,), highest)
    sound = 0
    while sound < steps and by_step[sound].max() <= np.float32(1.0001):
        sound += 1
    return sound, by_gene.reshape(-1)


@dataclass(frozen=True)
class Lasso(PanelMethod):
    """With more than two classes, each is set against the others, at the same share of its first penalty.

    A penalty that admits few genes is too strong to weigh them well. So a panel is pruned from a solution with `spare`
    times as many: the thresholded lasso.
    """

    id, title, l1_share, spare = "lasso", "Lasso", 1.0, 1.6

    def train(self, learn: LearningSet) -> OnGenes:
        classes, found = [1] if learn.classes == 2 else list(range(learn.classes)), []
        for k in classes:
            regression = Regression(learn, k, self.l1_share, tolerance=1e-5)
            found.append(
                regression.solve(_SHARES * (regression.first_penalty + 1e-9), self.sizes[-1] + 5 * self.prunes)
            )
        columns = np.unique(np.concatenate([own.columns for own in found]))
        columns = columns if len(columns) else np.zeros(1, np.int64)
        steps = 1 + max(len(own.intercepts) for own in found)  # the first has no gene
        weights = np.zeros((steps, len(columns), learn.classes))
        for k, own in zip(classes, found, strict=True):
            if len(own.intercepts):
                reached = np.arange(steps - 1).clip(max=len(own.intercepts) - 1)
                weights[1:, np.searchsorted(columns, own.columns), k] = own.weights[reached]
        counts = np.maximum.accumulate(weights.any(2).sum(1))
        admitted = np.minimum(self.spare * np.array(self.sizes) + 1, self.sizes[-1] + 5) if self.prunes else self.sizes
        # Several genes can enter at once, and a panel needs at least the first of them.
        places = np.maximum(np.searchsorted(counts, admitted, side="right") - 1, (counts > 0).argmax())
        return OnGenes(columns, _pruned(weights[places], learn.values.take(columns)[learn.rows], learn.y, self.sizes))


def _pruned(weights: np.ndarray, x: np.ndarray, y: np.ndarray, sizes: tuple[int, ...]) -> Path:
    """The weightiest genes of each size. Scores get one spread in every fold, and are 0 halfway between two classes."""
    means = x.mean(0)
    x = x - means
    ranks = (-np.abs(weights).max(2) * np.sqrt(np.vecdot(x.T, x.T))).argsort(1, kind="stable").argsort(1)
    weights = weights * (ranks < np.array(sizes)[:, None])[..., None]
    scores = (x @ weights).reshape(len(sizes), -1)
    weights /= np.sqrt(np.vecdot(scores, scores) / len(x))[:, None, None] + 1e-300
    is_own = np.eye(weights.shape[2])[y]
    midpoints = means[:, None] + x.T @ (is_own / is_own.sum(0) + (1 - is_own) / (1 - is_own).sum(0)) / 2
    return Path(np.zeros(x.shape[1]), weights, -(weights * midpoints).sum(1))


class ElasticNet(Lasso):
    id, title, l1_share, spare = "enet", "Elastic net", 0.5, 2.5
