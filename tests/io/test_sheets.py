"""Labels join by id."""

import random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from microdash.errors import InputError
from microdash.io import read
from microdash.io.joining.ids import match_ids

MATRIX = "gene,a1,a2,b1\nTP53,1,2,3\nMYC,4,5,6\n"
NUMBERED = MATRIX.replace("a1,a2,b1", "1,2,3")
SHEET = "sample,class\nb1,z\na1,x\na2,y\n"


@pytest.mark.parametrize(
    "sheet",
    [
        SHEET,
        "Cohort 2\n" + SHEET,
        SHEET.replace(",", " ; ").encode("utf-16"),
        SHEET.removeprefix("sample,"),
        SHEET.removeprefix("sample"),
        "class,tube\nz,b1\nx,a1\ny,a2\n",
        "sample,class,note\nb1,z\na1,x\na2,y,redone\n",
        'sample,note,class\nb1,"two\nlines",z\na1,,x\na2,,y\n',
        SHEET.replace("a1", "A1.CEL.gz"),
    ],
)
def test_sheets_in_any_form_and_order(load, sheet):
    assert load(MATRIX, sheet).samples["class"].to_dict() == {"a1": "x", "a2": "y", "b1": "z"}


def test_a_sheet_without_a_header_keeps_its_first_sample(load):
    assert load(MATRIX, SHEET.partition("\n")[2]).samples["column 2"].tolist() == ["x", "y", "z"]


def test_row_numbers_are_not_taken_for_ids(load):
    assert load(NUMBERED, ",patient,class\n1,3,z\n2,1,x\n3,2,y\n").column("class")[0] == "x"
    assert load(NUMBERED, ",patient,class\n1,3,z\n2,1,x\n3,9,w\n").samples["class"].tolist() == ["x", "", "z"]
    for sheet in (",patient,class\n1,p3,z\n2,p1,x\n3,p2,y\n", ",tube,class\n1,3,z\n2,1,x\n3,2,y\n"):
        with pytest.raises(InputError, match="id column"):
            load(NUMBERED, sheet)


def test_row_names_that_are_the_only_ids_are_used(load):
    assert load(NUMBERED, ",class\n2,y\n1,x\n3,x\n").samples["class"].tolist() == ["x", "y", "x"]


def test_two_columns_that_disagree_need_a_choice(load):
    sheet = "class,tube,partner\nx,a1,a2\ny,a2,b1\nz,b1,a1\n"
    with pytest.raises(InputError, match="'tube' and 'partner' both hold"):
        load(MATRIX, sheet)
    assert load(MATRIX, sheet, id_column="partner").samples["class"].tolist() == ["z", "x", "y"]


def test_both_sides_are_accounted_for_and_can_be_corrected(load):
    sheet = "sample,class\nA1,x\nb1,z\nc9,y\n"
    data = load(MATRIX, sheet)
    assert data.samples["class"].tolist() == ["x", "", "z"]
    assert (data.reading.matched_by, data.reading.renamed) == ("sample", {"a1": "A1"})
    assert (data.reading.only_in_matrix, data.reading.only_in_sheet) == (("a2",), ("c9",))
    assert load(MATRIX, sheet, match=["a2=c9", "b1="]).samples["class"].tolist() == ["x", "y", ""]


@pytest.mark.parametrize(
    ("sheet", "options", "message"),
    [
        (SHEET + "a1,y\n", {}, "'a1' occur more than once"),
        ("class\nx\ny\nz\n", {}, "never by position"),
        (SHEET[:-3], {}, "Row 4 .* cut off"),
        ("sample,class\n", {}, "no samples"),
        (SHEET, {"id_column": "tube"}, "no column 'tube'"),
        (SHEET, {"match": "a1"}, "must read"),
        (SHEET, {"match": "a1=q"}, "no id 'q'"),
        (SHEET, {"match": ["a1=b1", "a2=b1"]}, "More than one"),
    ],
)
def test_a_fault_is_named(load, sheet, options, message):
    with pytest.raises(InputError, match=f"^sheet.csv: .*{message}"):
        load(MATRIX, sheet, **options)


