"""Is it the batch? How the other annotation columns go with the class, and with expression."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaln

from microdash.core.metrics import pooled_errors, share
from microdash.core.resampling import Design
from microdash.core.training import Labelled, Method
from microdash.limits import MAX_CLASSES, MIN_CLASS_SIZE
from microdash.studies.cohort.samples import Cohort

_MOST_NUMBERS_AS_LEVELS = 10


@dataclass(frozen=True)
class Factor:
    name: str
    levels: list[str]
    codes: np.ndarray  # -1 where missing
    is_batch: bool


def factors(cohort: Cohort, skip: set[str | None]) -> list[Factor]:
    """The columns that sort the samples into a few levels. Measurements are cut at their median."""
    found = []
    for name in cohort.annotation:
        text, is_batch = cohort.column(name), name in cohort.batches
        known = text != ""
        numbers = pd.to_numeric(text[known], errors="coerce")
        if not is_batch and len(set(text[known])) > _MOST_NUMBERS_AS_LEVELS and not np.isnan(numbers).any():
            text = text.copy()
            text[known] = np.where(numbers > np.median(numbers), "high", "low")
        levels, codes = np.unique(text[known], return_inverse=True)
        if name not in skip and 2 <= len(levels) <= known.sum() / (1.5 if is_batch else 2):
            all_codes = np.full(len(text), -1)
            all_codes[known] = codes
            found.append(Factor(name, levels.tolist(), all_codes, is_batch))
    return found


def association(factor: Factor, y: np.ndarray, shuffled: np.ndarray) -> dict[str, Any]:
    """Cramér's V with the class, and its p-value against `shuffled` labels, permutations by samples."""
    in_level = (factor.codes[:, None] == np.arange(len(factor.levels))).astype(float)
    labels = np.vstack([y, shuffled])
    counts = np.stack([(labels == k) @ in_level for k in range(y.max() + 1)], axis=1)
    expected = counts.sum(1, keepdims=True) * counts.sum(2, keepdims=True) / in_level.sum()
    chi_square = np.nansum(share((counts - expected) ** 2, expected), axis=(1, 2))
    freedom = min(int(np.count_nonzero(counts[0].sum(1))), len(factor.levels)) - 1
    return {
        "association": float(np.sqrt(chi_square[0] / in_level.sum() / freedom)) if freedom else np.nan,
        "p_value": float((chi_square >= chi_square[0] - 1e-9).mean()) if freedom else np.nan,
        "nested": bool(((counts[0] > 0).sum(0) == 1).all()),  # each level holds one class only
    }


def predictability(factor: Factor, data: Labelled, method: Method, splits: int, seed: int) -> np.ndarray:
    """Plain error, balanced error and the balanced error of guessing, for the levels large enough to resample."""
    units = [len(set(data.groups[factor.codes == level])) for level in range(len(factor.levels))]
    levels = np.flatnonzero(np.array(units) >= MIN_CLASS_SIZE)
    if not 2 <= len(levels) <= MAX_CLASSES:
        return np.full(3, np.nan)
    rows = np.flatnonzero(np.isin(factor.codes, levels))
    y = np.searchsorted(levels, factor.codes)
    tested = np.zeros((splits, len(y)), bool)
    tested[:, rows] = Design(y[rows], data.groups[rows]).splits(splits, 1 / 3, np.random.default_rng(seed))
    learned = ~tested & np.isin(factor.codes, levels)
    calls = Labelled(data.values, y, data.groups).test_calls(method, tested, seed, learned)
    return np.array([*pooled_errors(calls[:, rows], y[rows]), 1 - 1 / len(levels)])


def leave_batches_out(factor: Factor, data: Labelled, method: Method, seed: int) -> np.ndarray:
    """Levels by samples: each batch's calls by a rule that never saw it; -1 throughout if it cannot be left out."""
    tested = factor.codes == np.arange(len(factor.levels))[:, None]
    learned = np.array([~np.isin(data.groups, data.groups[test]) for test in tested])
    possible = (learned @ np.eye(data.y.max() + 1)[data.y] >= 2).all(1)
    calls = np.full(tested.shape, -1, np.int8)
    calls[possible] = data.test_calls(method, tested[possible], seed, learned[possible])
    return calls


def restating_gene(data: Labelled, genes: np.ndarray) -> int | None:
    """A gene whose classes do not overlap at all, where chance is no likely explanation."""
    sizes, total = np.bincount(data.y), data.values.standard.shape[1]
    log_orders = gammaln(len(data.y) + 1) - gammaln(sizes + 1).sum() - gammaln(len(sizes) + 1)
    if np.log(total) - log_orders > np.log(0.01):
        return None
    for gene in genes:
        values = data.values.logged[:, gene]
        lows, highs = np.array(
            sorted((values[data.y == k].min(), values[data.y == k].max()) for k in range(len(sizes)))
        ).T
        if (lows[1:] > highs[:-1]).all():
            return int(gene)
    return None
