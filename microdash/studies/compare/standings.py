"""Who won a comparison, and by how much."""

from typing import Any

import numpy as np

from microdash.core import metrics
from microdash.core.pipeline import Pipeline, Samples
from microdash.core.randomness import generator
from microdash.core.resampling import Design
from microdash.errors import in_words
from microdash.studies.cohort.pipelines import criterion_of, gene_count, is_adjusted

SIGNIFICANT = 0.05


def balanced_by_split(calls: np.ndarray, design: Design) -> np.ndarray:
    """The balanced error of each split and candidate; NaN for a test set that lacks a class."""
    tested = calls >= 0
    return metrics.class_errors(*design.weighed(tested & (calls != design.y), tested[:, :1]), design.y).mean(-1)


class Standings:
    def __init__(
        self,
        candidates: list[Pipeline],
        series: dict[str, str],
        samples: Samples,
        calls: np.ndarray,
        auc: np.ndarray,
        seed: int,
        is_void: bool = False,
    ) -> None:
        """`calls` is indexed by split, candidate and sample, and is -1 where a sample was not tested.

        If the class cannot be told from the batch, the comparison `is_void`, and has no balanced error.
        """
        self.candidates, self.samples, self.calls, self.seed = candidates, samples, calls, seed
        self.series, self.auc, self.is_void, y, whole = series, auc, is_void, samples.y, samples.design
        self.tested = calls >= 0
        wrong = self.tested & (calls != y)
        self.times, self.mistakes = self.tested.sum(0), wrong.sum(0)
        # Column by column in memory, so that a mean rounds alike however many candidates there are.
        self.errors = np.asfortranarray(wrong.sum(2) / self.tested.sum(2))
        self.balanced_errors = balanced_by_split(calls, whole)
        mistakes, times = whole.weighed(self.mistakes, self.times[0])
        self.class_errors = metrics.class_errors(mistakes, times, y)
        self.pooled = metrics.balanced_error(mistakes, times, y)
        self.guessing, self.weights = whole.guessing, times
        self.winner = int(np.lexsort((self.errors.mean(0), self.pooled))[0])
        self.sample_errors = metrics.share(self.mistakes, self.times)

        seen = times > 0
        design = whole.on(seen)
        self.reported = metrics.winners_error(mistakes[:, seen], times[seen], design, generator(seed, "winner"))
        self.absent = np.flatnonzero(np.bincount(y, seen) == 0)  # classes that no test set held
        raw = metrics.paired_p_values(self.sample_errors[:, seen], design, metrics.OVERLAP if len(calls) > 1 else 1)
        # Each pair is judged within the comparisons of its better member, so the winner's row is the headline's.
        self.p_values = np.full(raw.shape, np.nan)
        for better in np.lexsort((self.errors.mean(0), self.pooled))[::-1]:
            others = np.arange(len(candidates)) != better
            self.p_values[better, others] = self.p_values[others, better] = metrics.holm(raw[better, others])
        self.p_against_winner = self.p_values[self.winner]

    @property
    def balanced(self) -> np.ndarray:
        """Of each candidate. There is none if the test set lacks a class."""
        return self.pooled * (np.nan if len(self.absent) or self.is_void else 1)

    def answer(self, classes: list[str]) -> str:
        error, low, high = self.reported
        titles, count = np.array([candidate.title for candidate in self.candidates]), len(self.candidates)
        is_best = np.isclose(self.pooled, self.pooled[self.winner], rtol=0, atol=1e-12)
        interval = f"95% interval {low:.0%} to {high:.0%}"
        figure = f"a balanced error of {self.pooled[self.winner]:.1%}"
        figure += " within batches" * (self.samples.batches is not None)
        if len(self.absent):
            return (
                f"The test set has no {in_words([classes[k] for k in self.absent], 'or')}, so there is no balanced "
                f"error. {titles[self.winner]} is wrong for {self.errors[0, self.winner]:.1%} of its samples"
                + (f", which is the best of {count} on the classes that it has." if count > 1 else ".")
            )
        if count == 1:
            return f"{titles[self.winner]} has {figure} ({interval})." + self._guessing()
        best = in_words([titles[self.winner], *titles[is_best & (np.arange(count) != self.winner)]])
        text = (
            f"{best} {'did best' if is_best.sum() == 1 else 'did best alike'}, with {figure}. Allowing for having "
            f"picked the best of {count}, report {error:.1%} ({interval}).{self._guessing()}"
        )
        is_worse = self.p_against_winner < SIGNIFICANT
        if is_worse.any():
            text += f" {in_words(titles[is_worse][np.argsort(-self.pooled[is_worse])])} did clearly worse."
        if unclear := int((~is_worse & ~is_best).sum()):
            others = "The other" if unclear == 1 else "The others"
            text += f" {others} cannot be told apart from the best."
        return text

    def _guessing(self) -> str:
        return " That interval includes guessing." * bool(self.reported.high >= self.guessing)

    def names(self, candidates: np.ndarray | slice) -> dict[str, np.ndarray]:
        """The two columns that name a candidate in every table."""
        ids, titles = np.array([(c.classifier.id, c.title) for c in self.candidates], object).T
        return {"classifier": ids[candidates], "method": titles[candidates]}

    def summary(self) -> dict[str, Any]:
        y, is_winner = self.samples.y, np.arange(len(self.candidates)) == self.winner
        tested_by_class = np.bincount(y, self.times[0])
        return {
            **self.names(slice(None)),
            "genes": list(map(gene_count, self.candidates)),
            "selection": list(map(criterion_of, self.candidates)),
            "d": [str(getattr(candidate.classifier, "d", "")) for candidate in self.candidates],
            "mean_error": self.errors.mean(0),
            "median_error": np.median(self.errors, axis=0),
            "balanced_error": self.balanced,
            "auc": metrics.share(np.nansum(self.auc, axis=0), (~np.isnan(self.auc)).sum(0) * (not self.is_void)),
            "guessing_error": 1 - tested_by_class[np.bincount(y).argmax()] / tested_by_class.sum(),
            "winner": is_winner,
            "p_against_winner": self.p_against_winner,
            **{
                f"reported_{name}": np.where(is_winner & ~np.isnan(self.balanced), value, np.nan)
                for name, value in zip(("error", "low", "high"), self.reported, strict=True)
            },
            "series": [self.series[candidate.title] for candidate in self.candidates],
            "adjusted": list(map(is_adjusted, self.candidates)),
            "chance_error": self.guessing,
        }

    def about_adjusting(self) -> str:
        """The best with batch adjustment against the best without, if both were tried."""
        adjusted = np.array(list(map(is_adjusted, self.candidates)))
        if not adjusted.any():
            return ""
        before, after = (np.flatnonzero(side)[self.pooled[side].argmin()] for side in (~adjusted, adjusted))
        outcome = "did not clearly help"
        if self.pooled[after] > self.pooled[before] - 0.01:
            outcome = "did not help"
        elif self.p_values[before, after] < SIGNIFICANT:
            outcome = "helped"
        return (
            f" Adjusting for the batch {outcome}: the best balanced error is {self.pooled[before]:.1%} without it, and "
            f"{self.pooled[after]:.1%} with it."
        )
