"""What the panel methods share."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from microdash.core.classifiers.rules import LinearRule
from microdash.core.kernels.compiling import kernel
from microdash.core.moderation import Prior
from microdash.core.moments import Moments
from microdash.core.pipeline import FinalStep, LearningSet, Rule, Values
from microdash.core.pipeline.steps import OnGenes
from microdash.core.selection import in_turns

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


class Wide(NamedTuple):
    """All genes in single precision, a row each, centred and scaled. It serves only to shortlist genes."""

    by_gene: np.ndarray
    units: np.ndarray  # what each gene was divided by

    @classmethod
    def of(cls, values: Values) -> "Wide":
        def lay_out() -> Wide:
            by_gene, units = np.empty(values.shape[::-1], np.float32), np.empty(values.shape[1])
            for columns, x in values.blocks():
                x -= np.median(x[values.open_rows][:5], axis=0)
                units[columns] = np.maximum(np.abs(x[values.open_rows]).max(0), 1e-100)
                by_gene[columns] = (x / units[columns]).clip(-1e6, 1e6).T  # only a held-out sample can exceed 1
            return cls(by_gene, units)

        return values.memo.get("wide", lay_out) if values.memo else lay_out()


def rough_moments(learn: LearningSet) -> Moments:
    """Of the genes as `Wide` has them, in one pass."""
    if "rough moments" not in learn.known:
        members = np.zeros((learn.classes, learn.values.shape[0]), np.float32)
        np.add.at(members, (learn.y, learn.rows), 1)
        learn.known["rough moments"] = Moments(*_weighted_moments(Wide.of(learn.values).by_gene, members))
    return learn.known["rough moments"]


@kernel
def _weighted_moments(by_gene: np.ndarray, members: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    sizes = np.array([np.float64(own.sum()) for own in members])
    means, squares = np.empty((len(members), len(by_gene))), np.empty((len(members), len(by_gene)))
    for g in range(len(by_gene)):
        for k in range(len(members)):
            total = square = np.float32(0)
            for i in range(by_gene.shape[1]):
                weighted = members[k, i] * by_gene[g, i]
                total, square = total + weighted, square + weighted * by_gene[g, i]
            means[k, g], squares[k, g] = total / sizes[k], max(square - total * (total / sizes[k]), 0.0)
    return sizes, means, squares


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
