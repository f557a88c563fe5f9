"""Criteria built on the ratio of between-class to within-class sums of squares."""

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.moments import Moments
from microdash.core.selection import criterion


def _at_least_the_score(score: float, sizes: np.ndarray) -> float:
    """Pooling classes moves variation from between to within, so no ratio here exceeds the plain one."""
    return score


@criterion("bss", "BSS/WSS", position=10, least_ratio=_at_least_the_score)
def plain(moments: Moments) -> list[np.ndarray]:
    """Between-class over within-class variation; ranks like the ANOVA F."""
    return [ratio(*moments)]


@criterion("smart", "Smarter BSS/WSS", position=20, fewest=3, least_ratio=_at_least_the_score)
def smarter(moments: Moments) -> list[np.ndarray]:
    """Half of the genes are chosen with the two largest classes pooled, which helps the small ones."""
    if len(moments.sizes) < 3:  # a learning set can lack a class
        return plain(moments)
    largest = np.isin(np.arange(len(moments.sizes)), np.argsort(-moments.sizes, kind="stable")[:2])
    return [ratio(*moments), ratio(*moments.merged(largest))]


@criterion("ovr", "One versus rest", position=30, least_ratio=_at_least_the_score)
def one_versus_rest(moments: Moments) -> list[np.ndarray]:
    """The classes take turns to pick the gene that best sets them apart from all others."""
    return list(_ratios_against_rest(*moments))


@kernel
def _sums(sizes: np.ndarray, means: np.ndarray, squares: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each gene: how far the overall mean lies from the first class's mean, then BSS, then WSS."""
    shift, between, within = np.zeros(means.shape[1]), np.zeros(means.shape[1]), np.zeros(means.shape[1])
    total = sizes.sum()
    for k in range(len(sizes)):
        size, share = sizes[k], sizes[k] / total
        for g in range(len(shift)):
            offset = means[k, g] - means[0, g]
            shift[g] += share * offset
            between[g] += size * offset * offset
            within[g] += squares[k, g]
    for g in range(len(shift)):
        between[g] = max(between[g] - total * shift[g] * shift[g], 0.0)
    return shift, between, within


@kernel
def _quotient(between: float, within: float) -> float:
    """x/0 ranks first, and 0/0, a constant gene, last."""
    return between / within if between + within > 0 else -1.0


@kernel
def ratio(sizes: np.ndarray, means: np.ndarray, squares: np.ndarray) -> np.ndarray:
    scores, between, within = _sums(sizes, means, squares)
    for g in range(len(scores)):
        scores[g] = _quotient(between[g], within[g])
    return scores


@kernel
def _ratios_against_rest(sizes: np.ndarray, means: np.ndarray, squares: np.ndarray) -> np.ndarray:
    shift, between, within = _sums(sizes, means, squares)
    scores, total = np.empty(means.shape), sizes.sum()
    for k in range(len(sizes)):
        weight = sizes[k] * total / (total - sizes[k])
        for g in range(len(shift)):
            apart = weight * (means[k, g] - means[0, g] - shift[g]) ** 2
            scores[k, g] = _quotient(apart, within[g] + max(between[g] - apart, 0.0))
    return scores
