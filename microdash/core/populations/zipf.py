"""The histogram rule on bins that follow a power law, mirrored for the second class."""

import numpy as np
import scipy

from microdash.core.estimators.bootstrap import WEIGHT
from microdash.core.kernels.compiling import kernel
from microdash.core.randomness import new_stream, shuffle

SIMULATED = ("cv4", "cv4r", "b632", "bbc")
_FOLDS, _REPEATS, _RESAMPLES = 4, 10, 100


def joint_probabilities(bins: int, alpha: float) -> np.ndarray:
    """A row for each bin and a column for each class."""
    law = np.arange(1, bins + 1) ** -float(alpha)
    return np.column_stack([law, law[::-1]]) / (2 * law.sum())


def _trinomial(samples: int, first: float, second: float) -> np.ndarray:
    """The joint law of the counts in two cells."""
    u, v = np.ogrid[: samples + 1, : samples + 1]
    rest = np.maximum(samples - u - v, 0)
    ways = (
        scipy.special.gammaln(samples + 1)
        - scipy.special.gammaln(u + 1)
        - scipy.special.gammaln(v + 1)
        - scipy.special.gammaln(rest + 1)
    )
    chances = (
        scipy.special.xlogy(u, first)
        + scipy.special.xlogy(v, second)
        + scipy.special.xlogy(rest, max(1 - first - second, 0))
    )
    return np.exp(np.where(u + v <= samples, ways + chances, -np.inf))


def expected_error(joint: np.ndarray, samples: int) -> float:
    u, v = np.ogrid[: samples + 1, : samples + 1]
    return float(sum((_trinomial(samples, p, q) * np.where(v > u, p, q)).sum() for p, q in joint))


def solve_alpha(bins: int, samples: int, error: float) -> float:
    return scipy.optimize.brentq(lambda alpha: expected_error(joint_probabilities(bins, alpha), samples) - error, 0, 20)


def exact_rms(joint: np.ndarray, samples: int) -> dict[str, float]:
    """Of resubstitution and leave-one-out. Both are sums over bins, and so is the true error."""
    u, v = np.ogrid[: samples + 1, : samples + 1]
    counted = {"resub": np.minimum(u, v), "loo": u * (v >= u) + v * (u >= v - 1)}
    totals, laws = (u + v).ravel(), [_trinomial(samples, p, q) for p, q in joint]
    rms = {}
    for name, mistakes in counted.items():
        square, given_total = 0.0, []
        for (p, q), law in zip(joint, laws, strict=True):
            deviation = mistakes / samples - np.where(v > u, p, q)
            square += (law * deviation**2).sum()
            mean = np.bincount(totals, (law * deviation).ravel()) / np.maximum(np.bincount(totals, law.ravel()), 1e-300)
            given_total.append(mean[: samples + 1])
        # Given their two totals, two bins are independent.
        for i, j in zip(*np.triu_indices(len(joint), 1), strict=True):
            square += 2 * given_total[i] @ _trinomial(samples, joint[i].sum(), joint[j].sum()) @ given_total[j]
        rms[name] = float(np.sqrt(square))
    return rms


def simulated_deviations(joint: np.ndarray, samples: int, replicates: int, seed: int) -> np.ndarray:
    """Each estimate less the true error: a row for each replicate and a column for each of SIMULATED."""
    cells = np.random.default_rng(seed).choice(joint.size, (replicates, samples), p=joint.ravel())
    return _deviations(cells, joint.ravel(), seed)


@kernel
def _is_wrong(counts: np.ndarray, cell: int) -> bool:
    """A cell is twice the bin plus the class. Ties and empty bins go to the first class."""
    return bool((counts[cell | 1] > counts[cell & ~1]) != (cell & 1))


@kernel
def _fold_mistakes(cells: np.ndarray, counts: np.ndarray, fold: np.ndarray, stream: np.ndarray) -> int:
    shuffle(stream, cells)
    turn = 0
    for label in range(2):
        for i in range(len(cells)):
            if cells[i] & 1 == label:
                fold[i], turn = turn % _FOLDS, turn + 1
    mistakes = 0
    for held_out in range(_FOLDS):
        for i in range(len(cells)):
            counts[cells[i]] -= fold[i] == held_out
        for i in range(len(cells)):
            mistakes += (fold[i] == held_out) & _is_wrong(counts, cells[i])
        for i in range(len(cells)):
            counts[cells[i]] += fold[i] == held_out
    return mistakes


@kernel
def _deviations(samples_cells: np.ndarray, chances: np.ndarray, seed: int) -> np.ndarray:
    """The general estimators, written on bin counts: figure 9 takes some 60 million fits."""
    replicates, samples = samples_cells.shape
    stream, deviations = new_stream(seed), np.empty((replicates, len(SIMULATED)))
    counts, fold, drawn = np.empty(len(chances), np.int64), np.empty(samples, np.int64), np.empty(samples, np.int64)
    pool = np.empty(_RESAMPLES * samples, np.int64)
    for i in range(len(pool)):
        pool[i] = i % samples
    for replicate in range(replicates):
        cells = samples_cells[replicate]
        counts[:] = 0
        for cell in cells:
            counts[cell] += 1
        truth, apparent = 0.0, 0.0
        for cell in range(len(chances)):
            truth += chances[cell] * _is_wrong(counts, cell)
            apparent += counts[cell] * _is_wrong(counts, cell) / samples
        once = repeated = _fold_mistakes(cells, counts, fold, stream)
        for _ in range(_REPEATS - 1):
            repeated += _fold_mistakes(cells, counts, fold, stream)

        shuffle(stream, pool)
        left_out, left_out_mistakes, optimism = 0, 0, 0
        for resample in range(_RESAMPLES):
            counts[:], drawn[:] = 0, 0
            for i in pool[resample * samples : (resample + 1) * samples]:
                drawn[i] += 1
                counts[cells[i]] += 1
            for i in range(samples):
                wrong = _is_wrong(counts, cells[i])
                left_out += drawn[i] == 0
                left_out_mistakes += wrong & (drawn[i] == 0)
                optimism += wrong * (1 - drawn[i])
        deviations[replicate, 0] = once / samples - truth
        deviations[replicate, 1] = repeated / samples / _REPEATS - truth
        deviations[replicate, 2] = (1 - WEIGHT) * apparent + WEIGHT * left_out_mistakes / left_out - truth
        deviations[replicate, 3] = apparent + optimism / samples / _RESAMPLES - truth
    return deviations
