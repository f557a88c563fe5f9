"""Do the classes differ in how well their samples were measured?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from microdash.core.prepare.proposal import GENES_FOR_DEPTH, GENES_FOR_LEVEL
from microdash.core.quality import measures_of
from microdash.studies.cohort.samples import Cohort

MEASURES = {"depth": "depth", "detected": "genes detected", "missing": "share missing"}
_LEAST_GAP = 0.02  # of the genes
_FLAGGED = 0.05 / len(MEASURES)


def _is_broad(measure: str, medians: np.ndarray, x: np.ndarray, y: np.ndarray, are_counts: bool) -> bool:
    """Marker genes move a sample's total and its detected genes a little too, and that is no fault."""
    if measure == "missing":
        return bool(np.ptp(medians) > _LEAST_GAP)
    if x.shape[1] < (GENES_FOR_DEPTH if are_counts else GENES_FOR_LEVEL):
        return False
    if measure == "detected":
        return bool(np.ptp(medians) > _LEAST_GAP * x.shape[1])
    some = pd.DataFrame(x[:, :: x.shape[1] // 1000 + 1])
    steps = some[y == medians.argmax()].mean() - some[y == medians.argmin()].mean()
    return bool((steps > 0).sum() > 3 * (steps < 0).sum())


def technical_table(cohort: Cohort, permuted: Sequence[np.ndarray]) -> pd.DataFrame:
    """A row for each measure and class. The test is Kruskal and Wallis's, against the `permuted` labels."""
    recipe, y, rows = cohort.preparation.recipe, cohort.y, []
    x = cohort.ungrouped.values.matrix
    measures = measures_of(x, recipe)
    x = -x if recipe.lower_is_more else x
    labels = np.array([y, *permuted])
    is_thinned = bool(cohort.preparation.depth and cohort.preparation.depth.cap)
    is_levelled = recipe.normalisation != "none" or recipe.standardise
    for measure, values in measures.items():
        ranks = pd.Series(values).rank().to_numpy() - (len(y) + 1) / 2
        members = (labels == k for k in range(len(cohort.classes)))
        statistics = sum((own @ ranks) ** 2 / np.maximum(own.sum(1), 1) for own in members)
        p_value = float(np.mean(statistics >= np.take(statistics, 0) - 1e-9))
        removed = {"depth": is_levelled, "detected": is_thinned, "missing": False}[measure]
        medians = np.array([np.median(values[y == k]) for k in range(len(cohort.classes))])
        differs = p_value <= _FLAGGED and _is_broad(measure, medians, x, y, recipe.scale == "counts")
        differs |= is_thinned and measure == "depth"
        rows += [(measure, *own, p_value, differs, removed) for own in zip(cohort.classes, medians, strict=True)]
    return pd.DataFrame(rows, columns=["measure", "class", "median", "p_value", "differs", "corrected"])
