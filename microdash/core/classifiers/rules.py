"""Rules that several classifiers give."""

from dataclasses import dataclass

import numpy as np

from microdash.core.calibration import softmax
from microdash.core.kernels.compiling import kernel
from microdash.core.pipeline import Rule


@dataclass
class LikelihoodRule(Rule):
    """Scores are log likelihoods, so shares are posterior probabilities under equal priors."""

    has_equal_priors = True

    def shares(self, scores: np.ndarray) -> np.ndarray:
        return softmax(scores)

    def evidence(self, scores: np.ndarray) -> np.ndarray:
        """Quadratic scores have long tails, which would set the slope for all other samples."""
        return np.arcsinh((scores - scores.max(1, keepdims=True)) / 4)


@dataclass
class LinearRule(LikelihoodRule):
    kind = "linear"

    centre: np.ndarray
    weights: np.ndarray  # genes x classes
    offsets: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        return _linear_scores(x, self.centre, np.ascontiguousarray(self.weights.T), self.offsets)

    def evidence(self, scores: np.ndarray) -> np.ndarray:
        return scores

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
