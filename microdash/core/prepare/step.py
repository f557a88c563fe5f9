"""A recipe as a step: learned once, and then applied to each sample on its own."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.memo import Memo
from microdash.core.pipeline import LearningSet, Transform, Values
from microdash.core.pipeline.steps import SharedStep
from microdash.core.prepare.filters import clipped, depths_of, filters
from microdash.core.prepare.imputation import DONORS, impute, impute_from_shortlist, shortlist_donors
from microdash.core.prepare.proposal import propose_recipe
from microdash.core.prepare.refusals import refuse
from microdash.errors import InputError
from microdash.recipe import Recipe

_PRIOR_COUNT = 2
_FILLS = {
    "deviation": f"the gene's mean plus the deviation of its {DONORS} most correlated genes",
    "donors": f"the mean of the {DONORS} most correlated genes",
    "mean": "the gene's mean",
}


@dataclass(frozen=True)
class Preparation(Transform):
    kind = "preparation"

    recipe: Recipe
    kept: np.ndarray  # positions among the genes as read
    offset: float  # added before the logarithm
    means: np.ndarray  # of the kept genes, after the logarithm
    account: list[tuple[str, int]]  # what was done, in words, and how many genes were left
    # A gap in one of the `donees` is filled from its row of `donors`, and any other with its gene's mean.
    donees: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    donors: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.int64))

    def apply(self, values: Values) -> Values:
        logs = self.logs(values)
        impute_from_shortlist(logs, self.means, self.recipe.impute, self.donees, self.donors)
        return self.finished(logs)

    def for_new_samples(self, learn: LearningSet, genes: np.ndarray) -> Self:
        """Finding donors for all genes would take quadratic time, so only those of the rule get them."""
        logs, donees = learn.values.matrix, learn.values.columns_of(genes)
        rows = np.unique(learn.rows)
        donors = shortlist_donors(logs if len(rows) == len(logs) else logs[rows], self.means, donees)
        return replace(self, donees=donees, donors=donors)

    def logs(self, values: Values) -> np.ndarray:
        """A copy of the kept genes, clipped and logged, with its gaps still in it."""
        x, recipe = np.empty((len(values.matrix), len(self.kept)), order="F"), self.recipe
        _copy_gene_by_gene(values.matrix, values.columns_of(self.kept), x.T)
        refuse(np.isnan(np.fmax.reduce(x, axis=1)), values.ids, "have no values")
        clipped(x, recipe, out=x)
        if recipe.scale == "logs":
            return x
        if recipe.scale == "counts":
            # Depth is over the kept genes, so that other genes in a new file change nothing.
            depths = depths_of(x)
            refuse(depths <= 0, values.ids, "have no reads")
            x *= 1e6 / depths[:, None]
        if self.offset:
            x += self.offset
        remedy = "If the values are logs already, say so in the recipe; otherwise set a floor or an offset."
        refuse(np.fmin.reduce(x, axis=1) <= 0, values.ids, "have values of 0 or less, which have no logarithm", remedy)
        np.log(x, out=x)
        x /= np.log(recipe.base)
        return x

    def finished(self, logs: np.ndarray) -> Values:
        """From logs without gaps."""
        centres, scales = _centres_and_scales(logs.T) if self.recipe.standardise else (None, None)
        base = None if self.recipe.scale == "logs" else self.recipe.base
        return Values(logs, self.kept, centres, scales, base, memo=Memo())


@dataclass(frozen=True)
class Prepare(SharedStep):
    recipe: Recipe | None = None  # None: the one that fits the values

    def train_on_rows(self, values: Values, rows: np.ndarray) -> tuple[Preparation, Values]:
        # A slice is no copy.
        own: slice | np.ndarray = slice(None) if len(rows) == len(values.matrix) else rows
        refuse(np.isnan(np.fmax.reduce(values.matrix, axis=1)), values.ids, "have no values")
        preparation = self._without_means(values.matrix[own], values.genes)
        recipe, account, logs = preparation.recipe, preparation.account, preparation.logs(values)
        known = logs[own]
        means = known.mean(0)
        if np.isnan(means).any():
            means, gaps = np.nanmean(known, axis=0), np.isnan(known).sum()
            impute(known, means, recipe.impute)
            logs[own] = known
            account.append((f"Fill {gaps:,} missing values with {_FILLS[recipe.impute]}", len(means)))
        if known.shape != logs.shape:
            np.copyto(logs, means, where=np.isnan(logs))
        if recipe.standardise:
            if len(means) < 3:
                raise InputError("Samples cannot be standardised over fewer than 3 genes. Turn that off in the recipe.")
            account.append(("Standardise each sample", len(means)))
        return replace(preparation, means=means), preparation.finished(logs)

    def _without_means(self, x: np.ndarray, genes: np.ndarray) -> Preparation:
        """All that is needed to take logs."""
        recipe, keep = self.recipe or propose_recipe(x), np.ones(x.shape[1], bool)
        account = [("Read the values", len(keep))]
        for text, passed in filters(x, recipe):
            keep &= passed
            if not keep.any():
                raise InputError(f"No gene is left after this step: '{text}'. Change the recipe to suit the values.")
            account.append((text, int(keep.sum())))
        offset = recipe.offset
        if recipe.scale == "counts":
            offset = offset or _PRIOR_COUNT * 1e6 / (float(np.median(depths_of(clipped(x, recipe)))) or 1)
        if recipe.scale != "logs":
            what = "counts per million" if recipe.scale == "counts" else "the values"
            text = f"Take log{recipe.base:g} of {what}" + (f" plus {offset:.3g}" if offset else "")
            account.append((text, int(keep.sum())))
        return Preparation(recipe, genes[keep], offset, np.empty(0), account)


@kernel
def _copy_gene_by_gene(matrix: np.ndarray, columns: np.ndarray, by_gene: np.ndarray) -> None:
    """A row for each gene. Every split takes a few genes of all samples, and these then lie side by side."""
    for start in range(0, len(matrix), 8):
        for j in range(len(columns)):
            for i in range(start, min(start + 8, len(matrix))):
                by_gene[j, np.uint64(i)] = matrix[np.uint64(i), np.uint64(columns[j])]


@kernel
def _centres_and_scales(by_gene: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    genes, samples = by_gene.shape
    centres, scales = np.zeros(samples), np.zeros(samples)
    for g in range(genes):
        for i in range(samples):
            centres[i] += by_gene[g, i]
    for i in range(samples):
        centres[i] /= genes
    for g in range(genes):
        for i in range(samples):
            scales[i] += (by_gene[g, i] - centres[i]) ** 2
    for i in range(samples):
        deviation = np.sqrt(scales[i] / (genes - 1))
        scales[i] = deviation if deviation >= 1e-12 else 1
    return centres, scales
