"""Recognise what kind of values a matrix holds."""

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.recipe import Recipe

_LARGEST_LOG = 50
_GENES_TO_STANDARDISE = 1000  # in a small panel, a sample's mean is signal
_INTENSITY_FLOOR = 100


def propose_recipe(values: np.ndarray) -> Recipe:
    lowest, highest, skewness, whole, share_above_floor = _describe(values)
    logs = Recipe(standardise=values.shape[1] >= _GENES_TO_STANDARDISE)
    if lowest > 0 and skewness > 3:
        return logs.on_scale("linear")
    if highest <= _LARGEST_LOG and not whole:
        return logs
    if whole and lowest == 0:
        return logs.on_scale("counts")
    if lowest >= 0:
        return logs.on_scale("linear").changed(offset=1 if lowest == 0 else 0)
    # Scores or differences with a few outliers are no intensities: the floor would erase them.
    return logs.on_scale("intensities") if share_above_floor > 0.1 else logs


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
