"""The weighted gene vote of Golub et al."""

from dataclasses import dataclass

import numpy as np

from microdash.core.classifiers.base import Classifier
from microdash.core.classifiers.discriminant import FAMILY, floored
from microdash.core.pipeline import LearningSet, Rule

WEAK_PREDICTION = 0.3


def prediction_strength(vote: np.ndarray) -> np.ndarray:
    """The margin of victory, from the winner's share of the vote."""
    return 2 * vote - 1


@dataclass
class GeneVoteRule(Rule):
    kind = "gene vote"
    has_equal_priors = True

    weights: np.ndarray  # positive where high values speak for the first class
    midpoints: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        votes = self.weights * (x - self.midpoints)
        margin = votes.sum(1) / np.maximum(np.abs(votes).sum(1), 1e-300)
        return 0.5 + margin[:, None] * (0.5, -0.5)

    def hyperplane(self) -> tuple[np.ndarray, float]:
        return -self.weights, self.weights @ self.midpoints


class GolubVote(Classifier):
    """Each gene votes with its signal-to-noise ratio as weight; two classes."""

    id, title, family, position, effort = "golub", "Golub's vote", FAMILY, 40, 2
    two_classes_only = True
    selection, selects_on, trains_on = "snr", "unlogged", "logged"

    def train(self, learn: LearningSet) -> GeneVoteRule:
        moments = learn.moments()
        (first, second), (size, other_size) = moments.means, moments.sizes
        noise, note = floored(np.sqrt(moments.class_variances()).sum(0))
        # Genes are standardised by the learning set before they vote.
        total_squares = moments.squares.sum(0) + (first - second) ** 2 * (size * other_size / len(learn.y))
        deviations = np.sqrt(floored(total_squares)[0] / (len(learn.y) - 1))
        return GeneVoteRule((first - second) / noise / deviations, (first + second) / 2, note=note)
