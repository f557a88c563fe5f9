"""Samples whose batches go with their classes. Figures are taken within batches, where a batch tells nothing."""

from functools import cached_property

import numpy as np

from microdash.core.resampling import Design


class BatchedDesign(Design):
    batches: np.ndarray

    def __init__(self, y: np.ndarray, groups: np.ndarray, batches: np.ndarray) -> None:
        super().__init__(y, groups)
        self.batches = batches

    def on(self, rows: np.ndarray) -> "BatchedDesign":
        return BatchedDesign(self.y[rows], self.unit[rows], self.batches[rows])

    def _sizes(self, counted: np.ndarray | float = 1) -> np.ndarray:
        """A row for each batch and a column for each class."""
        sizes = np.zeros((self.batches.max() + 1, self.y.max() + 1))
        np.add.at(sizes, (self.batches, self.y), counted)
        return sizes

    @property
    def overlaps(self) -> np.ndarray:
        """For each class, how many of its samples can be set against one of another class in the same batch."""
        sizes = self._sizes()
        return np.minimum(sizes, sizes.sum(1, keepdims=True) - sizes).sum(0)

    @cached_property
    def weights(self) -> np.ndarray:
        return self._weights_among(np.ones(len(self.y), bool))

    def _weights_among(self, counted: np.ndarray) -> np.ndarray:
        """The classes of a batch weigh alike, and the batch by Mantel and Haenszel's weight: nothing for one class."""
        sizes = self._sizes(counted)
        inverse = (sizes > 0) / sizes.clip(1)
        of_batch = ((sizes > 0).sum(1) - 1).clip(0) / (inverse.sum(1) + 1e-300)
        return counted * (of_batch[:, None] * inverse)[self.batches, self.y]

    def weighed(self, mistakes: np.ndarray, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        tested = (times > 0).reshape(-1, len(self.y))
        weights = np.array([self._weights_among(own) for own in tested]).reshape(times.shape)
        return mistakes / times.clip(1) * weights, weights

    @property
    def guessing(self) -> float:
        """Of a rule that knows each sample's batch. It is less than usual only where a batch lacks some classes."""
        shares = self._sizes(self.weights)
        return float(1 - (shares / shares.sum(0).clip(1e-300)).max(1).sum() / shares.shape[1])

    def permuted(self, rng: np.random.Generator) -> "BatchedDesign":
        """Units that lie in the same batches swap labels, and then each shuffles its own within a batch."""
        y = self.y.copy()
        for units in self._alike:
            for own, other in zip(units, (units[place] for place in rng.permutation(len(units))), strict=True):
                y[own] = self.y[other if len(own) == len(other) else other[0]]
        cells = self.unit * (self.batches.max() + 1) + self.batches
        y[cells.argsort(kind="stable")] = y[np.lexsort((rng.random(len(y)), cells))]
        return BatchedDesign(y, self.unit, self.batches)

    @cached_property
    def _alike(self) -> list[list[np.ndarray]]:
        """The rows of each unit, in the order of their batches, grouped by the units that can swap."""
        order = np.lexsort((self.batches, self.unit))
        kinds: dict[tuple[bool, tuple[int, ...]], list[np.ndarray]] = {}
        for rows, is_pure in zip(np.split(order, np.bincount(self.unit).cumsum()[:-1]), self._is_pure, strict=True):
            batches = np.unique(self.batches[rows]) if is_pure else self.batches[rows]
            kinds.setdefault((is_pure, tuple(batches.tolist())), []).append(rows)
        return list(kinds.values())
