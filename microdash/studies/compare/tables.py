"""From a comparison's calls to its tables."""

from typing import Any

import numpy as np
import pandas as pd

from microdash.core import metrics
from microdash.core.classifiers.cart import SingleTree, TreeRule
from microdash.core.classifiers.golub import WEAK_PREDICTION, GolubVote, prediction_strength
from microdash.core.pipeline import Outcome, Values, train
from microdash.core.similarity import most_correlated
from microdash.core.trees.nodes import LEAF
from microdash.studies.cohort.pipelines import stage_of
from microdash.studies.cohort.samples import Cohort
from microdash.studies.compare.mislabelled import possibly_mislabelled
from microdash.studies.compare.standings import Standings, balanced_by_split

Columns = dict[str, Any]
_NEIGHBOURS = 5


def comparison_tables(cohort: Cohort, standings: Standings, outcome: Outcome) -> dict[str, pd.DataFrame]:
    tables = _Tables(cohort, standings, outcome)
    columns = {
        "summary": standings.summary(),
        "splits": tables.splits(),
        "samples": tables.samples(),
        "hardest": tables.hardest(),
        "classes": tables.recall(),
        "confusion": tables.confusion(),
        "differences": tables.differences(),
        "tuning": tables.tuning(),
        **tables.genes(),
        "predictions": tables.predictions(),
        "neighbours": tables.neighbours(),
        **tables.tree(),
    }
    return {name: pd.DataFrame(own, copy=False) for name, own in columns.items()}


def random_splits_table(standings: Standings, calls: np.ndarray) -> pd.DataFrame:
    tested = calls >= 0
    wrong, (split, candidate) = tested & (calls != standings.samples.y), np.indices(calls.shape[:2]).reshape(2, -1)
    errors = {
        "error": (wrong.sum(2) / tested.sum(2)).ravel(),
        "balanced_error": balanced_by_split(calls, standings.samples.design).ravel(),
    }
    return pd.DataFrame({"split": split + 1, **standings.names(candidate), **errors})


