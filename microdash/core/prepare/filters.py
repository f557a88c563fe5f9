"""Which genes a recipe keeps."""

from collections.abc import Iterator

import numpy as np

from microdash.limits import MIN_CLASS_SIZE
from microdash.recipe import Recipe


def clipped(x: np.ndarray, recipe: Recipe, out: np.ndarray | None = None) -> np.ndarray:
    if recipe.floor is None and recipe.ceiling is None:
        return x
    return np.clip(x, recipe.floor, recipe.ceiling, out=out)


def depths_of(counts: np.ndarray) -> np.ndarray:
    depths = counts.sum(1)
    return counts.sum(1, where=~np.isnan(counts)) if np.isnan(depths).any() else depths


def filters(x: np.ndarray, recipe: Recipe) -> Iterator[tuple[str, np.ndarray | bool]]:
    """What is done to the values as read, in words, and a mask of the genes that pass."""
    if np.isnan(x.sum()):
        share = np.isnan(x).mean(0)
        yield f"Drop genes with more than {recipe.max_missing:.0%} missing", (share <= recipe.max_missing) & (share < 1)
    bounds = {"a floor": recipe.floor, "a ceiling": recipe.ceiling}
    if applied := [f"{name} of {bound:,g}" for name, bound in bounds.items() if bound is not None]:
        yield f"Apply {' and '.join(applied)}", True
    if recipe.min_fold is not None or recipe.min_range is not None:
        lowest, highest = clipped(np.array([np.fmin.reduce(x), np.fmax.reduce(x)]), recipe)
        if recipe.min_fold is not None:
            yield f"Keep genes with max/min above {recipe.min_fold:g}", highest > recipe.min_fold * lowest
        if recipe.min_range is not None:
            yield f"Keep genes with max − min above {recipe.min_range:g}", highest - lowest > recipe.min_range
    if recipe.scale == "counts" and recipe.min_count:
        counts = clipped(x, recipe)
        depths, needed = depths_of(counts), min(max(MIN_CLASS_SIZE, len(x) // 20), len(x))
        reached = (counts >= recipe.min_count * depths[:, None] / np.median(depths)).sum(0)
        yield f"Keep genes with {recipe.min_count:g} reads, at median depth, in {needed} samples", reached >= needed
