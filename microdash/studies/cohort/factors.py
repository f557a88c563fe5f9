"""Annotation columns as a few levels each, so that they can be set against the class."""

import itertools
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from microdash.limits import MIN_CLASS_SIZE
from microdash.studies.cohort.samples import Cohort

_MOST_NUMBERS_AS_LEVELS = 10
_MOST_PERIODS = 6
_DATE = r"\d{1,4}[-/. ](?:\d{1,2}|[A-Za-z]{3,9})[-/., ]+\d{2,4}|[A-Za-z]{3,9}\.? \d{1,2},? \d{4}|\d{4}-\d\d$"


@dataclass(frozen=True)
class Factor:
    name: str
    levels: list[str]
    codes: np.ndarray  # -1 where missing
    is_batch: bool


def factor_of(cohort: Cohort, name: str, is_batch: bool = False) -> Factor | None:
    """Many dates become periods, and measurements are cut at their median. None if few samples share a value."""
    text, is_batch = cohort.column(name), is_batch or name in cohort.batches
    known = text != ""
    cells, distinct = text[known], len(set(text[known]))
    numbers, is_sparse = pd.to_numeric(cells, errors="coerce"), distinct > known.sum() / MIN_CLASS_SIZE
    if is_sparse and (days := _days(cells)) is not None:
        cells = _periods(days, cells)
    elif distinct > _MOST_NUMBERS_AS_LEVELS and not np.isnan(numbers).any() and (is_sparse or not is_batch):
        cells = _periods(numbers, cells) if is_batch else np.where(numbers > np.median(numbers), "high", "low")
    levels, codes = np.unique(cells, return_inverse=True)
    if not 2 <= len(levels) <= known.sum() / (1.5 if is_batch else 2):
        return None
    all_codes = np.full(len(text), -1)
    all_codes[known] = codes
    return Factor(name, levels.tolist(), all_codes, is_batch)


def _days(cells: np.ndarray) -> np.ndarray | None:
    """NaN for the odd cell that is no date; None unless nearly all are."""
    if not len(cells) or pd.Series(cells, dtype=object).str.match(_DATE).mean() < 0.8:
        return None
    with warnings.catch_warnings(action="ignore"):  # about the format, which it works out from the first cell
        tries = [
            pd.to_datetime(cells, errors="coerce", utc=True, **way)
            for way in ({"dayfirst": False}, {"dayfirst": True}, {"format": "mixed"})
        ]
    dates = min(tries, key=lambda own: own.isna().sum())
    return None if dates.isna().mean() > 0.2 else ((dates - dates.min()) / pd.Timedelta(days=1)).to_numpy()


def _periods(times: np.ndarray, cells: np.ndarray) -> np.ndarray:
    """Runs of samples that are close in time, each named by its first and last cell."""
    order = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]
    ordered, ends = times[order], [0, len(order)]
    for _ in range(min(_MOST_PERIODS, max(len(order) // 8, 2)) - 1):
        gain, cut = max(_best_cut(ordered, start, stop) for start, stop in itertools.pairwise(ends))
        ends = sorted([*ends, cut]) if gain > 0 else ends
    named = np.full(len(cells), "other", object)
    for start, stop in itertools.pairwise(ends):
        named[order[start:stop]] = " to ".join(dict.fromkeys([cells[order[start]], cells[order[stop - 1]]]))
    return named


def _best_cut(ordered: np.ndarray, start: int, stop: int) -> tuple[float, int]:
    """The most spread that one cut of this run explains, and where it lies."""
    run, before = ordered[start:stop] - ordered[start:stop].mean(), np.arange(1, stop - start)
    gains = run.cumsum()[:-1] ** 2 / (before * (len(run) - before)) * len(run)
    gains[(np.diff(run) == 0) | (np.minimum(before, len(run) - before) < MIN_CLASS_SIZE)] = 0
    return (float(gains.max()), start + 1 + int(gains.argmax())) if len(gains) else (0.0, start)


def association(factor: Factor, y: np.ndarray, permuted: Sequence[np.ndarray]) -> dict[str, Any]:
    """Cramér's V with the class, and its p-value against the `permuted` labels."""
    known, shape = factor.codes >= 0, (y.max() + 1, len(factor.levels))
    codes = factor.codes[known]
    level_sizes = np.bincount(codes)

    def counts(labels: np.ndarray) -> np.ndarray:
        return np.bincount(codes + shape[1] * labels[known].astype(int), minlength=np.prod(shape)).reshape(shape)

    def chi_square(table: np.ndarray) -> float:
        return len(codes) * (table**2 @ (1 / level_sizes) @ (1 / np.maximum(table.sum(1), 1)) - 1)

    own = counts(y)
    statistics = np.array([chi_square(counts(labels)) for labels in (y, *permuted)]).clip(0)
    freedom = min(int(np.count_nonzero(own.sum(1))), len(factor.levels)) - 1
    return {
        "association": float(np.sqrt(statistics[0] / len(codes) / freedom)) if freedom else np.nan,
        "p_value": float((statistics >= statistics[0] - 1e-9).mean()) if freedom else np.nan,
        "nested": bool(((own > 0).sum(0) == 1).all()),  # each level holds one class only
    }
