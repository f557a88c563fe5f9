"""Estimators on balanced bootstrap samples."""

import numpy as np

from microdash.core.estimators import Evidence, Probe, estimator
from microdash.core.estimators.counting import APPARENT, resubstitution
from microdash.core.pipeline import Trial

WEIGHT = 0.632  # the chance that a bootstrap sample holds a given sample


def call(trial: Trial, y: np.ndarray) -> np.ndarray:
    return trial.calls


_LEFT_OUT, _CALLED = Probe("bootstrap"), Probe("all", call, "once")
_EVERYONE, _AS_DRAWN = Probe("bootstrap", counts="once"), Probe("bootstrap", counts="as_drawn")


@estimator("b632plus", ".632+ bootstrap", 30, _LEFT_OUT, APPARENT, _CALLED)
def point_632_plus(evidence: Evidence) -> float:
    """The .632 bootstrap, with less weight on resubstitution the more the rule overfits."""
    apparent, (wrong, times) = resubstitution(evidence), evidence.sums(_LEFT_OUT)
    # Efron and Tibshirani average within each sample first.
    held_out = evidence.pooled(wrong / np.maximum(times, 1), times > 0)
    called, _ = evidence.sums(_CALLED)
    no_information = 1 - sum(
        evidence.weights[evidence.y == k].sum() * evidence.weights[called == k].sum() for k in np.unique(evidence.y)
    )
    capped = min(held_out, no_information)
    overfitting = (capped - apparent) / (no_information - apparent) if capped > apparent else 0
    extra = (capped - apparent) * (1 - WEIGHT) * WEIGHT * overfitting / (1 - (1 - WEIGHT) * overfitting)
    return (1 - WEIGHT) * apparent + WEIGHT * held_out + extra


@estimator("b0", "Zero bootstrap", 40, _LEFT_OUT)
def zero(evidence: Evidence) -> float:
    """The error on the samples that each resample left out; pessimistic."""
    return evidence.mean(_LEFT_OUT)


@estimator("b632", ".632 bootstrap", 70, _LEFT_OUT, APPARENT, optimistic=True)
def point_632(evidence: Evidence) -> float:
    """A blend of the zero bootstrap and resubstitution; optimistic when the rule overfits."""
    return (1 - WEIGHT) * resubstitution(evidence) + WEIGHT * zero(evidence)


@estimator("bbc", "Bias-corrected bootstrap", 80, _EVERYONE, _AS_DRAWN, APPARENT, optimistic=True)
def bias_corrected(evidence: Evidence) -> float:
    """Resubstitution plus its optimism in the resamples; optimistic when the rule overfits."""
    return resubstitution(evidence) + evidence.mean(_EVERYONE) - evidence.mean(_AS_DRAWN)
