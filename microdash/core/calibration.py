"""From a rule's scores to probabilities that come true, by Platt scaling on scores of samples that it did not learn."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.metrics import independent_size, wilson_interval
from microdash.core.storable import Storable

_FLATTEST = 1e-4  # of the scores' spread. Even a useless rule keeps the order of its samples.


@kernel
def softmax(scores: np.ndarray) -> np.ndarray:
    shares = np.empty(scores.shape)
    for i in range(len(scores)):
        highest, total = -np.inf, 0.0
        for k in range(scores.shape[1]):
            highest = max(highest, scores[i, k])
        for k in range(scores.shape[1]):
            shares[i, k] = np.exp(scores[i, k] - highest)
            total += shares[i, k]
        for k in range(scores.shape[1]):
            shares[i, k] /= total
    return shares


@dataclass(frozen=True)
class Calibration(Storable):
    """Its probabilities hold where all classes are equally common."""

    kind = "calibration"

    slope: float
    offsets: np.ndarray  # of each class

    @classmethod
    def of(cls, evidence: np.ndarray, y: np.ndarray, with_offsets: bool = False, share_new: float = 1) -> Self:
        """Offsets are for rules that lean toward the larger classes. `share_new` of the rows are no repeats."""
        slope, offsets = 0.0, np.zeros(evidence.shape[1])
        weights, targets = equal_weights(y), _targets(y, evidence.shape[1], share_new)
        for _ in range(30 if with_offsets else 0):  # by turns, since each is then a simple problem
            slope = _best_slope(evidence, offsets, targets, weights)
            offsets += np.log((weights @ targets) / (weights @ softmax(slope * evidence + offsets)))
        return cls(_best_slope(evidence, offsets, targets, weights), offsets - offsets.mean())

    def probabilities(self, evidence: np.ndarray, prevalences: np.ndarray | None = None) -> np.ndarray:
        return softmax(self.slope * evidence + self.offsets + (0 if prevalences is None else np.log(prevalences)))


def equal_weights(y: np.ndarray) -> np.ndarray:
    """Of each sample, such that every class that is there weighs the same, and all together 1."""
    sizes = np.bincount(y)
    return 1 / (sizes[y] * np.count_nonzero(sizes))


def brier_losses(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of each sample. With two classes, it is the squared probability of the wrong one."""
    return ((probabilities - np.eye(probabilities.shape[-1])[y]) ** 2).sum(-1) / 2


def calibration_bins(
    probabilities: np.ndarray, y: np.ndarray, weights: np.ndarray, groups: np.ndarray, positive: int, count: int
) -> list[dict[str, float]]:
    """How often each probability came true: with two classes the positive one's, and with more, every class's."""
    columns = [positive] if probabilities.shape[1] == 2 else slice(None)
    said, came_true = probabilities[:, columns], np.eye(probabilities.shape[1])[y][:, columns]
    weights, groups = (np.broadcast_to(own[:, None], said.shape) for own in (weights, groups))
    bins, rows = (said * count).astype(int).clip(max=count - 1), []
    for own in (bins == place for place in np.unique(bins[weights > 0])):
        probability, share_true = (np.average(values[own], weights=weights[own]) for values in (said, came_true))
        low, high = wilson_interval(min(share_true, 1), independent_size(weights[own], groups[own]))
        row = {
            "probability": probability,
            "share_true": share_true,
            "share_of_calls": weights[own].sum() / weights.sum(),
        }
        rows.append(row | {"share_low": low, "share_high": high})
    return rows


def _targets(y: np.ndarray, classes: int, share_new: float) -> np.ndarray:
    """Platt's: a few samples that are all called rightly do not prove that every next one will be."""
    doubt = 1 / (share_new / (equal_weights(y) ** 2).sum() + 2)
    return np.where(np.eye(classes, dtype=bool)[y], 1 - doubt, doubt / max(classes - 1, 1))


@kernel
def _best_slope(evidence: np.ndarray, offsets: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> float:
    """Newton's method on the log loss, kept inside the bracket that its steps have found."""
    (samples, classes), spread = evidence.shape, 1e-300
    for i in range(samples):
        for k in range(classes):
            spread += weights[i] * abs(evidence[i, k] - evidence[i, 0])
    slope = low = _FLATTEST / spread
    high, chances = np.inf, np.empty(classes)
    for _ in range(50):
        gradient, curvature = 0.0, 1e-300
        for i in range(samples):
            highest, total, mean, square, wanted = -np.inf, 0.0, 0.0, 0.0, 0.0
            for k in range(classes):
                chances[k] = slope * evidence[i, k] + offsets[k]
                highest = max(highest, chances[k])
            for k in range(classes):
                chance, own = np.exp(chances[k] - highest), evidence[i, k] - evidence[i, 0]
                total, mean, square = total + chance, mean + chance * own, square + chance * own * own
                wanted += targets[i, k] * own
            gradient += weights[i] * (mean / total - wanted)
            curvature += weights[i] * (square / total - (mean / total) ** 2)
        low, high = (slope, high) if gradient < 0 else (low, slope)
        step = slope - gradient / curvature
        last, slope = slope, step if low < step < min(high, 1e3 / spread) else min((low + high) / 2, 4 * slope)
        if abs(slope - last) <= 1e-4 * slope:
            break
    return slope if spread > 1e-200 else 0.0
