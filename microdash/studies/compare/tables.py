"""From a comparison's calls to its tables."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from microdash.core import metrics
from microdash.core.classifiers.cart import TreeRule
from microdash.core.classifiers.golub import WEAK_PREDICTION, prediction_strength
from microdash.core.randomness import generator
from microdash.core.resampling import Design
from microdash.core.similarity import correlations
from microdash.core.training import Labelled, Method
from microdash.core.trees.nodes import LEAF
from microdash.studies.cohort.samples import Cohort

SIGNIFICANT = 0.05
_NEIGHBOURS = 5


class Candidate(NamedTuple):
    id: str  # of its classifier
    title: str  # with whatever a sweep varies
    method: Method
    d: str


def _quartiles(values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Over the first axis, of the entries where `counted`; np.nanquantile loops in Python."""
    ordered = np.sort(np.where(counted, values, np.nan), axis=0)
    places = np.multiply.outer([0.25, 0.5, 0.75], np.maximum(counted.sum(0) - 1, 0))
    low, high = (np.take_along_axis(ordered, rounded(places).astype(int), 0) for rounded in (np.floor, np.ceil))
    return low + (high - low) * (places % 1)


class Outcomes:
    def __init__(
        self,
        cohort: Cohort,
        data: Labelled,
        candidates: list[Candidate],
        calls: np.ndarray,
        learned: np.ndarray,
        seed: int,
    ) -> None:
        """`calls` is splits by candidates by samples, and -1 where a sample was not tested."""
        self.cohort, self.data, self.candidates, self.calls, self.seed = cohort, data, candidates, calls, seed
        y = data.y
        self.tested = calls >= 0
        wrong = self.tested & (calls != y)
        self.times, self.mistakes = self.tested.sum(0), wrong.sum(0)
        # Column by column in memory, so that a mean rounds alike however many candidates there are.
        self.errors = np.asfortranarray(wrong.sum(2) / self.tested.sum(2))
        self.balanced_errors = metrics.balanced_error(wrong, self.tested, y)
        self.pooled = metrics.balanced_error(self.mistakes, self.times, y)
        self.winner = int(np.lexsort((self.errors.mean(0), self.pooled))[0])
        self.sample_errors = metrics.share(self.mistakes, self.times)

        seen = self.times[0] > 0
        design = Design(y[seen], data.groups[seen])
        self.reported = metrics.winners_error(
            self.mistakes[:, seen], self.times[0, seen], design, generator(seed, "winner")
        )
        self.p_values = np.full((len(candidates), len(candidates)), np.nan)
        if len(calls) > 1:
            ratio = self.tested[:, 0].sum() / learned.sum()
            for row, own in enumerate(self.balanced_errors.T):
                self.p_values[row] = metrics.corrected_p_values(self.balanced_errors.T - own, ratio)
        others = np.arange(len(candidates)) != self.winner
        self.p_against_winner = np.full(len(candidates), np.nan)
        self.p_against_winner[others] = metrics.holm(self.p_values[self.winner, others])

    def answer(self) -> str:
        error, low, high = self.reported
        title, count = self.candidates[self.winner].title, len(self.candidates)
        interval = f"95% interval {low:.0%} to {high:.0%}"
        if count == 1:
            return f"{title} has a balanced error of {self.pooled[self.winner]:.1%} ({interval})."
        text = (
            f"{title} did best, with a balanced error of {self.pooled[self.winner]:.1%}. Allowing for having picked "
            f"the best of {count}, report {error:.1%} ({interval})."
        )
        if high >= 1 - 1 / len(self.cohort.classes):
            text += " That interval includes guessing."
        if tied := int((self.p_against_winner >= SIGNIFICANT).sum()):
            others = "The other" if count == 2 else "The others" if tied == count - 1 else f"{tied} of the others"
            text += f" {others} cannot be told apart from it."
        return text

    def tables(
        self, votes: np.ndarray, margins: np.ndarray, chosen: np.ndarray, tuned: np.ndarray
    ) -> dict[str, pd.DataFrame]:
        y, splits = self.data.y, len(self.calls)
        ids, classes = np.array(self.cohort.ids, object), np.array(self.cohort.classes, object)
        split, candidate, sample = self.tested.nonzero()
        called = self.calls[self.tested]
        # Candidates by samples by classes: how often each was called what.
        cells = (candidate * len(y) + sample) * len(classes) + called
        tally = np.bincount(cells, minlength=self.times.size * len(classes)).reshape(*self.times.shape, -1)
        confusion = np.eye(len(classes), dtype=np.int64)[y].T @ tally
        recall = 1 - metrics.class_errors(self.mistakes, self.times, y)
        first, second = np.triu_indices(len(self.candidates), 1)
        means = self.balanced_errors.mean(0)
        low, median, high = _quartiles(votes, self.tested)
        times_chosen = np.bincount(chosen)
        by_choice = np.argsort(-times_chosen, kind="stable")[: np.count_nonzero(times_chosen)]
        titles = np.array([c.title for c in self.candidates], object)

        predictions = {
            "split": split.astype(np.int32) + 1,
            "sample": pd.Categorical.from_codes(sample, ids),
            "class": pd.Categorical.from_codes(y[sample], classes),
            **{name: pd.Categorical(own).take(candidate) for name, own in self._names(slice(None)).items()},
            "call": pd.Categorical.from_codes(called, classes),
            "vote": votes[self.tested],
        }
        if len(classes) == 2:
            predictions["score"] = margins[self.tested]  # higher for the second class
        samples = self._long(
            {"sample": ids, "class": classes[y]},
            times_tested=self.times,
            error_rate=self.sample_errors,
            usual_call=np.where(self.times > 0, classes[tally.argmax(2)], ""),
            vote_low=low,
            vote_median=median,
            vote_high=high,
        )
        tables = {
            "summary": self.summary(),
            "splits": self._long(
                {"split": np.arange(splits) + 1}, error=self.errors.T, balanced_error=self.balanced_errors.T
            ),
            "samples": samples,
            "hardest": self._hardest(tally, ids, classes),
            "classes": self._long({"class": classes}, recall=recall),
            "confusion": self._long(
                {"class": classes.repeat(len(classes)), "call": np.tile(classes, len(classes))}, count=confusion
            ),
            "differences": {
                "method_1": titles[first],
                "method_2": titles[second],
                "difference": means[first] - means[second],
                "p_value": self.p_values[first, second],
            },
            "tuning": {
                **self._names(tuned["candidate"]),
                "split": tuned["split"] + 1,
                "parameter": tuned["parameter"].astype(object),
                "value": tuned["value"],
            },
            "genes": {
                "gene": self.cohort.gene_ids[by_choice],
                "description": self.cohort.descriptions[by_choice].astype(object),
                "share_chosen": times_chosen[by_choice] / splits,
            },
            "predictions": predictions,
            **self._on_all_samples(ids, classes),
        }
        for column in (i for i, c in enumerate(self.candidates) if c.id == "golub"):
            weak = self.tested[:, column] & (prediction_strength(votes[:, column]) < WEAK_PREDICTION)
            shares = samples.setdefault("share_weak", np.full(self.times.size, np.nan)).reshape(self.times.shape)
            shares[column] = metrics.share(weak.sum(0), self.times[column])
        return {name: pd.DataFrame(columns) for name, columns in tables.items()}

    def summary(self) -> dict[str, Any]:
        is_winner = np.arange(len(self.candidates)) == self.winner
        tested_by_class = np.bincount(self.data.y, self.times[0])
        return {
            **self._names(slice(None)),
            "genes": [c.method.size for c in self.candidates],
            "selection": ["list" if isinstance(c.method.genes, tuple) else c.method.selection for c in self.candidates],
            "d": [c.d for c in self.candidates],
            "mean_error": self.errors.mean(0),
            "median_error": np.median(self.errors, axis=0),
            "balanced_error": self.pooled,
            "guessing_error": 1 - tested_by_class[np.argmax(self.cohort.sizes)] / tested_by_class.sum(),
            "winner": is_winner,
            "p_against_winner": self.p_against_winner,
            **{
                f"reported_{name}": np.where(is_winner, value, np.nan)
                for name, value in self.reported._asdict().items()
            },
        }

    def _names(self, candidates: np.ndarray | slice) -> dict[str, np.ndarray]:
        ids, titles = np.array([(c.id, c.title) for c in self.candidates], object).T
        return {"classifier": ids[candidates], "method": titles[candidates]}

    def _long(self, keys: dict[str, np.ndarray], **values: np.ndarray) -> dict[str, np.ndarray]:
        """A row for each candidate and key."""
        count, rows = len(self.candidates), len(next(iter(keys.values())))
        repeated = {name: np.tile(key, count) for name, key in keys.items()}
        return repeated | self._names(np.arange(count).repeat(rows)) | {name: v.ravel() for name, v in values.items()}

    def _hardest(self, tally: np.ndarray, ids: np.ndarray, classes: np.ndarray) -> dict[str, np.ndarray]:
        # Golub's rule sees samples unstandardised, so its misses also tell of an array's overall brightness.
        alike = np.array([c.method.classifier.trains_on == "standard" for c in self.candidates])
        counted = alike if alike.any() else ~alike
        y, error, tally = self.data.y, self.sample_errors[counted].mean(0), tally[counted].sum(0)
        mistaken = np.where(np.eye(len(classes), dtype=bool)[y], 0, tally)
        # One hard sample is a suspect only where its class is otherwise easy, and the mistakes agree.
        class_error = metrics.class_errors(self.mistakes[counted].sum(0), self.times[counted].sum(0), y)[y]
        suspect = (mistaken.max(1) > tally.sum(1) / 2) & (class_error < 1 / 3)
        order = np.argsort(-error, kind="stable")
        columns = {
            "sample": ids,
            "class": classes[y],
            "error_rate": error,
            "mistaken_for": np.where(mistaken.any(1), classes[mistaken.argmax(1)], ""),
            "possibly_mislabelled": suspect,
        }
        return {name: column[order] for name, column in columns.items()}

    def _on_all_samples(self, ids: np.ndarray, classes: np.ndarray) -> dict[str, Any]:
        """For looking at, not for scoring: each sample's neighbours over the winner's genes, and the pruned tree."""
        learner = self.data.learner()
        fitted, _ = learner.fit(self.candidates[self.winner].method, self.seed)
        x = self.data.values.standard
        r = correlations(x[:, fitted.genes] if len(fitted.genes) >= 3 else x).astype(float)
        np.fill_diagonal(r, -np.inf)
        nearest = np.argsort(-r, axis=1, kind="stable")[:, :_NEIGHBOURS]
        neighbours = {
            "sample": ids.repeat(_NEIGHBOURS),
            "neighbour": ids[nearest.ravel()],
            "class": classes[self.data.y[nearest.ravel()]],
            "correlation": np.take_along_axis(r, nearest, 1).ravel(),
        }
        tables: dict[str, Any] = {"neighbours": neighbours}
        if trees := [i for i, c in enumerate(self.candidates) if c.id in ("cart", "cart_stopped")]:
            fitted, _ = learner.fit(self.candidates[min(trees, key=self.pooled.__getitem__)].method, self.seed)
            assert isinstance(fitted.rule, TreeRule)
            tables["tree"] = _tree_rows(fitted.rule, self.cohort.gene_ids[fitted.genes], classes)
        return tables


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
                "threshold": tree.threshold[node] if splits else np.nan,
                "call": classes[tree.label[node]],
                "samples": int(tree.counts[node].sum()),
                "correct": int(tree.counts[node].max()),
            }
        )
    return rows
