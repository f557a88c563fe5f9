"""The parts of a pipeline. Training a `Step` gives a `Transform`, and training the `FinalStep` gives a `Rule`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np

from microdash.core.pipeline.learning_set import LearningSet
from microdash.core.pipeline.values import Stage, Values
from microdash.core.storable import Storable


class Transform(Storable):
    """What a step learned. It treats each sample on its own, so it applies to any samples."""

    def apply(self, values: Values) -> Values:
        raise NotImplementedError

    def for_new_samples(self, learn: LearningSet, genes: np.ndarray) -> Self:
        """Add what only samples from elsewhere need. `learn` is what this gave, and `genes` are the rule's."""
        return self


@dataclass(frozen=True)
class ChosenGenes(Transform):
    kind = "genes"

    columns: np.ndarray
    stage: Stage  # at which their values go on

    def apply(self, values: Values) -> Values:
        return Values(values.take(self.columns, self.stage), values.genes[self.columns])


class Step:
    """Subclasses are frozen dataclasses: pipelines that start with equal steps share that work."""

    def train(self, learn: LearningSet) -> Transform:
        raise NotImplementedError

    def train_each(self, sets: Sequence[LearningSet]) -> Iterable[Transform]:
        """For a step to override if it is faster on many learning sets at once."""
        return map(self.train, sets)

    def width(self, genes: int) -> int:
        """The most columns that it makes of this many."""
        return genes


class SharedStep(Step):
    """A step that sees no label. At the start of a pipeline it is trained once, for all random splits."""

    def train_on_rows(self, values: Values, rows: np.ndarray) -> tuple[Transform, Values]:
        """What it learned from `rows`, and what that makes of all of `values`."""
        raise NotImplementedError

    def variant_for(self, learn: LearningSet) -> "SharedStep":
        """From what it made of a learning set, it may name a variant of itself for that set, which is shared too."""
        return self

    def train(self, learn: LearningSet) -> Transform:
        return self.train_on_rows(learn.values, np.unique(learn.rows))[0]


@dataclass
class Rule(Storable):
    """What a classifier learned."""

    holds_samples: ClassVar[bool] = False  # whether training samples' values can be read from it
    has_equal_priors: ClassVar[bool] = False

    tuned: dict[str, float] = field(default_factory=dict, kw_only=True)  # what training chose or measured
    note: str = field(default="", kw_only=True)  # a fallback that changed the method
    workings: Any = field(default=None, kw_only=True, compare=False)  # how training went, for a study; never saved

    def scores(self, x: np.ndarray) -> np.ndarray:
        """A row for each sample and a column for each class. The highest score is the call."""
        raise NotImplementedError

    def shares(self, scores: np.ndarray) -> np.ndarray:
        """Scores as shares of the vote, which sum to 1."""
        return scores

    def evidence(self, scores: np.ndarray) -> np.ndarray:
        """Scores on a scale like that of log odds, for calibration."""
        return np.log(scores.clip(0) + 0.03)

    def hyperplane(self) -> tuple[np.ndarray, float] | None:
        """(w, b) if this is a two-class rule that calls the second class where x @ w + b > 0."""
        return None


@dataclass
class OnlyClass(Rule):
    """What a learning set with a single class teaches."""

    kind = "only class"

    def scores(self, x: np.ndarray) -> np.ndarray:
        return np.ones((len(x), 1))


@dataclass
class OnGenes(Rule):
    """From a classifier that chose its own genes. The pipeline makes that choice a transform before the rule."""

    columns: np.ndarray
    rule: Rule


class FinalStep:
    """The classifier, as a pipeline sees it. It only ever gets learning sets with two classes or more."""

    id: ClassVar[str]
    title: ClassVar[str]
    effort: ClassVar[float] = 1  # roughly, in fits of DLDA; sets how many fits make a chunk of work

    def train(self, learn: LearningSet) -> Rule:
        raise NotImplementedError

    def train_each(self, sets: Sequence[LearningSet]) -> Iterable[Rule]:
        """For a classifier to override if it is faster on many learning sets at once."""
        return map(self.train, sets)

    def memory(self, samples: int, genes: int, classes: int) -> float:
        """Roughly the most bytes that one fit takes."""
        return 8 * 8.0 * samples * genes
