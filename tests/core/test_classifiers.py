import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import microdash as md
from microdash.core.classifiers import CLASSIFIERS, pseudo_data
from microdash.core.classifiers.golub import prediction_strength
from microdash.core.pipeline import Samples
from microdash.studies.cohort.samples import cohort_of
from tests.support import plain
from tests.support.synthetic import made_up, one_trial

R_OUTPUT = Path(__file__).parents[1] / "fixtures" / "r" / "predictions.tsv"
every_classifier = pytest.mark.parametrize("id", CLASSIFIERS)


def arrays(**settings):
    data = made_up(**settings)
    return data.values.copy(), np.unique(data.column("class"), return_inverse=True)[1]


@every_classifier
@pytest.mark.filterwarnings("ignore")
def test_is_a_scikit_learn_estimator(id):
    check_estimator(md.classifier(id))


@pytest.mark.filterwarnings("ignore")
def test_the_selector_is_a_scikit_learn_estimator():
    check_estimator(md.GeneSelector())


@every_classifier
def test_learns_in_a_pipeline(id):
    x, y = arrays(shift=3)
    assert cross_val_score(make_pipeline(md.GeneSelector(8), md.classifier(id)), x, y, cv=3).mean() > 0.8


@every_classifier
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("case", ["constant gene", "all constant", "one sample in a class", "one gene"])
def test_degenerate_learning_sets_give_finite_votes(id, case):
    x, y = arrays(sizes=(9, 1) if case == "one sample in a class" else (5, 5), genes=1 if case == "one gene" else 6)
    x[:, : {"constant gene": 1, "all constant": 6}.get(case, 0)] = 3
    votes = md.classifier(id).fit(x, y).predict_proba(x)
    assert np.allclose(votes.sum(1), 1)


@pytest.mark.parametrize("cost", [0.05, 1.0])
def test_logistic_regression_is_scikit_learns_with_that_cost_and_does_not_warn(cost):
    x, y = arrays(sizes=(14, 8, 6), genes=12)
    with warnings.catch_warnings(action="error"):
        ours = md.classifier("logistic", cost=cost).fit(x, y).predict_proba(x)
    standard = (x - x.mean(0)) / x.std(0, ddof=1)
    with warnings.catch_warnings(action="ignore"):  # scikit-learn 1.10 deprecates C
        twin = LogisticRegression(C=cost, class_weight="balanced").fit(standard, y)
    assert np.allclose(ours, twin.predict_proba(standard), atol=1e-3)


def test_an_absent_class_is_never_called():
    x, y = arrays(sizes=(8, 8, 8), shift=4)
    calls = one_trial("dlda", Samples.of(x, y), y != 1, 10).calls
    assert set(calls) == {0, 2}
    assert np.array_equal(calls[y != 1], y[y != 1])


@pytest.mark.parametrize(
    ("name", "label", "genes"),
    [("leukemia", "class", 40), ("leukemia", "class3", 40), ("lymphoma", "class", 50), ("nci60", "class", 30)],
)
def test_same_calls_as_the_plain_study(name, label, genes):
    cohort = cohort_of(md.example(name), label)
    x, y = cohort.values.standard, cohort.y
    samples = Samples(cohort.values, y, np.arange(len(y)))
    for test in samples.design.splits(40, 1 / 3, np.random.default_rng(0)):
        chosen = x[:, plain.top_genes(x[~test], y[~test], genes)]
        for id in ("flda", "dlda", "dqda", "knn"):
            expected = plain.METHODS[id](chosen[~test], y[~test], chosen[test], None)
            assert np.array_equal(one_trial(id, samples, ~test, genes).calls[test], expected)


def test_same_genes_calls_and_votes_as_r(leukemia):
    for (label, genes, _), rows in pd.read_csv(R_OUTPUT, sep="\t").groupby(["label", "genes", "split"]):
        cohort = cohort_of(leukemia, label)
        test = np.isin(cohort.ids, rows["sample"].astype(str))
        samples = Samples(cohort.values, cohort.y, np.arange(len(test)))
        for id in ("dlda", "dqda", "flda"):
            trial = one_trial(id, samples, ~test, int(genes))
            assert np.array(cohort.classes)[trial.calls[test]].tolist() == rows[id].tolist()
        assert trial.fitted.genes[-1] == cohort.values.genes[rows["last_gene"].iloc[0]]
        assert np.allclose(trial.fitted.rule.shares(trial.scores[test]).max(1), rows["flda_vote"], atol=1e-5)


