import numpy as np
import pandas as pd
import pytest

import microdash as md
from microdash.io.examples import catalogue
from microdash.studies.cohort.columns import category_sizes
from tests.support.synthetic import dataset, made_up

NINE = ["flda", "dlda", "dqda", "knn", "cart", "bag", "mvn", "cpd", "boost"]
# Mean test error in percent of tests/support/plain.py on 600 splits.
YARDSTICK = {
    ("leukemia", "class", 40): [14.5, 2.9, 4.4, 3.8, 12.0, 5.6, 5.8, 3.7, 4.3],
    ("leukemia", "class3", 40): [15.9, 4.2, 4.7, 2.8, 9.9, 3.8, 4.3, 3.8, 4.5],
    ("lymphoma", "class", 50): [7.7, 3.9, 2.3, 3.4, 12.9, 3.0, 2.1, 3.5, 2.9],
    ("nci60", "class", 30): [59.5, 39.7, 50.5, 41.0, 59.0, 47.2, 44.8, 44.3, 47.0],
}


def errors(result, column="mean_error"):
    return result["summary"].set_index("classifier")[column]


@pytest.mark.parametrize(("name", "label", "genes"), YARDSTICK)
def test_errors_match_the_yardstick(name, label, genes):
    result = md.compare(md.example(name), label, genes=genes, splits=600, classifiers=NINE, groups=False)
    for id, expected in zip(NINE, YARDSTICK[name, label, genes], strict=True):
        assert 100 * errors(result)[id] == pytest.approx(
            expected, abs=2 if id in ("flda", "cart") or name == "nci60" else 1
        )


def test_golubs_vote_matches_the_yardstick(leukemia_comparison):
    assert 100 * errors(leukemia_comparison)["golub"] == pytest.approx(3.9, abs=1)


def test_the_hardest_leukemia_samples(leukemia, leukemia_comparison):
    for result in (leukemia_comparison, md.compare(leukemia, **catalogue()["leukemia"].study)):
        assert result["hardest"]["sample"].head(3).tolist() == ["66", "67", "28"]


def test_the_original_learning_and_test_sets_can_be_told_apart(leukemia):
    assert errors(md.compare(leukemia, "split", genes=40, splits=600, classifiers=NINE)).mean() == pytest.approx(
        0.27, abs=0.04
    )
    assert errors(md.compare(leukemia, "split", genes=40, splits=600, classifiers="dlda")).mean() == pytest.approx(
        0.27, abs=0.02
    )


def test_the_original_split(leukemia):
    calls = md.compare(leukemia, genes=40, classifiers=["dlda", "knn"], split_column="split")["predictions"]
    missed = calls[calls["call"] != calls["class"]]
    assert len(calls) == 2 * 34
    assert list(zip(missed["classifier"], missed["sample"], strict=True)) == [
        ("dlda", "66"),
        ("knn", "66"),
        ("knn", "67"),
    ]


def test_balanced_error_picks_the_winner_where_plain_error_misleads():
    result = md.compare(md.example("breast"), classifiers=["dlda", "bag"])
    assert errors(result)["bag"] < errors(result)["dlda"]
    assert errors(result, "winner")["dlda"]
    assert errors(result, "guessing_error")["dlda"] == pytest.approx(34 / 139, abs=0.005)


def test_noise_gives_chance_error():
    results = [errors(md.compare(made_up((20, 20), 2000, 0, seed), genes=40, splits=10)) for seed in range(40)]
    assert pd.concat(results, axis=1).mean(axis=1).between(0.45, 0.55).all()


def test_the_result_depends_on_the_seed_alone():
    data = made_up()
    one, three = (md.compare(data, splits=90, jobs=jobs) for jobs in (1, 3))
    for name in one:
        pd.testing.assert_frame_equal(one[name], three[name])
    assert errors(md.compare(data, splits=90, classifiers="boost"))["boost"] == errors(one)["boost"]
    assert not errors(md.compare(data, splits=90, seed=1)).equals(errors(one))


def test_all_tables_derive_from_the_predictions(leukemia_comparison):
    calls = leukemia_comparison["predictions"].astype({"sample": str, "classifier": str, "class": str, "call": str})
    calls["wrong"] = calls["call"] != calls["class"]
    samples = leukemia_comparison["samples"].set_index(["classifier", "sample"]).sort_index()
    by_sample = calls.groupby(["classifier", "sample"])
    assert np.allclose(samples["error_rate"], by_sample["wrong"].mean())
    assert np.allclose(samples["vote_low"], by_sample["vote"].quantile(0.25))
    balanced = calls.groupby(["classifier", "class"])["wrong"].mean().groupby("classifier").mean()
    assert np.allclose(errors(leukemia_comparison, "balanced_error").sort_index(), balanced)
    confusion = leukemia_comparison["confusion"].set_index(["classifier", "class", "call"])["count"].sort_index()
    assert confusion.tolist() == calls.groupby(["classifier", "class", "call"]).size().tolist()


