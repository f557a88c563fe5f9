"""Values that mean the same on any platform: each gene's rank within its own sample."""

import numpy as np
import scipy

from microdash.core.kernels.compiling import kernel

# The share of the scores' variance that all samples have in common. Up to the first, it may be the classes' own.
_MAY_BE_SIGNAL, _IS_ABUNDANCE = 0.25, 0.5


def to_normal_scores(x: np.ndarray) -> None:
    """In place, sample by sample. Ties share their rank, and gaps stay."""
    for row in x:
        own = np.ascontiguousarray(row)
        row[:] = scipy.special.ndtri(_quantiles(own, own.argsort()))


@kernel
def _quantiles(row: np.ndarray, order: np.ndarray) -> np.ndarray:
    quantiles, measured, start = np.full(len(row), np.nan), len(row) - np.isnan(row).sum(), 0
    for end in range(1, measured + 1):  # gaps sort last
        if end == measured or row[order[end]] != row[order[start]]:
            for place in range(start, end):
                quantiles[order[place]] = (start + end) / (2 * measured)
            start = end
    return quantiles


def common_profile(scores: np.ndarray) -> np.ndarray:
    """Which genes are high in every sample. Its squared length is the share of it that `take_out` removes."""
    means = np.nanmean(scores, axis=0)
    share = np.interp((means**2).mean(), [_MAY_BE_SIGNAL, _IS_ABUNDANCE], [0, 1])
    return means * np.sqrt(share / (means @ means + 1e-300))


def take_out(profile: np.ndarray, scores: np.ndarray) -> None:
    """In place, as much of the profile as each sample shows: all of it in intensities, and none in log ratios."""
    for row in scores if profile.any() else ():
        measured = profile * ~np.isnan(row)
        row -= profile * (np.nan_to_num(row) @ measured) * (profile @ profile) / (measured @ measured + 1e-300)
