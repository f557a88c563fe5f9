import numpy as np
import pytest

import microdash as md
from microdash.core.classifiers import CLASSIFIERS
from tests.support.synthetic import dataset, made_up


def test_the_published_632_plus_error_on_lymphoma():
    result = md.estimate(md.example("lymphoma"), classifier="dlda", genes=200, estimators=["b632plus"], resamples=200)
    assert result["summary"]["error"].iloc[0] == pytest.approx(0.021, abs=0.003)


@pytest.mark.parametrize("id", CLASSIFIERS)
def test_every_estimator_works_with_every_classifier(id):
    summary = md.estimate(made_up((13, 13), 30, 4), classifier=id, genes=3, repeats=1, resamples=10)["summary"]
    assert len(summary) == 11
    assert summary["error"].between(0, 0.35).all()


def test_estimators_blind_to_selection_never_lead():
    noise = made_up((20, 20), 3000, 0)
    result = md.estimate(noise, genes=40)
    summary = result["summary"].set_index("estimator")
    assert set(summary.index[~summary["valid"]]) == {"resub", "bresub", "sresub", "b632", "bbc"}
    assert summary.loc["resub", "error"] == 0 < 0.35 < summary.loc["cv", "error"]
    assert summary.loc["holdout", "deviation_bound"] == pytest.approx(0.5 / np.sqrt(13))
    assert result.answer.startswith("Cross-validation")
    assert "%" not in md.estimate(noise, estimators="resub,bresub").answer
    assert md.estimate(noise, estimators="resub", gene_list="g1, g2")["summary"]["valid"].all()


def test_the_three_best_leukemia_pairs(leukemia):
    result = md.search(leukemia, keep=3, splits=0)
    expected = [["HG1612-HT1612_at", "X95735_at"], ["L07633_at", "M27891_at"], ["M23197_at", "M31523_at"]]
    assert result["sets"][["gene_1", "gene_2"]].to_numpy().tolist() == expected
    assert result["sets"]["score"].tolist() == pytest.approx([0.006166, 0.010464, 0.017969], abs=5e-7)
    assert result["summary"]["sets_tried"].iloc[0] == 6_374_235
    assert result["greedy"]["score"].iloc[-1] > result["sets"]["score"].iloc[0]


def test_on_noise_the_headline_is_chance_though_the_scores_look_good():
    summaries = [md.search(made_up((20, 20), 300, 0, seed), candidates=100)["summary"].iloc[0] for seed in range(40)]
    assert np.mean([summary["balanced_error"] for summary in summaries]) == pytest.approx(0.5, abs=0.05)
    assert np.mean([summary["best_score"] for summary in summaries]) < 0.25


def test_finds_a_pair_that_no_single_gene_test_would():
    rng = np.random.default_rng(0)
    x, shared = rng.normal(size=(60, 400)), rng.normal(0, 3, 60)
    x[:, 100], x[:, 300] = shared + rng.normal(0, 0.1, 60) + 2.5 * (np.arange(60) % 3 == 1), shared
    result = md.search(dataset(x, ["A", "B", "C"] * 20), positive="b", against="C")
    best, points = result["sets"].iloc[0], result["points"].query("set == 1")
    assert (best["gene_1"], best["gene_2"]) == ("g100", "g300")
    assert max(best["rank_1"], best["rank_2"]) > 50
    assert result["summary"]["error"].iloc[0] == 0
    side = best["intercept"] + best["weight_1"] * points["value_1"] + best["weight_2"] * points["value_2"]
    assert (side > 0).tolist() == (points["class"] == "B").tolist()
    assert set(points["class"]) == {"B", "C"}


def test_figure_2_lda_is_steadiest_and_cart_least():
    assert md.simulate("stability", replicates=300)["summary"]["largest_change"].is_monotonic_increasing


def test_figure_3_only_the_true_error_peaks():
    curves = md.simulate("peaking")["summary"]
    assert 2 < curves["true_error"].idxmin() < 12
    assert curves["bayes_error"].is_monotonic_decreasing
    assert curves["apparent_error"].iloc[-1] < 0.01 < 0.3 < curves["true_error"].iloc[-1]


def test_figures_5_and_6_simple_rules_win_when_samples_are_few():
    result = md.simulate("learning", sizes=[20, 120])
    errors = result["summary"].pivot(index="classifier", columns="samples", values="error")
    assert errors.loc[["nmc", "flda"], 20].max() < errors.loc[["qda", "1nn", "cart_stopped", "nnet"], 20].min()
    assert errors.loc["qda", 120] < errors.loc["3nn", 120]
    assert result["bounds"]["bound"].min() > 1


def test_figure_8_bolstering_and_the_bootstrap_beat_cross_validation():
    for _, rule in md.simulate("deviation", replicates=150)["summary"].set_index("estimator").groupby("classifier"):
        assert rule.loc[["bresub", "b632"], "rms"].max() < rule.loc[["loo", "cv"], "rms"].min()
        assert rule.loc["resub", "bias"] < -0.02
        assert rule.loc["resub", "variance"] < rule.loc["loo", "variance"]
        assert np.allclose(2 * rule["beta_a"] / (rule["beta_a"] + rule["beta_b"]) - 1, rule["bias"])


def test_figure_9_resubstitution_is_as_good_as_the_bootstrap_for_four_bins():
    rms = md.simulate("discrete", samples=20, bins=[4, 16])["summary"].pivot(
        index="estimator", columns="bins", values="rms"
    )
    assert rms.loc["resub", 4] == pytest.approx(rms.loc["b632", 4], abs=0.005)
    assert rms.loc["resub", 4] < rms.loc["cv4r", 4]
    assert (rms[16].idxmin(), rms[16].idxmax()) == ("b632", "resub")
