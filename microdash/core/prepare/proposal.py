"""Recognise what kind of values a matrix holds, from how most of them behave. No single cell decides."""

import numpy as np

from microdash.recipe import LAST_CYCLE, Hints, Recipe

_LARGEST_LOG = 50
_LARGEST_CODE = 10  # as in grades, scores and genotypes
_INTENSITY_FLOOR = 100
# In a smaller panel, a sample's overall level may be the signal.
GENES_FOR_DEPTH, GENES_FOR_LEVEL, _GENES_TO_STANDARDISE = 20, 100, 1000
_STRAY_SHARE, _STRAY_CELLS = 0.001, 2
_CELLS_LOOKED_AT = 200_000
NO_HINTS = Hints()


def propose_recipe(values: np.ndarray, hints: Hints = NO_HINTS) -> Recipe:
    if hints.cycles:
        recipe = Recipe(lower_is_more=True, ceiling=LAST_CYCLE, standardise=False)
        recipe = recipe.changed(normalise="ratios") if values.shape[1] >= GENES_FOR_LEVEL else recipe
    else:
        recipe = _from_values(values, hints.counts)
    if recipe.min_count and hints.background > recipe.min_count:
        recipe = recipe.changed(min_count=hints.background)
    return recipe.changed(references=hints.references) if hints.references else recipe


def _from_values(values: np.ndarray, known_counts: bool) -> Recipe:
    genes = values.shape[1]
    x = values[:, :: max(min(values.size // _CELLS_LOOKED_AT, genes // 1000), 1)]
    x = x[:, ~np.isnan(x).all(0)]
    seen = np.sort(x[~np.isnan(x)])
    recipe = Recipe(standardise=genes >= _GENES_TO_STANDARDISE)
    strays = min(max(int(_STRAY_SHARE * len(seen)), _STRAY_CELLS), len(seen) // 20)
    if not len(seen) or seen[-1 - strays] <= 0:
        return recipe
    low, high = seen[strays], seen[-1 - strays]
    positive = seen[seen > 0].clip(max=high)
    if low < 0:
        # Scores or differences with a few outliers are no intensities: the floor would erase them.
        if (seen > _INTENSITY_FLOOR).mean() > 0.1:
            recipe = recipe.on_scale("intensities")
    elif genes >= GENES_FOR_DEPTH and (known_counts or _behave_as_counts(x.clip(0), positive)):
        # Standardising would give each sample its own value for no reads, from which trees learn its depth.
        recipe = recipe.on_scale("counts").changed(standardise=False)
    elif known_counts or high > _LARGEST_LOG or (_is_skewed(positive) and not _are_codes(positive)):
        recipe = recipe.on_scale("linear")
    if recipe.scale in ("counts", "linear") and (lowest := np.fmin.reduce(values, axis=None)) <= 0:
        recipe = recipe.changed(floor=0 if lowest < 0 else None)
        if recipe.scale == "linear":  # small enough not to flatten proportions
            recipe = recipe.changed(offset=float(f"{min(np.median(positive) / 4, 1):.1g}"))
    if recipe.scale != "counts" and genes >= GENES_FOR_LEVEL and _needs_levelling(x, recipe):
        recipe = recipe.changed(normalise="ratios")
    return recipe


def _is_skewed(positive: np.ndarray) -> bool:
    centred = positive - positive.mean()
    return bool((centred**3).mean() > 2.5 * centred.var() ** 1.5)


def _are_codes(positive: np.ndarray) -> bool:
    return bool((positive % 1 == 0).mean() > 0.9 and positive[-1] <= _LARGEST_CODE)


def _behave_as_counts(x: np.ndarray, positive: np.ndarray) -> bool:
    """Counting alone makes a gene's variance as large as its mean. Codes, logs and scaled values vary less."""
    means = np.nanmean(x, axis=0)
    dispersions, means = np.nanvar(x, axis=0)[means > 0] / means[means > 0], means[means > 0]
    dispersions *= len(x) / max(len(x) - 1, 1)
    has_floor = positive[0] > _LARGEST_CODE and (x == positive[0]).mean() > 0.02  # as arrays are given
    if has_floor or positive[-1] <= _LARGEST_CODE:
        return False
    if (positive % 1 == 0).mean() > 0.25:  # estimated counts share only some of their reads between genes
        return bool(np.median(dispersions) > 0.75)
    # Without whole numbers, only the rarest genes can show that one unit is one read.
    rare, totals = dispersions[(means > 0.1) & (means < 3)], np.nansum(x, axis=1)
    return bool(len(rare) >= 20 and positive[-1] > _LARGEST_LOG and np.quantile(rare, 0.25) > 0.6 and totals.std() > 0)


def _needs_levelling(x: np.ndarray, recipe: Recipe) -> bool:
    """Whether most genes rise and fall together from sample to sample, as they do with the amount of material."""
    # Standardising takes the level out too, but only if no offset was added before the logarithm.
    if recipe.standardise and not recipe.offset:
        return False
    if recipe.scale != "logs":
        x = np.log(x.clip(recipe.floor or 0) + recipe.offset)
    deviations = np.nan_to_num(x - np.nanmean(x, axis=0))
    deviations = deviations[:, deviations.any(0)]
    if deviations.shape[1] < GENES_FOR_DEPTH:
        return False
    levels = deviations.mean(1)
    by_chance = deviations.var(0).mean() / deviations.shape[1]
    return bool(levels.var() > 3 * by_chance and (levels @ deviations > 0).mean() > 0.75)
