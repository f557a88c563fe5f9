"""Rules that several classifiers give."""

from dataclasses import dataclass

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.pipeline import Rule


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


@dataclass
class LikelihoodRule(Rule):
    """Scores are log likelihoods, so shares are posterior probabilities under equal priors."""

    def shares(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores)


@dataclass
class LinearRule(LikelihoodRule):
    kind = "linear"

    centre: np.ndarray
    weights: np.ndarray  # genes x classes
    offsets: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        return _linear_scores(x, self.centre, np.ascontiguousarray(self.weights.T), self.offsets)

    def hyperplane(self) -> tuple[np.ndarray, float] | None:
        if len(self.offsets) != 2:
            return None
        normal = self.weights[:, 1] - self.weights[:, 0]
        return normal, self.offsets[1] - self.offsets[0] - self.centre @ normal


@kernel
def _linear_scores(x: np.ndarray, centre: np.ndarray, weights: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    scores = np.empty((len(x), len(weights)))
    for i in range(len(x)):
        for k in range(len(weights)):
            total = 0.0
            for g in range(len(centre)):
                total += (x[i, g] - centre[g]) * weights[k, g]
            scores[i, k] = total + offsets[k]
    return scores
