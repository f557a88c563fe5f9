"""Plans of learning and test sets. Every plan draws whole groups; a sample without a group is its own."""

from copy import copy
from functools import cached_property

import numpy as np


class Design:
    """Labels and groups, from which plans are drawn."""

    def __init__(self, y: np.ndarray, groups: np.ndarray) -> None:
        self.y = y
        self.unit = np.unique(groups, return_inverse=True)[1]  # of each sample, counted from 0
        self.units = int(self.unit.max()) + 1

    @cached_property
    def strata(self) -> np.ndarray:
        """Of each unit. Units that hold the same classes share a stratum, so matched pairs form their own."""
        held = np.zeros(self.units, np.int64)
        np.bitwise_or.at(held, self.unit, 1 << self.y)
        return np.searchsorted(sorted(set(held.tolist())), held)

    def splits(self, count: int, test_share: float, rng: np.random.Generator, stratified: bool = True) -> np.ndarray:
        """A row for each split and a column for each sample: True where it is in the test set."""
        strata = self.strata if stratified else np.zeros(self.units, np.int64)
        sizes = np.bincount(strata)
        tested = _apportion(sizes, min(max(round(self.units * test_share), 1), self.units - 1), count, rng)
        places = _shuffled_within(strata, count, rng) - (sizes.cumsum() - sizes)[strata]
        return (places < tested[:, strata])[:, self.unit]

    def folds(self, count: int, rng: np.random.Generator, repeats: int = 1) -> np.ndarray:
        """Stratified cross-validation, in the form of `splits`."""
        count = min(count, self.units)
        fold = _shuffled_within(self.strata, repeats, rng)[:, self.unit] % count
        return (fold[:, None] == np.arange(count)[:, None]).reshape(-1, len(self.y))

    def leave_one_out(self) -> np.ndarray:
        return self.unit == np.arange(self.units)[:, None]

    def balanced_bootstrap(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """A row for each resample: how often it draws each sample. Every sample is drawn `count` times in all."""
        draws = rng.permutation(np.arange(count * self.units) % self.units).reshape(count, self.units)
        return _times_drawn(draws)[:, self.unit]

    def stratified_bootstrap(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """As `balanced_bootstrap`, with independent draws that keep the size of each stratum."""
        drawn = np.zeros((count, self.units), np.int64)
        for stratum, size in enumerate(np.bincount(self.strata)):
            drawn[:, self.strata == stratum] = _times_drawn(rng.integers(size, size=(count, size)))
        return drawn[:, self.unit]

    def permuted(self, rng: np.random.Generator) -> "Design":
        """Units of one class swap labels with each other; a unit that holds several shuffles them within itself."""
        label = np.empty(self.units, np.int64)
        label[self.unit] = self.y
        label[self._is_pure] = rng.permutation(label[self._is_pure])
        y, mixed = label[self.unit], np.flatnonzero(~self._is_pure[self.unit])
        if len(mixed):
            units = self.unit[mixed]
            y[mixed[units.argsort(kind="stable")]] = self.y[mixed[np.lexsort((rng.random(len(mixed)), units))]]
        permuted = copy(self)
        permuted.y = y
        vars(permuted).pop("strata", None)
        return permuted

    @cached_property
    def _is_pure(self) -> np.ndarray:
        """Of each unit: whether it holds a single class."""
        label = np.empty(self.units, np.int64)
        label[self.unit] = self.y
        return np.bincount(self.unit, self.y != label[self.unit]) == 0


def _times_drawn(draws: np.ndarray) -> np.ndarray:
    """How often each row holds each of the numbers from 0 up to its length."""
    cells = draws + draws.shape[1] * np.arange(len(draws))[:, None]
    return np.bincount(cells.ravel(), minlength=draws.size).reshape(draws.shape)


def _shuffled_within(strata: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each unit's place in `count` line-ups that go stratum by stratum, at random within each."""
    places = np.empty((count, len(strata)), np.int64)
    places[np.arange(count)[:, None], (strata + rng.random(places.shape)).argsort(1)] = np.arange(len(strata))
    return places


def _apportion(sizes: np.ndarray, total: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Share `total` test places among the strata, `count` times, with fractions settled by lot."""
    quota = sizes * total / sizes.sum()
    roomy = sizes >= 3  # these always give a unit to the test set and keep two to learn from
    most = np.where(roomy, sizes - 2, sizes)
    sure = np.minimum(np.maximum(quota.astype(np.int64), roomy), most)
    fraction = np.where(sure < most, np.maximum(quota - sure, 0), 0)
    lots = rng.random((count, len(sizes)))
    odds = fraction / (1 - fraction) * lots / (1 - lots)
    winners = (-odds).argsort(1).argsort(1) < max(total - sure.sum(), not sure.any())
    return sure + (winners & (fraction > 0))
