"""Ids, sheets and columns as clinics and portals write them."""

import numpy as np
import pandas as pd
import pytest

import microdash as md
from tests.io.test_layouts import GCT, GEO, tabbed
from tests.support.synthetic import made_up


def matrix(ids, genes=None):
    genes = genes or [f"GENE{j}" for j in range(30)]
    return pd.DataFrame(np.random.default_rng(0).normal(8, 1, (len(ids), len(genes))).round(2), ids, genes).rename_axis(
        "sample"
    )


@pytest.mark.parametrize(
    ("patient", "tumour", "normal"),
    [("TCGA-AB-100{}", "-01A-11R", "-11A-21R"), ("P{}", "_tumour", "_normal"), ("P{}", "T", "N")],
)
def test_a_patients_label_goes_to_the_tumour_alone(write, patient, tumour, normal):
    patients = [patient.format(i) for i in range(1, 5)]
    ids = [own + tumour for own in patients] + [own + normal for own in patients[:2]]
    data = md.read(write("m.csv", matrix(ids).to_csv()), pd.DataFrame({"subtype": list("abab")}, patients))
    assert data.samples["subtype"].tolist() == [*"abab", "", ""]
    assert data.column(data.setup.groups).tolist() == patients + patients[:2]
    assert any("not copied to their normal samples" in note for note in data.reading.notes)


def test_rows_for_lanes_are_merged(load):
    sheet = "sample,class,fastq_1,lane\na,x,a1.fq,1\na,X,a2.fq,2\nb,,b1.fq,1\nb,y,b2.fq,2\n"
    assert load("gene,a,b\ng1,1,2\n", sheet).samples["class"].tolist() == ["x", "y"]


def test_a_portals_header_rows_and_missing_values(load):
    sheet = "#Sample|Kind\n#STRING|STRING\n#1|1\nSAMPLE_ID|SUBTYPE\na|[Not Available]\nb|y\n"
    data = load("gene,a,b\ng1,1,2\n", tabbed(sheet))
    assert (data.samples["SUBTYPE"].tolist(), data.reading.only_in_sheet) == (["", "y"], ())


@pytest.mark.parametrize("turn", [lambda table: table, pd.DataFrame.transpose])
@pytest.mark.parametrize("place", [0, 15, 30])
@pytest.mark.parametrize("name", ["months_to_relapse", "OS_MONTHS", "Tumor size (mm)", "followUpDays", "dfs.time"])
def test_clinical_numbers_are_no_genes(load, turn, place, name):
    table = matrix([f"s{i}" for i in range(8)])
    table.insert(place, name, np.arange(8) + 4.25)
    data = load(turn(table).to_csv())
    assert (list(data.samples), data.values.shape) == ([name], (8, 30))


def test_numbers_without_a_known_name_are_told_by_their_place_and_their_values(load):
    table = matrix([f"s{i}" for i in range(8)])
    table.insert(0, "arm", list("abababab"))
    table.insert(0, "serum_albumin", table["GENE0"])
    assert list(load(table.assign(platelets=np.arange(8) + 250).to_csv()).samples) == [
        "serum_albumin",
        "arm",
        "platelets",
    ]


@pytest.mark.parametrize("gene", ["rin", "y", "age-1", "OS9", "survival of motor neuron 1 telomeric isoform d"])
@pytest.mark.parametrize("place", [0, 15])
def test_genes_with_clinical_names_stay(load, gene, place):
    genes = [f"CG{j}" for j in range(30)]
    genes.insert(place, gene)
    assert load(matrix([f"s{i}" for i in range(8)], genes).T.to_csv()).genes.index.tolist() == genes


@pytest.mark.parametrize("labels", ["wt mut", "W M", "wt mutant"])
def test_cls_labels_that_spell_the_names_keep_them(load, labels):
    assert load(tabbed(GCT), f"2 2 1\n# MUT WT\n{labels}\n").samples["class"].tolist() == ["WT", "MUT"]


def test_a_geo_cell_without_a_colon_takes_its_rows_key(load):
    text = GEO.replace('"age: 50"', '"y"').replace('""|"class: y"', '"age: 4"|"age: 5"')
    assert load(tabbed(text)).samples["class"].tolist() == ["x", "y"]


@pytest.mark.parametrize("corner", [",", "", '"",', " ,", "X1,"])
def test_numbers_in_the_header_are_ids_if_the_sheet_lists_them(load, corner):
    rows = "".join(f"G{j},1.5,2,{j}\n" for j in range(9))
    assert load(f"{corner}310,17,205\n{rows}", "id,class\n17,y\n205,z\n310,x\n").samples["class"].tolist() == [*"xyz"]


def test_classes_and_patients_in_the_ids_are_offered(write):
    data = md.read(write("m.csv", matrix([f"{kind}{i}" for kind in "NT" for i in range(1, 5)]).to_csv()))
    assert (data.column(data.setup.label).tolist(), data.setup.groups) == ([*"NNNNTTTT"], None)
    assert data.column("patient in the ids").tolist() == [*"12341234"]


@pytest.mark.parametrize(("no", "yes"), [("0", "1"), ("1", "2"), ("0:LIVING", "1:DECEASED"), ("Alive", "dead")])
def test_a_horizon_leaves_out_those_censored_before_it(no, yes):
    data = made_up((3, 3), months=[10, 60, 61, 59, 60, ""], died=[yes, yes, yes, no, no, yes])
    data = data.with_setup(horizon={"time": "months", "event": "died", "at": 60})
    assert data.column(data.setup.label).tolist() == ["event", "event", "no event", "", "no event", ""]
    assert list(data.with_setup(horizon=None).samples) == ["class", "months", "died"]


def test_an_event_that_could_mean_either_is_refused():
    with pytest.raises(md.InputError, match="holds 'maybe'"):
        made_up((1, 1), t=[1, 2], e=["maybe", "no"]).with_setup(horizon={"time": "t", "event": "e", "at": 1})


@pytest.mark.parametrize("repeats", [("_a", "_b"), ("_1", "_2"), ("-rep1", "-rep2")])
def test_repeats_that_show_only_in_the_ids_stay_together(write, repeats):
    ids = [f"P{i}{repeat}" for i in range(1, 7) for repeat in repeats]
    data = md.read(write("m.csv", matrix(ids).to_csv()), pd.DataFrame({"class": [*"xxyy"] * 3}, ids))
    assert data.column(data.setup.groups).tolist() == [*"112233445566"]


@pytest.mark.parametrize(
    ("ids", "in_sheet", "labels"),
    [
        (["GSM1001_tumor", "GSM1002_normal"], ["GSM1001", "GSM1002"], ["x", "y"]),
        (["case_1", "control_1"], ["case_1fb", "control_1fb"], ["x", "y"]),
        (["S1_tumor", "S2_normal"], ["S1", "S2"], ["tumor", "normal"]),
    ],
)
def test_a_normal_sample_keeps_a_row_of_its_own(write, ids, in_sheet, labels):
    data = md.read(write("m.csv", matrix(ids).to_csv()), pd.DataFrame({"class": labels}, in_sheet))
    assert data.samples["class"].tolist() == labels
