"""Bolstered estimators: each sample becomes a small Gaussian cloud, and the share on the wrong side counts."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import gammaincinv, ndtr

from microdash.core.estimators import Evidence, Probe, Trial, calls, estimator
from microdash.core.training import Fitted

_DRAWS = 100
_VALUES_AT_ONCE = 250_000


def chi_median(dimensions: int) -> float:
    return float(np.sqrt(2 * gammaincinv(dimensions / 2, 0.5)))


def class_widths(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """For each sample, its class's mean distance to the nearest of its own, over the chi median."""
    widths = np.zeros(len(y))
    for k in np.flatnonzero(np.bincount(y) > 1):
        distances = cdist(x[y == k], x[y == k])
        np.fill_diagonal(distances, np.inf)
        widths[y == k] = distances.min(1).mean()
    return widths / chi_median(x.shape[1])


def drawn_losses(fitted: Fitted, x: np.ndarray, y: np.ndarray, widths: np.ndarray, seed: int, draws: int) -> np.ndarray:
    rng, losses = np.random.default_rng(seed), np.empty(len(y))
    step = max(_VALUES_AT_ONCE // (draws * x.shape[1]), 1)
    for start in range(0, len(y), step):
        part = slice(start, start + step)
        clouds = x[part, None] + widths[part, None, None] * rng.standard_normal((len(y[part]), draws, x.shape[1]))
        losses[part] = (fitted.calls(clouds.reshape(-1, x.shape[1])).reshape(-1, draws) != y[part, None]).mean(1)
    return losses


def cloud_losses(fitted: Fitted, x: np.ndarray, y: np.ndarray, widths: np.ndarray, seed: int) -> np.ndarray:
    """The share of each Gaussian cloud that is called wrongly: exact for a hyperplane, drawn otherwise."""
    plane = fitted.rule.hyperplane()
    if plane is None or not plane[0].any():
        return drawn_losses(fitted, x, y, widths, seed, _DRAWS)
    normal, offset = plane
    distances = (x @ normal + offset) / np.sqrt(normal @ normal)
    second = np.where(widths > 0, ndtr(distances / np.where(widths > 0, widths, 1)), distances > 0)
    return second * (y != fitted.present[1]) + (1 - second) * (y != fitted.present[0])


def bolstered(trial: Trial) -> np.ndarray:
    return cloud_losses(trial.fitted, trial.inputs, trial.y, class_widths(trial.inputs, trial.y), trial.seed)


def bolstered_left_out(trial: Trial) -> np.ndarray:
    out = trial.drawn == 0
    x, losses = trial.inputs[out], np.zeros(len(out))
    widths = cdist(x, trial.inputs[~out]).min(1) / chi_median(x.shape[1])
    losses[out] = cloud_losses(trial.fitted, x, trial.y[out], widths, trial.seed)
    return losses


_WHOLE, _LEFT_OUT = Probe("all", bolstered), Probe("loo", bolstered_left_out)


@estimator("bloo", "Bolstered leave-one-out", 60, _LEFT_OUT)
def leave_one_out(evidence: Evidence) -> float:
    """Leave-one-out with a cloud around the sample left out, which steadies it."""
    return evidence.mean(evidence.measured[_LEFT_OUT.name], evidence.left_out("loo"))


@estimator("bresub", "Bolstered resubstitution", 100, _WHOLE)
def resubstitution(evidence: Evidence) -> float:
    """Resubstitution with a cloud around each sample; quick and steady for a few genes."""
    return evidence.mean(evidence.measured[_WHOLE.name])


@estimator("sresub", "Semi-bolstered resubstitution", 110, _WHOLE, Probe("all", calls))
def semi_bolstered(evidence: Evidence) -> float:
    """As bolstered resubstitution, but a misclassified sample counts in full."""
    return evidence.mean(np.where(evidence.wrong("all"), 1, evidence.measured[_WHOLE.name]))
