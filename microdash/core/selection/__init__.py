"""Gene selection. A criterion gives one or more rankings, which take turns to pick their best unused gene."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from microdash.core.moments import Moments
from microdash.core.registry import Registry
from microdash.limits import MAX_CLASSES

Scorer = Callable[[Moments], list[np.ndarray]]


@dataclass(frozen=True)
class Criterion:
    id: str
    title: str
    help: str
    position: int
    scores: Scorer
    classes: range  # the numbers of classes that it suits

    def choose(self, moments: Moments, count: int) -> np.ndarray:
        """Gene positions, best first. A shorter list is the start of a longer one."""
        rankings = [best_first(scores, count) for scores in self.scores(moments)]
        if len(rankings) == 1:
            return rankings[0]
        turns = [iter(ranking.tolist()) for ranking in rankings]
        chosen: dict[int, None] = {}
        for turn in range(len(rankings[0])):
            chosen[next(gene for gene in turns[turn % len(turns)] if gene not in chosen)] = None
        return np.array(list(chosen))


CRITERIA: Registry[Criterion] = Registry("selection criterion", __name__)


def criterion(
    id: str, title: str, position: int, fewest: int = 2, most: int = MAX_CLASSES
) -> Callable[[Scorer], Scorer]:
    """Register a scoring function. Its docstring is its line of help."""

    def register(scores: Scorer) -> Scorer:
        CRITERIA.add(Criterion(id, title, scores.__doc__ or "", position, scores, range(fewest, most + 1)))
        return scores

    return register


def best_first(scores: np.ndarray, count: int) -> np.ndarray:
    """Positions of the highest scores; ties go by position."""
    cut = max(len(scores) - count, 0)
    candidates = np.flatnonzero(scores >= np.partition(scores, cut)[cut])
    return candidates[np.argsort(-scores[candidates], kind="stable")[:count]]
