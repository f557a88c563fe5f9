"""Discriminant rules for Gaussian classes, all with equal priors."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from microdash.core.classifiers.base import Classifier
from microdash.core.classifiers.rules import LikelihoodRule, LinearRule
from microdash.core.kernels.compiling import kernel
from microdash.core.pipeline import LearningSet

FAMILY = "Discriminant analysis"
FLOORED = "A gene did not vary in some learning sets; its variance was raised to 1e-7 of the smallest other one."
TRUNCATED = "The within-class covariance was singular in some learning sets, so Fisher LDA inverted only part of it."
SHRUNK = "A class's covariance was singular in some learning sets, so QDA shrank it halfway toward its diagonal."
STEADY = 1e-9  # of the squared distance between its class means: the variance given to a gene that has none
_SMALLEST_SINGULAR_VALUE = 1e-4


def floored(variances: np.ndarray) -> tuple[np.ndarray, str]:
    if np.count_nonzero(variances) == variances.size:
        return variances, ""
    smallest = variances[variances > 0].min() if variances.any() else 1.0
    return np.maximum(variances, 1e-7 * smallest), FLOORED


def nearest_mean_rule(centre: np.ndarray, offsets: np.ndarray, weights: np.ndarray, note: str = "") -> LinearRule:
    """`offsets` are the class means less `centre`; `weights` are those times the inverse covariance."""
    return LinearRule(centre, weights.T, -0.5 * np.vecdot(offsets, weights), note=note)


def _whitener(residuals: np.ndarray) -> np.ndarray | None:
    """The inverse Cholesky factor of the residuals' cross-product. None if that may be close to singular."""
    if residuals.shape[0] <= residuals.shape[1]:
        return None
    factor, failed = lapack.dpotrf(np.dot(residuals.T, residuals), lower=True)
    if failed:
        return None
    inverse, _ = lapack.dtrtri(factor, lower=True)
    return inverse if np.vdot(inverse, inverse) < _SMALLEST_SINGULAR_VALUE**-2 else None


class FisherLDA(Classifier):
    """Linear, with the genes' full covariance; needs far fewer genes than samples."""

    id, title, family, position, effort = "flda", "Fisher LDA", FAMILY, 10, 8

    def train(self, learn: LearningSet) -> LinearRule:
        _, means, squares = learn.moments()
        lengths = np.sqrt(squares.sum(0))
        is_steady = lengths == 0  # within each class
        lengths[is_steady] = 1
        residuals = (learn.x - means[learn.y]) / lengths
        whitener, note = _whitener(residuals), ""
        if whitener is None:
            whitener = self._truncated_whitener(residuals)
            note = TRUNCATED if len(whitener) < len(lengths) else ""
        whitener = whitener / lengths
        offsets = means - means[0]
        freedom = max(len(learn.y) - learn.classes, 1)
        weights = np.dot(np.dot(offsets, whitener.T), whitener) * freedom
        if is_steady.any() and offsets[:, is_steady].any():  # an on/off marker, which inverting in part would lose
            weights[:, is_steady] = offsets[:, is_steady] / (STEADY * np.ptp(means[:, is_steady], axis=0) ** 2 + 1e-300)
        return nearest_mean_rule(means[0], offsets, weights, note)

    @staticmethod
    def _truncated_whitener(residuals: np.ndarray) -> np.ndarray:
        # The SVD's right half, from the smaller of the two cross-products.
        wide = residuals.shape[0] < residuals.shape[1]
        squares, vectors = np.linalg.eigh(residuals @ residuals.T if wide else residuals.T @ residuals)
        kept = squares > _SMALLEST_SINGULAR_VALUE**2
        squares, vectors = squares[kept, None], vectors[:, kept].T
        return vectors @ residuals / squares if wide else vectors / np.sqrt(squares)


