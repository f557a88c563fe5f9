"""Bring two cohorts onto the same genes, and onto values that mean the same in both. No new label is seen."""

from typing import Literal

import numpy as np
import pandas as pd

from microdash.core.familiarity import Familiarity
from microdash.core.pipeline import Values
from microdash.core.pipeline.values import all_missing
from microdash.core.prepare.proposal import GENES_FOR_DEPTH
from microdash.core.value_range import ValueRange
from microdash.dataset import Dataset
from microdash.errors import InputError, counted
from microdash.recipe import Recipe, could_be_cycles
from microdash.studies.cohort.classes import labelled_rows
from microdash.studies.cohort.recipes import prepare_step, recipe_of
from microdash.studies.cohort.samples import Cohort
from microdash.studies.prediction.matching import BY_ID, collapsed, how_named, match_genes
from microdash.studies.prediction.new_values import joined_probes, shifted
from microdash.studies.prediction.predict import rows_to_call

Bridge = Literal["auto", "none", "ranks", "cohort_means"]
GENES_TO_RANK = 10
_SAMPLES_FOR_MEANS = 10
_MOST_SCATTER = 0.5  # where the values as read differ too


class SharedGenes:
    """`learn` and `new` are the two data sets, with one column for each gene that both measure."""

    def __init__(self, learn: Dataset, new: Dataset) -> None:
        is_measured = ~all_missing(new.values[rows_to_call(new)] if new.setup.exclude else new.values)
        matching = match_genes(learn.genes, new.genes[is_measured])
        if len(matching.names) < max(min(2, len(learn.genes)), min(len(learn.genes), len(new.genes)) / 100):
            raise InputError(
                f"The cohorts share {counted(len(matching.names), 'gene') if len(matching.names) else 'no gene'}. "
                f"The learning cohort has {how_named(learn.genes)}; the new one has {how_named(new.genes)}. Add a gene "
                "table to each, with a column of symbols or Entrez ids (genes=, --gene-table, --new-gene-table)."
            )
        self.matching, self._ids = matching, (learn.genes.index, new.genes.index)
        self._places = matching.first, np.full(len(is_measured), -1)
        self._places[1][is_measured] = matching.second
        recipes = [recipe_of(learn), recipe_of(new)]
        recipes = [own.changed(references=self.named(own.references, side)) for side, own in enumerate(recipes)]
        if not learn.setup.recipe and len(matching.names) < GENES_FOR_DEPTH:
            recipes[0] = recipes[0].changed(standardise=False)
        self.learn, self.new = map(self._narrowed, (learn, new), self._places, recipes)
        self.about = (
            f"The cohorts share {counted(len(matching.names), 'gene')}, of their {len(learn.genes):,} and "
            f"{len(new.genes):,} rows, matched {matching.phrase()}."
        ) + joined_probes(recipes[0].scale == "counts") * matching.joins_probes

    def _narrowed(self, data: Dataset, places: np.ndarray, recipe: Recipe) -> Dataset:
        names = self.matching.names
        if np.array_equal(places, np.arange(len(names))) and data.genes.index.equals(pd.Index(names)):
            return data.with_setup(recipe=recipe)
        firsts = np.unique(places, return_index=True)[1][-len(names) :]
        values = collapsed(data.values, places, len(names), recipe.scale == "counts")
        return _with_values(data, values, data.genes.iloc[firsts].set_axis(names), recipe)

    def named(self, gene_list: tuple[str, ...], side: int = 0) -> tuple[str, ...]:
        """Those of one cohort's ids, or of the shared names, that both cohorts measure."""
        places = self._places[side][self._ids[side].isin(gene_list)]
        names = self.matching.names
        return tuple(dict.fromkeys([*names[places[places >= 0]], *names[pd.Index(names).isin(gene_list)]]))

    def table(self) -> pd.DataFrame:
        """The rows of each file that make each shared gene."""
        table = pd.DataFrame({"gene": self.matching.names})
        if self.matching.by != (BY_ID, BY_ID):
            for name, ids, places in zip(("in_learning_cohort", "in_new_cohort"), self._ids, self._places, strict=True):
                rows: list[list[str]] = [[] for _ in range(len(table) + 1)]
                for id, place in zip(ids, places.tolist(), strict=True):
                    rows[place].append(id)
                table[name] = [", ".join(own) for own in rows[:-1]]
        return table


