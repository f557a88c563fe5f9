"""Are new values, as read, on the scale of those that a model was trained on?"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from microdash.core.storable import Storable
from microdash.recipe import Scale

# How far the typical large value may lie outside the training samples' range. Sequencing depth varies most.
_TOLERANCE: dict[Scale, float] = {"logs": 2, "linear": 5, "intensities": 5, "counts": 100}
_GENES_LOOKED_AT = 5000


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

    def lies_apart(self, new: Self, scale: Scale) -> bool:
        """A weaker sign: the values were probably processed in another way."""
        margin = (self.high - self.low) / 2
        return scale != "counts" and not self.low - margin <= new.typical <= self.high + margin
