import ast
import inspect
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import microdash as md
from microdash.studies.framework import resources
from microdash.studies.framework.study import STUDIES
from tests.support.synthetic import dataset, made_up

PACKAGE = Path(md.__file__).parent


def test_dir_lists_the_public_names_and_types_are_shipped():
    assert {name for name in dir(md) if getattr(md, name)} == {*md.__all__, "__version__"}
    assert (PACKAGE / "py.typed").exists()


@pytest.mark.parametrize("name", ["compare", "verdict", "estimate", "search", "signature", "train"])
def test_help_shows_each_setting_with_its_default_and_meaning(name):
    function = getattr(md, name)
    text = " ".join(function.__doc__.split())
    for setting, field in STUDIES[name].spec_type.model_fields.items():
        assert inspect.signature(function).parameters[setting].default == field.default
        assert field.description
        assert field.description in text


def test_data_results_and_models_show_themselves_with_names_as_text():
    data = dataset(made_up().values, ["<b>"] * 15 + ["B"] * 15)
    result = md.compare(data, splits=3)
    for shown in (data, md.train(data), md.predict(md.train(data), data)):
        assert "&lt;b&gt;" in shown._repr_html_()
        assert "<b>" not in shown._repr_html_()
    assert "did best" in result._repr_html_()
    assert all(figure.data for figure in result.figures().values())
    assert len(result.figures()) > 3


def test_any_scikit_learn_classifier_gets_the_same_splits_and_genes():
    summary = md.compare(made_up(), classifiers=["3nn", KNeighborsClassifier(3)], genes=8, splits=20)["summary"]
    assert summary["mean_error"].iloc[0] == summary["mean_error"].iloc[1] > 0


def test_a_scikit_learn_classifier_finds_nothing_in_noise():
    results = [md.compare(made_up((20, 20), 2000, 0, seed), classifiers=SVC(), splits=5) for seed in range(20)]
    assert np.mean([result["summary"]["mean_error"] for result in results]) > 0.42


def test_an_unseeded_instance_repeats_and_stays_unfitted():
    forest = RandomForestClassifier(5)
    first, second = (md.compare(made_up(), classifiers=forest, splits=4)["predictions"] for _ in range(2))
    assert first.equals(second)
    assert not hasattr(forest, "classes_")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda data: md.train(data, jobs="banana"), "Jobs"),
        (lambda data: md.train(data, threshold=2), "Least probability"),
        (lambda data: md.compare(data, classifiers=SVC), "instance"),
        (lambda data: md.compare(data, classifiers=KMeans()), "not a scikit-learn classifier"),
        (lambda data: md.compare(data, classifiers=SVC(C=-1)), "could not be trained"),
        (lambda data: md.compare(data.expression), "takes a data set"),
        (lambda data: md.predict(data, data), "takes a model"),
        (lambda data: md.predict(md.train(data), data, treshold=1), "no setting 'treshold'"),
        (lambda data: md.simulate("peak"), "no simulation"),
        (lambda data: md.Recipe(scale="log"), "Values are"),
        (lambda data: md.Recipe(floor=9, ceiling=1), "below the ceiling"),
        (lambda data: data.with_setup(recipe="counts"), "Recipe"),
        (lambda data: md.classifier("knn", k=0), "Neighbours"),
        (lambda data: md.classifier("dlda", k=3), "no parameter 'k'"),
        (lambda data: md.GeneSelector(0).fit(data.values, data.column("class")), "genes"),
        (lambda data: md.load_model("nowhere"), "no model file"),
        (lambda data: md.load_result(None), "no result file"),
    ],
)
def test_bad_settings_raise_input_error(call, cause):
    with pytest.raises(md.InputError, match=cause):
        call(made_up())


def test_a_setting_is_used_or_named_as_idle():
    data = made_up(shift=1)
    new = made_up(shift=1, seed=1)
    strict = md.predict(md.train(data, threshold=0.99), new)["calls"]
    assert (strict["call"] == "no call").equals(strict["probability"] < 0.99)
    assert strict["probability"].between(0.6, 0.98).any()
    quick = {"classifiers": "dlda", "splits": 2, "permutations": 19}
    nulls = [md.verdict(data, stratified=given, **quick)["permutations"] for given in (True, False)]
    assert not nulls[0].equals(nulls[1])
    assert "'Trees' had no effect" in md.compare(data, classifiers="dlda", splits=2, trees=9).notes[0]
    with pytest.warns(UserWarning, match="had no effect"):
        md.train(data, k=3)


def test_nothing_changes_a_data_set():
    frame = made_up().expression.copy()
    data = md.Dataset(frame, made_up().samples).with_setup(relabel={"class": {"A": "C"}})
    before = pickle.dumps((data.values, data.samples, data.genes, data.setup))
    frame.iloc[0, 0] = -1
    samples = data.samples
    samples.iloc[0, 0] = data.column("class")[0] = data.genes.index.to_numpy()[0] = "other"
    for change in (
        lambda: data.values.fill(0),
        lambda: data.values.setflags(write=True),
        lambda: data.setup.relabel["class"].clear(),
        lambda: setattr(data.setup, "label", "other"),
        lambda: setattr(data, "name", "other"),
    ):
        with pytest.raises((ValueError, TypeError, AttributeError)):
            change()
    assert pickle.dumps((data.values, data.samples, data.genes, data.setup)) == before


def test_threads_stay_within_a_containers_quota(monkeypatch):
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda cores: 1)
    assert resources.cores() == 1


def test_the_memory_estimate_of_qda_counts_the_classes():
    spec = STUDIES["estimate"].spec_type(classifier="qda", genes=2000)
    assert spec.memory(500, 2000, 50, 1) > 50 * 8 * 2000**2 > 2 * spec.memory(500, 2000, 2, 1)


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py"))
    names = Counter(node.name for tree in trees for node in ast.walk(tree) if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
