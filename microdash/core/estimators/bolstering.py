"""Bolstered estimators: each sample becomes a small Gaussian cloud, and the share on the wrong side counts."""

import numpy as np
import scipy

from microdash.core.estimators import Evidence, Probe, estimator
from microdash.core.estimators.counting import APPARENT
from microdash.core.pipeline import FittedPipeline, Trial

_DRAWS = 100
_VALUES_AT_ONCE = 250_000


def chi_median(dimensions: int) -> float:
    return float(np.sqrt(2 * scipy.special.gammaincinv(dimensions / 2, 0.5)))


def class_widths(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of each sample's cloud, such that half of it lies within its class's mean distance between nearest samples."""
    widths = np.zeros(len(y))
    for k in np.flatnonzero(np.bincount(y) > 1):
        distances = scipy.spatial.distance.cdist(x[y == k], x[y == k])
        np.fill_diagonal(distances, np.inf)
        widths[y == k] = distances.min(1).mean()
    return widths / chi_median(x.shape[1])


def drawn_losses(
    fitted: FittedPipeline, x: np.ndarray, y: np.ndarray, widths: np.ndarray, seed: int, draws: int
) -> np.ndarray:
    rng, losses = np.random.default_rng(seed), np.empty(len(y))
    step = max(_VALUES_AT_ONCE // (draws * x.shape[1]), 1)
    for start in range(0, len(y), step):
        part = slice(start, start + step)
        clouds = x[part, None] + widths[part, None, None] * rng.standard_normal((len(y[part]), draws, x.shape[1]))
        losses[part] = (fitted.calls(clouds.reshape(-1, x.shape[1])).reshape(-1, draws) != y[part, None]).mean(1)
    return losses


def cloud_losses(fitted: FittedPipeline, x: np.ndarray, y: np.ndarray, widths: np.ndarray, seed: int) -> np.ndarray:
    """The share of each Gaussian cloud that is called wrongly: exact for a hyperplane, drawn otherwise."""
    plane = fitted.rule.hyperplane()
    if plane is None or not plane[0].any():
        return drawn_losses(fitted, x, y, widths, seed, _DRAWS)
    normal, offset = plane
    distances = (x @ normal + offset) / np.sqrt(normal @ normal)
    second = np.where(widths > 0, scipy.special.ndtr(distances / np.where(widths > 0, widths, 1)), distances > 0)
    return second * (y != fitted.present[1]) + (1 - second) * (y != fitted.present[0])


def bolstered(trial: Trial, y: np.ndarray) -> np.ndarray:
    x = trial.learn.values.standard
    return cloud_losses(trial.fitted, x, y, class_widths(x, y), trial.learn.seed)


def bolstered_left_out(trial: Trial, y: np.ndarray) -> np.ndarray:
    x = trial.learn.values.standard[trial.test]
    widths = scipy.spatial.distance.cdist(x, trial.learn.x).min(1) / chi_median(x.shape[1])
    return cloud_losses(trial.fitted, x, y[trial.test], widths, trial.learn.seed)


_WHOLE, _LEFT_OUT = Probe("all", bolstered, "once"), Probe("loo", bolstered_left_out)


@estimator("bloo", "Bolstered leave-one-out", 60, _LEFT_OUT)
def leave_one_out(evidence: Evidence) -> float:
    """Leave-one-out with a cloud around the sample left out, which steadies it."""
    return evidence.mean(_LEFT_OUT)


@estimator("bresub", "Bolstered resubstitution", 100, _WHOLE, optimistic=True)
def resubstitution(evidence: Evidence) -> float:
    """Resubstitution with a cloud around each sample; quick and steady for a few genes."""
    return evidence.mean(_WHOLE)


@estimator("sresub", "Semi-bolstered resubstitution", 110, _WHOLE, APPARENT, optimistic=True)
def semi_bolstered(evidence: Evidence) -> float:
    """As bolstered resubstitution, but a misclassified sample counts in full."""
    (wrong, _), (clouds, counts) = evidence.sums(APPARENT), evidence.sums(_WHOLE)
    return evidence.pooled(np.where(wrong > 0, 1, clouds), counts)