@pytest.mark.parametrize(
    ("id", "twin"),
    [
        ("nmc", NearestCentroid()),
        ("qda", QuadraticDiscriminantAnalysis(priors=[0.5, 0.5])),
        ("1nn", KNeighborsClassifier(1)),
        ("3nn", KNeighborsClassifier(3)),
    ],
)
def test_same_calls_as_scikit_learn(id, twin):
    (x, y), (new, _) = arrays(sizes=(40, 40), genes=4, shift=0.5), arrays(sizes=(100, 100), genes=4, seed=1)
    assert np.array_equal(md.classifier(id).fit(x, y).predict(new), twin.fit(x, y).predict(new))


def test_golub_vote_by_hand():
    x, y = arrays(sizes=(6, 9), genes=7)
    z = (x - x.mean(0)) / x.std(0, ddof=1)
    first, second = z[y == 0], z[y == 1]
    weights = (first.mean(0) - second.mean(0)) / (first.std(0, ddof=1) + second.std(0, ddof=1))
    votes = weights * (z - (first.mean(0) + second.mean(0)) / 2)
    shares = md.classifier("golub").fit(x, y).predict_proba(x)
    assert np.array_equal(shares.argmax(1), votes.sum(1) < 0)
    assert np.allclose(prediction_strength(shares.max(1)), np.abs(votes.sum(1)) / np.abs(votes).sum(1))


def test_tuning_k_does_not_find_a_samples_own_copy():
    chosen = {"apart": [], "together": []}
    for seed in range(20):
        x, y = arrays(genes=10, shift=0.5, seed=seed)
        rows = np.arange(30).repeat(2)
        chosen["apart"].append(md.classifier("knn").fit(x[rows], y[rows]).rule_.k)
        chosen["together"].append(md.classifier("knn").fit(x[rows], y[rows], groups=rows).rule_.k)
    assert set(chosen["apart"]) == {1}
    assert np.mean(np.array(chosen["together"]) == 1) < 0.5


def test_out_of_bag_error_keeps_copies_together():
    x, y = arrays(sizes=(20, 20), genes=10, shift=0)
    rows = np.arange(40).repeat(4)
    bagging = md.classifier("bag", random_state=0)
    assert bagging.fit(x[rows], y[rows]).rule_.tuned["out_of_bag_error"] < 0.05
    assert bagging.fit(x[rows], y[rows], groups=rows).rule_.tuned["out_of_bag_error"] > 0.3


def test_tied_ensemble_votes_fall_either_way():
    x, y = arrays(genes=5, shift=0)
    winners = []
    for seed in range(40):
        votes = md.classifier("bag", trees=2, random_state=seed).fit(x, y).predict_proba(x)
        winners += votes[np.isclose(votes[:, 0], 0.5)].argmax(1)[:1].tolist()
    assert 0.25 < np.mean(winners) < 0.75


def test_the_cholesky_factor_keeps_the_cross_product_of_singular_rows():
    rows = np.random.default_rng(0).normal(size=(30, 6))
    rows[:, 4] = rows[:, 0] - rows[:, 1]
    factor = pseudo_data._cholesky(rows)
    assert np.allclose(factor.T @ factor, rows.T @ rows)


@pytest.mark.parametrize("id", ["mvn", "mvn_diagonal"])
def test_parametric_draws_have_the_class_spread(id):
    # Between a wide and a narrow class with one mean, trees put their cuts where the narrow one ends.
    rng = np.random.default_rng(0)
    x, y = np.concatenate([rng.normal(0, 0.1, (100, 1)), rng.normal(0, 5, (100, 1))]), np.arange(2).repeat(100)
    calls = md.classifier(id, random_state=0).fit(x, y).predict([[-0.6], [-0.1], [0.1], [0.6]])
    assert calls.tolist() == [1, 0, 0, 1]


def test_the_normal_table_is_standard_normal():
    table = pseudo_data._normal_quantiles().astype(float)
    assert abs(table.mean()) < 1e-6
    assert abs(table.std() - 1) < 1e-4


def test_histogram_ties_and_empty_bins_go_to_the_first_class():
    x, y = np.array([[0, 0], [0, 0], [1, 1], [1, 1.0]]), np.array([0, 1, 1, 1])
    assert md.classifier("histogram").fit(x, y).predict([[0, 0], [0, 1], [1, 1]]).tolist() == [0, 0, 1]
