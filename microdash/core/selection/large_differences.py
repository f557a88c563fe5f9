"""A criterion for rules that must hold on another platform."""

import numpy as np

from microdash.core.moments import Moments
from microdash.core.selection import criterion


@criterion("large", "Large differences", position=60)
def large_differences(moments: Moments) -> list[np.ndarray]:
    """As BSS/WSS, but a small, precise difference counts for little: another platform's offset would drown it."""
    variances = moments.pooled_variance()
    return [moments.between_squares() / (variances + variances.mean() + 1e-300)]
