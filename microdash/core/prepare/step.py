"""A recipe as a step: learned once, and then applied to each sample on its own."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.memo import Memo
from microdash.core.pipeline import LearningSet, Transform, Values
from microdash.core.pipeline.steps import SharedStep
from microdash.core.prepare.depth import Depth, differs_by_class, totals_of
from microdash.core.prepare.filters import clipped, filters
from microdash.core.prepare.imputation import DONORS, impute, impute_from_shortlist, shortlist_donors
from microdash.core.prepare.proposal import propose_recipe
from microdash.core.prepare.refusals import refuse
from microdash.errors import InputError, counted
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
    depth: Depth | None = None  # if samples are normalised by ratios
    unit: float = 1  # what a value is multiplied by at a size factor of 1
    # A gap in one of the `donees` is filled from its row of `donors`, and any other with its gene's mean.
    donees: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    donors: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.int64))

    def apply(self, values: Values) -> Values:
        logs = self.logs(_kept_values(values, self.kept, self.recipe), values.ids)
        impute_from_shortlist(logs, self.means, self.recipe.impute, self.donees, self.donors)
        return self.finished(logs)

    def for_new_samples(self, learn: LearningSet, genes: np.ndarray) -> Self:
        """Finding donors for all genes would take quadratic time, so only those of the rule get them."""
        logs, donees = learn.values.matrix, learn.values.columns_of(genes)
        rows = np.unique(learn.rows)
        donors = shortlist_donors(logs if len(rows) == len(logs) else logs[rows], self.means, donees)
        return replace(self, donees=donees, donors=donors)

    def logs(self, x: np.ndarray, ids: Sequence[str], factors: np.ndarray | None = None) -> np.ndarray:
        """From the kept genes, which it overwrites, and their size factors if those are known. Gaps stay in it."""
        recipe = self.recipe
        if recipe.scale == "logs":
            if self.depth:
                x -= self.depth.levels(x.copy())[:, None]
            return x
        if recipe.normalisation != "none":
            # Both are over the kept genes, so that other genes in a new file change nothing.
            if factors is None:
                factors = self.depth.size_factors(x) if self.depth else totals_of(x)
            refuse(factors <= 0, ids, "have no reads")
            x *= self.unit / (self.depth.thin(x, factors) if self.depth else factors)[:, None]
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


@dataclass(frozen=True)
class Prepare(SharedStep):
    recipe: Recipe | None = None  # None: the one that fits the values
    known_counts: bool = False  # by the file's layout
    thins: bool = False  # the variant for learning sets whose classes differ in depth

    def variant_for(self, learn: LearningSet) -> "Prepare":
        depths = learn.values.log_depths
        return (
            replace(self, thins=True) if depths is not None and differs_by_class(depths[learn.rows], learn.y) else self
        )

    def train_on_rows(self, values: Values, rows: np.ndarray) -> tuple[Preparation, Values]:
        # A slice is no copy.
        own: slice | np.ndarray = slice(None) if len(rows) == len(values.matrix) else rows
        refuse(np.isnan(np.fmax.reduce(values.matrix, axis=1)), values.ids, "have no values")
        recipe = self.recipe or propose_recipe(values.matrix[own], self.known_counts)
        keep, account = _filtered(values.matrix[own], recipe)
        x = _kept_values(values, values.genes[keep], recipe)
        preparation = Preparation(recipe, values.genes[keep], recipe.offset, np.empty(0), account)
        preparation, factors = _with_depth(preparation, x, own, self.thins)
        logs = preparation.logs(x, values.ids, factors)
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
        prepared = preparation.finished(logs)
        if preparation.depth and factors is not None and recipe.scale == "counts" and recipe.equalise:
            prepared.log_depths = np.log(factors)
        return replace(preparation, means=means), prepared


def _filtered(x: np.ndarray, recipe: Recipe) -> tuple[np.ndarray, list[tuple[str, int]]]:
    """A mask of the genes to keep, and the account so far."""
    keep = np.ones(x.shape[1], bool)
    account = [("Read the values", len(keep))]
    for text, passed in filters(x, recipe):
        keep &= passed
        if not keep.any():
            raise InputError(f"No gene is left after this step: '{text}'. Change the recipe to suit the values.")
        account.append((text, int(keep.sum())))
    return keep, account


def _kept_values(values: Values, kept: np.ndarray, recipe: Recipe) -> np.ndarray:
    """A clipped copy."""
    x = np.empty((len(values.matrix), len(kept)), order="F")
    _copy_gene_by_gene(values.matrix, values.columns_of(kept), x.T)
    refuse(np.isnan(np.fmax.reduce(x, axis=1)), values.ids, "have no values")
    return clipped(x, recipe, out=x)


def _with_depth(
    preparation: Preparation, x: np.ndarray, own: slice | np.ndarray, thins: bool
) -> tuple[Preparation, np.ndarray | None]:
    """Learn from the rows `own` all that is needed to take logs. Returns the size factors of all rows too."""
    recipe, done, offset = preparation.recipe, [], preparation.offset
    depth, factors, unit, per_million = None, None, 1.0, recipe.scale == "counts" and recipe.normalisation != "none"
    typical_total = (float(np.median(totals_of(x)[own])) or 1) if recipe.normalisation != "none" else 1
    if recipe.normalisation == "total":
        factors, unit = totals_of(x), typical_total
        done.append("Scale each sample by its total")
    elif recipe.normalisation == "ratios":
        depth = Depth.of_logs(x[own]) if recipe.scale == "logs" else Depth.of(x[own])
        done.append(f"Scale each sample by its median ratio to a typical one, over {len(depth.columns):,} genes")
        if recipe.scale != "logs":
            factors = depth.size_factors(x)
            unit = float(np.median(factors[own])) or 1
    reads_in_a_million = typical_total / 1e6
    if depth and factors is not None and thins:
        depth = depth.capped(factors[own])
        if depth.cap:
            deep, reads = (
                counted(int((factors[own] > depth.cap).sum()), "deeper sample"),
                typical_total * depth.cap / unit,
            )
            done.append(
                f"Thin {deep} at random to about {float(f'{reads:.2g}'):,.0f} reads, as the classes differ in depth"
            )
            reads_in_a_million = min(reads, typical_total) / 1e6
    if recipe.scale == "counts":
        offset = offset or _PRIOR_COUNT / (reads_in_a_million if per_million else 1)
        unit *= 1e6 / typical_total
    if recipe.scale != "logs":
        what = "counts per million" if per_million else "the values"
        done.append(f"Take log{recipe.base:g} of {what}" + (f" plus {offset:.3g}" if offset else ""))
    preparation.account.extend((text, x.shape[1]) for text in done)
    return replace(preparation, offset=offset, depth=depth, unit=unit), factors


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
