"""Quick looks at the genes, for pages that redraw as their controls move."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from microdash.core.classifiers import CLASSIFIERS
from microdash.core.metrics import balanced_error
from microdash.core.pipeline import Plan, calls_on
from microdash.core.prepare.filters import filters
from microdash.core.randomness import generator
from microdash.core.selection import CRITERIA
from microdash.core.selection.steps import BestGenes
from microdash.core.selection.sums_of_squares import ratio
from microdash.errors import numbered
from microdash.studies.cohort.batches import design_within_batches
from microdash.studies.cohort.classes import positive_among
from microdash.studies.cohort.pipelines import gene_count, pipeline_for
from microdash.studies.cohort.samples import Cohort
from microdash.studies.framework.resources import split_seconds
from microdash.studies.gene_table import gene_statistics

QUICK_CLASSIFIERS = ("flda", "dlda", "dqda", "knn")
_COUNTS = (1, 2, 3, 5, 10, 20, 50, 100, 200)
_SECONDS = 0.1


def _quick_splits(cohort: Cohort, seconds_each: float, most: int) -> np.ndarray:
    """As many splits as fit in about a tenth of a second, by a fixed guess, so that a URL always shows the same."""
    design = cohort.samples(None)[0].design
    return design.splits(int(np.clip(_SECONDS / seconds_each, 5, most)), 1 / 3, generator(0, "splits"))


def best_genes(cohort: Cohort, selection: str, count: int) -> np.ndarray:
    """Chosen on all samples: for looking, not for scoring."""
    cohort.check_criterion(selection)
    return BestGenes(count, selection).train(cohort.learning_set()).columns


def ranking(cohort: Cohort, selection: str, count: int) -> tuple[pd.DataFrame, int]:
    """All genes, best first, with how often each is among a learning set's best `count`; and the number of splits."""
    order, moments = best_genes(cohort, selection, len(cohort.gene_ids)), cohort.learning_set().wide_moments()
    splits = _quick_splits(cohort, 2 * split_seconds([], *cohort.values.shape), 150)
    sets = [cohort.learning_set(np.flatnonzero(~test)) for test in splits]
    chosen = [genes.columns for genes in BestGenes(count, selection).train_each(sets)]
    design, positive = design_within_batches(cohort), positive_among(cohort.classes, cohort.sizes, None)
    table = cohort.remembered("statistics", partial(gene_statistics, cohort, design, positive)).assign(
        gene=numbered(cohort.gene_ids),
        bss_wss=ratio(*moments).clip(0),
        share_chosen=np.bincount(np.concatenate(chosen), minlength=len(order)) / len(splits),
    )
    table = table.iloc[order]
    table.insert(0, "rank", np.arange(len(order)) + 1)
    if selection != "bss":
        table.insert(2, "score", CRITERIA[selection].score_of_picks(moments, order))
    return table, len(splits)


def filtered_out(cohort: Cohort, gene: int) -> str:
    """The step of the recipe that removed the gene at this position as read."""
    steps = filters(cohort.ungrouped.values.matrix, cohort.preparation.recipe)
    return next(text for text, passed in steps if not np.broadcast_to(passed, cohort.ungrouped.values.shape[1])[gene])


def error_curves(cohort: Cohort, selection: str, count: int) -> tuple[pd.DataFrame, int]:
    """Balanced test and apparent error against the number of genes, `count` among them; and the number of splits."""
    cohort.check_criterion(selection)
    counts = sorted({min(genes, len(cohort.gene_ids)) for genes in _COUNTS}, reverse=True)
    curves, splits = cohort.remembered(("curves", selection), partial(_errors, cohort, selection, counts))
    if count not in counts:
        curves = pd.concat([curves, _errors(cohort, selection, [count])[0]])
    return curves.sort_values("genes", kind="stable"), splits


def _errors(cohort: Cohort, selection: str, counts: list[int]) -> tuple[pd.DataFrame, int]:
    pipelines = [
        pipeline_for(cohort, CLASSIFIERS[id](), genes, selection) for id in QUICK_CLASSIFIERS for genes in counts
    ]
    usual = [pipeline_for(cohort, CLASSIFIERS["dlda"](), genes) for genes in _COUNTS] * 2 * len(QUICK_CLASSIFIERS)
    splits = _quick_splits(cohort, split_seconds(usual, *cohort.values.shape), 50)
    plan = replace(Plan.testing(splits, 0), tested=np.ones_like(splits))  # the learning samples are called too
    wrong = (calls_on(pipelines, cohort.samples(None)[0], plan) != cohort.y).swapaxes(0, 1)
    table = {
        "method": [pipeline.title for pipeline in pipelines],
        "genes": list(map(gene_count, pipelines)),
        "balanced_error": balanced_error(
            *design_within_batches(cohort).weighed((wrong & splits).sum(1), splits.sum(0)), cohort.y
        ),
        "apparent_error": balanced_error((wrong & ~splits).sum(1), (~splits).sum(0), cohort.y),
    }
    return pd.DataFrame(table), len(splits)
