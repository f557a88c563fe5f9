"""Who won a comparison, and by how much."""

from typing import Any

import numpy as np

from microdash.core import metrics
from microdash.core.pipeline import Pipeline, Samples
from microdash.core.randomness import generator
from microdash.core.resampling import Design
from microdash.studies.cohort.pipelines import criterion_of, gene_count

SIGNIFICANT = 0.05


class Standings:
    def __init__(
        self,
        candidates: list[Pipeline],
        series: dict[str, str],
        samples: Samples,
        calls: np.ndarray,
        learned: np.ndarray,
        seed: int,
    ) -> None:
        """`calls` is indexed by split, candidate and sample, and is -1 where a sample was not tested."""
        self.candidates, self.samples, self.calls, self.seed = candidates, samples, calls, seed
        self.series, y = series, samples.y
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
        design = Design(y[seen], samples.groups[seen])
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
        if high >= 1 - 1 / (self.samples.y.max() + 1):
            text += " That interval includes guessing."
        if tied := int((self.p_against_winner >= SIGNIFICANT).sum()):
            others = "The other" if count == 2 else "The others" if tied == count - 1 else f"{tied} of the others"
            text += f" {others} cannot be told apart from it."
        return text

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
            "balanced_error": self.pooled,
            "guessing_error": 1 - tested_by_class[np.bincount(y).argmax()] / tested_by_class.sum(),
            "winner": is_winner,
            "p_against_winner": self.p_against_winner,
            **{
                f"reported_{name}": np.where(is_winner, value, np.nan)
                for name, value in self.reported._asdict().items()
            },
            "series": [self.series[candidate.title] for candidate in self.candidates],
        }
