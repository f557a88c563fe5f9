"""The moderated t or F of limma as a criterion."""

import numpy as np

from microdash.core.moderation import Prior
from microdash.core.moments import Moments
from microdash.core.selection import criterion


@criterion("modt", "Moderated t", position=50)
def moderated(moments: Moments) -> list[np.ndarray]:
    """As BSS/WSS, with each gene's variance drawn toward that of all genes; steadier when samples are few."""
    variances, freedom = moments.pooled_variance(), max(int(moments.sizes.sum()) - len(moments.sizes), 1)
    return [moments.between_squares() / Prior.of(variances, freedom).moderated(variances, freedom)]
