"""Give a fitted pipeline its probabilities, from inner folds that repeat all of its training."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from microdash.core.calibration import Calibration
from microdash.core.pipeline.loop import trials
from microdash.core.pipeline.pipelines import FittedPipeline, Pipeline
from microdash.core.pipeline.plans import Plan
from microdash.core.pipeline.samples import Samples
from microdash.core.randomness import generator

FOLDS = 10
_SCORES_WANTED = 200  # few samples are scored several times, which steadies the slope


class HeldOut(NamedTuple):
    """Scores of samples, each from a pipeline that had not seen it."""

    rows: np.ndarray
    scores: np.ndarray
    evidence: np.ndarray


def held_out(pipeline: Pipeline, samples: Samples, seed: int) -> HeldOut:
    repeats = -(-_SCORES_WANTED // len(samples.y))
    plan = Plan.testing(samples.design.folds(FOLDS, generator(seed, "calibration"), min(repeats, 5)), seed)
    found = [
        (trial.test, trial.scores, trial.fitted.rule.evidence(trial.scores))
        for trial in trials([pipeline], samples, plan)
        if trial.learn.classes > samples.y.max()
    ]
    return HeldOut(*map(np.concatenate, zip(*found, strict=True)))


def calibrated(fitted: FittedPipeline, tested: HeldOut, y: np.ndarray) -> FittedPipeline:
    """`fitted` was trained on all the samples whose labels are `y`."""
    leans = not fitted.rule.has_equal_priors
    return replace(
        fitted, calibration=Calibration.of(tested.evidence, y[tested.rows], leans, len(y) / len(tested.rows))
    )