class DiagonalLDA(Classifier):
    """Linear, ignoring correlations between genes; hard to beat when samples are few."""

    id, title, family, position = "dlda", "Diagonal LDA", FAMILY, 20

    def train(self, learn: LearningSet) -> LinearRule:
        moments = learn.moments()
        variances, note = floored(moments.pooled_variance())
        weights, offsets = _diagonal_discriminants(moments.means, variances)
        return LinearRule(moments.means[0], weights.T, offsets, note=note)


@kernel
def _diagonal_discriminants(means: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights and offsets of `nearest_mean_rule` in one call, since a verdict trains this rule 10,000 times."""
    weights, offsets = np.empty(means.shape), np.zeros(len(means))
    for k in range(len(means)):
        for g in range(len(variances)):
            weights[k, g] = (means[k, g] - means[0, g]) / variances[g]
            offsets[k] -= 0.5 * weights[k, g] * (means[k, g] - means[0, g])
    return weights, offsets


class NearestMean(Classifier):
    """Calls the class whose mean is closest; the simplest rule there is."""

    id, title, family, position = "nmc", "Nearest mean", FAMILY, 120

    def train(self, learn: LearningSet) -> LinearRule:
        moments = learn.moments()
        offsets = moments.means - moments.means[0]
        return nearest_mean_rule(moments.means[0], offsets, offsets / (moments.pooled_variance().mean() or 1))


@dataclass
class DiagonalQuadraticRule(LikelihoodRule):
    kind = "diagonal quadratic"

    means: np.ndarray
    variances: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        return -0.5 * (_weighted_distances(x, self.means, 1 / self.variances) + np.log(self.variances).sum(1))


@kernel
def _weighted_distances(x: np.ndarray, means: np.ndarray, weights: np.ndarray) -> np.ndarray:
    distances = np.empty((len(x), len(means)))
    for i in range(len(x)):
        for k in range(len(means)):
            total = 0.0
            for g in range(x.shape[1]):
                total += (x[i, g] - means[k, g]) ** 2 * weights[k, g]
            distances[i, k] = total
    return distances


class DiagonalQDA(Classifier):
    """As diagonal LDA, but each class has its own variances."""

    id, title, family, position = "dqda", "Diagonal QDA", FAMILY, 30

    def train(self, learn: LearningSet) -> DiagonalQuadraticRule:
        moments = learn.moments()
        variances, note = floored(moments.class_variances())
        return DiagonalQuadraticRule(moments.means, variances, note=note)


@dataclass
class QuadraticRule(LikelihoodRule):
    kind = "quadratic"

    means: np.ndarray
    whiteners: np.ndarray  # classes x genes x genes, triangular

    def scores(self, x: np.ndarray) -> np.ndarray:
        whitened = ((x - mean) @ whitener.T for mean, whitener in zip(self.means, self.whiteners, strict=True))
        distances = np.array([np.vecdot(white, white) for white in whitened])
        return np.log(self.whiteners.diagonal(0, 1, 2)).sum(1) - 0.5 * distances.T


class QDA(Classifier):
    """Each class has its own full covariance; needs many samples for each gene."""

    id, title, family, position, effort = "qda", "QDA", FAMILY, 130, 15

    def memory(self, samples: int, genes: int, classes: int) -> float:
        # The loop still holds one split's rule while it trains the next.
        return super().memory(samples, genes, classes) + 8.0 * (2 * classes + 4) * genes**2

    def train(self, learn: LearningSet) -> QuadraticRule:
        moments = learn.moments()
        variances, note = floored(moments.class_variances())
        whiteners = np.empty((learn.classes, *2 * learn.x.shape[1:]))
        for k, deviations in enumerate(np.sqrt(variances)):
            scale = deviations * np.sqrt(max(moments.sizes[k] - 1, 1))
            residuals = (learn.x[learn.y == k] - moments.means[k]) / scale
            whitener = _whitener(residuals)
            if whitener is None:
                correlations = residuals.T @ residuals / 2
                np.fill_diagonal(correlations, 1)
                whitener, note = lapack.dtrtri(lapack.dpotrf(correlations, lower=True)[0], lower=True)[0], SHRUNK
            whiteners[k] = whitener / deviations
        return QuadraticRule(moments.means, whiteners, note=note)
