import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import microdash as md
from microdash.core.batches import BatchedDesign
from microdash.core.metrics import balanced_error_of
from tests.support.synthetic import dataset, in_batches, made_up

QUICK = {"classifiers": "dlda", "splits": 20, "permutations": 19, "permutation_splits": 3, "jobs": 1}


@pytest.mark.parametrize("adjust", [None, "batch"])
def test_a_batch_alone_gives_chance_error_and_a_uniform_p(adjust):
    results = [
        md.verdict(in_batches(seed, genes=60), adjust=adjust, seed=seed, genes=15, **QUICK) for seed in range(40)
    ]
    summaries = pd.concat(result["summary"] for result in results)
    assert summaries["balanced_error"].mean() == pytest.approx(0.5, abs=0.03)
    assert summaries["p_value"].mean() == pytest.approx(0.525, abs=0.12)
    assert summaries["p_value"].std() == pytest.approx(0.29, abs=0.06)
    assert binomtest(int((summaries["p_value"] <= 0.05).sum()), len(results), 0.05).pvalue > 0.01


def test_every_study_leads_with_the_figure_within_batches():
    data = in_batches(1, samples=80)
    compared, verdict = md.compare(data, classifiers="dlda", splits=20), md.verdict(data, **QUICK)
    assert compared["summary"]["reported_error"][0] == verdict["summary"]["balanced_error"][0] == pytest.approx(0.5)
    assert md.compare(data.with_setup(batches=[]), classifiers="dlda")["summary"]["balanced_error"][0] < 0.25
    others = [md.signature(data, splits=20), md.estimate(data, estimators="cv"), md.search(data, candidates=20)]
    assert [result["summary"]["balanced_error"][0] for result in others] == pytest.approx([0.5] * 3, abs=0.1)
    assert all("within batches" in result.answer for result in (compared, verdict, *others[:2]))
    assert not compared["hardest"]["possibly_mislabelled"].any()
    assert md.rank_genes(data)["genes"]["fdr"].min() > 0.05


def test_signal_under_a_batch_shift_is_recovered():
    result = md.compare(in_batches(signal=1.5, samples=100), classifiers="dlda", genes=10, adjust="batch", splits=40)
    plain, adjusted = result["summary"]["balanced_error"]
    assert adjusted < 0.08 < 0.3 < plain
    assert "Adjusting for the batch helped" in result.answer
    apart = result["components"].groupby(["stage", "batch"])["first"].mean().abs()
    assert apart["after"].max() < apart["before"].min() / 2


def test_adjusting_without_a_batch_effect_does_not_help():
    result = md.compare(made_up(shift=3, plate=["1", "2"] * 15), classifiers="dlda", adjust="plate", splits=20)
    assert "did not help" in result.answer


@pytest.mark.parametrize("strays", [0, 1])
def test_a_batch_that_cannot_be_separated_gives_no_figure(strays):
    data = made_up(shift=3, plate=["1"] * (15 + strays) + ["2"] * (15 - strays))
    for result in (md.verdict(data, **QUICK), md.compare(data, splits=5), md.signature(data), md.estimate(data)):
        assert "cannot be separated from the batch ('plate')" in result.answer
        assert "%" not in result.answer
        assert result["summary"]["balanced_error"].isna().all()
        result.figures()


def test_an_even_batch_changes_nothing():
    with_plates, without = (md.compare(made_up(**columns), splits=9) for columns in ({"plate": ["1", "2"] * 15}, {}))
    assert with_plates.answer == without.answer


@pytest.mark.parametrize("study", [md.compare, md.signature])
def test_leaving_batches_out_tests_even_those_that_hold_one_class(study):
    plates = np.arange(48) // 4
    x = made_up((24, 24), shift=0).values + np.random.default_rng(1).normal(0, 2, (12, 200))[plates]
    data = dataset(x, np.repeat(["A", "B"], 24), plate=plates)
    assert study(data, leave_out="plate")["summary"]["balanced_error"].mean() > 0.35
    x[24:, :20] += 8
    assert (
        study(dataset(x, data.column("class"), plate=plates), leave_out="plate")["summary"]["balanced_error"].min()
        < 0.1
    )


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"leave_out": "half"}, "cannot test every class"),
        ({"leave_out": "id"}, "does not sort the samples into batches"),
        ({"adjust": "class"}, "does not sort the samples into batches"),
        ({"adjust": "plat"}, "no column 'plat'"),
        ({"leave_out": "half", "split_column": "half"}, "not both"),
    ],
)
def test_refusals_name_the_cause(settings, cause):
    with pytest.raises(md.InputError, match=cause):
        md.compare(made_up(half=["x"] * 15 + ["y"] * 15, id=[f"i{i}" for i in range(30)]), **settings)


@given(st.integers(0, 10**6), st.integers(2, 4))
def test_no_rule_that_goes_by_the_batch_beats_guessing(seed, classes):
    rng = np.random.default_rng(seed)
    y, batches = np.append(np.arange(classes), rng.integers(classes, size=40)), rng.integers(5, size=40 + classes)
    batches[:classes] = 0
    design = BatchedDesign(y, np.arange(len(y)) // 2, batches)
    calls = rng.integers(classes, size=5)[batches][None]
    assert balanced_error_of(calls, design) >= design.guessing - 1e-9
    assert classes > 2 or design.guessing == pytest.approx(0.5)


@given(st.integers(0, 10**6))
def test_shuffles_keep_each_batchs_classes_and_each_patients_kind(seed):
    rng, patients = np.random.default_rng(seed), np.arange(40) // 2
    y, batches = rng.integers(2, size=40), rng.integers(3, size=40)
    shuffled = BatchedDesign(y, patients, batches).permuted(rng).y
    assert pd.crosstab(batches, shuffled).equals(pd.crosstab(batches, y))
    assert ((shuffled[::2] == shuffled[1::2]) == (y[::2] == y[1::2])).all()
