"""Samples that are not independent must never be scored as if they were."""

import numpy as np
import pytest

import microdash as md
from microdash.studies.cohort.samples import cohort_of
from tests.support.synthetic import counted_reads, dataset, made_up

LABELS = ["A", "B"] * 20


def noise(seed, samples, genes):
    return np.random.default_rng(seed).normal(8, 1, (samples, genes))


def scored(model, data):
    result = md.predict(model, data)
    return result["summary"]["samples"].iloc[0] if "summary" in result else 0


@pytest.mark.parametrize("prefix", ["s", "renamed"])
@pytest.mark.parametrize("genes", [15, 600])
@pytest.mark.parametrize(
    "change",
    [
        lambda x: x.round(1),
        lambda x: x + noise(1, *x.shape) / 10 - 0.8,
        lambda x: np.where(np.arange(x.shape[1]) == x.shape[1] - 1, np.nan, x),
    ],
)
def test_training_samples_are_recognised_though_changed(change, genes, prefix):
    x = noise(0, 40, genes)
    model = md.train(dataset(x, LABELS), genes=5)
    # With 15 genes, a lost one can be much of what set a sample apart.
    assert scored(model, dataset(change(x), LABELS, prefix)) <= (10 if (genes, prefix) == (15, "renamed") else 0)


def test_thinned_counts_are_recognised_without_one_gene():
    x = counted_reads(0, np.tile([1, 6], 20), 1500)
    model, again = md.train(dataset(x, LABELS)), dataset(x, LABELS, "again")
    spare = next(gene for gene in model.gene_ids if gene not in model.genes)
    assert scored(model, md.Dataset(again.expression.drop(columns=spare), again.samples)) == 0


@pytest.mark.parametrize("prefix", ["s", "new"])
@pytest.mark.parametrize(("genes", "decimals"), [(1, 1), (2, 0), (3, 1), (8, 2), (600, 2)])
def test_new_samples_are_scored_even_under_the_same_running_numbers(genes, decimals, prefix):
    x = (noise(0, 240, genes) + np.arange(240)[:, None] % 2).round(decimals)
    assert scored(md.train(dataset(x[:120], LABELS * 3)), dataset(x[120:], LABELS * 3, prefix)) == 120


def test_a_small_panel_is_recognised_by_its_ids():
    x = noise(0, 40, 2)
    assert scored(md.train(dataset(x, LABELS)), dataset(x.round(1), LABELS)) == 0
    assert scored(md.train(dataset(x, LABELS, "GSM10")), dataset(noise(1, 40, 2), LABELS, "GSM10")) <= 10


def test_new_samples_of_very_clean_classes_are_new():
    x = np.tile(3 * noise(0, 2, 400), (40, 1)) + noise(1, 80, 400) / 20
    assert scored(md.train(dataset(x[:40], LABELS)), dataset(x[40:], LABELS, "new")) == 40


def test_a_model_holds_no_id_of_a_sample_or_patient():
    data = dataset(noise(0, 40, 50), LABELS, "biopsy", patient=[f"Smith{i}" for i in range(40)])
    content = md.train(data, groups="patient").to_bytes()
    assert b"biopsy" not in content
    assert b"Smith" not in content


def test_patients_count_once_and_only_if_they_are_new():
    first = dataset(noise(0, 40, 200), LABELS, patient=[f"p{i}" for i in range(40)])
    model = md.train(first, groups="patient")
    patients = [f"P{30 + i // 2}" for i in range(40)]
    result = md.predict(model, dataset(noise(1, 40, 200), LABELS, "later", patient=patients))
    unrelated = md.predict(model, dataset(noise(1, 40, 200)[20:], LABELS[20:], "later"))["summary"].iloc[0]
    summary = result["summary"].iloc[0]
    assert (summary["samples"], summary["error"]) == (20, unrelated["error"])
    assert summary["interval_low"] < unrelated["interval_low"] < unrelated["interval_high"] < summary["interval_high"]
    assert "also gave training samples" in result.notes[-1]


