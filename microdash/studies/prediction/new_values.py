"""A new file's values, as a frozen model takes them."""

import numpy as np
import pandas as pd

from microdash.core.familiarity import Shift
from microdash.core.value_range import ValueRange
from microdash.dataset import Dataset
from microdash.errors import InputError, listing
from microdash.studies.prediction.matching import BY_ID, collapsed, how_named, match_genes
from microdash.studies.prediction.model import Model

_MOST_ABSENT = 0.1  # for the range of the values to be comparable
_MOST_SCATTER = 1.25  # standard deviations. Another kind of sample, measured alike, mostly stays below.
_UNUSABLE_SCATTER = 6
_BRIDGE = (
    "Give values processed as the training data were, or validate with both data sets at hand, which bridges scales."
)


def values_for(model: Model, data: Dataset, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, str]:
    """A column for each of the model's genes, NaN where the file lacks it; a mask of those it has; and a note."""
    wanted, offered, kept = pd.Index(model.gene_ids), data.genes.index, model.preparation.kept
    if kept[-1] < len(offered) and offered[kept].equals(wanted):
        # In the same layout, even repeated ids are unambiguous.
        return data.values[np.ix_(rows, kept)], np.ones(len(kept), bool), ""
    matching, note = match_genes(pd.DataFrame(index=wanted), data.genes), ""
    if (matching.first[model.gene_columns] < 0).all():
        raise InputError(
            f"None of the model's genes ({listing(model.genes, 3)}) is in '{data.name}', which has "
            f"{how_named(data.genes)}. Add a gene table to it that has the model's kind of id."
        )
    if matching.by == (BY_ID, BY_ID):
        values, columns = data.values, _same_ids(model, wanted, offered)
    else:
        are_counts = model.preparation.recipe.scale == "counts"
        values, columns = collapsed(data.values, matching.second, len(matching.names), are_counts), matching.first
        note = f"Genes were matched {matching.phrase()}." + joined_probes(are_counts) * matching.joins_probes
    raw = values[np.ix_(rows, columns)]
    raw[:, columns < 0] = np.nan
    return raw, columns >= 0, note


def joined_probes(are_counts: bool) -> str:
    return f" Several rows of one gene were {'summed' if are_counts else 'averaged'}."


def _same_ids(model: Model, wanted: pd.Index, offered: pd.Index) -> np.ndarray:
    repeated = set(wanted[wanted.duplicated()]) | set(offered[offered.duplicated()])
    if unclear := [gene for gene in model.genes if gene in repeated]:
        raise InputError(
            f"The model's genes {listing(unclear)} have repeated ids. List the genes in the training file's order."
        )
    return _with_occurrence(offered).get_indexer(_with_occurrence(wanted))


def _with_occurrence(ids: pd.Index) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays([ids, ids.to_series().groupby(level=0).cumcount()])


def check_range(model: Model, raw: np.ndarray, is_measured: np.ndarray) -> None:
    # The range was taken over all of the model's genes, so it says nothing of a small part of them.
    if is_measured.mean() >= 1 - _MOST_ABSENT and (
        difference := model.value_range.difference(ValueRange.of(raw), model.preparation.recipe.scale)
    ):
        raise InputError(f"The new data are on another scale: {difference}. {_BRIDGE}")


def check_shift(shift: Shift) -> None:
    if shift.scatter > _UNUSABLE_SCATTER:
        raise InputError(f"The new data are on another scale: {shifted(shift)}. {_BRIDGE}")


def shifted(shift: Shift, most_scatter: float = _MOST_SCATTER) -> str:
    """Why prepared values are on another scale, or "" if they are not."""
    if shift.scatter > max(most_scatter, 1.5 * abs(shift.level)) or (shift.scatter > most_scatter and not shift.level):
        return f"the typical gene lies {shift.scatter:,.1f} standard deviations from where it did in training"
    if shift.level:
        return (
            f"the genes lie {abs(shift.level):,.1f} standard deviations {'higher' if shift.level > 0 else 'lower'} "
            "than in training"
        )
    return ""
