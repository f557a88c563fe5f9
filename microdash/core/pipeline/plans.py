"""Which samples are learned and which are tested, split by split."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from microdash.core.randomness import generator
from microdash.core.resampling import Design


@dataclass(frozen=True, eq=False)
class Plan:
    """Every array has a row for each split and, but for the seeds, a column for each sample."""

    learned: np.ndarray  # how often each sample is in the learning set
    tested: np.ndarray  # a mask
    seeds: np.ndarray  # of the classifiers: one column for all, or one for each pipeline
    labels: np.ndarray | None = None  # in place of the samples' own
    apart: bool = False  # whether even the steps that see no label are trained on each learning set alone

    @classmethod
    def testing(cls, tested: np.ndarray, seed: int) -> "Plan":
        """Each split learns from all samples that it does not test."""
        return cls(~tested, tested, seed + np.arange(len(tested))[:, None])

    @classmethod
    def on_all(cls, samples: int, seed: int) -> "Plan":
        """One split that learns from all samples, and calls those same samples."""
        everyone = np.ones((1, samples), bool)
        return cls(everyone, everyone, np.array([[seed]]))

    @classmethod
    def random_splits(
        cls, design: Design, count: int, seed: int, test_share: float = 1 / 3, stratified: bool = True
    ) -> "Plan":
        """With the design's labels, whatever the samples' own are."""
        plan = cls.testing(design.splits(count, test_share, np.random.default_rng(seed), stratified), seed)
        return cls(plan.learned, plan.tested, plan.seeds, np.broadcast_to(design.y, plan.tested.shape))

    @classmethod
    def joined(cls, plans: Sequence["Plan"]) -> "Plan":
        """One after the other. All must bring their labels."""
        parts = ("learned", "tested", "seeds", "labels")
        return cls(**{name: np.concatenate([getattr(plan, name) for plan in plans]) for name in parts}, apart=False)

    def __len__(self) -> int:
        return len(self.learned)

    def __getitem__(self, splits: slice | range) -> "Plan":
        part = slice(splits.start, splits.stop)
        labels = None if self.labels is None else self.labels[part]
        return Plan(self.learned[part], self.tested[part], self.seeds[part], labels, self.apart)


def shuffled(design: Design, seed: int) -> Design:
    """The same groups with permuted labels."""
    return design.permuted(generator(seed, "labels"))
