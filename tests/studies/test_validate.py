import shlex
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import microdash as md
from microdash.cli import main
from microdash.studies.prediction.matching import collapsed, match_genes
from tests.support.synthetic import cohort, dataset, made_up, write

PLATFORMS = ("array", "ratios", "sequencing")


def changed(data, expression=None, samples=None):
    expression = data.expression if expression is None else expression
    return md.Dataset(expression, data.samples if samples is None else samples, data.genes)


@pytest.mark.parametrize(("first", "second"), list(permutations(PLATFORMS, 2)))
def test_a_rule_carries_over_between_platforms(first, second):
    result = md.validate(cohort(first), cohort(second, (45, 10)), "class")
    assert result["summary"]["balanced_error"][0] < 0.15
    assert (result.data["bridge"], result.data["called"], len(result["matches"])) == ("ranks", second, 300)
    assert result.answer.startswith("The balanced error is")


@pytest.mark.parametrize("platform", PLATFORMS)
def test_one_sample_or_one_class_is_called_as_in_its_cohort(platform):
    learn, new = cohort("array"), cohort(platform, seed=1)
    whole = md.validate(learn, new)
    assert whole.data["bridge"] == ("none" if platform == "array" else "ranks")
    for kept in (slice(3, 4), slice(30, None)):
        alone = md.validate(learn, new.with_setup(exclude=list(new.samples.index.difference(new.samples.index[kept]))))
        assert alone["calls"]["probability"].tolist() == pytest.approx(whole["calls"]["probability"][kept].tolist())
        assert "no balanced error" in alone.answer


@pytest.mark.parametrize("bridge", ["auto", "none", "ranks", "cohort_means"])
def test_the_new_cohorts_labels_change_no_call(bridge):
    learn, new = cohort("array"), cohort("array" if bridge == "none" else "sequencing", seed=1)
    sheets = new.samples, new.samples.sample(frac=1, random_state=0).set_axis(new.samples.index), new.samples[[]]
    first, *others = (md.validate(learn, changed(new, samples=sheet), bridge=bridge) for sheet in sheets)
    for other in others:
        assert other["votes"].equals(first["votes"])
        assert other["calls"]["call"].equals(first["calls"]["call"])
    assert others[0]["summary"]["balanced_error"][0] > 0.3 > first["summary"]["balanced_error"][0]


def test_cohort_means_state_their_assumption_and_save_no_model():
    result = md.validate(cohort("array"), cohort("ratios"), bridge="cohort_means")
    assert any("same mix of classes" in note for note in result.notes)
    assert result.model is None


def test_a_model_on_ranks_calls_other_files_of_that_platform():
    result, later = md.validate(cohort("array"), cohort("sequencing")), cohort("sequencing", seed=2)
    assert md.predict(md.load_model(result.model.to_bytes()), later)["summary"]["balanced_error"][0] < 0.15


def test_a_shift_of_all_values_is_bridged_and_a_frozen_model_makes_no_call():
    learn, new = made_up((40, 40), 70, 2), made_up((40, 40), 70, 2, seed=1)
    new = changed(new, new.expression.rename(index="new {}".format) + 0.76, new.samples.rename(index="new {}".format))
    assert md.validate(learn, new).data["bridge"] == "ranks"
    frozen = md.predict(md.train(learn), new)
    assert set(frozen["calls"]["call"]) == {"no call"}
    assert "another scale" in frozen.answer.split(".")[0]


def test_it_says_when_only_the_cut_off_has_moved():
    learn, new = made_up((60, 60), 300, 1.2), made_up((80, 80), 300, 1.2, seed=1)
    x = new.values.copy()
    assert "cut-off" not in md.validate(learn, dataset(x, new.column("class"), "n"), genes=10).answer
    x[:, :5] += 1.2
    answer = md.validate(learn, dataset(x, new.column("class"), "n"), genes=10, positive="B").answer
    assert "The ranking holds, and only the cut-off is off: too few samples are called 'B'" in answer


