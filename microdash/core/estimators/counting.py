"""Estimators that count mistakes."""

from microdash.core.estimators import Evidence, Probe, estimator

APPARENT = Probe("all", counts="once")


@estimator("cv", "Cross-validation", 10, Probe("cv"))
def cross_validation(evidence: Evidence) -> float:
    """Repeated, stratified folds; a little pessimistic."""
    return evidence.mean(Probe("cv"))


@estimator("loo", "Leave-one-out", 20, Probe("loo"))
def leave_one_out(evidence: Evidence) -> float:
    """Nearly unbiased, but varies widely from one data set to the next."""
    return evidence.mean(Probe("loo"))


@estimator("holdout", "Hold-out", 50, Probe("holdout"))
def hold_out(evidence: Evidence) -> float:
    """One test set; it takes about 100 test samples to be sure within 5 points."""
    return evidence.mean(Probe("holdout"))


@estimator("resub", "Resubstitution", 90, APPARENT, optimistic=True)
def resubstitution(evidence: Evidence) -> float:
    """The error on the learning samples themselves; steady, and optimistic."""
    return evidence.mean(APPARENT)
