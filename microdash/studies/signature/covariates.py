"""Clinical columns of the sample sheet as inputs to a rule, alone or beside the genes' score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from microdash.core.calibration import equal_weights, softmax
from microdash.core.classifiers.rules import LinearRule
from microdash.core.pipeline import FinalStep, LearningSet
from microdash.errors import InputError
from microdash.studies.cohort.samples import Cohort

_MOST_LEVELS = 20
_RIDGE = 1.0  # on standardised inputs, as a normal prior with that precision


def covariate_matrix(cohort: Cohort, names: tuple[str, ...]) -> np.ndarray:
    """A column for each number, with NaN in its gaps, and for each category. Nothing here is learned from a label."""
    columns = []
    for name in names:
        text = cohort.column(name)
        known = text != ""
        numbers = pd.to_numeric(
            pd.Series(text, dtype=object).str.replace(",", ".").str.strip("<>=≤≥ "), errors="coerce"
        ).to_numpy(float)
        is_number = (
            np.isfinite(numbers[known]).sum() >= 0.9 * known.sum() and len(set(numbers[np.isfinite(numbers)])) > 2
        )
        levels = sorted(set(text[known]))
        if len(levels) < 2:
            raise InputError(f"The covariate '{name}' is the same for all labelled samples, or empty. Leave it out.")
        if not is_number and len(levels) > min(_MOST_LEVELS, known.sum() / 2):
            raise InputError(
                f"The covariate '{name}' is neither a number nor a few categories: it has {len(levels)} different "
                f"values, such as '{levels[-1]}'."
            )
        if _restates(np.where(np.isfinite(numbers), numbers, np.nan) if is_number else text, known, cohort.y):
            raise InputError(
                f"The covariate '{name}' gives the class away on its own, so no gene could add to it. Leave it out."
            )
        columns += (
            [np.where(np.isfinite(numbers), numbers, np.nan)]
            if is_number
            else [np.where(known, text == level, np.nan) for level in levels]
        )
    return np.column_stack(columns)


def _restates(cells: np.ndarray, known: np.ndarray, y: np.ndarray) -> bool:
    """Whether it tells the class of nearly every sample; one slip must not hide that."""
    known = known & pd.notna(cells)
    cells, y = cells[known], y[known]
    if cells.dtype.kind == "f":  # as many runs of values as there are classes, each as long as its class
        order = pd.Series(cells).groupby(y).median().sort_values().index.to_numpy()
        cells = np.searchsorted(np.sort(cells)[np.bincount(y)[order].cumsum() - 1], cells)
    table = pd.crosstab(cells, y).to_numpy()
    recalls = (table * (table == table.max(1, keepdims=True))).sum(0) / table.sum(0)
    return bool(
        table.shape[1] > 1
        and (table > 0).any(1).sum() > 1
        and table.max(1).sum() >= 0.96 * len(y)
        and recalls.min() >= 0.9
    )


@dataclass
class _FilledRule(LinearRule):
    def scores(self, x: np.ndarray) -> np.ndarray:
        return super().scores(np.where(np.isnan(x), self.centre, x))


class ClinicalRegression(FinalStep):
    """Logistic regression with a mild ridge and classes weighted equally. Gaps take the learning set's mean."""

    id, title = "clinical", "Logistic regression"

    def train(self, learn: LearningSet) -> LinearRule:
        known = ~np.isnan(learn.x)
        centre = np.nansum(learn.x, axis=0) / np.maximum(known.sum(0), 1)
        x = np.where(known, learn.x - centre, 0)
        scale = np.where(x.std(0) > 1e-12, x.std(0), np.inf)
        x, classes = np.column_stack([np.ones(len(x)), x / scale]), learn.classes
        weights, wanted = len(x) * equal_weights(learn.y), np.eye(classes)[learn.y]
        beta, ridge = np.zeros((x.shape[1], classes)), np.append(1e-3, np.full(x.shape[1] - 1, 2 * _RIDGE))
        # Boehning's bound on the curvature makes every step safe, and is the same for all of them.
        step = np.linalg.solve(x.T * weights @ x / 2 + np.diag(ridge), np.eye(len(ridge)))
        for _ in range(200):
            change = step @ (x.T * weights @ (wanted - softmax(x @ beta)) - ridge[:, None] * beta)
            beta += change
            if np.abs(change).max() < 1e-4:
                break
        return _FilledRule(centre, beta[1:] / scale[:, None], beta[0])
