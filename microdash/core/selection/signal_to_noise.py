"""The criterion of Golub et al."""

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.moments import Moments
from microdash.core.selection import criterion


def _least_ratio(score: float, sizes: np.ndarray) -> float:
    """WSS is largest, for a given sum of standard deviations, when the larger class has all of that spread."""
    return max(score, 0) ** 2 * sizes.prod() / sizes.sum() / max(sizes.max() - 1, 1)


@criterion("snr", "Signal to noise", position=40, most=2, least_ratio=_least_ratio)
def signal_to_noise(moments: Moments) -> list[np.ndarray]:
    """Golub's difference of means over the sum of standard deviations; half of the genes from each end."""
    return list(_both_ends(*moments))


@kernel
def _both_ends(sizes: np.ndarray, means: np.ndarray, squares: np.ndarray) -> np.ndarray:
    scores = np.empty((2, means.shape[1]))
    first, second = 1 / max(sizes[0] - 1, 1), 1 / max(sizes[1] - 1, 1)
    for g in range(means.shape[1]):
        signal = means[0, g] - means[1, g]
        noise = np.sqrt(squares[0, g] * first) + np.sqrt(squares[1, g] * second)
        constant = signal == 0 and noise == 0
        scores[0, g] = -np.inf if constant else signal / noise
        scores[1, g] = -np.inf if constant else -signal / noise
    return scores
