"""The moderated t or F of limma as a criterion."""

import numpy as np

from microdash.core.moderation import Prior
from microdash.core.moments import Moments
from microdash.core.selection import criterion


@criterion("modt", "Moderated t", position=50)
def moderated(moments: Moments) -> list[np.ndarray]:
    """As BSS/WSS, with each gene's variance drawn toward that of all genes; steadier when samples are few."""
    sizes, variances = moments.sizes, moments.pooled_variance()
    freedom, offsets = max(int(sizes.sum()) - len(sizes), 1), moments.means - moments.means[0]
    between = sizes @ (offsets - sizes @ offsets / sizes.sum()) ** 2
    return [between / Prior.of(variances, freedom).moderated(variances, freedom)]
