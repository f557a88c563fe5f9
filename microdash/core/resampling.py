"""Plans of learning and test sets. Every plan draws whole groups; a sample without a group is its own."""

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
        return np.unique(held, return_inverse=True)[1]

    def splits(self, count: int, test_share: float, rng: np.random.Generator, stratified: bool = True) -> np.ndarray:
        """Splits by samples: True where a sample is in the test set."""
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
        """Resamples by samples: how often each is drawn. Every sample is drawn `count` times in all."""
        draws = rng.permutation(np.arange(count * self.units) % self.units).reshape(count, self.units)
        cells = draws + self.units * np.arange(count)[:, None]
        return np.bincount(cells.ravel(), minlength=draws.size).reshape(draws.shape)[:, self.unit]

    def stratified_bootstrap(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """As `balanced_bootstrap`, with independent draws that keep the size of each stratum."""
        drawn = np.zeros((count, self.units), np.int64)
        for stratum, size in enumerate(np.bincount(self.strata)):
            drawn[:, self.strata == stratum] = rng.multinomial(size, np.full(size, 1 / size), count)
        return drawn[:, self.unit]

    def permuted(self, rng: np.random.Generator) -> "Design":
        """Units of one class swap labels with each other; a unit that holds several shuffles them within itself."""
        by_unit = np.argsort(self.unit, kind="stable")
        y = np.empty_like(self.y)
        y[by_unit] = self.y[np.lexsort((rng.random(len(y)), self.unit))]
        label = np.empty(self.units, np.int64)
        label[self.unit] = self.y
        pure = np.bincount(self.unit, self.y != label[self.unit]) == 0
        label[pure] = rng.permutation(label[pure])
        return Design(np.where(pure[self.unit], label[self.unit], y), self.unit)


def _shuffled_within(strata: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Each unit's place in `count` line-ups that go stratum by stratum, at random within each."""
    return np.argsort(np.argsort(strata + rng.random((count, len(strata))), axis=1), axis=1)


def _apportion(sizes: np.ndarray, total: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Share `total` test places among the strata, `count` times, with fractions settled by lot."""
    quota = sizes * total / sizes.sum()
    roomy = sizes >= 3  # these always give a unit to the test set and keep two to learn from
    most = np.where(roomy, sizes - 2, sizes)
    sure = np.clip(np.floor(quota), roomy, most).astype(np.int64)
    fraction = np.where(sure < most, np.maximum(quota - sure, 0), 0)
    lots = rng.random((count, len(sizes)))
    odds = fraction / (1 - fraction) * lots / (1 - lots)
    winners = np.argsort(np.argsort(-odds, axis=1), axis=1) < max(total - sure.sum(), not sure.any())
    return sure + (winners & (fraction > 0))
