"""Fit a recipe once, then apply it to any sample on its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from microdash.core.prepare.imputation import DONORS, impute
from microdash.core.training import Values
from microdash.errors import InputError, listing
from microdash.limits import MIN_CLASS_SIZE
from microdash.recipe import Recipe

_PRIOR_COUNT = 2
_FILLS = {
    "deviation": f"the gene's mean plus the deviation of its {DONORS} most correlated genes",
    "donors": f"the mean of the {DONORS} most correlated genes",
    "mean": "the gene's mean",
}


class Step(NamedTuple):
    text: str
    genes: int  # left after it


@dataclass(frozen=True)
class Preparation:
    recipe: Recipe
    kept: np.ndarray  # positions among the genes as read
    offset: float  # added before the logarithm
    means: np.ndarray  # of the kept genes, after the logarithm

    def logs(self, x: np.ndarray, samples: Sequence[str]) -> np.ndarray:
        """Clip and log the kept genes of new samples, in place."""
        _clip(x, self.recipe)
        _take_logs(x, self.recipe, self.offset, samples)
        return x

    def finish(self, logs: np.ndarray) -> Values:
        """Standardise complete rows, in place."""
        base = None if self.recipe.scale == "logs" else self.recipe.base
        if not self.recipe.standardise:
            return Values(logs, base=base)
        centres = logs.mean(1)
        logs -= centres[:, None]
        scales = np.sqrt(np.vecdot(logs, logs) / (logs.shape[1] - 1))
        scales[scales < 1e-12] = 1
        logs /= scales[:, None]
        return Values(logs, centres, scales, base)


def prepare(x: np.ndarray, recipe: Recipe, samples: Sequence[str]) -> tuple[Preparation, Values, list[Step]]:
    """Takes `x` over and changes it."""
    keep = np.ones(x.shape[1], bool)
    steps = [Step("Read the values", len(keep))]

    def record(text: str, passed: np.ndarray | bool = True) -> None:
        np.logical_and(keep, passed, out=keep)
        steps.append(Step(text, int(keep.sum())))
        if not keep.any():
            raise InputError(f"No gene is left after this step: '{text}'. Change the recipe to suit the values.")

    has_gaps = bool(np.isnan(x.sum()))
    if has_gaps:
        gaps = np.isnan(x)
        _refuse(gaps.all(1), samples, "have no values")
        share = gaps.mean(0)
        record(
            f"Drop genes with more than {recipe.max_missing:.0%} missing", (share <= recipe.max_missing) & (share < 1)
        )
    if recipe.floor is not None or recipe.ceiling is not None:
        _clip(x, recipe)
        bounds = [("a floor", recipe.floor), ("a ceiling", recipe.ceiling)]
        record("Apply " + " and ".join(f"{name} of {bound:,g}" for name, bound in bounds if bound is not None))
    if recipe.min_fold is not None:
        passed = np.fmax.reduce(x) > recipe.min_fold * np.fmin.reduce(x)
        record(f"Keep genes with max/min above {recipe.min_fold:g}", passed)
    if recipe.min_range is not None:
        passed = np.fmax.reduce(x) - np.fmin.reduce(x) > recipe.min_range
        record(f"Keep genes with max − min above {recipe.min_range:g}", passed)

    offset = recipe.offset
    if recipe.scale == "counts":
        depths = _depths(x, samples)
        offset = offset or _PRIOR_COUNT * 1e6 / float(np.median(depths))
        if recipe.min_count:
            needed = min(max(MIN_CLASS_SIZE, len(x) // 20), len(x))
            reached = (x >= recipe.min_count * depths[:, None] / np.median(depths)).sum(0)
            record(
                f"Keep genes with {recipe.min_count:g} reads, at median depth, in {needed} samples", reached >= needed
            )

    x = x if keep.all() else x.compress(keep, axis=1)
    _take_logs(x, recipe, offset, samples)
    if recipe.scale != "logs":
        what = "counts per million" if recipe.scale == "counts" else "the values"
        record(f"Take log{recipe.base:g} of {what}" + (f" plus {offset:.3g}" if offset else ""))
    means = np.nanmean(x, axis=0) if has_gaps else x.mean(0)
    if has_gaps and (filled := np.isnan(x).sum()):
        impute(x, means, recipe.impute)
        record(f"Fill {filled:,} missing values with {_FILLS[recipe.impute]}")
    if recipe.standardise:
        if x.shape[1] < 3:
            raise InputError("Samples cannot be standardised over fewer than 3 genes. Turn that off in the recipe.")
        record("Standardise each sample")
    preparation = Preparation(recipe, np.flatnonzero(keep), offset, means)
    return preparation, preparation.finish(x), steps


def _refuse(faulty: np.ndarray, samples: Sequence[str], fault: str, remedy: str = "Exclude them.") -> None:
    if faulty.any():
        raise InputError(
            f"The samples {listing(samples[i] for i in np.flatnonzero(faulty).tolist())} {fault}. {remedy}"
        )


def _clip(x: np.ndarray, recipe: Recipe) -> None:
    if recipe.floor is not None or recipe.ceiling is not None:
        np.clip(x, recipe.floor, recipe.ceiling, out=x)


def _depths(counts: np.ndarray, samples: Sequence[str]) -> np.ndarray:
    depths = counts.sum(1, where=~np.isnan(counts))
    _refuse(depths <= 0, samples, "have no reads")
    return depths


def _take_logs(x: np.ndarray, recipe: Recipe, offset: float, samples: Sequence[str]) -> None:
    if recipe.scale == "logs":
        return
    if recipe.scale == "counts":
        # Depth is over the kept genes, so that other genes in a new file change nothing.
        x *= 1e6 / _depths(x, samples)[:, None]
    x += offset
    remedy = "If the values are logs already, say so in the recipe; otherwise set a floor or an offset."
    _refuse(np.fmin.reduce(x, axis=1) <= 0, samples, "have values of 0 or less, which have no logarithm", remedy)
    np.log(x, out=x)
    x /= np.log(recipe.base)
