"""Plans of learning and test sets. Every plan draws whole groups; a sample without a group is its own."""

from copy import copy
from functools import cached_property

import numpy as np

from microdash.core.kernels.compiling import kernel


class Design:
    """Labels and groups, from which plans are drawn."""

    batches: np.ndarray | None = None  # within which figures are taken

    def __init__(self, y: np.ndarray, groups: np.ndarray) -> None:
        self.y = y
        self.unit = np.unique(groups, return_inverse=True)[1]  # of each sample, counted from 0
        self.units = int(self.unit.max()) + 1

    @cached_property
    def weights(self) -> np.ndarray:
        """Of each sample among those of its class."""
        return np.ones(len(self.y))

    def weighed(self, mistakes: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's mistakes and tests, along the last axis, as they count toward a balanced error."""
        return mistakes, times

    @property
    def guessing(self) -> float:
        """The balanced error of a rule that has learned nothing of the classes."""
        return 1 - 1 / (int(self.y.max()) + 1)

    def on(self, rows: np.ndarray) -> "Design":
        return Design(self.y[rows], self.unit[rows])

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
        total = min(max(round(self.units * test_share), 1), self.units - 1)
        tested = _apportion(sizes, total, rng.random((count, len(sizes))))
        # Lots line the units up stratum by stratum, and the first few of each stratum are tested.
        lots = np.full((count, self.units + 1), np.inf)
        lots[:, :-1] = strata + rng.random((count, self.units))
        first_spared = np.sort(lots)[np.arange(count)[:, None], sizes.cumsum() - sizes + tested]
        return (lots[:, :-1] < first_spared.take(strata, axis=1)).take(self.unit, axis=1)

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


@kernel
def _apportion(sizes: np.ndarray, total: int, lots: np.ndarray) -> np.ndarray:
    """Share `total` test places among the strata, once for each row of `lots`, which settle the fractions."""
    places, odds = np.empty(lots.shape, np.int64), np.zeros(len(sizes))
    for row in range(len(lots)):
        given = 0
        for s in range(len(sizes)):
            quota, roomy = sizes[s] * total / sizes.sum(), sizes[s] >= 3
            most = sizes[s] - 2 * roomy  # a roomy stratum always gives a unit to the test set, and keeps two
            places[row, s] = sure = min(max(int(quota), int(roomy)), most)
            fraction = max(quota - sure, 0) if sure < most else 0.0
            odds[s], given = fraction / (1 - fraction) * lots[row, s] / (1 - lots[row, s]), given + sure
        for _ in range(max(total - given, int(given == 0))):
            winner = odds.argmax()
            places[row, winner] += odds[winner] > 0
            odds[winner] = 0
    return places
