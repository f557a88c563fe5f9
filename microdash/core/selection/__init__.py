"""Gene selection. A criterion gives one or more rankings, which take turns to pick their best unused gene."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from microdash.core.moments import Moments
from microdash.core.registry import Registry
from microdash.limits import MAX_CLASSES

Scorer = Callable[[Moments], list[np.ndarray]]
# From a score and the classes' sizes, the BSS/WSS that a gene must have at least to reach that score.
LeastRatio = Callable[[float, np.ndarray], float]


@dataclass(frozen=True)
class Criterion:
    id: str
    title: str
    help: str
    position: int
    scores: Scorer
    classes: range  # the numbers of classes that it suits
    least_ratio: LeastRatio | None  # with it, screening can rule out most genes; without, all are scored

    def choose(self, moments: Moments, count: int) -> np.ndarray:
        """Gene positions, best first. A shorter list is the start of a longer one."""
        return self.picks(moments, count)[0]

    def picks(self, moments: Moments, count: int) -> tuple[np.ndarray, float]:
        """As `choose`, with the lowest score for which any of them was picked."""
        return in_turns(self.scores(moments), count)

    def score_of_picks(self, moments: Moments, order: np.ndarray) -> np.ndarray:
        """For genes in the order of `choose`, each one's score in the ranking whose turn picked it."""
        scores = np.array(self.scores(moments))
        return scores[np.arange(len(order)) % len(scores), order]


def in_turns(scores: list[np.ndarray], count: int) -> tuple[np.ndarray, float]:
    rankings = [best_first(own, count) for own in scores]
    if len(rankings) == 1:
        return rankings[0], float(scores[0][rankings[0][-1]])
    turns = [iter(ranking.tolist()) for ranking in rankings]
    chosen: dict[int, float] = {}
    for turn in range(len(rankings[0])):
        gene = next(gene for gene in turns[turn % len(turns)] if gene not in chosen)
        chosen[gene] = scores[turn % len(turns)][gene]
    return np.array(list(chosen)), float(min(chosen.values()))


CRITERIA: Registry[Criterion] = Registry("selection criterion", __name__)


def criterion(
    id: str, title: str, position: int, fewest: int = 2, most: int = MAX_CLASSES, least_ratio: LeastRatio | None = None
) -> Callable[[Scorer], Scorer]:
    """Register a scoring function. Its docstring is its line of help."""

    def register(scores: Scorer) -> Scorer:
        classes = range(fewest, most + 1)
        CRITERIA.add(Criterion(id, title, scores.__doc__ or "", position, scores, classes, least_ratio))
        return scores

    return register


def best_first(scores: np.ndarray, count: int) -> np.ndarray:
    """Positions of the highest scores; ties go by position."""
    if len(scores) <= 2 * count:
        return (-scores).argsort(kind="stable")[:count]
    cut = len(scores) - count
    candidates = np.flatnonzero(scores >= np.partition(scores, cut)[cut])
    return candidates[np.argsort(-scores[candidates], kind="stable")[:count]]