def test_the_intervals_hold_the_true_figures():
    model = md.train(made_up((30, 30), 50, 0.7), genes=10)

    def summary(sizes, seed):
        new = made_up(sizes, 50, 0.7, seed)
        return md.predict(model, dataset(new.values, new.column("class"), "n"))["summary"]

    truth, found = summary((2500, 2500), 1).iloc[0], pd.concat(summary((30, 12), seed) for seed in range(2, 62))
    for name, stem in (("balanced_error", "balanced"), ("auc", "auc"), ("sensitivity", "sensitivity")):
        assert ((found[f"{stem}_low"] <= truth[name]) & (truth[name] <= found[f"{stem}_high"])).mean() >= 0.9


def table(ids, **columns):
    return pd.DataFrame(columns, pd.Index(ids, dtype=object), dtype=object)


@pytest.mark.parametrize(
    ("first", "second", "places"),
    [
        (table(["a", "b", "c"]), table(["c", "x", "a"]), [1, -1, 0]),
        (table(["ENSG00000141510.7", "NM_000125.3"]), table(["NM_000125", "ENSG00000141510.18"]), [1, 0]),
        (table(["AC000061.1", "TP53"]), table(["AC000061.2", "Tp53"]), [-1, 0]),
        (
            table(["TP53", "ESR1"]),
            table(["p", "q", "r"], **{"Gene Symbol": ["ESR1", "ESR1", "TP53 /// X"]}),
            [0, 0, -1],
        ),
        (
            table(["a", "b", "c"], entrez=["7157", "NA", ""]),
            table(["p", "q"], ENTREZ_GENE_ID=["NA", "7157.0"]),
            [-1, 0],
        ),
        (table(["TP53|7157", "?|100"]), table(["100", "7157"]), [1, 0]),
        (table(["1", "2", "3"]), table(["p", "q"], entrez=["2", "3"]), [-1, -1]),
        (table(["a"], description=["EST"]), table(["p"], description=["EST"]), [-1]),
    ],
)
def test_genes_match_as_pipelines_name_them(first, second, places):
    assert match_genes(first, second).second.tolist() == places


def test_probes_are_averaged_and_counts_summed_over_what_is_measured():
    x, places = np.array([[1, 5, 3, 9], [np.nan, np.nan, 4, 9]]), np.array([0, 1, 0, -1])
    np.testing.assert_array_equal(collapsed(x, places, 2, False), [[2, 5], [4, np.nan]])
    np.testing.assert_array_equal(collapsed(x, places, 2, True), [[4, 5], [4, np.nan]])


def test_a_gene_list_is_given_in_the_learning_cohorts_ids():
    result = md.validate(cohort("array"), cohort("ratios"), gene_list=["array100", "array301", "GENE200", "gone"])
    assert sorted(result["genes"]["gene"]) == ["GENE1", "GENE100", "GENE200"]


def test_cohorts_without_a_common_gene_are_shown_side_by_side():
    new = cohort("ratios")
    with pytest.raises(md.InputError, match=r"share no gene.*'array0'.*'symbol'.*'ratios0'.*Add a gene table"):
        md.validate(cohort("array"), md.Dataset(new.expression, new.samples))


def test_other_class_names_are_shown_side_by_side_and_can_be_paired():
    learn, new = cohort("array"), cohort("ratios", names=("<5", ">=5"))
    with pytest.raises(md.InputError, match=r"'<5', '>=5' where the model has 'normal', 'tumor'.*same_classes"):
        md.validate(learn, new)
    assert md.validate(learn, new, same_classes=["<5=normal", ">=5=Tumor"])["summary"]["balanced_error"][0] < 0.1
    assert "summary" not in md.validate(learn, new, new_label="none")
    with pytest.raises(md.InputError, match="must pair"):
        md.validate(learn, new, same_classes="low=normal")


def test_the_printed_command_repeats_the_result(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    cohorts = []
    for platform in ("array", "sequencing"):
        data = cohort(platform)
        for path in write(data, tmp_path):
            path.rename(f"{platform}-{path.name}")
        data.genes.to_csv(f"{platform}-genes.csv")
        read = md.read(*(f"{platform}-{name}.csv" for name in ("matrix", "samples", "genes")))
        cohorts.append(read.with_setup(exclude=[read.samples.index[2]]))
    result = md.validate(*cohorts, genes=20)
    for command, answer in (
        (result.command, result.answer),
        (md.predict(result.model, cohorts[1]).command, "59 samples"),
    ):
        assert main(shlex.split(command)[1:]) == 0
        assert answer in capsys.readouterr().out
        result.model.save("model.npz")
