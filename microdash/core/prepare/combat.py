"""ComBat (Johnson, Li and Rabinovic 2007): take each batch's location and scale out of each gene."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.moments import Moments, class_moments
from microdash.core.pipeline import LearningSet, Step, Transform, Values

_TOLERANCE, _MOST_ROUNDS = 1e-4, 50
_FEWEST_UNSEEN = 3  # samples, for a batch that was not learned from to be adjusted by its own values


@dataclass(frozen=True)
class Adjustment(Transform):
    """It knows each row's batch, so it applies to the samples of its own study only, and is never saved."""

    batches: np.ndarray
    centre: np.ndarray
    spread: np.ndarray  # within a batch and class
    effects: dict[int, tuple[np.ndarray, np.ndarray]]  # each learned batch's location and variance, in spreads

    def apply(self, values: Values) -> Values:
        x = values.take(np.arange(values.shape[1]))
        for batch in set(self.batches.tolist()):
            rows = np.flatnonzero(self.batches == batch)
            own = x[rows] - self.centre
            if batch in self.effects:
                location, variance = self.effects[batch]
            elif len(rows) >= _FEWEST_UNSEEN:  # without labels, its classes' differences would pass for its scale
                z = own / self.spread
                location, variance = _shrunk(float(len(rows)), z.mean(0), len(rows) * z.var(0))[0], np.ones(1)
            else:
                continue
            x[rows] = (own - location * self.spread) / np.sqrt(variance) + self.centre
        return values.replaced(x)


@dataclass(frozen=True)
class AdjustBatches(Step):
    """The learning set's classes are allowed for, so that a batch's mix of them is not taken for its effect."""

    batches: Sequence[int] = field(hash=False)  # of all samples

    def train(self, learn: LearningSet) -> Adjustment:
        batches = np.array(self.batches)
        names, batch = np.unique(batches[learn.rows], return_inverse=True)
        cells, cell = np.unique(batch * learn.classes + learn.y, return_inverse=True)
        moments = class_moments(learn.values.standard, cell, len(cells), learn.rows)
        batch, y = np.divmod(cells, learn.classes)
        centre, spread, residuals = _standardised(moments, batch, y)
        effects = {}
        for place, name in enumerate(names.tolist()):
            pooled = residuals.merged(batch == place)
            effects[name] = _shrunk(pooled.sizes[-1], pooled.means[-1], pooled.squares[-1])
        return Adjustment(batches, centre, spread, effects)


def _standardised(cells: Moments, batch: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, Moments]:
    """From the moments of each batch's classes: the mean, the spread, and those moments less the classes' effects."""
    sizes, batches = cells.sizes, batch.max() + 1
    design = np.hstack([np.eye(batches)[batch], np.eye(y.max() + 1)[y][:, 1:]])
    # Where a difference could be either, the small ridge gives it to the batch.
    ridge = np.diag(1e-8 * (np.arange(design.shape[1]) >= batches))
    effects = np.linalg.solve(design.T * sizes @ design + ridge, design.T * sizes) @ cells.means
    fitted, of_batch = design @ effects, effects[batch]
    spread = np.sqrt((cells.squares.sum(0) + sizes @ (cells.means - fitted) ** 2) / sizes.sum())
    spread[spread < 1e-9] = 1
    means = (cells.means - fitted + of_batch - sizes @ of_batch / sizes.sum()) / spread
    return sizes @ cells.means / sizes.sum(), spread, Moments(sizes, means, cells.squares / spread**2)


class _Prior(NamedTuple):
    """The mean and the variance, over all genes, of a batch's locations and of its variances."""

    location: float
    location_spread: float
    variance: float
    variance_spread: float


@kernel
def _shrunk(size: float, means: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A batch's location and variance for each gene, drawn toward those of all genes by empirical Bayes."""
    if len(means) < 2:
        return means, np.ones(1)
    variances = squares / max(size - 1, 1)
    prior = _Prior(means.mean(), _variance(means), variances.mean(), _variance(variances))
    if prior.variance_spread < 1e-18:  # as in a batch of one
        return _location(prior, size, means, np.ones(len(means))), np.ones(1)
    shape = 2 + prior.variance**2 / prior.variance_spread
    rate, location = prior.variance * (shape - 1), means
    for _ in range(_MOST_ROUNDS):
        location, is_settled = _location(prior, size, means, variances), True
        for g in range(len(means)):
            earlier = variances[g]
            variances[g] = ((squares[g] + size * (means[g] - location[g]) ** 2) / 2 + rate) / (size / 2 + shape - 1)
            is_settled &= abs(variances[g] - earlier) < _TOLERANCE * variances[g]
        if is_settled:
            break
    return location, variances


@kernel
def _variance(values: np.ndarray) -> float:
    return values.var() * len(values) / (len(values) - 1)


@kernel
def _location(prior: _Prior, size: float, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    trust = prior.location_spread * size
    return (trust * means + variances * prior.location) / (trust + variances + 1e-300)
