import numpy as np
import pandas as pd
import pytest

import microdash as md
from microdash.cli import main
from microdash.labels import positive_class, unify_spellings
from tests.support.synthetic import dataset, made_up, write


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["WT", "het", "null"], ["WT", "het", "null"]),
        (["WT", "NULL"], ["WT", "NULL"]),
        (["tumor", "normal", "NULL"], ["tumor", "normal", ""]),
        (["0", "1", "null"], ["0", "1", ""]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["AaBb", "aabb", "Ob/ob", "ob/ob"], ["AaBb", "aabb", "Ob/ob", "ob/ob"]),
        (["AB", "Ab", "aB", "ab"], ["AB", "Ab", "aB", "ab"]),
        (["Tumor", "tumor ", "TUMOR", "WT", "wt"], ["Tumor", "Tumor", "Tumor", "WT", "WT"]),
        (["1", "1.0", "1.10", "1.1"], ["1", "1", "1.10", "1.1"]),
    ],
)
def test_spellings(written, meant):
    assert unify_spellings(written * 3).tolist() == meant * 3


def test_classes_survive_a_file_a_merge_and_a_model(tmp_path):
    data = md.read(
        *write(dataset(made_up((8,) * 4, shift=5).values, np.repeat(["AA", "Aa", "aa", "null"], 8)), tmp_path)
    )
    assert list(md.compare(data, splits=2).data["classes"]) == ["AA", "Aa", "aa", "null"]
    merged = data.with_setup(relabel={"class": {"Aa": "AA"}})
    assert md.compare(merged, splits=2).data["classes"] == {"AA": 16, "aa": 8, "null": 8}
    new = dataset(made_up((8,) * 4, shift=5, seed=1).values, data.column("class"), "new")
    assert md.predict(md.train(data, genes=20), new)["summary"]["wrong"].iloc[0] == 0


def test_whole_numbers_stay_whole_beside_a_blank(tmp_path):
    data = dataset(made_up().values, [0, 1] * 14 + [np.nan, 1])
    sheet = pd.DataFrame({"class": [0, 1] * 14 + [np.nan, 1]}, data.samples.index)
    for own in (data, md.read(write(data, tmp_path)[0], sheet)):
        assert md.compare(own, "class", splits=2).data["classes"] == {"0": 14, "1": 15}


def test_what_was_merged_or_left_out_is_said():
    notes = md.compare(
        dataset(made_up().values, ["tumor", "normal"] * 13 + ["Tumor", "n/a", "", "tumor"]), splits=2
    ).notes
    assert "'Tumor' (1 sample) was taken as 'tumor'" in notes[0]
    assert "2 samples ('s27', 's28')" in notes[1]
    assert "'n/a' was taken as missing" in notes[1]


def test_the_command_names_the_column_that_it_picked(tmp_path, capsys):
    source = made_up()
    sheet = pd.DataFrame({"sex": ["F", "M"] * 15, "arm": source.column("class")}, source.samples.index)
    matrix, samples = write(md.Dataset(source.expression, sheet), tmp_path)
    main(["compare", str(matrix), f"--samples={samples}", "--splits=2"])
    assert "Classes in 'arm': A (15), B (15). Values taken as logarithms." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("other", "positive"),
    [
        ("normal", "tumor"),
        ("Healthy control", "Sepsis"),
        ("0", "1"),
        ("No", "Yes"),
        ("ER-", "ER+"),
        ("non-responder", "responder"),
        ("good", "poor"),
        ("adjacent_normal", "HCC"),
    ],
)
def test_the_positive_class_is_the_disease_whatever_the_sizes(other, positive):
    assert positive_class({other: 5, positive: 50}) == positive_class({other: 50, positive: 5}) == positive
    data = dataset(made_up(shift=3).values, np.repeat([other, positive], 15))
    assert f"{positive} from {other}" in md.search(data, candidates=20).answer
