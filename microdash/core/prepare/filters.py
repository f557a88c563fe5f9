"""Which genes a recipe keeps."""

from collections.abc import Iterator

import numpy as np

from microdash.core.prepare.depth import totals_of
from microdash.recipe import Recipe


def clipped(x: np.ndarray, recipe: Recipe, out: np.ndarray | None = None) -> np.ndarray:
    if recipe.floor is None and recipe.ceiling is None:
        return x
    return np.clip(x, recipe.floor, recipe.ceiling, out=out)


def filters(x: np.ndarray, recipe: Recipe) -> Iterator[tuple[str, np.ndarray | bool]]:
    """What is done to the values as read, in words, and a mask of the genes that pass."""
    if np.isnan(x.sum()):
        share = np.isnan(x).mean(0)
        yield f"Drop genes with more than {recipe.max_missing:.0%} missing", (share <= recipe.max_missing) & (share < 1)
    bounds = {"a floor": recipe.floor, "a ceiling": recipe.ceiling}
    if applied := [f"{name} of {bound:,g}" for name, bound in bounds.items() if bound is not None]:
        yield f"Apply {' and '.join(applied)}", True
    if recipe.lower_is_more:
        yield "Change the sign, since lower is more", True
    if recipe.min_fold is not None or recipe.min_range is not None:
        lowest, highest = clipped(np.array([np.fmin.reduce(x), np.fmax.reduce(x)]), recipe)
        if recipe.min_fold is not None:
            fold = recipe.min_fold
            bar = lowest + np.log(fold) / np.log(recipe.base) if recipe.scale == "logs" else lowest * fold
            yield f"Keep genes that change more than {fold:g}-fold", highest > bar
        if recipe.min_range is not None:
            yield f"Keep genes with max − min above {recipe.min_range:g}", highest - lowest > recipe.min_range
    if recipe.scale == "counts" and recipe.min_count:
        counts = clipped(x, recipe)
        depths, needed = totals_of(counts), min(recipe.min_samples, len(x))
        reached = (counts >= recipe.min_count * depths[:, None] / np.median(depths)).sum(0)
        yield f"Keep genes with {recipe.min_count:g} reads, at median depth, in {needed} samples", reached >= needed
