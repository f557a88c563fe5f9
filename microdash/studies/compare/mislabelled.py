"""Is a sample that is usually missed a slip of the label, or only a hard case?"""

from dataclasses import replace

import numpy as np

from microdash.core.classifiers import CLASSIFIERS
from microdash.core.moments import robust_spread
from microdash.core.pipeline import Pipeline, Plan, trials
from microdash.core.randomness import generator
from microdash.core.selection.steps import BestGenes
from microdash.studies.cohort.pipelines import gene_step
from microdash.studies.compare.standings import Standings

_FOLDS, _REPEATS, _GENES = 5, 2, 50
_SLIPS = 0.03  # the share of labels that are expected to be wrong
_APART = 3  # standard deviations between two classes' scores; closer classes overlap by nature


def possibly_mislabelled(standings: Standings, taken_for: np.ndarray) -> np.ndarray:
    """`taken_for` is the other class that most calls gave each sample, or -1.

    A sample is named if the two classes stand well apart, and a slip explains its score better than chance does.
    """
    named, y = np.zeros(len(taken_for), bool), standings.samples.y
    if (taken_for < 0).all():
        return named
    scores = _held_out_scores(standings)
    for sample in np.flatnonzero(taken_for >= 0):
        margins = scores[:, y[sample]] - scores[:, taken_for[sample]]
        own, other = (margins[(y == k) & np.isfinite(margins)] for k in (y[sample], taken_for[sample]))
        if min(len(own), len(other)) >= 3:
            centres = np.median(own), np.median(other)
            deviations = np.concatenate([own - centres[0], other - centres[1]])
            spread = robust_spread(deviations) + 1e-9 * abs(centres[0] - centres[1]) + 1e-300
            from_own, from_other = ((margins[sample] - centre) / spread for centre in centres)
            is_likelier = (from_own**2 - from_other**2) / 2 > -np.log(_SLIPS)
            named[sample] = is_likelier and centres[0] - centres[1] > _APART * spread
    return named


def _held_out_scores(standings: Standings) -> np.ndarray:
    """Of diagonal LDA on the winner's genes, since votes stop at 0 and 1 and say nothing of how far a sample lies."""
    samples = standings.samples
    winner = standings.candidates[standings.winner]
    lda = Pipeline(winner.steps if gene_step(winner) else (*winner.steps, BestGenes(_GENES)), CLASSIFIERS["dlda"]())
    plan = Plan.testing(samples.design.folds(_FOLDS, generator(standings.seed, "labels"), _REPEATS), standings.seed)
    if samples.held_out is not None:
        plan = replace(plan, learned=plan.learned & ~samples.held_out)
    scores = np.zeros((len(samples.y), samples.y.max() + 1))
    for trial in trials([lda], samples, plan):
        own = np.full((len(trial.test), scores.shape[1]), np.nan)
        own[:, trial.fitted.present] = trial.scores
        scores[trial.test] += own
    return scores
