"""Nearest shrunken centroids (PAM)."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from microdash.core.classifiers.base import Classifier
from microdash.core.classifiers.discriminant import FAMILY, floored, nearest_mean_rule
from microdash.core.classifiers.rules import LinearRule
from microdash.core.pipeline import LearningSet, Rule
from microdash.core.pipeline.steps import OnGenes
from microdash.core.pipeline.tuning import Tunable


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
        self.largest = float(np.abs(self.t).max())

    def offsets(self, shares: np.ndarray) -> np.ndarray:
        """For each share of the largest t that is shrunk away: the class means, less the overall mean."""
        limit = self.largest * shares[:, None, None]
        return (self.t - np.clip(self.t, -limit, limit)) * self.errors


@dataclass
class _EveryShrinkage(Rule):
    centroids: _Centroids
    grid: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        offsets = self.centroids.offsets(self.grid)
        weights = offsets / self.centroids.variances
        return (x - self.centroids.centre) @ weights.mT - 0.5 * np.vecdot(offsets, weights)[:, None]


class ShrunkenCentroids(Classifier, Tunable):
    """Diagonal LDA whose class means shrink toward each other, by a tuned amount (PAM)."""

    id, title, family, position, effort = "pam", "Shrunken centroids", FAMILY, 190, 10
    tunes, grid = "shrinkage", tuple(step / 20 for step in reversed(range(20)))  # so the fewest genes win a tie

    def __init__(self, shrinkage: float | Literal["cv"] = "cv", random_state: int | None = None) -> None:
        """`shrinkage` is a share of the largest t statistic, which would leave no gene."""
        self.shrinkage, self.random_state = shrinkage, random_state

    def train(self, learn: LearningSet) -> LinearRule:
        centroids = _Centroids(learn)
        offsets = centroids.offsets(np.array([self.shrinkage]))[0]
        rule = nearest_mean_rule(centroids.centre, offsets, offsets / centroids.variances, centroids.note)
        rule.tuned["shrinkage"] = float(self.shrinkage) * centroids.largest
        return rule

    def train_grid(self, learn: LearningSet) -> Rule:
        return _EveryShrinkage(_Centroids(learn), np.array(self.grid))


class ShrunkenCentroidsOnAll(ShrunkenCentroids):
    """As PAM was published: the shrinkage alone decides which of all genes stay."""

    id, title, position, effort, chooses_genes = "pam_all", "Shrunken centroids, all genes", 195, 300, True

    def train(self, learn: LearningSet) -> OnGenes:  # type: ignore[override]
        rule = super().train(learn)
        kept = np.flatnonzero(rule.weights.any(1)) if rule.weights.any() else np.zeros(1, np.int64)
        return OnGenes(kept, replace(rule, centre=rule.centre[kept], weights=rule.weights[kept]))
