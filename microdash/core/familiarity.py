"""Do new samples look like those that a model was trained on? All of this works on prepared values."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import scipy

from microdash.core.moments import Moments, robust_spread
from microdash.core.pipeline import Values
from microdash.core.storable import Storable

FALSE_ALARMS = 0.05
_FAR = 3  # standard deviations
_GENES_LOOKED_AT = 5000
_HARMLESS_LEVEL = 0.3  # standard deviations


class Shift(NamedTuple):
    """How a whole file lies against the training samples, in standard deviations within a class and beyond chance."""

    level: float  # of all genes together
    scatter: float  # of the typical gene, in its own direction


@dataclass(frozen=True)
class Familiarity(Storable):
    """Distance to the nearest class mean over all prepared genes, in units of the training samples' usual distance."""

    kind = "familiarity"

    means: np.ndarray
    weights: np.ndarray
    limit: float
    level_spread: float | None = None  # of the training samples' mean deviations

    @classmethod
    def of(cls, values: Values, y: np.ndarray, moments: Moments) -> Self:
        variances = moments.pooled_variance()
        weights = 1 / (variances + (np.median(variances) or variances.mean() or 1))
        own = cls(moments.means, weights, 0)._to_each_class(values)[np.arange(len(y)), y]
        own *= (moments.sizes / (moments.sizes - 1))[y]  # as if each sample had been left out of its class's mean
        usual = float(np.median(own)) or 1.0
        spread = robust_spread(own - usual) / usual
        found = cls(moments.means, weights / usual**2, 1 + max(5 * spread, 0.3))
        return replace(found, level_spread=float(found._deviations(values, y, np.arange(len(weights))).mean(1).std()))

    @property
    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        return self.means, self.weights

    @property
    def spreads(self) -> np.ndarray:
        """Of each gene within a class, drawn toward that of all genes."""
        return 1 / np.sqrt(self.weights * len(self.weights))

    def distances(self, values: Values) -> np.ndarray:
        return self._to_each_class(values).min(1)

    def shift(self, values: Values, is_measured: np.ndarray) -> Shift:
        """Each sample is set against its nearest class, so that another mix of classes is no shift."""
        deviations = self._deviations(values, self._to_each_class(values).argmin(1), np.flatnonzero(is_measured))
        samples, genes = deviations.shape
        level, spread = float(np.median(deviations.mean(1))), self.level_spread
        is_clear = spread is not None and abs(level) > _HARMLESS_LEVEL + _FAR * spread / np.sqrt(samples)
        excess = robust_spread(deviations.mean(0)) ** 2 - (1 + 7 / np.sqrt(genes)) / samples
        return Shift(level * is_clear, float(np.sqrt(max(excess, 0))))

    def _deviations(self, values: Values, classes: np.ndarray, columns: np.ndarray) -> np.ndarray:
        columns = columns[:: len(columns) // _GENES_LOOKED_AT + 1]
        return (values.take(columns) - self.means[:, columns][classes]) / self.spreads[columns]

    def _to_each_class(self, values: Values) -> np.ndarray:
        weighted = self.means * self.weights
        squares = np.tile(np.vecdot(weighted, self.means), (values.shape[0], 1))
        for genes, x in values.blocks():
            squares += (x**2 @ self.weights[genes])[:, None] - 2 * x @ weighted[:, genes].T
        return np.sqrt(squares.clip(0))


@dataclass(frozen=True)
class Novelty(Storable):
    """Another kind of sample has a few genes far out, which a distance over all genes would hide."""

    kind = "novelty"

    means: np.ndarray
    variances: np.ndarray  # drawn halfway toward their median
    limits: np.ndarray  # for a sample that is called each class

    @classmethod
    def of(cls, values: Values, y: np.ndarray, groups: np.ndarray, moments: Moments) -> Self:
        """The limits come from each training sample, against all that are independent of it."""
        pooled, count = moments.merged(np.ones(len(moments.sizes), bool)), len(y)
        means, squares = pooled.means[0], pooled.squares[0]
        usual = float(np.median(squares) or squares.mean() or 1) / (count - 1)
        order, unit = np.argsort(groups, kind="stable"), np.unique(groups, return_inverse=True)[1]
        sizes, own = np.bincount(unit), np.zeros(count)
        others = (count - sizes[unit])[:, None]
        for genes, x in values.blocks():
            x -= means[genes]
            sums, own_squares = (np.add.reduceat(part[order], sizes.cumsum() - sizes)[unit] for part in (x, x * x))
            variances = (squares[genes] - own_squares - sums**2 / others).clip(0) / np.maximum(others - 1, 1)
            own += _far_out(x + sums / others, (variances + usual) / 2)
        # A small class lies furthest from the common mean, and must not get all the false alarms.
        own /= len(means)
        limits = [max(_upper_limit(own), _upper_limit(own[y == k])) for k in range(len(moments.sizes))]
        return cls(means, (squares / (count - 1) + usual) / 2, np.array(limits))

    def flags(self, values: Values, calls: np.ndarray, share_measured: np.ndarray) -> np.ndarray:
        far_out = sum(_far_out(x - self.means[genes], self.variances[genes]) for genes, x in values.blocks())
        # A few genes, such as the markers alone, do not stand for all.
        return far_out / (len(self.means) * share_measured.clip(0.7)) > self.limits[calls]


def _upper_limit(values: np.ndarray) -> float:
    """That the next value passes with a chance of FALSE_ALARMS. Too few for that quantile are taken to be normal."""
    count, limit = len(values), float(np.quantile(values, 1 - FALSE_ALARMS, method="weibull"))
    if (count + 1) * FALSE_ALARMS >= 1:
        return limit
    reach = scipy.special.stdtrit(count - 1, 1 - FALSE_ALARMS) * np.sqrt(1 + 1 / count)
    return max(limit, float(values.mean() + reach * values.std(ddof=1)))


def _far_out(deviations: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """How many of each sample's genes are. The small term orders the samples of a panel, where most have none."""
    squares = deviations**2 / variances
    return np.count_nonzero(squares > _FAR**2, axis=1) + 1e-3 * np.minimum(squares, _FAR**2).sum(1)
