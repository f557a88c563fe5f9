from itertools import product
from math import factorial

import numpy as np
import pytest
from scipy.stats import binomtest, chi2
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.pipeline import make_pipeline

import microdash as md
from microdash.core import metrics
from microdash.core.estimators import ESTIMATORS, Evidence, Resampling, bolstering, by_scheme, mistakes
from microdash.core.pipeline import Plan, Samples, train
from microdash.core.populations import zipf
from microdash.core.populations.gaussian import Population
from microdash.core.resampling import Design
from microdash.studies.simulations.base import pipeline_of
from tests.support.synthetic import made_up


def evidence_from(y, learned, calls):
    """For each scheme: how often each of its learning sets holds each sample, and what it calls each sample."""
    measured = {}
    for scheme, probes in by_scheme([ESTIMATORS[id] for id in ("cv", "b632plus", "bbc")]).items():
        for probe in probes if scheme in calls else ():
            weights = probe.weights(Plan(learned[scheme], np.ones_like(calls[scheme], bool), None))
            losses = calls[scheme] != y if probe.measure is mistakes else calls[scheme]
            measured[probe.name] = np.column_stack([np.arange(len(y)), (losses * weights).sum(0), weights.sum(0)])
    return Evidence(y, np.full(len(y), 1 / len(y)), measured)


def test_chi_medians():
    assert [round(bolstering.chi_median(d), 4) for d in (1, 2, 3)] == [0.6745, 1.1774, 1.5382]


@pytest.mark.parametrize("id", ["flda", "dlda", "nmc", "golub", "svm"])
def test_closed_form_bolstering_agrees_with_monte_carlo(id):
    data = Population.with_bayes_error("gaussian", 3, 0.2).draw(20, np.random.default_rng(0))
    fitted, x = train(pipeline_of(id), data, 0), data.values.standard
    widths = bolstering.class_widths(x, data.y)
    assert fitted.rule.hyperplane() is not None
    exact, drawn = (
        bolstering.cloud_losses(fitted, x, data.y, widths, 0),
        bolstering.drawn_losses(fitted, x, data.y, widths, 0, 40_000),
    )
    assert np.abs(exact - drawn).max() < 0.01


def test_clouds_without_width_are_a_plain_count():
    x, y = np.array([[0, 0, 3, 3, 2, 2, 5, 5.0]]).T, np.arange(2).repeat(4)
    assert ESTIMATORS["bresub"].estimate(Samples.of(x, y), pipeline_of("nmc"), Resampling(), 0) == 0.5


def test_leave_one_out_chooses_genes_again_like_a_pipeline():
    data = made_up(shift=0.8)
    pipeline = make_pipeline(md.GeneSelector(10), md.classifier("dlda"))
    expected = 1 - cross_val_score(pipeline, data.values, data.column("class"), cv=LeaveOneOut()).mean()
    assert md.estimate(data, genes=10, estimators="loo")["summary"]["error"].iloc[0] == pytest.approx(expected)


def test_bootstrap_formulas_by_hand():
    y, drawn = np.array([0, 0, 1, 1]), np.array([[2, 0, 2, 0], [0, 2, 0, 2]])
    calls = {"all": y[None], "bootstrap": np.array([[0, 1, 1, 1], [0, 0, 1, 1]])}
    evidence = evidence_from(y, {"all": np.ones((1, 4)), "bootstrap": drawn}, calls)
    weight = 0.632 / (1 - 0.368 * 0.5)
    expected = {"b0": 0.25, "b632": 0.632 * 0.25, "bbc": 0.125, "b632plus": weight * 0.25}
    assert {id: ESTIMATORS[id].formula(evidence) for id in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("samples", "bins", "expected"),
    [
        (20, 4, (1.6477, 0.0976, 0.1172)),
        (20, 8, (1.4232, 0.1279, 0.1167)),
        (20, 16, (1.3607, 0.1636, 0.1142)),
        (40, 4, (1.5746, 0.0673, 0.0839)),
        (40, 8, (1.3113, 0.0864, 0.0837)),
        (40, 16, (1.2119, 0.1210, 0.0820)),
        (60, 4, (1.5434, 0.0545, 0.0696)),
        (60, 8, (1.2671, 0.0673, 0.0691)),
        (60, 16, (1.1532, 0.0962, 0.0679)),
    ],
)
def test_exact_rms_table(samples, bins, expected):
    alpha = zipf.solve_alpha(bins, samples, 0.2)
    rms = zipf.exact_rms(zipf.joint_probabilities(bins, alpha), samples)
    assert (alpha, rms["resub"], rms["loo"]) == pytest.approx(expected, abs=5e-5)


