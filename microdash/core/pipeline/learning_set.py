"""What a step is trained on."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from microdash.core.moments import Moments, class_moments
from microdash.core.pipeline.values import CELLS_IN_A_BLOCK, Stage, Values
from microdash.core.turns import out_of_turn

if TYPE_CHECKING:
    from microdash.core.pipeline.steps import Transform


@dataclass(eq=False, slots=True)
class LearningSet:
    """Some rows of `values` with their labels. It knows the label of no other sample.

    The values of all samples travel along, so that nothing is copied; a step learns from `x`, which is `rows` of them.
    """

    values: Values
    rows: np.ndarray  # a bootstrap repeats some
    y: np.ndarray  # counted from 0, with no number left out
    present: np.ndarray  # the study's number for each class of `y`
    groups: np.ndarray  # a patient's samples and a bootstrap's copies share a number
    seed: int = 0
    transforms: tuple["Transform", ...] = ()  # what earlier steps learned; together they gave `values`
    known: dict[Hashable, Any] = field(default_factory=dict)  # what one pipeline worked out and the next can use

    @classmethod
    def of(cls, values: Values, rows: np.ndarray, y: np.ndarray, groups: np.ndarray) -> "LearningSet":
        """`y` and `groups` are those of `rows`, and `y` may lack some of the study's classes."""
        sizes = np.bincount(y)
        present = sizes.nonzero()[0]
        return cls(values, rows, y if len(present) == len(sizes) else np.searchsorted(present, y), present, groups)

    @property
    def classes(self) -> int:
        return len(self.present)

    @property
    def x(self) -> np.ndarray:
        """A row for each learning sample, in double precision and C order."""
        if "x" not in self.known:
            self.known["x"] = self.values.standard.take(self.rows, axis=0)
        return self.known["x"]

    def moments(self) -> Moments:
        if "moments" not in self.known:
            self.known["moments"] = class_moments(self.values.standard, self.y, len(self.present), self.rows)
        return self.known["moments"]

    def moments_of(self, columns: np.ndarray, stage: Stage = "standard") -> Moments:
        return class_moments(self.values.take(columns, stage), self.y, len(self.present), self.rows)

    def wide_moments(self, stage: Stage = "standard") -> Moments:
        """As `moments`, without a copy of a wide matrix."""
        if self.values.matrix.size <= CELLS_IN_A_BLOCK:
            return self.moments_of(np.arange(self.values.shape[1]), stage)
        with out_of_turn():
            parts = [class_moments(block, self.y, self.classes, self.rows) for _, block in self.values.blocks(stage)]
        sizes, means, squares = zip(*parts, strict=True)
        return Moments(sizes[0], np.hstack(means), np.hstack(squares))

    def after(self, transform: "Transform", values: Values) -> "LearningSet":
        return LearningSet(
            values, self.rows, self.y, self.present, self.groups, self.seed, (*self.transforms, transform)
        )

    def seeded(self, seed: int) -> "LearningSet":
        return LearningSet(self.values, self.rows, self.y, self.present, self.groups, seed, self.transforms, self.known)
