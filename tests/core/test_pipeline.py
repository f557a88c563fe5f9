import numpy as np
import pytest

import microdash as md
from microdash.core.pipeline import Plan, Samples, calls_on, evaluate, loop
from microdash.core.pipeline.tuning import pipeline
from microdash.core.selection.steps import BestGenes
from tests.support.synthetic import made_up


def samples_of(data):
    return Samples.of(data.values, np.unique(data.column("class"), return_inverse=True)[1])


def test_the_loop_keeps_every_class_score_and_every_pipelines_genes():
    samples = samples_of(made_up((8, 8, 8), shift=3))
    pipelines = [pipeline([BestGenes(genes)], md.classifier("dlda")) for genes in (3, 7)]
    plan = Plan.testing(np.array([samples.y == 2, np.arange(24) % 4 == 0]), 0)
    outcome = evaluate(pipelines, samples, plan)
    assert outcome.scores.shape == (2 * 8 + 2 * 6, 3)
    assert np.isneginf(outcome.scores[:16, 2]).all()
    assert np.isfinite(outcome.scores[16:]).all()
    assert np.bincount(outcome.chosen["pipeline"]).tolist() == [6, 14]
    assert np.array_equal(outcome.calls, calls_on(pipelines, samples, plan))


def test_batches_and_neighbouring_pipelines_change_no_call(monkeypatch):
    samples = samples_of(made_up(genes=1000, shift=0.7))
    pipelines = [pipeline([BestGenes(n)], md.classifier(id)) for id in ("bag", "pam", "knn") for n in (20, 5)]
    plan = Plan.random_splits(samples.design, 9, 0)
    together = calls_on(pipelines, samples, plan)
    monkeypatch.setattr(loop, "MOST_IN_LOCKSTEP", 1)
    assert np.array_equal(together, np.hstack([calls_on([one], samples, plan) for one in pipelines]))


def test_inner_folds_choose_their_own_genes():
    # Genes that were chosen with the inner test samples' help would make noise look learnable in every fold.
    inner, trial = [], loop.Trial
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(loop, "Trial", lambda *parts: inner.append(trial(*parts)) or inner[-1])
        for seed in range(10):
            loop.train(pipeline([BestGenes(50)], md.classifier("pam")), samples_of(made_up((20, 20), 2000, 0, seed)), 0)
    assert len({tuple(own.fitted.genes) for own in inner}) == 50
    assert np.mean([(own.calls[-1] != own.test // 20).mean() for own in inner]) > 0.4