class _Tables:
    def __init__(self, cohort: Cohort, standings: Standings, outcome: Outcome) -> None:
        self.cohort, self.standings, self.outcome, self.y = cohort, standings, outcome, cohort.y
        self.ids, self.classes = np.array(cohort.ids, object), np.array(cohort.classes, object)
        # Of each call that was made.
        self.split, self.candidate, self.sample = standings.tested.nonzero()
        self.called = outcome.calls[standings.tested]
        # How often each candidate called each sample each class.
        shape = (*standings.times.shape, len(self.classes))
        cells = np.ravel_multi_index((self.candidate, self.sample, self.called), shape)
        self.tally = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)

    def _long(self, keys: dict[str, np.ndarray], **values: np.ndarray) -> Columns:
        """A row for each candidate and key."""
        count, rows = len(self.standings.candidates), len(next(iter(keys.values())))
        repeated = {name: np.tile(key, count) for name, key in keys.items()}
        names = self.standings.names(np.arange(count).repeat(rows))
        return repeated | names | {name: column.ravel() for name, column in values.items()}

    def splits(self) -> Columns:
        errors, balanced = self.standings.errors.T, self.standings.balanced_errors.T
        return self._long(
            {"split": np.arange(errors.shape[1]) + 1}, error=errors, balanced_error=balanced, auc=self.standings.auc.T
        )

    def samples(self) -> Columns:
        standings = self.standings
        votes = np.full(standings.tested.shape, np.nan, np.float32)
        votes[standings.tested] = self.outcome.votes
        low, median, high = _quartiles(votes, standings.times)
        columns = self._long(
            {"sample": self.ids, "class": self.classes[self.y], "group": standings.samples.groups + 1},
            times_tested=standings.times,
            error_rate=standings.sample_errors,
            usual_call=np.where(standings.times > 0, self.classes[self.tally.argmax(2)], ""),
            vote_low=low,
            vote_median=median,
            vote_high=high,
        )
        if standings.samples.batches is not None:  # of each of its calls
            columns["weight"] = (standings.weights / standings.times.clip(1)).ravel()
        is_golub = np.array([isinstance(candidate.classifier, GolubVote) for candidate in standings.candidates])
        if is_golub.any():
            weak = metrics.share((prediction_strength(votes) < WEAK_PREDICTION).sum(0), standings.times)
            columns["share_weak"] = np.where(is_golub[:, None], weak, np.nan).ravel()
        return columns

    def hardest(self) -> Columns:
        standings, y, classes = self.standings, self.y, self.classes
        # Golub's rule sees samples unstandardised, so its misses also tell of an array's overall brightness.
        alike = np.array([stage_of(candidate) == "standard" for candidate in standings.candidates])
        counted = alike if alike.any() else ~alike
        error, tally = standings.sample_errors[counted].mean(0), self.tally[counted].sum(0)
        mistaken = np.where(np.eye(len(classes), dtype=bool)[y], 0, tally)
        taken_for = np.where(mistaken.max(1) > tally.sum(1) / 2, mistaken.argmax(1), -1)
        if (batches := standings.samples.batches) is not None:  # where its batch explains the call, no slip is needed
            taken_for[np.array([np.bincount(y[batches == batch]).argmax() for batch in batches]) == taken_for] = -1
        # Poor measurement explains a miss too, and changing the label would not mend it.
        flaws = np.where(error > 0.5, self.cohort.flaws, "") if (error > 0.5).any() else np.full(len(y), "")
        taken_for[flaws != ""] = -1
        columns = {
            "sample": self.ids,
            "class": classes[y],
            "error_rate": error,
            "mistaken_for": np.where(mistaken.any(1), classes[mistaken.argmax(1)], ""),
            "possibly_mislabelled": possibly_mislabelled(standings, taken_for),
            "poorly_measured": flaws.astype(object),
        }
        order = np.argsort(-error, kind="stable")
        return {name: column[order] for name, column in columns.items()}

    def recall(self) -> Columns:
        return self._long({"class": self.classes}, recall=1 - self.standings.class_errors)

    def confusion(self) -> Columns:
        classes = self.classes
        counts = np.eye(len(classes), dtype=np.int64)[self.y].T @ self.tally
        return self._long({"class": classes.repeat(len(classes)), "call": np.tile(classes, len(classes))}, count=counts)

    def differences(self) -> Columns:
        titles, means = self.standings.names(slice(None))["method"], self.standings.pooled
        first, second = np.triu_indices(len(titles), 1)
        return {
            "method_1": titles[first],
            "method_2": titles[second],
            "difference": means[first] - means[second],
            "p_value": self.standings.p_values[first, second],
        }

    def tuning(self) -> Columns:
        tuned = self.outcome.tuned
        return self.standings.names(tuned["pipeline"]) | {
            "split": tuned["split"].astype(np.int64) + 1,
            "parameter": tuned["parameter"].astype(object),
            "value": tuned["value"],
        }

    def genes(self) -> dict[str, Columns]:
        """How often each gene was chosen: for the winner, and for every candidate."""
        chosen, width = self.outcome.chosen, self.cohort.ungrouped.values.shape[1]
        cells, counts = np.unique(chosen["pipeline"] * width + chosen["gene"], return_counts=True)
        order = np.lexsort((-counts, cells // width))
        candidate, gene = np.divmod(cells[order], width)
        columns = self.cohort.gene_columns(gene) | {"share_chosen": counts[order] / len(self.outcome.calls)}
        winners = {name: column[candidate == self.standings.winner] for name, column in columns.items()}
        return {"genes": winners, "genes_by_method": self.standings.names(candidate) | columns}

    def predictions(self) -> Columns:
        names = self.standings.names(slice(None))
        columns = {
            "split": self.split.astype(np.int32) + 1,
            "sample": pd.Categorical.from_codes(self.sample, self.ids),
            "class": pd.Categorical.from_codes(self.y[self.sample], self.classes),
            **{name: pd.Categorical(own).take(self.candidate) for name, own in names.items()},
            "call": pd.Categorical.from_codes(self.called, self.classes),
            "vote": self.outcome.votes,
        }
        if len(self.classes) == 2:  # higher for the second class; 0 if the learning set had only one
            columns["score"] = np.nan_to_num(self.outcome.scores[:, 1] - self.outcome.scores[:, 0], posinf=0, neginf=0)
        return columns

    def neighbours(self) -> Columns:
        """Over the winner's genes, chosen on all samples that may be learned from: for looking, not for scoring."""
        standings, values = self.standings, self.cohort.values
        genes = train(standings.candidates[standings.winner], standings.samples, standings.seed).genes
        over = Values.of(values.take(values.columns_of(genes))) if len(genes) >= 3 else values
        nearest, r = most_correlated(over, _NEIGHBOURS)
        return {
            "sample": self.ids.repeat(nearest.shape[1]),
            "neighbour": self.ids[nearest.ravel()],
            "class": self.classes[self.y[nearest.ravel()]],
            "correlation": r.ravel(),
        }

    def tree(self) -> dict[str, Any]:
        """That of the best single-tree candidate, if there is one, grown on all samples that may be learned from."""
        standings = self.standings
        trees = [i for i, c in enumerate(standings.candidates) if isinstance(c.classifier, SingleTree)]
        if not trees:
            return {}
        best = standings.candidates[min(trees, key=standings.pooled.__getitem__)]
        fitted = train(best, standings.samples, standings.seed)
        if not isinstance(fitted.rule, TreeRule):  # a fixed learning set can hold a single class
            return {}
        gene_ids = self.cohort.gene_columns(fitted.genes)["gene"]
        return {"tree": _tree_rows(fitted.rule, gene_ids, self.classes[fitted.present])}


def _quartiles(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Over the first axis, which holds `counts` numbers among its NaNs. np.nanquantile would loop in Python."""
    ordered = np.sort(values, axis=0)
    places = np.multiply.outer([0.25, 0.5, 0.75], np.maximum(counts - 1, 0))
    low, high = (np.take_along_axis(ordered, rounded(places).astype(int), 0) for rounded in (np.floor, np.ceil))
    return low + (high - low) * (places % 1)


def _tree_rows(tree: TreeRule, gene_ids: np.ndarray, classes: np.ndarray) -> list[dict[str, Any]]:
    """Depth first, lower branch first."""
    rows: list[dict[str, Any]] = []
    waiting = [(0, -1)]
    while waiting:
        node, parent = waiting.pop()
        splits = tree.gene[node] != LEAF
        if splits:
            waiting += [(tree.left[node] + 1, len(rows)), (tree.left[node], len(rows))]
        rows.append(
            {
                "node": len(rows),
                "parent": parent,
                "gene": gene_ids[tree.gene[node]] if splits else "",
                "threshold": tree.threshold[node] + tree.origin[tree.gene[node]] if splits else np.nan,
                "call": classes[tree.label[node]],
                "samples": int(tree.counts[node].sum()),
                "correct": int(tree.counts[node].max()),
            }
        )
    return rows
