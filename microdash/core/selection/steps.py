"""Choosing genes, as steps of a pipeline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from microdash.core.pipeline import LearningSet, Stage, Step, Values
from microdash.core.pipeline.steps import ChosenGenes
from microdash.core.selection import CRITERIA
from microdash.core.selection.screening import highest, ratio_ceilings
from microdash.errors import InputError

_WORTH_SCREENING = 8  # times as many genes as are wanted
_SPARE = 3  # genes beyond those wanted, with which the first exact look nearly always settles it


@dataclass(frozen=True)
class ListedGenes(Step):
    """Genes that were fixed in advance."""

    genes: tuple[int, ...]  # positions among the genes as read
    passes_on: Stage = "standard"

    def width(self, genes: int) -> int:
        return len(self.genes)

    def train(self, learn: LearningSet) -> ChosenGenes:
        columns = learn.values.columns_of(np.array(self.genes))
        if not len(columns):
            raise InputError("Without the samples that are held out, the recipe filters out every listed gene.")
        return ChosenGenes(columns, self.passes_on)


@dataclass(frozen=True)
class BestGenes(Step):
    """The best genes of the learning set by one of CRITERIA, best first."""

    count: int
    criterion: str = "bss"
    ranks_on: Stage = "standard"
    passes_on: Stage = "standard"

    def width(self, genes: int) -> int:
        return min(self.count, genes)

    def train(self, learn: LearningSet) -> ChosenGenes:
        return next(self.train_each([learn]))

    def train_each(self, sets: Sequence[LearningSet]) -> Iterator[ChosenGenes]:
        ceilings = ("ceilings", self.ranks_on)
        for values in dict.fromkeys(learn.values for learn in sets):
            waiting = [learn for learn in sets if learn.values is values and ceilings not in learn.known]
            if waiting and CRITERIA[self.criterion].least_ratio and self._is_worth_screening(values):
                for learn, own in zip(waiting, ratio_ceilings(waiting, self.ranks_on), strict=True):
                    learn.known[ceilings] = own
        for learn in sets:
            count, ranking = self.width(learn.values.shape[1]), ("ranking", self.criterion, self.ranks_on)
            if len(learn.known.get(ranking, ())) < count:  # else a longer list was asked for before
                learn.known[ranking] = self._best(learn, count, learn.known.get(ceilings))
            yield ChosenGenes(learn.known[ranking][:count], self.passes_on)

    def _is_worth_screening(self, values: Values) -> bool:
        return values.shape[1] >= _WORTH_SCREENING * (self.count + _SPARE)

    def _best(self, learn: LearningSet, count: int, ceilings: np.ndarray | None) -> np.ndarray:
        criterion = CRITERIA[self.criterion]
        if learn.classes < 2:
            return np.arange(count)
        size = count + _SPARE
        while ceilings is not None and criterion.least_ratio and 4 * size <= len(ceilings):
            shortlist, bar = highest(ceilings, size)
            moments = learn.moments_of(shortlist, self.ranks_on)
            best, weakest = criterion.picks(moments, count)
            needed = criterion.least_ratio(weakest, moments.sizes)
            rivals = 0 if needed >= bar else np.count_nonzero(ceilings >= needed)
            if rivals <= len(shortlist):
                return shortlist[best]
            size = min(int(rivals), 6 * len(shortlist))
        return criterion.choose(learn.wide_moments(self.ranks_on), count)
