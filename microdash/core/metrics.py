"""Error rates, and how sure one can be of them."""

import math
from typing import NamedTuple

import numpy as np

from microdash.core.resampling import Design

Z_95 = 1.959964  # two-sided
_BOOTSTRAPS = 1000
# Samples that also train each other's classifiers are not independent, which about doubles the variance of an error.
OVERLAP = 2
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


def balanced_error_of(calls: np.ndarray, design: Design) -> float:
    """As in `pooled_errors`, within the design's batches if it has any."""
    if design.batches is None:
        return pooled_errors(calls, design.y)[1]
    return float(balanced_error(*design.weighed(*count_mistakes(calls, design.y)), design.y))


def wilson_interval(rate: float, size: float) -> tuple[float, float]:
    middle, shrinking = rate + Z_95**2 / (2 * size), 1 + Z_95**2 / size
    reach = Z_95 * np.sqrt(rate * (1 - rate) / size + (Z_95 / (2 * size)) ** 2)
    return max(float((middle - reach) / shrinking), 0.0), min(float((middle + reach) / shrinking), 1.0)


def paired_p_values(errors: np.ndarray, design: Design, overlap: float) -> np.ndarray:
    """For every two methods, from their rows of `errors`: each sample's share of wrong calls.

    It is McNemar's test with classes weighted equally and a patient's samples summed. Its variance is multiplied
    by `overlap`.
    """
    weighted = errors * design.weights / np.bincount(design.y, design.weights)[design.y]
    by_unit = np.array([np.bincount(design.unit, row) for row in weighted])
    z = [np.abs((by_unit - row).sum(1)) / np.sqrt(overlap * ((by_unit - row) ** 2).sum(1) + 1e-20) for row in by_unit]
    return np.vectorize(math.erfc)(np.array(z) / math.sqrt(2))


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)


def roc_curve(scores: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positive rates at every distinct threshold."""
    order = np.argsort(-scores, kind="stable")
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    hits, false_alarms = (np.append(0, (weights * side)[order].cumsum()[ends]) for side in (positive, ~positive))
    return share(false_alarms, false_alarms[-1]), share(hits, hits[-1])


class Interval(NamedTuple):
    value: float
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
    return widened(Interval(error, float(low), float(high)), design)


def widened(interval: Interval, design: Design) -> Interval:
    """At least to Wilson's, for a balanced error. Without a single mistake to draw, a bootstrap claims certainty."""
    low, high = wilson_interval(interval.value, effective_size(design))
    return Interval(interval.value, min(interval.low, low), max(interval.high, high))


def independent_size(weights: np.ndarray, groups: np.ndarray) -> float:
    """Kish's: the number of independent, equal samples whose mean would be as precise as this weighted one."""
    return float(weights.sum() ** 2 / (np.bincount(groups, weights) ** 2).sum())


def effective_size(design: Design) -> float:
    """The number of independent samples whose plain error would be as precise as this balanced one."""
    members = ((design.y == k) & (design.weights > 0) for k in set(design.y[design.weights > 0].tolist()))
    units = np.array([independent_size(design.weights[own], design.unit[own]) for own in members])
    return float(len(units) ** 2 / (1 / units).sum())
