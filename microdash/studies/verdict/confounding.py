"""Is it the batch? How the other annotation columns go with the class, and with expression."""

from contextlib import suppress
from dataclasses import replace
from math import lgamma
from typing import Any

import numpy as np

from microdash.core.metrics import pooled_errors
from microdash.core.pipeline import Pipeline, Plan, Samples, calls_on
from microdash.core.resampling import Design
from microdash.core.selection.steps import BestGenes
from microdash.errors import InputError
from microdash.labels import folded
from microdash.limits import MAX_CLASSES, MIN_CLASS_SIZE
from microdash.studies.cohort.batches import leaving_out
from microdash.studies.cohort.columns import describes_the_patient
from microdash.studies.cohort.factors import Factor
from microdash.studies.cohort.samples import Cohort
from microdash.studies.compare.standings import SIGNIFICANT

ROLES = {
    "batch": "batch",
    "confounded": "batch: confounded",
    "suspect": "may be a batch",
    "label": "another label",
    "": "",
}
_CLOSE = 0.7  # Cramér's V
_GENES_LOOKED_AT = 20


def role(factor: Factor, cohort: Cohort, linked: dict[str, Any]) -> str:
    """What a column is to the class, given its `association`: one of ROLES."""
    goes_with_class = linked["p_value"] <= SIGNIFICANT
    if factor.is_batch:
        return "confounded" if goes_with_class else "batch"
    if not (goes_with_class and linked["association"] >= _CLOSE):
        return ""
    known = factor.codes >= 0
    pairs = set(zip(factor.codes[known].tolist(), cohort.y[known].tolist(), strict=True))
    names_it = all(folded(factor.levels[level]).startswith(folded(cohort.classes[k])) for level, k in pairs)
    # Nothing in the data tells a finer label from a batch, so only its name or its values can clear it.
    horizon = cohort.setup.horizon
    names_it |= horizon is not None and factor.name in (horizon.time, horizon.event)
    return "label" if names_it or describes_the_patient(factor.name) else "suspect"


def predictability(factor: Factor, samples: Samples, pipeline: Pipeline, splits: int, seed: int) -> np.ndarray:
    """Plain error, balanced error and the balanced error of guessing, for the levels large enough to resample."""
    units = [len(set(samples.groups[factor.codes == level])) for level in range(len(factor.levels))]
    levels = np.flatnonzero(np.array(units) >= MIN_CLASS_SIZE)
    if not 2 <= len(levels) <= MAX_CLASSES:
        return np.full(3, np.nan)
    used, y = np.isin(factor.codes, levels), np.searchsorted(levels, factor.codes)
    tested = np.zeros((splits, len(y)), bool)
    tested[:, used] = Design(y[used], samples.groups[used]).splits(splits, 1 / 3, np.random.default_rng(seed))
    plan = replace(Plan.testing(tested, seed), learned=~tested & used)
    calls = calls_on([pipeline], replace(samples, y=y), plan)[:, 0]
    return np.array([*pooled_errors(calls[:, used], y[used]), 1 - 1 / len(levels)])


def leave_batches_out(factor: Factor, samples: Samples, pipeline: Pipeline, seed: int) -> np.ndarray:
    """Each sample's call by a pipeline that never saw its batch, or -1 if that batch cannot be left out."""
    calls, plan = np.full(len(samples.y), -1, np.int8), leaving_out(factor, samples, seed)
    for turn, test in enumerate(plan.tested):
        # A recipe's filter may leave nothing without this batch, or a logarithm may fail on it.
        with suppress(InputError):
            calls[test] = calls_on([pipeline], samples, plan[turn : turn + 1])[0, 0, test]
    return calls


def restating_gene(cohort: Cohort) -> int | None:
    """The column of a gene whose classes do not overlap at all, where chance is no likely explanation."""
    y, sizes = cohort.y, np.bincount(cohort.y)
    log_orders = lgamma(len(y) + 1) - sum(map(lgamma, sizes + 1)) - lgamma(len(sizes) + 1)
    if np.log(len(cohort.gene_ids)) - log_orders > np.log(0.01):
        return None
    best = BestGenes(_GENES_LOOKED_AT).train(cohort.learning_set()).columns
    for column, values in zip(best, cohort.values.take(best, "logged").T, strict=True):
        lows, highs = np.array(sorted((values[y == k].min(), values[y == k].max()) for k in range(len(sizes)))).T
        if (lows[1:] > highs[:-1]).all():
            return int(column)
    return None
