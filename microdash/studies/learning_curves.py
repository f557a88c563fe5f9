"""The error at several sizes of learning set, on a user's samples. The verdict and a simulation both draw it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from microdash.core.extrapolation import extrapolated
from microdash.core.metrics import Interval, balanced_error, count_mistakes
from microdash.core.pipeline import Pipeline, Plan, Samples, calls_on
from microdash.core.randomness import generator, seeds
from microdash.core.resampling import Design
from microdash.studies.framework.resources import split_seconds
from microdash.studies.framework.study import Part, Study

_DRAWN_TOGETHER = 25


def learning_sizes(design: Design) -> np.ndarray:
    """From about three independent samples a class up to nine tenths of the data."""
    samples, classes = len(design.y), design.y.max() + 1
    largest = min(0.9 * samples, samples - classes)
    smallest = min(max(3 * classes * samples / design.units, 0.15 * samples), largest)
    return np.unique(np.linspace(smallest, largest, 7).astype(int))


class LearningCurves:
    """Adds its chunks to a study: `draws` learning sets of each size, each tested on all other samples."""

    def __init__(
        self,
        study: Study[Any],
        pipelines: Sequence[Pipeline],
        samples: Samples,
        wanted: np.ndarray,
        draws: int | np.ndarray,
        stratified: bool = True,
    ) -> None:
        self.pipelines, self.samples, self.design = pipelines, samples, samples.design
        self.seed, self.stratified = study.spec.seed, stratified
        # Strata and patients can rule a size out, so each is stated as it comes out, and drawn once.
        drawn = [round(self._plan(size, 200, 0).learned.sum(1).mean()) for size in wanted.tolist()]
        self.sizes, firsts = np.unique(drawn, return_index=True)
        seconds = _DRAWN_TOGETHER * split_seconds(pipelines, *samples.values.shape)
        self.places = [
            study.add_chunks(self._count, -(-count // _DRAWN_TOGETHER), seconds, size, count)
            for size, count in zip(
                wanted[firsts].tolist(), np.broadcast_to(draws, len(wanted))[firsts].tolist(), strict=True
            )
        ]

    def _plan(self, size: int, count: int, seed: int) -> Plan:
        return Plan.random_splits(self.design, count, seed, 1 - size / len(self.design.y), self.stratified)

    def _count(self, size: int, draws: int, rounds: range) -> Part:
        drawn = seeds(self.seed, f"size {size}", rounds.stop)
        plans = [self._plan(size, min(_DRAWN_TOGETHER, draws - _DRAWN_TOGETHER * i), drawn[i]) for i in rounds]
        mistakes, times = count_mistakes(calls_on(self.pipelines, self.samples, Plan.joined(plans)), self.design.y)
        return {"mistakes": mistakes, "times": times}

    def _counts(self, parts: list[Part]) -> list[np.ndarray]:
        """Mistakes and tests, each indexed by size, pipeline and sample."""
        return [
            np.array([sum(part[name] for part in parts[place]) for place in self.places])
            for name in ("mistakes", "times")
        ]

    def errors(self, parts: list[Part]) -> tuple[np.ndarray, np.ndarray]:
        """Plain and balanced errors, each with a row for each size and a column for each pipeline."""
        mistakes, times = self._counts(parts)
        return mistakes.sum(2) / times.sum(2), balanced_error(*self.design.weighed(mistakes, times), self.samples.y)

    def forecast(self, parts: list[Part], sizes: np.ndarray) -> tuple[list[Interval], Interval]:
        """The first pipeline's balanced error at these sizes, and its fall from all samples to the last size."""
        mistakes, times = self.design.weighed(*(counts[:, 0] for counts in self._counts(parts)))
        return extrapolated(self.sizes, mistakes, times, self.design, sizes, generator(self.seed, "curve"))