def test_a_data_frame_joins_by_its_index_but_not_by_position(write):
    frame = pd.DataFrame({"class": ["z", None, "x"]}, index=["B1", "a2", "a1"])
    assert read(write("matrix.csv", MATRIX), frame).samples["class"].tolist() == ["x", "", "z"]
    with pytest.raises(InputError, match="never by position"):
        read(write("numbered.csv", NUMBERED), frame.reset_index(drop=True))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["X1.a", "b.2"], ["1-a", "b 2"]),
        (["run/a.sorted.bam", "run/b.sorted.bam"], ["a", "b"]),
        (["out/a/Aligned.bam", "out/b/Aligned.bam"], ["a", "b"]),
        (["treated1", "untreated1"], ["treated1fb", "untreated1fb"]),
        (["a_rep1.bam", "b_rep1.bam"], ["A_rep1", "B_rep1"]),
        (["GSM1000_x.CEL.gz", "GSM10001_y_2.CEL.gz"], ["GSM1000", "GSM10001"]),
        (["liver_SRR123456", "lung_SRR123457"], ["SRR123456", "SRR123457"]),
        (["P1_S3_L001", "P10_S4_L001"], ["P1", "P10"]),
        (["P1", "P10"], ["P1_S3_L001_R1_001.fastq.gz", "P10_S4_L001_R1_001.fastq.gz"]),
        (["alpha_S1_L001", "101_S2_L001"], ["alpha", "101"]),
        (["20230111_c1_P1_04", "20230212_c2_P10_05"], ["P1", "P10"]),
        (["P-1", "p 2"], ["P1", "P2"]),
        (["P01", "P010"], ["P1", "P10"]),
        (["X01", "X2"], ["1", "02"]),
        (["Sample_a1", "Sample_b1"], ["a1", "b1"]),
        (["TCGA.AB.1234.01A.11R", "TCGA.AB.1235.06A.21R"], ["TCGA-AB-1234", "TCGA-AB-1235"]),
        (["TCGA-AB-1234-01A-11R", "TCGA-AB-1234-11A-11R"], ["TCGA-AB-1234-01", "TCGA-AB-1234-11"]),
    ],
)
def test_ids_that_tools_changed_match(ours, theirs):
    assert match_ids(ours, theirs[::-1]) == dict(zip(ours, theirs, strict=True))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["s11", "s21"], ["s1", "s2"]),
        (["p1_tumour", "p2_tumour"], ["p1_normal", "p2_normal"]),
        (["a.1", "b"], ["a-1", "a_1"]),
        (["CD4+", "b"], ["CD4-", "c"]),
        (["1.10", "b"], ["11.0", "c"]),
        (["P10_S1", "P20_S2"], ["P1", "P2"]),
        (["P1", "P2"], ["P10", "P02x"]),
        (["a_S1", "b_S1"], ["a_S2", "b_S2"]),
        (["1.05", "2.05"], ["1.5", "2.5"]),
        (["P1", "P2"], ["P1_T", "P1_N", "P2_T", "P2_N"]),
        (["TCGA-AB-1234-11A", "q"], ["TCGA-AB-1234-01A", "r"]),
    ],
)
def test_different_ids_do_not_match(ours, theirs):
    assert match_ids(ours, theirs) == {}


@given(
    st.lists(st.from_regex(r"[1-3ab]{1,3}-[1-3]{1,2}", fullmatch=True), min_size=2, max_size=12, unique=True),
    st.sampled_from([str.upper, "data/{}.bam".format, "{}_counts".format, lambda name: name.replace("-", ".")]),
    st.integers(),
)
def test_a_changed_id_finds_its_own_original_in_any_order(ids, change, seed):
    shuffled = random.Random(seed).sample(ids, len(ids))
    assert match_ids(list(map(change, ids)), shuffled) == {change(name): name for name in ids}
