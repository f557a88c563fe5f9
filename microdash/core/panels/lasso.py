"""The lasso and the elastic net on all genes, with glmnet's objective and classes weighted equally.

The path is solved on a small working set of genes. Every few penalties, one matrix product checks that no other gene
would have entered, so the result is that of solving on all.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from microdash.core.calibration import equal_weights
from microdash.core.kernels.compiling import kernel
from microdash.core.panels.descent import descend
from microdash.core.panels.paths import PanelMethod, Path, Wide, rough_moments
from microdash.core.pipeline import LearningSet
from microdash.core.pipeline.steps import OnGenes
from microdash.core.selection import best_first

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
        entering, state = best_first(self._first_pulls, _ADDED_AT_ONCE), np.zeros((2, 1))
        solved: list[np.ndarray] = []
        while len(solved) < len(penalties):
            new = self.learn.values.take(entering)[self.learn.rows].T
            new_centres = new[:, 0] + (new - new[:, :1]) @ self.weights  # exact for a constant gene
            new = new - new_centres[:, None]
            new_units = np.sqrt(new**2 @ self.weights) + 1e-300
            x, columns = np.vstack([x, new / new_units[:, None]]), np.append(columns, entering)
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
        by_gene = Wide.of(self.learn.values).by_gene
        if len(columns) == len(by_gene) or not len(penalties):
            return len(penalties), columns[:0]
        of_all = _by_sample(residuals / (self.l1_share * penalties[:, None]), self.learn.rows, by_gene.shape[1])
        sound, nearest = _survey(of_all @ by_gene.T, self._scales, columns)
        entering = np.flatnonzero(nearest > _NEARLY_IN)
        return sound, entering[best_first(nearest[entering], _ADDED_AT_ONCE)]


@kernel
def _by_sample(residuals: np.ndarray, rows: np.ndarray, samples: int) -> np.ndarray:
    sums = np.zeros((len(residuals), samples), np.float32)
    for step in range(len(residuals)):
        for i in range(len(rows)):
            sums[step, rows[i]] += residuals[step, i]
    return sums


@kernel
def _survey(pulls: np.ndarray, scales: np.ndarray, held: np.ndarray) -> tuple[int, np.ndarray]:
    """A gene enters once its pull reaches 1. The first step at which a new one does; and each one's highest pull."""
    scales, most, sound = scales.copy(), np.zeros(len(scales), np.float32), len(pulls)
    scales[held] = 0
    for step in range(len(pulls)):
        entered = 0
        for g in range(len(scales)):
            pull = abs(pulls[step, g]) * scales[g]
            most[g], entered = pull if pull > most[g] else most[g], entered + (pull > np.float32(1.0001))
        sound = min(sound, step) if entered else sound
    return sound, most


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
    ranks = (-np.abs(weights).max(2) * x.std(0)).argsort(1, kind="stable").argsort(1)
    weights = weights * (ranks < np.array(sizes)[:, None])[..., None]
    weights /= np.sqrt(((x - x.mean(0)) @ weights).var(1).sum(1))[:, None, None] + 1e-300
    is_own = np.eye(weights.shape[2])[y]
    midpoints = x.T @ (is_own / is_own.sum(0) + (1 - is_own) / (1 - is_own).sum(0)) / 2
    return Path(np.zeros(x.shape[1]), weights, -(weights * midpoints).sum(1))


class ElasticNet(Lasso):
    id, title, l1_share, spare = "enet", "Elastic net", 0.5, 2.5
