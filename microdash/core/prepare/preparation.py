"""What a recipe learned. It applies to each sample on its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.memo import Memo
from microdash.core.pipeline import LearningSet, Transform, Values
from microdash.core.pipeline.values import all_missing
from microdash.core.prepare.depth import Depth, totals_of
from microdash.core.prepare.filters import clipped
from microdash.core.prepare.imputation import impute_from_shortlist, shortlist_donors
from microdash.core.prepare.ranks import take_out, to_normal_scores
from microdash.core.prepare.refusals import refuse
from microdash.recipe import Recipe


@dataclass(frozen=True)
class Preparation(Transform):
    kind = "preparation"

    recipe: Recipe
    kept: np.ndarray  # positions among the genes as read
    offset: float  # added before the logarithm
    means: np.ndarray  # of the kept genes, after the logarithm
    account: list[tuple[str, int]]  # what was done, in words, and how many genes were left
    depth: Depth | None = None  # if samples are normalised by ratios
    unit: float = 1  # what a value is multiplied by at a size factor of 1
    profile: np.ndarray | None = None  # if ranks take the place of logs: what they have in common
    # A gap in one of the `donees` is filled from its row of `donors`, and any other with its gene's mean.
    donees: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    donors: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.int64))

    @property
    def is_on_ranks(self) -> bool:
        return self.profile is not None

    def apply(self, values: Values) -> Values:
        logs = self.logs(kept_values(values, self.kept, self.recipe), values.ids)
        impute_from_shortlist(logs, self.means, self.recipe.impute, self.donees, self.donors)
        return self.finished(logs)

    def for_new_samples(self, learn: LearningSet, genes: np.ndarray) -> Self:
        """Finding donors for all genes would take quadratic time, so only those of the rule get them."""
        logs, donees = learn.values.matrix, learn.values.columns_of(genes)
        rows = np.unique(learn.rows)
        donors = shortlist_donors(logs if len(rows) == len(logs) else logs[rows], self.means, donees)
        return replace(self, donees=donees, donors=donors)

    def limited_to(self, genes: np.ndarray) -> Self:
        """For these genes and the references alone. It must have been made `on_references`."""
        references = self.depth.columns if self.depth else np.empty(0, np.int64)
        columns = np.union1d(np.searchsorted(self.kept, genes), references)
        depth = self.depth and replace(self.depth, columns=np.searchsorted(columns, self.depth.columns))
        return replace(self, kept=self.kept[columns], means=self.means[columns], depth=depth)

    def logs(self, x: np.ndarray, ids: Sequence[str], factors: np.ndarray | None = None) -> np.ndarray:
        """From the kept genes, which it overwrites, and their size factors if those are known. Gaps stay in it."""
        recipe = self.recipe
        if self.profile is not None:
            to_normal_scores(x)
            take_out(self.profile, x)
            return x
        if recipe.scale == "logs":
            if self.depth:
                x -= np.nan_to_num(self.depth.levels(x[:, self.depth.columns]))[:, None]
            return x
        if recipe.normalisation != "none":
            # Both are over the kept genes, so that other genes in a new file change nothing.
            if factors is None:
                factors = self.depth.size_factors(x) if self.depth else totals_of(x)
            refuse(factors <= 0, ids, "have no reads")
            x *= self.unit / (self.depth.thin(x, factors, self.kept) if self.depth else factors)[:, None]
        if self.offset:
            x += self.offset
        remedy = "If the values are logs already, say so in the recipe; otherwise set a floor or an offset."
        refuse(np.fmin.reduce(x, axis=1) <= 0, ids, "have values of 0 or less, which have no logarithm", remedy)
        np.log(x, out=x)
        x /= np.log(recipe.base)
        return x

    def finished(self, logs: np.ndarray) -> Values:
        """From logs without gaps."""
        centres, scales = _centres_and_scales(logs.T) if self.recipe.standardise else (None, None)
        base = None if self.recipe.scale == "logs" else self.recipe.base
        return Values(logs, self.kept, centres, scales, base, memo=Memo())


def kept_values(values: Values, kept: np.ndarray, recipe: Recipe) -> np.ndarray:
    """A clipped copy, in which higher is more."""
    x = np.empty((len(values.matrix), len(kept)), order="F")
    _copy_gene_by_gene(values.matrix, values.columns_of(kept), x.T)
    refuse(all_missing(x, axis=1), values.ids, "have no values")
    clipped(x, recipe, out=x)
    return np.negative(x, out=x) if recipe.lower_is_more else x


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
