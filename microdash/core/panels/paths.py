"""What the panel methods share."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from microdash.core.classifiers.rules import LinearRule
from microdash.core.moderation import Prior
from microdash.core.pipeline import FinalStep, LearningSet, Rule
from microdash.core.pipeline.steps import OnGenes
from microdash.core.selection import in_turns
from microdash.core.wide import Wide, rough_moments

_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 70, 100, 150, 200, 300, 500)


def panel_sizes(most: int) -> tuple[int, ...]:
    return (*(size for size in _SIZES if size < most), most)


@dataclass
class Path(Rule):
    """A rule for each size of panel. Scores have a leading axis along the sizes."""

    centre: np.ndarray
    weights: np.ndarray  # sizes x features x classes
    offsets: np.ndarray  # sizes x classes

    def features(self, x: np.ndarray) -> np.ndarray:
        return x

    def scores(self, x: np.ndarray) -> np.ndarray:
        return (self.features(x) - self.centre) @ self.weights + self.offsets[:, None]

    def used(self, place: int) -> np.ndarray:
        """The features of one size. A rule without any keeps the first, so that there is something to measure."""
        return np.flatnonzero(self.weights[place].any(1)) if self.weights[place].any() else np.zeros(1, np.int64)

    def at(self, place: int, slope: float, shifts: np.ndarray) -> OnGenes:
        """One size's rule, with its scores multiplied and then shifted."""
        used = self.used(place)
        return OnGenes(
            used, LinearRule(self.centre[used], slope * self.weights[place, used], slope * self.offsets[place] + shifts)
        )


@dataclass(frozen=True)
class PanelMethod(FinalStep):
    """Its `train` gives a `Path` on the genes that any size needs."""

    handicap: ClassVar[float] = 0  # in standard errors, by which it must beat the others

    sizes: tuple[int, ...]
    prunes: bool = True  # whether it may drop genes from a larger solution


def shortlist(learn: LearningSet, count: int) -> tuple[np.ndarray, Prior]:
    """The best genes by moderated t, class against the rest in turn; and the prior that moderated them."""
    if "shortlist" not in learn.known:
        (_, means, squares), units = rough_moments(learn), Wide.of(learn.values).units
        freedom, within = max(len(learn.y) - learn.classes, 1), squares.sum(0) * units**2
        prior = Prior.of(within[:: len(within) // 2000 + 1] / freedom, freedom)
        apart = (means - means.mean(0))[: 1 if learn.classes == 2 else None] * units
        learn.known["shortlist"] = list(apart**2 / prior.moderated(within / freedom, freedom)), prior
    scores, prior = learn.known["shortlist"]
    return in_turns(scores, count)[0], prior
