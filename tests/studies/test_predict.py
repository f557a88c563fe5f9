import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

import microdash as md
from microdash.core.classifiers import CLASSIFIERS
from tests.support.synthetic import dataset, made_up


@pytest.fixture(scope="module")
def model(leukemia):
    return md.train(md.Dataset(leukemia.expression[:38], leukemia.samples), "class", classifier="dlda", genes=40)


@pytest.fixture(scope="module")
def new(leukemia):
    return leukemia.expression[38:].copy()


def calls(model, expression, **settings):
    return md.predict(model, md.Dataset(expression), **settings)["calls"].set_index("sample")


def test_trained_on_the_first_38_it_misses_only_sample_66(model, new, leukemia, tmp_path):
    new.T.sample(frac=1, random_state=0).to_csv(tmp_path / "new.csv")
    leukemia.samples.to_csv(tmp_path / "samples.csv")
    result = md.predict(model, md.read(tmp_path / "new.csv", tmp_path / "samples.csv"))
    called, summary = result["calls"], result["summary"].iloc[0]
    assert called.loc[called["best_class"] != called["class"], "sample"].tolist() == ["66"]
    assert summary["interval_low"] < summary["error"] == 1 / 34 < summary["interval_high"]


@pytest.mark.parametrize("id", CLASSIFIERS)
@pytest.mark.filterwarnings("ignore:This model holds")
def test_a_saved_model_calls_each_sample_as_it_would_alone(id, tmp_path):
    trained = md.train(made_up(genes=1000), classifier=id, genes=10)
    trained.save(tmp_path / "model")
    new = made_up((4, 4), 1000, seed=1).expression.mask(np.random.default_rng(0).random((8, 1000)) < 0.1)
    alone = pd.concat([calls(md.load_model(tmp_path / "model"), new[i : i + 1]) for i in range(8)])
    pd.testing.assert_frame_equal(calls(trained, new), alone)


def test_counts_of_any_depth_with_extra_genes_get_the_same_call():
    data = md.example("geuvadis")
    trained, new = md.train(md.Dataset(data.expression[5:], data.samples), "class"), data.expression[:5]
    pd.testing.assert_frame_equal(calls(trained, new), calls(trained, (4 * new).assign(extra=1e7)))
    with pytest.raises(md.InputError, match="whole read counts"):
        calls(trained, new / 7)


def test_a_missing_selected_value_is_filled_from_its_donors(model, new):
    gaps = new.copy()
    gaps[model.genes[:25]] = np.nan
    assert (calls(model, gaps)["best_class"] == calls(model, new)["best_class"]).mean() > 0.9


def test_a_low_probability_is_no_call(leukemia, new):
    called = calls(md.train(leukemia.with_setup(exclude=list(new.index)), classifier="golub"), new, threshold=0.8)
    assert (called["call"] == "no call").equals((called["probability"] < 0.8) | called["unlike_training"])
    assert 0 < (called["call"] == "no call").sum() < 34


def test_a_foreign_sample_is_flagged(model, new):
    odd = new.copy()
    odd.iloc[3] = np.random.default_rng(0).permutation(odd.iloc[3].to_numpy())
    flagged = calls(model, odd)["unlike_training"]
    assert flagged.iloc[3]
    assert flagged.sum() <= 3


def test_training_samples_do_not_count_as_a_test(model, leukemia):
    assert md.predict(model, leukemia)["summary"]["samples"].iloc[0] == 34


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda new, genes: new.drop(columns=genes), "None of the model's genes"),
        (lambda new, genes: np.log2(new), "another scale"),
        (lambda new, genes: new * 100, "another scale"),
        (lambda new, genes: pd.concat([new[[genes[0]]], new], axis=1), "repeated ids"),
    ],
)
def test_refusals_name_the_cause(model, new, change, cause):
    with pytest.raises(md.InputError, match=cause):
        calls(model, change(new, model.genes))


def test_a_few_other_genes_may_be_absent(model, new):
    result = md.predict(model, md.Dataset(new.drop(columns=new.columns.difference(model.genes)[::20])))
    assert result["calls"]["best_class"].tolist() == calls(model, new)["best_class"].tolist()
    assert "that samples are scaled by" in result.notes[0]


def test_absent_genes_are_filled_as_empty_ones_are_and_their_cost_is_said(model, new):
    lost = [*model.genes[:3], *new.columns[::33]]
    absent, empty = (
        md.predict(model, md.Dataset(x)) for x in (new.drop(columns=lost), new.assign(**dict.fromkeys(lost, np.nan)))
    )
    assert absent["votes"].equals(empty["votes"])
    assert absent["calls"]["best_class"].tolist() == calls(model, new)["best_class"].tolist()
    assert re.search(
        r"lack \d of the rule's 40 genes.*costs about \d+% of the evidence and turns under 1% of the calls",
        absent.notes[0],
    )


