"""Recognise what kind of values a matrix holds."""

import numpy as np

from microdash.core.compiling import kernel
from microdash.recipe import Recipe

_LARGEST_LOG = 50
_GENES_TO_STANDARDISE = 1000  # in a small panel, a sample's mean is signal
_INTENSITY_FLOOR, _INTENSITY_CEILING = 100, 16000


def propose_recipe(values: np.ndarray) -> Recipe:
    lowest, highest, skewness, whole, share_above_floor = _describe(values)
    standardise = values.shape[1] >= _GENES_TO_STANDARDISE
    if lowest > 0 and skewness > 3:
        return Recipe(scale="linear", standardise=standardise)
    if highest <= _LARGEST_LOG and not whole:
        return Recipe(scale="logs", standardise=standardise)
    if whole and lowest == 0:
        return Recipe(scale="counts", min_count=10, standardise=standardise)
    if lowest >= 0:
        return Recipe(scale="linear", offset=1 if lowest == 0 else 0, standardise=standardise)
    if share_above_floor < 0.1:  # scores or differences with a few outliers: the floor would erase them
        return Recipe(scale="logs", standardise=standardise)
    return Recipe(
        scale="intensities",
        floor=_INTENSITY_FLOOR,
        ceiling=_INTENSITY_CEILING,
        min_fold=5,
        min_range=500,
        base=10,
        standardise=standardise,
    )


@kernel
def _describe(values: np.ndarray) -> tuple[float, float, float, bool, float]:
    lowest, highest, total, count, fractions, above = np.inf, -np.inf, 0.0, 0, 0, 0
    for value in values.ravel():
        if not np.isnan(value):
            lowest, highest = min(lowest, value), max(highest, value)
            total, count = total + value, count + 1
            fractions, above = fractions + (value != np.floor(value)), above + (value > _INTENSITY_FLOOR)
    mean, squares, cubes = total / count, 0.0, 0.0
    for value in values.ravel():
        offset = 0.0 if np.isnan(value) else value - mean
        squares, cubes = squares + offset * offset, cubes + offset * offset * offset
    return lowest, highest, cubes / count / (squares / count) ** 1.5, fractions == 0, above / count
