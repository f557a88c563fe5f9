"""Nearest shrunken centroids (PAM)."""

import numpy as np

from microdash.core.classifiers.base import Classifier, LearningSet
from microdash.core.classifiers.discriminant import FAMILY, floored, nearest_mean_rule
from microdash.core.classifiers.rules import LinearRule

_CANDIDATES = 20


class _Centroids:
    def __init__(self, learn: LearningSet) -> None:
        moments = learn.moments()
        variances, self.note = floored(moments.pooled_variance())
        deviations = np.sqrt(variances)
        deviations += np.sort(deviations)[len(deviations) // 2]  # the median guards against tiny variances
        self.variances = deviations**2
        self.centre = moments.sizes @ moments.means / len(learn.y)
        self.errors = np.sqrt(1 / moments.sizes - 1 / len(learn.y))[:, None] * deviations
        self.t = (moments.means - self.centre) / self.errors

    def offsets(self, shrinkages: np.ndarray) -> np.ndarray:
        """Shrinkages by classes by genes."""
        limit = shrinkages[:, None, None]
        return (self.t - np.clip(self.t, -limit, limit)) * self.errors

    def calls(self, shrinkages: np.ndarray, x: np.ndarray) -> np.ndarray:
        offsets = self.offsets(shrinkages)
        weights = offsets / self.variances
        return (weights @ (x - self.centre).T - 0.5 * np.vecdot(offsets, weights)[..., None]).argmax(1)


class ShrunkenCentroids(Classifier):
    """Diagonal LDA whose class means shrink toward each other, by a tuned amount (PAM)."""

    id, title, family, position, effort = "pam", "Shrunken centroids", FAMILY, 190, 40

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def train(self, learn: LearningSet) -> LinearRule:
        centroids = _Centroids(learn)
        # Strongest first, so that the fewest genes win among equals.
        shrinkages = np.abs(centroids.t).max() * np.arange(_CANDIDATES)[::-1] / _CANDIDATES
        best = learn.tuning_errors(lambda inner, x: _Centroids(inner).calls(shrinkages, x)).argmin()
        offsets = centroids.offsets(shrinkages[[best]])[0]
        rule = nearest_mean_rule(centroids.centre, offsets, offsets / centroids.variances, centroids.note)
        rule.tuned["shrinkage"] = shrinkages[best]
        return rule
