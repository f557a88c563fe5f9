"""Estimators that count mistakes."""

from microdash.core.estimators import Evidence, Probe, calls, estimator


@estimator("cv", "Cross-validation", 10, Probe("cv", calls))
def cross_validation(evidence: Evidence) -> float:
    """Repeated, stratified folds; a little pessimistic."""
    return evidence.mean(evidence.wrong("cv"), evidence.left_out("cv"))


@estimator("loo", "Leave-one-out", 20, Probe("loo", calls))
def leave_one_out(evidence: Evidence) -> float:
    """Nearly unbiased, but varies widely from one data set to the next."""
    return evidence.mean(evidence.wrong("loo"), evidence.left_out("loo"))


@estimator("holdout", "Hold-out", 50, Probe("holdout", calls))
def hold_out(evidence: Evidence) -> float:
    """One test set; it takes about 100 test samples to be sure within 5 points."""
    return evidence.mean(evidence.wrong("holdout"), evidence.left_out("holdout"))


@estimator("resub", "Resubstitution", 90, Probe("all", calls))
def resubstitution(evidence: Evidence) -> float:
    """The error on the learning samples themselves; steady, and optimistic."""
    return evidence.mean(evidence.wrong("all"))
