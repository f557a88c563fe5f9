"""Estimators on balanced bootstrap samples."""

import numpy as np

from microdash.core.estimators import Evidence, Probe, calls, estimator
from microdash.core.estimators.counting import resubstitution

WEIGHT = 0.632  # the chance that a bootstrap sample holds a given sample
_RESAMPLED, _WHOLE = Probe("bootstrap", calls), Probe("all", calls)


@estimator("b632plus", ".632+ bootstrap", 30, _RESAMPLED, _WHOLE)
def point_632_plus(evidence: Evidence) -> float:
    """The .632 bootstrap, with less weight on resubstitution the more the rule overfits."""
    apparent, left_out = resubstitution(evidence), evidence.left_out("bootstrap")
    # Efron and Tibshirani average within each sample first.
    held_out = evidence.mean(evidence.wrong("bootstrap"), left_out / np.maximum(left_out.sum(0), 1))
    called = evidence.measured[_WHOLE.name][0]
    no_information = 1 - sum(
        evidence.weights[evidence.y == k].sum() * evidence.weights[called == k].sum() for k in np.unique(evidence.y)
    )
    capped = min(held_out, no_information)
    overfitting = (capped - apparent) / (no_information - apparent) if capped > apparent else 0
    extra = (capped - apparent) * (1 - WEIGHT) * WEIGHT * overfitting / (1 - (1 - WEIGHT) * overfitting)
    return (1 - WEIGHT) * apparent + WEIGHT * held_out + extra


@estimator("b0", "Zero bootstrap", 40, _RESAMPLED)
def zero(evidence: Evidence) -> float:
    """The error on the samples that each resample left out; pessimistic."""
    return evidence.mean(evidence.wrong("bootstrap"), evidence.left_out("bootstrap"))


@estimator("b632", ".632 bootstrap", 70, _RESAMPLED, _WHOLE)
def point_632(evidence: Evidence) -> float:
    """A blend of the zero bootstrap and resubstitution; optimistic when the rule overfits."""
    return (1 - WEIGHT) * resubstitution(evidence) + WEIGHT * zero(evidence)


@estimator("bbc", "Bias-corrected bootstrap", 80, _RESAMPLED, _WHOLE)
def bias_corrected(evidence: Evidence) -> float:
    """Resubstitution plus its optimism in the resamples; optimistic when the rule overfits."""
    wrong = evidence.wrong("bootstrap")
    return resubstitution(evidence) + evidence.mean(wrong) - evidence.mean(wrong, evidence.plans["bootstrap"])