@pytest.mark.parametrize(("genes", "jitter"), [(3, 0), (10, 0), (10, 0.01), (40, 0.05), (500, 0.1)])
@pytest.mark.parametrize("times", [2, 4])
def test_copies_are_found_in_panels_of_any_size(genes, jitter, times):
    x = noise(0, 20, genes).repeat(times, axis=0) + jitter * noise(1, 20 * times, genes)
    groups, _ = cohort_of(dataset(x, np.repeat(LABELS[:20], times)), None).groups(None)
    assert groups.tolist() == np.arange(20).repeat(times).tolist()


@pytest.mark.parametrize(
    "x",
    [
        np.tile(3 * noise(0, 2, 400), (20, 1)) + noise(1, 40, 400) / 20,
        np.tile(3 * noise(0, 4, 400), (10, 1)) + noise(1, 40, 400) / 20,
        noise(0, 40, 1).round(1),
        noise(0, 40, 2),
        noise(0, 40, 4).round(),
    ],
)
def test_clean_classes_and_coarse_panels_have_no_copies(x):
    assert not len(cohort_of(dataset(x, LABELS), None).copies)


def test_a_chain_holds_through_a_sample_that_is_left_out():
    data = dataset(noise(0, 40, 60), ["A", "", *LABELS[2:]], patient=["", "p", "", "", "p"] + [""] * 35)
    data = data.with_setup(together=[("s0", "s1"), ("s6", "s7"), ("s7", "s8")], exclude=["s7"], groups="patient")
    cohort = cohort_of(data, None)
    group = dict(zip(cohort.ids, cohort.groups(None)[0], strict=True))
    assert group["s0"] == group["s4"] != group["s6"] == group["s8"]


OWN_LISTS = {
    "a model's genes": lambda data: md.train(data).genes,
    "Golub's genes": lambda data: md.train(data, classifier="golub", genes=20).genes,
    "the best gene": lambda data: md.train(data, genes=1).genes,
    "every third": lambda data: md.train(data, genes=60).genes[::3],
    "half from elsewhere": lambda data: md.train(data, genes=15).genes + [f"g{j}" for j in range(15)],
    "those of most samples": lambda data: md.train(data.with_setup(exclude=["s0", "s1", "s25", "s26"])).genes,
}


@pytest.mark.parametrize("kind", OWN_LISTS)
def test_a_list_from_these_samples_is_chosen_again(kind):
    noises = [made_up((20, 20), 2000, 0, seed) for seed in range(8)]
    results = [md.compare(data, gene_list=OWN_LISTS[kind](data), classifiers="dlda", splits=20) for data in noises]
    assert np.mean([result["summary"]["balanced_error"] for result in results]) > 0.42
    assert all("choice of genes repeated" in result.answer for result in results)
    assert "fixed in advance" not in results[0].methods


def test_every_study_checks_the_list_and_the_user_can_vouch_for_it():
    data = made_up((20, 20), 2000, 0, 1)
    listed = {"gene_list": md.train(data).genes}
    assert md.verdict(data, classifiers="dlda", permutations=99, **listed)["summary"]["p_value"].iloc[0] > 0.05
    assert md.estimate(data, estimators="cv", **listed)["summary"]["error"].iloc[0] > 0.3
    assert md.simulate("learning", data, classifiers="dlda", sizes=30, **listed)["summary"]["error"].iloc[0] > 0.3
    assert md.estimate(data, estimators="cv", trust_list=True, **listed)["summary"]["error"].iloc[0] < 0.1
    assert sorted(md.train(data, **listed).genes) == sorted(listed["gene_list"])


def test_lists_from_elsewhere_are_nearly_always_kept():
    lists = [[f"g{j}" for j in range(size)] for size in (1, 3, 10, 50)]
    results = [
        md.compare(made_up((15, 15), 300, 0, seed), gene_list=genes, classifiers="dlda", splits=1)
        for seed in range(25)
        for genes in lists
    ]
    assert np.mean(["fixed in advance" in result.methods for result in results]) >= 0.95
