"""How well each sample was measured, and which stand out. No label is seen."""

import numpy as np

from microdash.core.moments import robust_spread
from microdash.core.pipeline import Values
from microdash.core.prepare.depth import totals_of
from microdash.core.prepare.proposal import GENES_FOR_DEPTH, GENES_FOR_LEVEL
from microdash.core.similarity import most_correlated
from microdash.recipe import Recipe

FLAWS = {
    "depth": "low depth",
    "detected": "few genes detected",
    "missing": "many values missing",
    "likeness": "unlike all others",
    "controls": "weak positive controls",
}
_FAR = 4  # robust standard deviations
_FEWEST_SAMPLES, _NEIGHBOURS = 6, 2


def measures_of(x: np.ndarray, recipe: Recipe) -> dict[str, np.ndarray]:
    """For each sample, from values as read. The depth of logs is their mean."""
    x, are_logs = -x if recipe.lower_is_more else x, recipe.scale == "logs"
    missing, limit = np.isnan(x).sum(1), np.fmin.reduce(x, axis=None) if are_logs else 0
    totals, undetected, measured = totals_of(x), (x <= limit).sum(1), np.maximum(x.shape[1] - missing, 1)
    has_limit = undetected.sum() > len(x)  # one lowest value is none
    return {
        "depth": totals / measured if are_logs else totals,
        "detected": x.shape[1] * (1 - has_limit * undetected / measured),
        "missing": missing / x.shape[1],
    }


def likeness(values: Values) -> np.ndarray:
    """Each sample's correlation with its two nearest, so that a class of three is no outlier. NaN over few genes."""
    if values.shape[0] <= _NEIGHBOURS or values.shape[1] < GENES_FOR_DEPTH:
        return np.full(values.shape[0], np.nan)
    return most_correlated(values, _NEIGHBOURS)[1].mean(1)


def flaws(measures: dict[str, np.ndarray], recipe: Recipe, genes: int) -> np.ndarray:
    """In words, for each sample. It must stand far from the others, and by an amount that matters."""
    are_counts, depth = recipe.scale == "counts", measures["depth"]
    level = depth * np.log2(recipe.base) if recipe.scale == "logs" else np.log2(depth.clip(1e-300))
    found = {"missing": _below(-measures["missing"], 0.2) | (measures["missing"] == 1)}
    if genes >= (GENES_FOR_DEPTH if are_counts or recipe.lower_is_more else GENES_FOR_LEVEL):
        # Libraries often vary so widely that even a failed one is not far out.
        found["depth"] = _below(level, np.log2(3)) | (are_counts & _below(level, np.log2(10), far=0))
        found["detected"] = _below(np.log2(measures["detected"].clip(1)), np.log2(1.5))
    found["likeness"] = _below(-np.log2((1 - measures["likeness"]).clip(1e-3)), 1)
    if "controls" in measures:
        found["controls"] = _below(np.log2(measures["controls"].clip(1)), np.log2(3), far=0)
    found["depth"] = found.get("depth", False) | ((depth == 0) & are_counts)
    named = [np.where(found[measure], words, "") for measure, words in FLAWS.items() if measure in found]
    return np.array([", ".join(filter(None, own)) for own in zip(*named, strict=True)], object)


def _below(values: np.ndarray, by: float, far: float = _FAR) -> np.ndarray:
    known = values[~np.isnan(values)]
    if len(known) < (_FEWEST_SAMPLES if far else 3):
        return np.zeros(len(values), bool)
    usual = np.median(known)
    return usual - values > max(by, far * robust_spread(known - usual))
