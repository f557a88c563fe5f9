"""What training gives: a rule made of plain arrays, which can be saved without pickle."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np


@dataclass
class Rule:
    kinds: ClassVar[dict[str, type["Rule"]]] = {}
    holds_samples: ClassVar[bool] = False  # whether training samples' values can be read from it

    tuned: dict[str, float] = field(default_factory=dict, kw_only=True)  # what training chose or measured
    note: str = field(default="", kw_only=True)  # a fallback that changed the method

    def __init_subclass__(cls) -> None:
        Rule.kinds[cls.__name__] = cls

    def scores(self, x: np.ndarray) -> np.ndarray:
        """Samples by classes; the highest score is the call."""
        raise NotImplementedError

    def shares(self, scores: np.ndarray) -> np.ndarray:
        """Scores as shares of the vote, which sum to 1."""
        return scores

    def hyperplane(self) -> tuple[np.ndarray, float] | None:
        """(w, b) if this is a two-class rule that calls the second class where x @ w + b > 0."""
        return None


@dataclass
class LikelihoodRule(Rule):
    """Scores are log likelihoods, so shares are posterior probabilities under equal priors."""

    def shares(self, scores: np.ndarray) -> np.ndarray:
        odds = np.exp(scores - scores.max(1, keepdims=True))
        return odds / odds.sum(1, keepdims=True)


@dataclass
class LinearRule(LikelihoodRule):
    centre: np.ndarray
    weights: np.ndarray  # genes x classes
    offsets: np.ndarray

    def scores(self, x: np.ndarray) -> np.ndarray:
        return np.dot(x - self.centre, self.weights) + self.offsets

    def hyperplane(self) -> tuple[np.ndarray, float] | None:
        if len(self.offsets) != 2:
            return None
        normal = self.weights[:, 1] - self.weights[:, 0]
        return normal, self.offsets[1] - self.offsets[0] - self.centre @ normal


@dataclass
class OnlyClass(Rule):
    """What a learning set with a single class teaches."""

    def scores(self, x: np.ndarray) -> np.ndarray:
        return np.ones((len(x), 1))