def test_a_file_without_the_gene_that_decides_is_refused_with_the_remedy():
    x = made_up((30, 30), shift=0).values.copy()
    x[30:, 7] += 8
    data = dataset(x, np.repeat(["A", "B"], 30))
    trained = md.train(data, genes=20)
    assert len(calls(trained, data.expression.drop(columns=trained.genes[1:6]))) == 60
    with pytest.raises(md.InputError, match=r"'g7'.*unreliable.*Validate with both data sets"):
        calls(trained, data.expression.drop(columns="g7"))
    x[35, 7] = np.nan
    assert calls(trained, dataset(x, data.column("class")).expression).loc["s35", "call"] == "no call"


@pytest.mark.parametrize(("sizes", "genes"), [((30, 30), 500), ((54, 6), 500), ((30, 30), 30)])
def test_ordinary_samples_are_flagged_at_the_stated_rate(sizes, genes):
    new = made_up((200, 200), genes, 3, 99).expression
    flagged = np.array([calls(md.train(made_up(sizes, genes, 3, seed)), new)["unlike_training"] for seed in range(12)])
    assert 0.01 < flagged[:, :200].mean() + flagged[:, 200:].mean() < 0.2
    assert np.average(flagged.mean(0), weights=np.repeat(sizes, 200)) < 0.06


def test_another_kind_of_sample_gets_no_call_and_is_named():
    new = made_up((10, 10), 2000, 3, 1).expression.copy()
    new.iloc[[4, 15], 100:160] += 5
    result = md.predict(md.train(made_up((30, 30), 2000, 3)), md.Dataset(new), threshold=0)
    assert result["calls"].loc[[4, 15], "call"].tolist() == ["no call"] * 2
    assert "'s4'" in result.answer
    assert "'s15'" in result.answer
    assert result.figures()["votes"].data[-1].name == "Unlike the training data"


def test_saving_says_when_the_model_holds_samples(tmp_path):
    with pytest.warns(UserWarning, match="holds the training samples' values"):
        md.train(made_up(), classifier="knn").save(tmp_path / "model")


def test_a_model_with_a_pickle_or_from_the_future_is_refused(model):
    def with_entry(name, array):
        changed = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(model.to_bytes())) as source, zipfile.ZipFile(changed, "w") as target:
            for entry in source.namelist():
                with target.open(entry, "w") as file:
                    np.save(file, array) if entry == name else file.write(source.read(entry))
        return changed.getvalue()

    for content in (with_entry("array0.npy", np.array([{}], object)), b"text", model.to_bytes()[:999]):
        with pytest.raises(md.InputError, match="not a microdash model"):
            md.load_model(content)
    with pytest.raises(md.InputError, match="newer microdash"):
        md.load_model(
            with_entry("header.npy", np.frombuffer(b'{"format": 99, "kind": "model", "facts": {}}', np.uint8))
        )


@pytest.mark.parametrize("id", ["dlda", "dqda", "golub", "knn", "bag", "lasso"])
def test_probabilities_come_true_where_votes_need_not(id):
    new = made_up((300, 300), 400, 0.6, 99)
    models = [md.train(made_up((36, 24), 400, 0.6, seed), classifier=id) for seed in range(10)]
    called = pd.concat(md.predict(model, new)["calls"] for model in models)
    is_right = called["best_class"] == called["class"]
    assert called["probability"].mean() == pytest.approx(is_right.mean(), abs=0.05)
    assert is_right[called["call"] != "no call"].mean() > is_right.mean()


def test_a_prevalence_moves_the_odds_by_its_own(model, new):
    def odds(**settings):
        votes = md.predict(model, md.Dataset(new), **settings)["votes"].set_index("class")["probability"]
        return votes["AML"].to_numpy() / votes["ALL"].to_numpy()

    assert odds(prevalence=0.1) == pytest.approx(odds() / 9)
    assert odds(prevalence=[0.5, 0.5]) == pytest.approx(odds())


def test_a_file_of_the_rules_genes_alone_must_still_be_on_its_scale():
    trained, new = md.train(made_up(genes=80), genes=4), made_up(genes=80, seed=1).expression
    assert calls(trained, new[trained.genes])["vote"].equals(calls(trained, new)["vote"])
    with pytest.raises(md.InputError, match="another scale"):
        calls(trained, 2 ** new[trained.genes])
