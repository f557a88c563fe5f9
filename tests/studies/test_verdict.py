import numpy as np
import pytest

import microdash as md
from tests.support.synthetic import dataset, made_up

QUICK = {"classifiers": "dlda", "splits": 10, "permutations": 19}


def answer(result, topic):
    return result["answers"].set_index("topic").loc[topic]


def test_noise_with_a_small_class_is_rarely_significant():
    # benchmarks/noise.py runs 1,000 data sets.
    results = [md.verdict(made_up((16, 4), 100, 0, seed), genes=10, jobs=1, **QUICK) for seed in range(100)]
    p_values = np.array([result["summary"]["p_value"].iloc[0] for result in results])
    assert (p_values <= 0.05).mean() <= 0.1
    assert 0.42 < p_values.mean() < 0.62


def test_the_error_reported_for_the_winner_on_noise_is_chance():
    summaries = [
        md.compare(made_up((20, 20), 500, 0, seed), genes=[5, 50], splits=30)["summary"] for seed in range(100)
    ]
    naive, reported = np.mean([summary[["balanced_error", "reported_error"]].min() for summary in summaries], axis=0)
    assert naive < 0.45
    assert 0.47 <= reported <= 0.53


def test_leukemia(leukemia):
    result = md.verdict(leukemia, genes=40, permutations=99)
    summary, columns = result["summary"].iloc[0], result["columns"].set_index("column")
    assert summary["p_value"] == 0.01
    assert (
        summary["interval_low"]
        <= summary["uncorrected_error"]
        <= summary["balanced_error"]
        < summary["interval_high"]
        < 0.2
    )
    assert not columns["flagged"].any()
    assert columns.loc["class3", "nested"]
    assert 0.24 < columns.loc["split", "error"] < 0.31
    shuffled = result["shortcut"].set_index("labels").loc["shuffled"]
    assert shuffled["shortcut_error"] < 0.3 < 0.45 < shuffled["honest_error"]
    assert result["learning"]["balanced_error"].iloc[0] > result["learning"]["balanced_error"].iloc[-1]


def test_a_perfect_result_still_has_an_interval():
    summary = md.verdict(made_up(shift=9), genes=5, **QUICK)["summary"].iloc[0]
    assert summary["balanced_error"] == 0 < 0.05 < summary["interval_high"]


def test_a_batch_that_mirrors_the_class_cannot_be_separated():
    result = md.verdict(made_up(hospital=["North"] * 15 + ["South"] * 8 + ["West"] * 7, plate=["1", "2"] * 15), **QUICK)
    assert result["columns"].set_index("column")["flagged"].to_dict() == {"hospital": True, "plate": False}
    assert answer(result, "batch")["warning"]
    assert "cannot be separated" in answer(result, "batch")["answer"]
    assert "'North' cannot be left out" in answer(result, "batch")["answer"]


def test_leaving_a_batch_out_exposes_a_signal_that_is_the_batch():
    x = np.random.default_rng(0).normal(size=(60, 200))
    x[:30, :40] += 2
    labels = ["A"] * 25 + ["B"] * 5 + ["A"] * 5 + ["B"] * 25
    result = md.verdict(dataset(x, labels, batch=np.repeat(["one", "two"], 30)), genes=30, **QUICK)
    assert result["summary"]["error"].iloc[0] < 0.25 < 0.45 < result["summary"]["balanced_error"].iloc[0]
    assert result["columns"]["left_out_error"].iloc[0] > 0.4
    assert result["columns"]["error"].iloc[0] == 0


def test_a_feature_that_restates_the_label_is_named():
    data = made_up(shift=0)
    x = data.values.copy()
    x[:, 77] = np.linspace(7, 9, 30)
    assert md.verdict(dataset(x, data.column("class")), **QUICK)["summary"]["restating_gene"].iloc[0] == "g77"
    assert md.verdict(made_up((3, 3), 2000, 0), **QUICK)["summary"]["restating_gene"].iloc[0] == ""


def test_matched_pairs_are_permuted_within_the_patient():
    data = made_up(shift=2, patient=[f"p{i % 15}" for i in range(30)])
    result = md.verdict(data, groups="patient", genes=10, **QUICK | {"permutations": 99})
    assert result["summary"]["p_value"].iloc[0] == 0.01
    assert result["permutations"]["balanced_error"].mean() == pytest.approx(0.5, abs=0.04)
