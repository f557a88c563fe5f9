"""The error at several sizes of learning set, on a user's samples. The verdict and a simulation both draw it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from microdash.core.metrics import balanced_error, count_mistakes
from microdash.core.pipeline import Pipeline, Plan, Samples, calls_on
from microdash.core.randomness import seeds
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
        sizes: np.ndarray,
        draws: int,
        stratified: bool = True,
    ) -> None:
        self.pipelines, self.samples, self.sizes, self.draws = pipelines, samples, sizes, draws
        self.seed, self.stratified = study.spec.seed, stratified
        rounds, seconds = (
            -(-draws // _DRAWN_TOGETHER),
            _DRAWN_TOGETHER * split_seconds(pipelines, *samples.values.shape),
        )
        self.places = [study.add_chunks(self._count, rounds, seconds, size) for size in sizes.tolist()]

    def _count(self, size: int, rounds: range) -> Part:
        design, drawn = self.samples.design, seeds(self.seed, f"size {size}", rounds.stop)
        counts = [min(_DRAWN_TOGETHER, self.draws - _DRAWN_TOGETHER * number) for number in rounds]
        plans = [
            Plan.random_splits(design, count, drawn[number], 1 - size / len(design.y), self.stratified)
            for number, count in zip(rounds, counts, strict=True)
        ]
        mistakes, times = count_mistakes(calls_on(self.pipelines, self.samples, Plan.joined(plans)), design.y)
        return {"mistakes": mistakes, "times": times}

    def errors(self, parts: list[Part]) -> tuple[np.ndarray, np.ndarray]:
        """Plain and balanced errors, each with a row for each size and a column for each pipeline."""
        mistakes, times = (
            np.array([sum(part[name] for part in parts[place]) for place in self.places])
            for name in ("mistakes", "times")
        )
        return mistakes.sum(2) / times.sum(2), balanced_error(mistakes, times, self.samples.y)
