"""A recipe as a step: learn its filters, depth and means from some rows."""

from dataclasses import dataclass, replace

import numpy as np

from microdash.core.pipeline import LearningSet, Values
from microdash.core.pipeline.steps import SharedStep
from microdash.core.pipeline.values import all_missing
from microdash.core.prepare.depth import Depth, differs_by_class, totals_of
from microdash.core.prepare.filters import filters
from microdash.core.prepare.imputation import DONORS, impute
from microdash.core.prepare.preparation import Preparation, kept_values
from microdash.core.prepare.proposal import NO_HINTS, propose_recipe
from microdash.core.prepare.ranks import common_profile, take_out, to_normal_scores
from microdash.core.prepare.refusals import refuse
from microdash.errors import InputError, counted
from microdash.recipe import Hints, Recipe

REFERENCES = 3
_PRIOR_COUNT = 2
_FILLS = {
    "deviation": f"the gene's mean plus the deviation of its {DONORS} most correlated genes",
    "donors": f"the mean of the {DONORS} most correlated genes",
    "mean": "the gene's mean",
}


@dataclass(frozen=True)
class Prepare(SharedStep):
    recipe: Recipe | None = None  # None: the one that fits the values
    hints: Hints = NO_HINTS
    references: tuple[int, ...] = ()  # the positions of those that the recipe, or else the hints, name
    on_references: bool = False  # set each sample's level by a few steady genes, in place of all
    on_ranks: bool = False  # after the recipe's filters, ranks in place of its other steps
    thins: bool = False  # the variant for learning sets whose classes differ in depth

    def variant_for(self, learn: LearningSet) -> "Prepare":
        depths = learn.values.log_depths
        return (
            replace(self, thins=True) if depths is not None and differs_by_class(depths[learn.rows], learn.y) else self
        )

    def train_on_rows(self, values: Values, rows: np.ndarray) -> tuple[Preparation, Values]:
        # A slice is no copy.
        own: slice | np.ndarray = slice(None) if len(rows) == len(values.matrix) else rows
        refuse(all_missing(values.matrix, axis=1), values.ids, "have no values")
        recipe = self.recipe or propose_recipe(values.matrix[own], self.hints)
        keep, account = _filtered(values.matrix[own], recipe, self.references)
        if self.on_ranks:
            recipe = Recipe(**recipe.model_dump(include={"max_missing", "impute", "lower_is_more"}))
        x = kept_values(values, values.genes[keep], recipe)
        preparation = Preparation(recipe, values.genes[keep], recipe.offset, np.empty(0), account)
        preparation, factors = _with_depth(preparation, x, own, self)
        if self.on_references:
            preparation, factors = _on_references(preparation, x, own, factors)
        recipe, logs = preparation.recipe, preparation.logs(x, values.ids, factors)
        if self.on_ranks:
            preparation = _on_ranks(preparation, logs, own)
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
        prepared = replace(preparation.finished(logs), open_rows=own)
        if preparation.depth and factors is not None and recipe.scale == "counts" and recipe.equalise:
            prepared.log_depths = np.log(factors)
        return replace(preparation, means=means), prepared


def _filtered(x: np.ndarray, recipe: Recipe, references: tuple[int, ...]) -> tuple[np.ndarray, list[tuple[str, int]]]:
    """A mask of the genes to keep, and the account so far."""
    keep = np.ones(x.shape[1], bool)
    account = [("Read the values", len(keep))]
    steady = [gene for gene in references if not np.isnan(x[:, gene]).all()]  # a filter would drop them first
    if references and not steady:
        raise InputError("The reference genes have no values. List others in the recipe.")
    for text, passed in filters(x, recipe):
        keep &= passed
        keep[steady] = True
        if not keep.any():
            raise InputError(f"No gene is left after this step: '{text}'. Change the recipe to suit the values.")
        account.append((text, int(keep.sum())))
    return keep, account


