"""Was a list of genes, in effect, chosen on these very samples? Then resampling must repeat that choice."""

from collections.abc import Iterable
from functools import partial
from math import ceil

import numpy as np
import scipy

from microdash.core.selection import CRITERIA
from microdash.studies.cohort.pipelines import listed_genes
from microdash.studies.cohort.samples import Cohort

_SHARE_ON_TOP, _TOP = 0.3, 5  # that share of the list, within so many times its length from the top
_BY_CHANCE = 0.01


def own_top_genes(cohort: Cohort, gene_list: tuple[str, ...]) -> str:
    """Why the list looks like the data's own best genes, or "" if it does not."""
    columns, genes = cohort.values.columns_of(np.array(listed_genes(cohort, gene_list))), len(cohort.gene_ids)
    ranks = np.sort(cohort.remembered("ranks", partial(_ranks, cohort))[:, columns], axis=1)
    held = np.arange(1, len(columns) + 1)
    for own in ranks:
        chances = scipy.stats.hypergeom.sf(held - 1, genes, len(columns), own)
        chances[(held < ceil(_SHARE_ON_TOP * len(columns))) | (own > max(_TOP * len(columns), genes / 200))] = 1
        if chances[place := int(chances.argmin())] < _BY_CHANCE / np.sqrt(len(columns)):
            return (
                f"{held[place]} of the {len(columns)} listed genes are among the best {own[place]:,} of these samples"
            )
    return ""


def _ranks(cohort: Cohort) -> np.ndarray:
    """From 1, for each way of ranking. Held-out samples count too: a list may have been made with their help."""
    moments = cohort.learning_set().wide_moments()
    ways = ["bss", "snr" if len(cohort.classes) == 2 else "ovr"]
    return np.array([np.argsort(CRITERIA[way].choose(moments, len(cohort.gene_ids))) + 1 for way in ways])


def as_ids(gene_list: tuple[str, ...], known: Iterable[str]) -> tuple[str, ...]:
    """A typed list was split at commas and not at spaces. The known ids say where that was wrong."""
    ids, pieces, found = set(known) if gene_list else set(), list(gene_list), []
    while pieces:
        joined = ((count, mark.join(pieces[:count])) for count in range(1, 6) for mark in (",", ", ", ";", "; "))
        count, gene = next((own for own in joined if own[1] in ids), (1, pieces[0]))
        found += gene.split() if gene not in ids and ids.intersection(gene.split()) else [gene]
        del pieces[:count]
    return tuple(dict.fromkeys(found))
