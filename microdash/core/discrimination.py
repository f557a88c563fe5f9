"""How well scores rank the samples: the area under the ROC curve, and the curves themselves."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.metrics import OVERLAP, Z_95, Interval, effective_size, roc_curve, share, wilson_interval
from microdash.core.resampling import Design

_BOOTSTRAPS = 300
RATES = np.linspace(0, 1, 101)


@kernel
def placements(scores: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each sample and each class k: the share of the samples on the other side of "k or not" that it is ranked
    rightly against. A tie counts half, and NaN stands where a side is empty. Either side's mean is that class's AUC.
    """
    samples, classes = scores.shape
    placed, margins = np.full((samples, classes), np.nan), np.empty(samples)
    for k in range(classes):
        for i in range(samples):
            rival = -np.inf
            for other in range(classes):
                rival = max(rival, scores[i, other]) if other != k else rival
            margins[i] = scores[i, k] - rival
        own, others = margins[y == k], margins[y != k]
        for i in range(samples if 0 < len(own) < samples else 0):
            across, below, tied = others if y[i] == k else own, 0, 0
            for j in range(len(across)):
                below, tied = below + (across[j] < margins[i]), tied + (across[j] == margins[i])
            beaten = (below + tied / 2) / len(across)
            placed[i, k] = beaten if y[i] == k else 1 - beaten
    return placed


@kernel
def area(scores: np.ndarray, y: np.ndarray) -> float:
    """With more than two classes, the mean of each against the rest. NaN unless all are there."""
    placed, sizes, total = placements(scores, y), np.bincount(y, minlength=scores.shape[1]), 0.0
    for i in range(len(y)):
        total += placed[i, y[i]] / sizes[y[i]]
    return total / len(sizes) if sizes.all() else np.nan


@kernel
def _areas_of_trials(scores: np.ndarray, tested: np.ndarray, y: np.ndarray) -> np.ndarray:
    areas, start = np.empty(tested.shape[:2]), 0
    for split in range(tested.shape[0]):
        own = y[tested[split, 0]]
        for pipeline in range(tested.shape[1]):
            areas[split, pipeline] = area(scores[start : start + len(own)].astype(np.float64), own)
            start += len(own)
    return areas


def placements_within(scores: np.ndarray, y: np.ndarray, batches: np.ndarray | None) -> np.ndarray:
    """As `placements`, with each sample set against those of its own batch only."""
    if batches is None:
        return placements(scores, y)
    placed = np.empty(scores.shape)
    for own in (batches == batch for batch in set(batches.tolist())):
        placed[own] = placements(scores[own], y[own])
    return placed


def area_within(scores: np.ndarray, y: np.ndarray, batches: np.ndarray | None) -> float:
    if batches is None:
        return area(scores, y)
    own = placements_within(scores, y, batches)[np.arange(len(y)), y]
    sums, sizes = (np.bincount(y, part, scores.shape[1]) for part in (np.nan_to_num(own), ~np.isnan(own)))
    return float(share(sums, sizes).mean())


def areas(scores: np.ndarray, tested: np.ndarray, design: Design) -> np.ndarray:
    """Indexed by split and pipeline, from an `Outcome`'s scores and its mask of calls. It is within any batches."""
    if (batches := design.batches) is None:
        return _areas_of_trials(scores, tested, design.y)
    masks = tested.reshape(-1, len(batches))
    trials = zip(np.split(scores.astype(float), masks.sum(1).cumsum()[:-1]), masks, strict=True)
    return np.reshape([area_within(own, design.y[rows], batches[rows]) for own, rows in trials], tested.shape[:2])


class Area(NamedTuple):
    value: float
    influences: np.ndarray  # of each independent unit; their squares sum to DeLong's variance

    @classmethod
    def of(cls, placed: np.ndarray, design: Design) -> "Area":
        """From each sample's mean placements over the splits that tested it."""
        areas, influences = [], np.zeros(len(design.y))
        for k, own in enumerate(placed.T):
            sides = [side & ~np.isnan(own) for side in (design.y == k, design.y != k)]
            weights = [share(design.weights[side], design.weights[side].sum()) for side in sides]
            areas.append(weights[0] @ own[sides[0]] if sides[0].any() else np.nan)
            for side, weight in zip(sides, weights, strict=True):
                influences[side] += (
                    weight * (own[side] - weight @ own[side]) * math.sqrt(len(weight) / max(len(weight) - 1, 1))
                )
        return cls(float(np.mean(areas)), np.bincount(design.unit, influences) / placed.shape[1])

    def interval(self, design: Design, inflation: float = 1, share_learned: float = 1) -> Interval:
        """Wilson's, for as many samples as would give its variance; at most half again as many as there are.

        The rules that were tested had `share_learned` of the samples that the kept one has. More samples widen the gap
        between the classes' scores by at most their square root, and the upper limit allows for that.
        """
        variance, most = inflation * (self.influences**2).sum(), 1.5 * effective_size(design)
        size = min(self.value * (1 - self.value) / variance, most) if variance > 1e-12 else most
        (low, high), normal = wilson_interval(self.value, max(size, 1)), NormalDist()
        if 0.5 < high < 1:
            high = normal.cdf(normal.inv_cdf(high) / math.sqrt(share_learned))
        return Interval(self.value, low, high)

    def gain_over(self, other: "Area") -> Interval:
        gain = self.value - other.value
        reach = Z_95 * math.sqrt(OVERLAP * ((self.influences - other.influences) ** 2).sum())
        return Interval(gain, gain - reach, gain + reach)


def roc_table(
    scores: np.ndarray,
    samples: np.ndarray,
    is_positive: np.ndarray,
    design: Design,
    inflation: float = OVERLAP,
    weights: np.ndarray | float = 1,
) -> dict[str, np.ndarray]:
    """Sensitivity at each of RATES of false positives, with its 95% band, as columns.

    The calls of all splits are pooled, and `samples` says whose each is. The band is from a bootstrap of the units.
    """
    order = np.argsort(-scores, kind="stable")  # so that each bootstrap finds them sorted
    scores, samples, is_positive, weights = (
        np.broadcast_to(own, len(order))[order] for own in (scores, samples, is_positive, weights)
    )
    draws = [np.ones(len(design.y)), *design.stratified_bootstrap(_BOOTSTRAPS, np.random.default_rng(0))]
    curves = np.array(
        [np.interp(RATES + 1e-9, *roc_curve(scores, is_positive, drawn[samples] * weights)) for drawn in draws]
    )
    limits = curves[0] + math.sqrt(inflation) * (np.nanquantile(curves[1:], [0.025, 0.975], axis=0) - curves[0])
    low, high = limits.clip(0, 1)
    return {"specificity": 1 - RATES, "sensitivity": curves[0], "sensitivity_low": low, "sensitivity_high": high}