def _with_values(data: Dataset, values: np.ndarray, genes: pd.DataFrame, recipe: Recipe) -> Dataset:
    values.flags.writeable = False  # which spares the data set a copy
    expression = pd.DataFrame(values, data.samples.index, genes.index, copy=False)
    setup = data.setup.changed(recipe=recipe)
    return Dataset(expression, data.samples, genes, name=data.name, setup=setup, reading=data.reading)


def in_the_same_direction(learn: Dataset, new: Dataset) -> Dataset:
    """The new cohort, with its order turned if only one of the two has Ct values. Ranks need nothing more."""
    if recipe_of(learn).sign == recipe_of(new).sign:
        return new
    # On the learning cohort's scale they are the same kind of values, though only one file said so.
    if all(could_be_cycles(data.values) for data in (learn, new)):
        return new
    return _with_values(new, -new.values, new.genes, recipe_of(new))


def how_scales_differ(cohort: Cohort, new: Dataset) -> str:
    """In a few words, or "" if the learning cohort's preparation suits the new samples."""
    preparation, scale = cohort.preparation, cohort.preparation.recipe.scale
    if preparation.recipe.lower_is_more and not could_be_cycles(new.values):
        return "the learning cohort has Ct values, and the new one has not"
    raw = new.values[np.ix_(rows := rows_to_call(new), preparation.kept)]
    own, other = ValueRange.of(cohort.ungrouped.values.matrix[:, preparation.kept]), ValueRange.of(raw)
    if difference := own.difference(other, scale):
        return difference
    if (
        scale != "logs"
        and np.fmin.reduce(raw, axis=None) + preparation.offset <= 0
        and preparation.recipe.floor is None
    ):
        return "it has values of 0 or less, which the learning cohort's logarithm cannot take"
    values = preparation.apply(Values(raw, preparation.kept, ids=new.samples.index[rows].tolist()))
    familiarity = Familiarity.of(cohort.values, cohort.y, cohort.learning_set().wide_moments())
    shift = familiarity.shift(values, np.ones(values.shape[1], bool))
    return shifted(shift, _MOST_SCATTER) if own.lies_apart(other, scale) else shifted(shift)


def standardised_apart(learn: Dataset, label: str, new: Dataset) -> list[Dataset]:
    """Each cohort prepared by its own recipe, and then each gene set to mean 0 and variance 1 within it."""
    if len(rows_to_call(new)) < _SAMPLES_FOR_MEANS:
        raise InputError(f"A cohort's own means take {_SAMPLES_FOR_MEANS} samples or more. Bridge by ranks instead.")
    found = []
    for data, rows in ((learn, labelled_rows(learn, label)), (new, rows_to_call(new))):
        _, values = prepare_step(data).train_on_rows(
            Values.of(data.values[rows], data.samples.index[rows].tolist()), np.arange(len(rows))
        )
        x, standard = np.full(data.values.shape, np.nan), values.standard
        x[np.ix_(rows, values.genes)] = (standard - standard.mean(0)) / standard.std(0).clip(1e-9)
        found.append(x)
    both = ~all_missing(found[0]) & ~all_missing(found[1])
    if not both.any():
        raise InputError("No shared gene passes the filters of both cohorts' recipes. Bridge by ranks instead.")
    plain = Recipe(standardise=False)
    return [
        _with_values(data, x[:, both], data.genes[both], plain) for data, x in zip((learn, new), found, strict=True)
    ]
