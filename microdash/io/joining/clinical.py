"""Numbers that stand beside the genes and describe the samples, such as an age or the months to a relapse."""

import re
from itertools import takewhile

import numpy as np

from microdash.io.text.headings import ABOUT_SAMPLES, GENE_ID, Words

_CLINICAL = Words(
    r"age|(day|week|month|year|yr)s?|time|duration|surv(ival)?|follow(up)?|relapsed?|recurrence|progression|metastasis"
    r"|death|dead|alive|died|vital|events?|censor(ed)?|status|outcome|response|pfs|dfs|rfs|efs|dss|dmfs|size|diameter"
    r"|weight|height|bmi|grade|stage|nodes?|score|gleason|ecog|dose|purity|cellularity|percent|pct|smok(er|ing)|sex"
    r"|gender|batch|date|pmi|treated|therapy|chemo(therapy)?"
)
_ALSO_A_GENE = Words(r"rin|y|os")  # of the fly
_WORDY = re.compile(r"[a-z]{3}(?![a-z]*[\d-])|.*[A-Za-z]{2}[ _.(]+[A-Za-z]{2}")
_EDGE, _FEWEST_TO_COMPARE, _LOOKED_AT = 100, 10, 100


def about_samples(names: list[str], is_aside: np.ndarray, by_gene: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """`is_aside` with the "genes" that are annotation by their names, or by standing at an edge and being unlike."""
    aside = is_aside | [(name in ABOUT_SAMPLES and name not in _ALSO_A_GENE) or name.startswith("_") for name in names]
    usual = np.flatnonzero(~aside)[:: len(names) // _LOOKED_AT + 1]
    if not len(usual) or not len(samples):
        return aside
    usual_names, genes = [names[index] for index in usual], _Likeness(by_gene[np.ix_(usual, samples)])
    are_many, are_ids = len(usual) >= _FEWEST_TO_COMPARE, GENE_ID.share(usual_names) > 0.8
    are_wordy = np.mean([bool(_WORDY.match(name)) for name in usual_names]) > 0.3
    are_capitalised = np.mean([name[:1].islower() for name in usual_names]) < 0.1

    def is_odd(index: int) -> bool:
        name = names[index]
        stands_out = (not are_wordy and bool(_WORDY.match(name))) or (are_capitalised and name[:1].islower())
        return are_many and (stands_out or (are_ids and not re.search(r"\d", name)))

    def is_named(index: int) -> bool:
        if names[index] in _ALSO_A_GENE:
            own = by_gene[index, samples]
            return (
                not names[index].islower()
                or not are_many
                or genes.is_unlike(own)
                or len(set(own)) < min(len(own) / 2, 5)
            )
        words = re.split(r"[\W_]+|(?<=[a-z]{3})(?=[A-Z])", names[index])
        # Nematode genes are named as age-1, and descriptions may hold any word.
        return len(words) <= 6 and not re.search(r"-\d+$", names[index]) and any(word in _CLINICAL for word in words)

    def is_sure(index: int) -> bool:
        own = by_gene[index, samples]
        return bool(aside[index]) or is_named(index) or (is_odd(index) and genes.is_unlike(own))

    for inward in (range(len(names)), range(len(names))[::-1]):
        block = list(takewhile(lambda index: is_sure(index) or is_odd(index), inward[:_EDGE]))
        while block and not is_sure(block[-1]):
            block.pop()
        aside[block] = True
    if are_many and not are_wordy:  # then a clinical name stands out anywhere
        aside[
            [
                index
                for index, name in enumerate(names)
                if _WORDY.match(name) and name not in _ALSO_A_GENE and is_named(index)
            ]
        ] = True
    return aside


class _Likeness:
    """What nearly all genes' values have in common."""

    def __init__(self, by_gene: np.ndarray) -> None:
        by_gene = by_gene.clip(-1e100, 1e100)  # an infinite value is reported later
        centres = [np.median(own) for row in by_gene if len(own := row[~np.isnan(row)])] or [0]
        low, high = np.quantile(centres, [0.05, 0.95])
        spread = max(high - low, float(np.nan_to_num(by_gene - np.mean(centres)).std()))
        self.range = low - spread, high + spread
        self.decimals = np.quantile(list(map(_decimals, by_gene)), 0.2)

    def is_unlike(self, values: np.ndarray) -> bool:
        seen = values[~np.isnan(values)]
        if not len(seen):
            return False
        has_other_digits = _decimals(seen) < self.decimals or _decimals(seen) > 0 == self.decimals
        return bool(has_other_digits or not self.range[0] <= np.median(seen) <= self.range[1])


def _decimals(values: np.ndarray) -> int:
    """Up to three."""
    seen = values[np.abs(values) < 1e12]
    return next((places for places in range(3) if np.array_equal(seen, seen.round(places))), 3)