def _with_depth(
    preparation: Preparation, x: np.ndarray, own: slice | np.ndarray, step: Prepare
) -> tuple[Preparation, np.ndarray | None]:
    """Learn from the rows `own` all that is needed to take logs. Returns the size factors of all rows too."""
    recipe, done, offset = preparation.recipe, [], preparation.offset
    depth, factors, unit, per_million = None, None, 1.0, recipe.scale == "counts" and recipe.normalisation != "none"
    typical_total = (float(np.median(totals_of(x)[own])) or 1) if recipe.normalisation != "none" else 1
    if recipe.normalisation == "total":
        factors, unit = totals_of(x), typical_total
        done += ["Scale each sample by its total"] * (not step.on_references)
    elif recipe.normalisation == "ratios":
        listed = np.flatnonzero(np.isin(preparation.kept, step.references))
        among = x[own][:, listed] if len(listed) else x[own]
        depth = Depth.of_logs(among) if recipe.scale == "logs" else Depth.of(among)
        depth = replace(depth, columns=listed[depth.columns]) if len(listed) else depth
        over = f"over {counted(len(depth.columns), 'reference gene' if len(listed) else 'gene')}"
        done += [f"Scale each sample by its median ratio to a typical one, {over}"] * (
            not step.on_references or len(listed) > 0
        )
        if recipe.scale != "logs":
            factors = depth.size_factors(x)
            unit = float(np.median(factors[own])) or 1
    reads_in_a_million = typical_total / 1e6
    if depth and factors is not None and step.thins:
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


def _on_ranks(preparation: Preparation, x: np.ndarray, own: slice | np.ndarray) -> Preparation:
    """It overwrites `x` with them."""
    to_normal_scores(x)
    take_out(profile := common_profile(x[own]), x)
    done = "Rank the genes within each sample, as normal scores" + ", less what all samples share" * bool(profile.any())
    preparation.account.append((done, x.shape[1]))
    return replace(preparation, profile=profile)


def _on_references(
    preparation: Preparation, x: np.ndarray, own: slice | np.ndarray, factors: np.ndarray | None
) -> tuple[Preparation, np.ndarray | None]:
    """The same, with nothing that needs all genes. The references are those that follow a sample's level best."""
    recipe = preparation.recipe
    if recipe.references:
        return replace(preparation, recipe=recipe.changed(standardise=False, impute="mean")), factors
    alone = recipe.changed(standardise=False, impute="mean", normalise="none")
    if not recipe.standardise and recipe.normalisation == "none":
        return replace(preparation, recipe=alone), None
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = x[own] if recipe.scale == "logs" else np.log(x[own])
        levels = np.nanmean(np.where(np.isfinite(logs), logs, np.nan), axis=1)
        levels = np.log(factors[own]) if factors is not None else levels
        spreads = np.nan_to_num((logs - levels[:, None]).var(0), nan=np.inf, posinf=np.inf)
    # A gene that mostly sits at the floor or the ceiling is steady, and follows nothing.
    is_clipped = np.maximum(*((logs == end).sum(0) for end in (logs.min(0), logs.max(0)))) > max(len(logs) / 10, 1)
    columns = np.lexsort((spreads, is_clipped, np.isinf(spreads)))[:REFERENCES]
    if np.isinf(spreads[columns]).any():
        raise InputError(f"Fewer than {REFERENCES} genes are measured in every sample, so none can be a reference.")
    depth = Depth(columns, logs[:, columns].mean(0))
    unit = (
        preparation.unit
        if recipe.normalisation == "ratios" or recipe.scale != "counts"
        else 1e6 / np.median(totals_of(x[own]))
    )
    if recipe.scale != "logs":
        factors = depth.size_factors(x)
        depth = depth.capped(factors[own]) if preparation.depth and preparation.depth.cap else depth
    preparation.account.append(
        (f"Set each sample's level by its median ratio over {REFERENCES} steady genes", x.shape[1])
    )
    return replace(preparation, recipe=alone.changed(normalise="ratios"), depth=depth, unit=float(unit)), factors
