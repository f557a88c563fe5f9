"""Do new samples look like those that a model was trained on?"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from microdash.core.moments import Moments
from microdash.core.pipeline import Values
from microdash.core.storable import Storable
from microdash.recipe import Scale

# How far the typical large value may lie outside the training samples' range. Sequencing depth varies most.
_TOLERANCE: dict[Scale, float] = {"logs": 2, "linear": 5, "intensities": 5, "counts": 100}
_GENES_LOOKED_AT = 5000


@dataclass(frozen=True)
class Familiarity(Storable):
    """Distance to the nearest class mean over all prepared genes, in units of the training samples' usual distance."""

    kind = "familiarity"

    means: np.ndarray
    weights: np.ndarray
    limit: float

    @classmethod
    def of(cls, values: Values, y: np.ndarray, moments: Moments) -> Self:
        variances = moments.pooled_variance()
        weights = 1 / (variances + (np.median(variances) or variances.mean() or 1))
        own = cls(moments.means, weights, 0)._to_each_class(values)[np.arange(len(y)), y]
        own *= (moments.sizes / (moments.sizes - 1))[y]  # as if each sample had been left out of its class's mean
        usual = float(np.median(own)) or 1.0
        spread = 1.4826 * float(np.median(np.abs(own - usual))) / usual
        return cls(moments.means, weights / usual**2, 1 + max(5 * spread, 0.3))

    @property
    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        return self.means, self.weights

    def distances(self, values: Values) -> np.ndarray:
        return self._to_each_class(values).min(1)

    def remoteness(self, values: Values, is_measured: np.ndarray) -> float:
        """The typical sample's distance, had all genes lain as far out as the measured ones."""
        return float(np.median(self.distances(values)) / np.sqrt(is_measured.mean()))

    def _to_each_class(self, values: Values) -> np.ndarray:
        weighted = self.means * self.weights
        squares = np.tile(np.vecdot(weighted, self.means), (values.shape[0], 1))
        for genes, x in values.blocks():
            squares += (x**2 @ self.weights[genes])[:, None] - 2 * x @ weighted[:, genes].T
        return np.sqrt(squares.clip(0))


@dataclass(frozen=True)
class ValueRange(Storable):
    """The scale of values as read."""

    kind = "value range"

    low: float  # of the samples' 95th percentiles, in absolute value
    typical: float
    high: float
    share_negative: float
    whole: bool  # for a good share of the values, as in counts and estimated counts

    @classmethod
    def of(cls, raw: np.ndarray) -> Self:
        some = raw[:, :: raw.shape[1] // _GENES_LOOKED_AT + 1]
        seen, some = some[~np.isnan(some)], some[~np.isnan(some).all(1)]
        low, typical, high = np.quantile(np.nanquantile(np.abs(some), 0.95, axis=1), [0, 0.5, 1]).tolist()
        return cls(
            low,
            typical,
            high,
            float((seen < 0).mean()),
            bool((seen[seen != 0] % 1 == 0).sum() > 0.25 * np.count_nonzero(seen)),
        )

    def difference(self, new: Self, scale: Scale) -> str:
        """Why `new` is on another scale, or "" if it is not."""
        if not self.low / _TOLERANCE[scale] <= new.typical <= self.high * _TOLERANCE[scale]:
            return (
                f"its large values are around {new.typical:,.3g}, and those of the training data around "
                f"{self.typical:,.3g}"
            )
        if scale == "counts" and self.whole and not new.whole:
            return "the training data were whole read counts, and these values are not"
        shares = sorted([self.share_negative, new.share_negative])
        if scale != "intensities" and shares[0] < 0.001 and shares[1] > 0.2:
            return f"{new.share_negative:.0%} of its values are negative, against {self.share_negative:.0%} in training"
        return ""
