"""Choose a method and a size of panel by inner folds: the best Brier score, once each gene has paid its price."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import numpy as np

from microdash.core.calibration import Calibration, brier_losses, equal_weights
from microdash.core.panels.forward import Forward
from microdash.core.panels.lasso import ElasticNet, Lasso
from microdash.core.panels.pairs import Pairs
from microdash.core.panels.paths import PanelMethod, Path, panel_sizes
from microdash.core.pipeline import FinalStep, LearningSet, Pipeline, Values, trials
from microdash.core.pipeline.steps import OnGenes
from microdash.core.pipeline.tuning import INNER_FOLDS, inner_folds

METHODS: dict[str, type[PanelMethod]] = {method.id: method for method in (Forward, Lasso, ElasticNet, Pairs)}
_PRICE_OF_A_GENE = 0.025  # in standard errors of the best Brier score
_LEAST_ERROR = 0.005  # or a perfect panel would make more genes free
_MANY_SAMPLES = 300  # from which one round of inner folds is steady enough


class Workings(NamedTuple):
    """What the inner folds of one learning set found."""

    methods: list[PanelMethod]
    leaders: np.ndarray  # the best method at each size
    method: int
    place: int  # among the sizes
    held_out: np.ndarray  # the chosen panel's log probabilities for each learning sample, from the fold that tested it
    shifts: np.ndarray  # of each class's score, which move the cut-off
    paths: dict[int, OnGenes]  # of the methods that are best at some size
    values: Values  # of all samples, as they reached the choice

    @property
    def calibration(self) -> Calibration:
        """The slope is in the rule's weights already, and the cut-off is no part of a probability."""
        return Calibration(1.0, -self.shifts)

    def scores_by_size(self, rows: np.ndarray) -> np.ndarray:
        """For each size, those of the method that the inner folds preferred there."""
        scores = {method: path.rule.scores(self.values.take(path.columns)[rows]) for method, path in self.paths.items()}
        return np.array([scores[method][place] for place, method in enumerate(self.leaders.tolist())])


@dataclass
class PanelChooser(FinalStep):
    id, title, effort = "signature", "Signature", 3000

    methods: tuple[str, ...]
    most_genes: int
    specificity: tuple[int, float] | None = None  # the positive class, and the share of the other to call rightly
    prunes: bool = True

    def train(self, learn: LearningSet) -> OnGenes:
        methods = [
            METHODS[id](panel_sizes(min(self.most_genes, learn.values.shape[1])), self.prunes) for id in self.methods
        ]
        rounds, weights = _held_out_scores(learn, methods), equal_weights(learn.y)
        scores = rounds.mean(0)
        calibrations = [[Calibration.of(own, learn.y) for own in path] for path in scores]
        slopes = np.array([[calibration.slope for calibration in path] for path in calibrations])
        logs = slopes[..., None, None] * (scores - scores.max(-1, keepdims=True))
        logs -= np.log(np.exp(logs).sum(-1, keepdims=True))
        each = brier_losses(np.exp(logs), learn.y)
        losses = each @ weights
        sizes, handicaps = np.array(methods[0].sizes), [own.handicap for own in methods]
        best = np.unravel_index(losses.argmin(), losses.shape)
        error = np.sqrt((np.bincount(learn.groups, weights * (each[best] - losses[best])) ** 2).sum())
        costs = losses + np.hypot(error, _LEAST_ERROR) * np.add.outer(handicaps, _PRICE_OF_A_GENE * sizes)
        method, place = divmod(int(costs.argmin()), len(sizes))
        leaders = costs.argmin(0)
        paths = {int(own): cast(OnGenes, methods[own].train(learn)) for own in np.unique(leaders)}
        shifts = self._shifts(slopes[method, place] * rounds[:, method, place], learn.y)
        chosen = cast(Path, paths[method].rule).at(place, slopes[method, place], shifts)
        chosen.rule.tuned["genes"] = len(chosen.columns)
        chosen.rule.workings = Workings(
            methods, leaders, method, place, logs[method, place], shifts, paths, learn.values
        )
        return OnGenes(paths[method].columns[chosen.columns], chosen.rule)

    def _shifts(self, rounds: np.ndarray, y: np.ndarray) -> np.ndarray:
        """From each round's own scores, since their mean spreads less than a new sample's would."""
        shifts = np.zeros(rounds.shape[-1])
        if self.specificity:
            positive, wanted = self.specificity
            odds = (rounds[..., positive] - rounds[..., 1 - positive])[:, y != positive]
            # A new sample falls below the j-th of n with a chance of j / (n + 1). Ties must not count as positive.
            shifts[positive] = -np.quantile(odds, wanted, axis=1, method="weibull").mean() - 1e-9
        return shifts


def _held_out_scores(learn: LearningSet, methods: list[PanelMethod]) -> np.ndarray:
    """Indexed by round, method, size, learning sample and class. A fold that lacks a class says nothing: all zeros."""
    rounds = 1 if len(learn.y) >= _MANY_SAMPLES else 2
    samples, plan = inner_folds(learn, INNER_FOLDS, learn.seed, rounds)
    scores = np.zeros((rounds, len(methods), len(methods[0].sizes), len(samples.y), learn.classes))
    for trial in trials([Pipeline((), method) for method in methods], samples, plan) if len(plan) > rounds else ():
        if trial.learn.classes == learn.classes:
            scores[trial.split * rounds // len(plan), trial.pipeline][:, trial.test] = trial.scores
    return scores.take(learn.rows, axis=3)