def test_sweeps_and_tuning():
    result = md.compare(
        made_up((8, 8, 8)), classifiers="knn,cpd", genes=[5, 20], selection=["bss", "smart"], d=[0.5, "cv"], splits=4
    )
    assert result["summary"]["classifier"].value_counts().to_dict() == {"cpd": 8, "knn": 4}
    assert result["summary"]["method"].is_unique
    assert result["tuning"].groupby("parameter").size().to_dict() == {"d": 16, "k": 16}


def test_a_sample_that_was_never_tested_has_no_error():
    samples = md.compare(made_up(), splits=1, classifiers="dlda")["samples"]
    assert samples["error_rate"].isna().equals(samples["times_tested"] == 0)
    assert samples["error_rate"].isna().sum() == 20


def test_a_swapped_label_is_named():
    data = made_up(shift=3)
    labels = data.column("class")
    labels[4] = "B"
    hardest = md.compare(dataset(data.values, labels), genes=10, splits=40)["hardest"]
    assert hardest.loc[hardest["possibly_mislabelled"], ["sample", "mistaken_for"]].to_numpy().tolist() == [["s4", "A"]]


def test_exclusions_and_merges_apply_and_are_recorded():
    data = made_up((6, 6, 6, 2)).with_setup(exclude=["s0"], relabel={"class": {"C": "B", "D": ""}})
    result = md.compare(data, splits=3, classifiers="dlda")
    assert result.data["classes"] == {"A": 5, "B": 12}
    assert "'s0' were excluded" in result.methods
    assert "C was counted as B" in result.methods


def test_a_result_survives_saving(leukemia_comparison, tmp_path):
    leukemia_comparison.save(tmp_path / "result")
    loaded = md.load_result(tmp_path / "result")
    assert loaded.facts() == leukemia_comparison.facts()
    for name, table in leukemia_comparison.items():
        pd.testing.assert_frame_equal(loaded[name], table, check_categorical=False)


@pytest.mark.parametrize("name", catalogue())
def test_the_catalogue_describes_its_examples(name):
    data = md.example(name)
    assert (list(data.values.shape), category_sizes(data, data.setup.label)) == (
        catalogue()[name].shape,
        catalogue()[name].classes,
    )


@pytest.mark.parametrize(
    ("sizes", "settings", "cause"),
    [
        ((9, 9), {"label": "kind"}, "no annotation column 'kind'"),
        ((9, 9), {"classifiers": ["lda"]}, "no classifier 'lda'"),
        ((9, 9), {"genes": 0}, "Genes: must be greater"),
        ((9, 9), {"genes": "many"}, "Genes: must be a whole number"),
        ((9, 9), {"genes": []}, "Genes"),
        ((9, 9), {"split": 3}, "no setting 'split'"),
        ((9, 9), {"selection": "smart"}, "three classes or more"),
        ((9, 9), {"gene_list": ["g1", "TP53"]}, "'TP53' are not in the data set"),
        ((9, 9), {"groups": "patient"}, "no column 'patient'"),
        ((9, 9), {"split_column": "class"}, "which value of 'class' marks the test samples"),
        ((9, 9), {"jobs": 0}, "Jobs"),
        ((9, 9), {"splits": 100_000, "genes": list(range(1, 3000))}, "GB of memory"),
        ((9, 2), {}, "Too few samples to resample in 'B'"),
        ((9,), {}, "has 1 class"),
        ((5, 5, 5), {"classifiers": "golub"}, "takes two classes"),
    ],
)
def test_refusals_name_the_cause(sizes, settings, cause):
    with pytest.raises(md.InputError, match=cause):
        md.compare(made_up(sizes), **settings)


def test_a_fixed_split_makes_the_calls_of_a_model_of_its_learning_set():
    source, test = made_up(genes=1200, shift=1), np.arange(30) % 3 == 0
    x = source.values.copy()
    x[test, 0] = np.nan  # a marker, which only the test samples lack
    data = dataset(x, source.column("class"), part=np.where(test, "test", "train"))
    result = md.compare(data, classifiers="dlda", split_column="part")
    model = md.train(data.with_setup(exclude=data.samples.index[test].tolist()))
    assert "g0" in model.genes
    assert sorted(result["genes"]["gene"]) == sorted(model.genes)
    assert np.allclose(result["predictions"]["vote"], md.predict(model, data)["calls"]["vote"][test])


def test_the_gene_table_is_the_winners():
    result = md.compare(made_up(shift=3), classifiers="flda,dlda", genes=[40, 3], splits=9)
    winner = result["summary"].query("winner").iloc[0]
    assert result["genes"]["share_chosen"].sum() == pytest.approx(winner["genes"])
    assert result["genes_by_method"].groupby("method")["share_chosen"].sum().round().tolist() == [3, 40, 3, 40]
