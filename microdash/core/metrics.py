"""Error rates, and how sure one can be of them."""

from typing import NamedTuple

import numpy as np
import scipy

from microdash.core.resampling import Design

_Z = 1.959964  # two-sided 95%
_BOOTSTRAPS = 1000
INTERVAL_METHOD = "bootstrap bias correction (BBC-CV); 95% percentile interval, widened to Wilson's where that is wider"


def share(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN where the whole is nothing."""
    return part / np.where(whole > 0, whole, np.nan)


def class_errors(wrong: np.ndarray, tested: np.ndarray, y: np.ndarray) -> np.ndarray:
    """From counts whose last axis is samples, to error rates whose last axis is classes."""
    members = np.eye(y.max() + 1)[y]
    return share(wrong @ members, tested @ members)


def balanced_error(wrong: np.ndarray, tested: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The mean error of the classes that were tested."""
    errors = class_errors(wrong, tested, y)
    return share(np.nansum(errors, axis=-1), (~np.isnan(errors)).sum(-1))


def count_mistakes(calls: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How often each sample was called wrongly, and tested. The first axis is splits; -1 marks no test."""
    tested = calls >= 0
    return (tested & (calls != y)).sum(0), tested.sum(0)


def pooled_errors(calls: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Plain and balanced error. `calls` has a row for each split, and -1 where a sample was not tested."""
    wrong, times = (np.bincount(y, counts) for counts in count_mistakes(calls, y))
    rates = wrong[times > 0] / times[times > 0]
    return float(wrong.sum() / times.sum()), float(rates.sum() / len(rates))


def wilson_interval(rate: float, size: float) -> tuple[float, float]:
    middle = rate + _Z**2 / (2 * size)
    reach = _Z * np.sqrt(rate * (1 - rate) / size + (_Z / (2 * size)) ** 2)
    return max(float((middle - reach) / (1 + _Z**2 / size)), 0.0), min(
        float((middle + reach) / (1 + _Z**2 / size)), 1.0
    )


def corrected_p_values(differences: np.ndarray, test_to_learning: float) -> np.ndarray:
    """Nadeau and Bengio's t-test, whose variance allows for the overlap of the splits on the last axis."""
    splits = differences.shape[-1]
    mean = np.abs(differences.mean(-1))
    error = np.sqrt(differences.var(-1, ddof=1) * (1 / splits + test_to_learning))
    return 2 * scipy.special.stdtr(splits - 1, -mean / np.maximum(error, 1e-12))


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def roc_curve(scores: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates at every distinct threshold."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    hits = np.append(0, positive[order].cumsum()[ends])
    false_alarms = np.append(0, ends + 1) - hits
    return share(false_alarms, false_alarms[-1]), share(hits, hits[-1])


class Interval(NamedTuple):
    error: float
    low: float
    high: float


def winners_error(mistakes: np.ndarray, times: np.ndarray, design: Design, rng: np.random.Generator) -> Interval:
    """The balanced error to expect from picking the best method.

    `mistakes` has a row for each method and a column for each sample, which was tested `times` times.
    Each bootstrap picks its winner on the samples drawn and scores it on the others (Tsamardinos et al. 2018).
    """
    y, drawn = np.unique(design.y, return_inverse=True)[1], design.stratified_bootstrap(_BOOTSTRAPS, rng)
    members = np.eye(y.max() + 1)[y]
    weights = drawn / ((drawn * times) @ members)[:, y]
    winners = (weights @ mistakes.T + 1e-12 * rng.random((_BOOTSTRAPS, len(mistakes)))).argmin(1)
    by_class = class_errors((drawn == 0) * mistakes[winners], (drawn == 0) * times, y)
    as_measured = class_errors(mistakes, times, y)
    # A class that is too small ever to be left out keeps its measured error.
    usual = share(np.nansum(by_class, axis=0), (~np.isnan(by_class)).sum(0))
    usual = np.where(np.isnan(usual), as_measured[winners].mean(0), usual)
    error = float(as_measured.mean(1).min())
    if len(mistakes) > 1:
        error = max(error, float(usual.mean()))
    low, high = np.quantile(np.where(np.isnan(by_class), usual, by_class).mean(1), [0.025, 0.975])
    # Without a single mistake to draw, the bootstrap would claim certainty.
    units = np.array([len(np.unique(design.unit[y == k])) for k in range(y.max() + 1)])
    wilson = wilson_interval(error, len(units) ** 2 / (1 / units).sum())
    return Interval(error, min(float(low), wilson[0]), max(float(high), wilson[1]))
