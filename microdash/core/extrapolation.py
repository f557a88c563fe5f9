"""Carry a learning curve beyond the samples at hand.

Skill is log(guessing's error / the error). It is taken to rise with the size n as limit / (1 + (half / n)^steepness):
slowly while the right genes cannot be found, then fast, then toward its limit as an inverse power law.
"""

import numpy as np

from microdash.core.metrics import OVERLAP, Interval, balanced_error, effective_size, widened
from microdash.core.resampling import Design

_BOOTSTRAPS = 1000
_STEEPNESS = np.linspace(0.8, 2.4, 5)
_HALVES = np.geomspace(0.03, 3, 13)  # times the samples at hand
_ROUGHNESS = 0.8  # of a point about the curve, in standard errors of the curve's height


def extrapolated(
    sizes: np.ndarray, mistakes: np.ndarray, times: np.ndarray, design: Design, at: np.ndarray, rng: np.random.Generator
) -> tuple[list[Interval], Interval]:
    """The balanced error at each size of `at`, and how far it falls from all samples to the last of those.

    `mistakes` and `times` have a row for each of `sizes`, and a column for each sample.
    """
    y, drawn = design.y, design.stratified_bootstrap(_BOOTSTRAPS, rng)
    guessing, size, measured = design.guessing, effective_size(design), balanced_error(mistakes, times, y)
    errors = np.column_stack([balanced_error(drawn * m, drawn * t, y) for m, t in zip(mistakes, times, strict=True)])
    errors = (measured + np.sqrt(OVERLAP) * np.nan_to_num(errors - measured)).clip(0.05 / size, 1)
    # So few points allow many shapes. Each bootstrap draws one, by how well it fits.
    halves, steepness = (grid.ravel() for grid in np.meshgrid(len(y) * _HALVES, _STEEPNESS))

    def shapes(n: np.ndarray) -> np.ndarray:
        return 1 / (1 + (halves[:, None] / n) ** steepness[:, None])

    skills, weights = (
        np.log(guessing / errors),
        errors * size / (1 - errors + 1e-9) * (sizes / sizes[-1]) / _ROUGHNESS**2,
    )
    products, squares = (weights * skills) @ shapes(sizes).T, weights @ shapes(sizes).T ** 2
    limits = (products / squares).clip(0)
    shape = (limits * products / 2 + rng.gumbel(size=limits.shape)).argmax(1)
    curves = guessing * np.exp(-limits[np.arange(_BOOTSTRAPS), shape, None] * shapes(np.append(at, len(y)))[shape])
    return [widened(_middle(curve), design) for curve in curves.T[:-1]], _middle(curves[:, -1] - curves[:, -2])


def _middle(values: np.ndarray) -> Interval:
    return Interval(*np.quantile(values, [0.5, 0.025, 0.975]).tolist())
