"""Quick looks at the genes, for pages that redraw as their controls move."""

from functools import partial

import numpy as np
import pandas as pd

from microdash.core.classifiers import CLASSIFIERS
from microdash.core.metrics import balanced_error
from microdash.core.randomness import generator
from microdash.core.selection.sums_of_squares import ratio
from microdash.core.training import Method
from microdash.studies.cohort.samples import Cohort
from microdash.studies.framework.study import fit_seconds

QUICK_CLASSIFIERS = ("flda", "dlda", "dqda", "knn")
_COUNTS = (1, 2, 3, 5, 10, 20, 50, 100, 200)
_SECONDS = 0.1


def _quick_splits(cohort: Cohort, seconds_each: float, most: int) -> np.ndarray:
    """As many splits as fit in about a tenth of a second, by a fixed guess, so that a URL always shows the same."""
    _, design, _ = cohort.labelled(None)
    return design.splits(int(np.clip(_SECONDS / seconds_each, 5, most)), 1 / 3, generator(0, "splits"))


def best_genes(cohort: Cohort, selection: str, count: int) -> np.ndarray:
    """Chosen on all samples: for looking, not for scoring."""
    cohort.check_criterion(selection)
    return cohort.everyone.choose(min(count, len(cohort.gene_ids)), selection)


def ranking(cohort: Cohort, selection: str, count: int) -> tuple[pd.DataFrame, int]:
    """All genes, best first, with how often each is among a learning set's best `count`; and the number of splits."""
    order, moments = best_genes(cohort, selection, len(cohort.gene_ids)), cohort.everyone.moments()
    data, splits = cohort.labelled(None)[0], _quick_splits(cohort, fit_seconds([], *cohort.values.standard.shape), 150)
    chosen = [data.learner(np.flatnonzero(~test)).choose(min(count, len(order)), selection) for test in splits]
    table = {
        "rank": np.arange(len(order)) + 1,
        "gene": cohort.gene_ids[order],
        "description": cohort.descriptions[order],
        "bss_wss": ratio(*moments)[order].clip(0),
        "highest_in": np.array(cohort.classes, object)[moments.means.argmax(0)[order]],
        "share_chosen": np.bincount(np.concatenate(chosen), minlength=len(order))[order] / len(splits),
    }
    return pd.DataFrame(table, index=order), len(splits)


def error_curves(cohort: Cohort, selection: str, count: int) -> tuple[pd.DataFrame, int]:
    """Balanced test and apparent error against the number of genes, `count` among them; and the number of splits."""
    cohort.check_criterion(selection)
    counts = sorted({min(genes, len(cohort.gene_ids)) for genes in _COUNTS}, reverse=True)
    curves, splits = cohort.remembered(("curves", selection), partial(_errors, cohort, selection, counts))
    if count not in counts:
        curves = pd.concat([curves, _errors(cohort, selection, [count])[0]])
    return curves.sort_values("genes", kind="stable"), splits


def _errors(cohort: Cohort, selection: str, counts: list[int]) -> tuple[pd.DataFrame, int]:
    methods = [Method(CLASSIFIERS[id](), genes, selection) for id in QUICK_CLASSIFIERS for genes in counts]
    data = cohort.labelled(None)[0]
    usual = [Method(CLASSIFIERS["dlda"](), genes) for genes in _COUNTS] * 2 * len(QUICK_CLASSIFIERS)
    splits = _quick_splits(cohort, fit_seconds(usual, *cohort.values.standard.shape), 50)
    wrong = np.empty((len(methods), *splits.shape), bool)
    for split, test in enumerate(splits):
        learner = data.learner(np.flatnonzero(~test))
        for row, method in enumerate(methods):
            fitted, inputs = learner.fit(method, split)
            wrong[row, split] = fitted.calls(inputs) != data.y
    table = {
        "method": [method.classifier.title for method in methods],
        "genes": [method.size for method in methods],
        "balanced_error": balanced_error((wrong & splits).sum(1), splits.sum(0), data.y),
        "apparent_error": balanced_error((wrong & ~splits).sum(1), (~splits).sum(0), data.y),
    }
    return pd.DataFrame(table), len(splits)