def test_exact_rms_equals_full_enumeration():
    joint, squares = zipf.joint_probabilities(3, 1.3), np.zeros(2)
    for cells in (np.reshape(c, (3, 2)) for c in product(range(6), repeat=6) if sum(c) == 5):
        chance = factorial(5) * np.prod(joint**cells / np.vectorize(factorial)(cells))
        u, v = cells.T
        truth = np.where(v > u, *joint.T).sum()
        left_out = (u * (v > u - 1) + v * (v - 1 <= u)).sum()
        squares += chance * (np.array([cells.min(1).sum(), left_out]) / 5 - truth) ** 2
    assert np.sqrt(squares) == pytest.approx([0.261555, 0.292594], abs=1e-6)
    assert list(zipf.exact_rms(joint, 5).values()) == pytest.approx(np.sqrt(squares))


def test_the_zipf_kernel_agrees_with_the_general_formulas():
    joint, rng, deviations = zipf.joint_probabilities(8, 1.4), np.random.default_rng(0), []
    for seed in range(1500):
        bins, y = np.divmod(rng.choice(16, 20, p=joint.ravel()), 2)
        design = Design(y, np.arange(20))
        plans = {scheme: Resampling(4).plan(scheme, design, seed).learned for scheme in ("all", "cv", "bootstrap")}
        calls = {scheme: (plan * (2 * y - 1)) @ np.eye(8)[bins] > 0 for scheme, plan in plans.items()}
        evidence = evidence_from(y, plans, {scheme: own[:, bins] for scheme, own in calls.items()})
        truth = np.where(calls["all"][0], *joint.T).sum()
        deviations.append([ESTIMATORS[id].formula(evidence) - truth for id in ("cv", "b632", "bbc")])
    kernel = zipf.simulated_deviations(joint, 20, 20_000, 1)[:, 1:]
    assert np.allclose(kernel.mean(0), np.mean(deviations, axis=0), atol=0.008)
    assert np.allclose(kernel.std(0), np.std(deviations, axis=0), atol=0.006)


@pytest.mark.parametrize(("shape", "genes"), [("gaussian", 3), ("mixture", 2), ("mixture", 5)])
def test_models_have_the_bayes_error_asked_for(shape, genes):
    population = Population.with_bayes_error(shape, genes, 0.15)
    data = population.draw(100_000, np.random.default_rng(0))
    densities = np.exp(-0.5 * ((data.values.standard[:, None, None] - population.centres) ** 2).sum(-1)).sum(-1)
    assert (densities.argmax(1) != data.y).mean() == pytest.approx(0.15, abs=0.004)


def test_metrics_against_libraries():
    rng = np.random.default_rng(0)
    scores, positive = rng.integers(9, size=99).astype(float), rng.random(99) < 0.3
    false, true = metrics.roc_curve(scores, positive, np.ones(len(scores)))
    assert np.trapezoid(true, false) == pytest.approx(roc_auc_score(positive, scores))
    assert metrics.wilson_interval(3 / 34, 34) == pytest.approx(tuple(binomtest(3, 34).proportion_ci(method="wilson")))
    wrong = rng.random((2, 200)) < [[0.1], [0.2]]
    mcnemar = chi2.sf((wrong[0].sum() - wrong[1].sum()) ** 2 / (wrong[0] != wrong[1]).sum(), 1)
    assert metrics.paired_p_values(wrong, Design(np.arange(200) % 2, np.arange(200)), 1)[0, 1] == pytest.approx(mcnemar)
    assert metrics.holm(np.array([0.04, 0.01, 0.03])) == pytest.approx([0.06, 0.03, 0.06])
