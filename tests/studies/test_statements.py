"""Every sentence must be true of its result."""

import numpy as np
import pandas as pd
import pytest

import microdash as md
from microdash.studies.cohort.columns import with_proposals
from tests.support.synthetic import dataset, made_up

QUICK = {"classifiers": "dlda", "splits": 10, "permutations": 19}
IS_B = np.arange(30) >= 15


def answer(result, topic):
    return result["answers"].set_index("topic").loc[topic]


def test_the_papers_losers_are_named_and_the_tables_agree(leukemia):
    result = md.compare(leukemia, genes=40)
    against, pairs = result["summary"].set_index("method")["p_against_winner"].dropna(), result["differences"]
    assert "Fisher LDA and CART did clearly worse" in result.answer
    both_ways = pd.concat([pairs, pairs.rename(columns={"method_1": "method_2", "method_2": "method_1"})])
    assert both_ways.query("method_1 == 'Diagonal LDA'").set_index("method_2")["p_value"].to_dict() == against.to_dict()


def test_on_noise_few_comparisons_name_a_loser():
    answers = [md.compare(made_up((20, 20), 500, 0, seed), splits=30).answer for seed in range(60)]
    assert np.mean(["clearly worse" in text for text in answers]) <= 0.1


def test_exact_ties_are_named():
    text = md.compare(made_up(shift=9), classifiers="dlda,nmc", genes=10, splits=5).answer
    assert text.startswith("Diagonal LDA and Nearest mean did best alike")
    assert "other" not in text


@pytest.mark.parametrize(
    "settings", [{}, {"classifier": "1nn", "gene_list": "g1,g2"}, {"gene_list": [f"g{j}" for j in range(50)]}]
)
def test_trusted_estimators_find_nothing_in_noise(settings):
    results = [md.estimate(made_up((20, 20), 1000, 0, seed), repeats=2, resamples=30, **settings) for seed in range(10)]
    tables = pd.concat(result["summary"] for result in results)
    assert tables[tables["valid"]].groupby("estimator")["error"].mean().min() > 0.39
    assert set(tables.loc[tables["report"], "estimator"]) == {"cv"}
    assert results[0].figures()["estimates"].layout.shapes[0].x0 == 0.5


DAYS = pd.Timestamp("2021-03-01") + pd.to_timedelta(np.arange(30) * 3 + 200 * IS_B, "D")


@pytest.mark.parametrize(
    "columns",
    [
        {"scan_date": DAYS.strftime("%Y-%m-%d")},
        {"scan_date": DAYS.strftime("%d/%m/%Y")},
        {"hybridised": DAYS.strftime("%b %d, %Y")},
        {"run": DAYS.strftime("%Y%m%d")},
        {"fridge": np.where(IS_B, "left", "right")},
        {"fridge": np.where(IS_B ^ (np.arange(30) == 3), "left", "right")},
    ],
)
def test_a_column_that_follows_the_class_is_named_in_the_headline(columns):
    result = md.verdict(made_up(shift=3, **columns), **QUICK)
    assert answer(result, "batch")["warning"]
    assert f"'{next(iter(columns))}'" in result.answer


@pytest.mark.parametrize(
    "columns",
    [
        {"scan_date": np.random.default_rng(0).permutation(DAYS.strftime("%Y-%m-%d"))},
        {"subtype": np.where(IS_B, "luminal", "basal")},
        {"code": np.where(IS_B, "B-1", np.where(np.arange(30) % 2, "A-1", "A-2"))},
        {"date_of_last_followup": DAYS.strftime("%Y-%m-%d")},
    ],
)
def test_other_labels_and_harmless_dates_are_no_warning(columns):
    assert not answer(md.verdict(made_up(shift=1, **columns), **QUICK), "batch")["warning"]


def test_a_marked_batch_is_never_passed_over_in_silence():
    text = answer(md.verdict(made_up(chip=[f"c{i}" for i in range(30)]), **QUICK), "batch")["answer"]
    assert text.startswith("'chip' is marked as a batch")


@pytest.mark.parametrize("name", ["followup_date", "Date of death", "last contact date", "relapse_date"])
def test_follow_up_dates_are_no_batches(name):
    assert with_proposals(made_up(**{name: DAYS.strftime("%Y-%m")})).setup.batches == ()


def test_the_forecast_is_steady_and_holds_the_error_at_twice_the_samples():
    def ahead(result):
        return result["forecast"].iloc[-1]

    forecasts = [ahead(md.verdict(made_up((25, 25), 500, 0.9), genes=10, seed=seed, **QUICK)) for seed in range(5)]
    truth = md.simulate("learning", made_up((400, 400), 500, 0.9, 9), classifiers="dlda", genes=10, sizes=100)
    assert np.ptp([forecast["balanced_error"] for forecast in forecasts]) < 0.05
    assert forecasts[0]["samples"] == 100
    assert forecasts[0]["interval_low"] < truth["summary"]["balanced_error"].iloc[0] < forecasts[0]["interval_high"]


def test_an_error_of_nothing_is_not_said_to_fall():
    assert "hardly lower" in answer(md.verdict(made_up(shift=9), genes=10, **QUICK), "learning")["answer"]


def test_learning_curves_state_the_sizes_that_they_drew():
    result = md.simulate("learning", made_up((5,) * 6), sizes=[6, 8, 18], classifiers="nmc", replicates=3)
    assert result["summary"]["samples"].tolist() == [12, 18]


def test_the_verdict_has_one_honest_error_for_its_splits_and_explains_the_other():
    result = md.verdict(made_up(), **QUICK | {"splits": 20})
    assert result["shortcut"]["honest_error"].iloc[0] == pytest.approx(result["summary"]["uncorrected_error"].iloc[0])
    assert "only 10 splits" in answer(result, "chance")["answer"]


def test_hard_outcomes_are_not_called_mislabelled():
    overlapping = [made_up((40, 40), 100, shift, seed) for shift in (0.5, 0.7) for seed in range(5)]
    results = [md.compare(data, genes=10, splits=30) for data in [md.example("breast"), *overlapping]]
    assert sum(result["hardest"]["possibly_mislabelled"].sum() for result in results) <= 1


def test_leukemia_sample_66_is_named(leukemia_comparison):
    assert leukemia_comparison["hardest"].query("possibly_mislabelled")["sample"].tolist() == ["66"]


@pytest.mark.parametrize("id", ["cart", "cart_stopped", "bag", "boost", "forest", "mvn", "cpd"])
def test_trees_ignore_an_offset(id):
    x, y = made_up(genes=10, shift=3).values / 100, IS_B
    assert (
        md.classifier(id, random_state=0)
        .fit(x + 1e7, y)
        .score(made_up(genes=10, shift=3, seed=1).values / 100 + 1e7, y)
        > 0.8
    )


@pytest.mark.parametrize("size", [2, 3])
def test_the_search_finds_a_perfect_on_off_marker(size):
    x = made_up(genes=40, shift=0).values.copy()
    x[:, 17] = 5 * IS_B
    result = md.search(dataset(x, made_up().column("class")), size=size)
    assert result["sets"].filter(like="gene_").eq("g17").any(axis=1).all()
    assert result["summary"]["error"].iloc[0] == 0


def test_on_noise_no_pair_is_said_to_separate():
    answers = [md.search(made_up((15, 15), 60, 0, seed)).answer for seed in range(40)]
    assert np.mean(["best separates" in text for text in answers]) <= 0.05


def test_peaking_says_so_only_when_it_peaks():
    assert "and then rises" in md.simulate("peaking", replicates=100).answer
    assert "does not rise" in md.simulate("peaking", samples=500, replicates=20).answer
