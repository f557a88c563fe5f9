"""Give a fitted pipeline its probabilities, from inner folds that repeat all of its training."""

from dataclasses import replace

import numpy as np

from microdash.core.calibration import Calibration
from microdash.core.pipeline.loop import trials
from microdash.core.pipeline.pipelines import FittedPipeline, Pipeline
from microdash.core.pipeline.plans import Plan
from microdash.core.pipeline.samples import Samples
from microdash.core.randomness import generator

FOLDS = 10
_SCORES_WANTED = 200  # few samples are scored several times, which steadies the slope


def calibrated(fitted: FittedPipeline, pipeline: Pipeline, samples: Samples, seed: int) -> FittedPipeline:
    """`fitted` was trained on all of `samples`."""
    repeats = -(-_SCORES_WANTED // len(samples.y))
    plan = Plan.testing(samples.design.folds(FOLDS, generator(seed, "calibration"), min(repeats, 5)), seed)
    whole = [trial for trial in trials([pipeline], samples, plan) if trial.learn.classes == len(fitted.present)]
    evidence = np.vstack([trial.fitted.rule.evidence(trial.scores) for trial in whole])
    rows = np.concatenate([trial.test for trial in whole])
    calibration = Calibration.of(
        evidence, samples.y[rows], not fitted.rule.has_equal_priors, len(samples.y) / len(rows)
    )
    return replace(fitted, calibration=calibration)
