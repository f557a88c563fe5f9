"""One small file for each layout. All hold the same two samples and three genes."""

import gzip
import io
import zipfile

import anndata
import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from microdash import limits
from microdash.errors import InputError
from microdash.io import read

VALUES = [[1, 3, 5], [2, 4, 6]]
GCT = "#1.2\n3|2\nName|Description|a|b\ng1|first|1|2\ng2|na|3|4\ng3|7|5|6\n"
GCT_13 = "#1.3\n3|2|1|2\nid|entrez|a|b\ndose|na|10|20\nclass|na|x|y\ng1|71|1|2\ng2|72|3|4\ng3|73|5|6\n"
RES = "Description|Accession|a||b|\n|scan 1||scan 2\n3\nfirst|g1|1|P|2|A\n|g2|3|P|4|P\nthird|g3|5|M|6|P\n"
PCL = "YORF|NAME|GWEIGHT|a|b\nEWEIGHT|||1|1\ng1|first|1|1|2\ng2||1|3|4\ng3|third|1|5|6\n"
CDT = (
    "GID|YORF|NAME|GWEIGHT|a|b\nAID||||ARRY1X|ARRY0X\nEWEIGHT||||1|1\n"
    "GENE2X|g1|first|1|1|2\nGENE0X|g2||1|3|4\nGENE1X|g3|third|1|5|6\n"
)
FEATURECOUNTS = (
    '# Program:featureCounts; Command:"featureCounts" "-a"\nGeneid|Chr|Start|End|Strand|Length|a|b\n'
    "g1|1|10|90|+|81|1|2\ng2|1;1|5;70|20;80|-;-|27|3|4\ng3|X|10|30|+|21|5|6\n"
)
GEO_HEAD = (
    '!Series_title|"Two, made up"\n\n!Sample_title|"one"|"two"\n!Sample_geo_accession|"a"|"b"\n'
    '!Sample_characteristics_ch1|"class: x"|"age: 50"\n!Sample_characteristics_ch1|""|"class: y"\n'
    '!series_matrix_table_begin\n"ID_REF"|"a"|"b"\n'
)
GEO_END = "!series_matrix_table_end\n"
GEO = GEO_HEAD + '"g1"|1|2\n"g2"|3|4\n"g3"|5|6\n' + GEO_END
HTSEQ = (
    "g1|{}\ng2|{}\ng3|{}\n__no_feature|9\n__ambiguous|9\n__too_low_aQual|0\n__not_aligned|9\n__alignment_not_unique|9\n"
)
STAR = "N_unmapped|9|9|9\nN_multimapping|9|9|9\nN_noFeature|9|9|9\nN_ambiguous|9|9|9\ng1|{}|0|1\ng2|{}|0|2\ng3|{}|1|4\n"


def tabbed(text):
    return text.replace("|", "\t")


def assert_is_the_matrix(data, layout):
    assert_array_equal(data.values, VALUES)
    assert (list(data.expression.index), list(data.expression.columns)) == (["a", "b"], ["g1", "g2", "g3"])
    assert data.reading.layout == layout


@pytest.mark.parametrize(
    ("layout", "text", "samples", "description"),
    [
        ("GCT 1.2", GCT, {}, "first"),
        ("GCT 1.3", GCT_13, {"dose": ["10", "20"], "class": ["x", "y"]}, None),
        ("RES", RES, {}, "first"),
        ("RES", RES.replace("|scan 1||scan 2", ""), {}, "first"),
        ("PCL", PCL, {}, "first"),
        ("CDT", CDT, {}, "first"),
        ("featureCounts", FEATURECOUNTS, {}, None),
        ("GEO series matrix", GEO, {"class": ["x", "y"], "age": ["", "50"], "title": ["one", "two"]}, None),
    ],
)
def test_text_layouts(load, layout, text, samples, description):
    data = load(tabbed(text), name="upload")
    assert_is_the_matrix(data, layout)
    assert data.samples.to_dict("list") == samples
    assert data.genes.iloc[0].get("description") == description


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (GCT.replace("3|2", "4|2"), "announces 4 genes but holds 3"),
        (GCT.replace("3|2", "3|3"), "announces 3 samples but holds 2"),
        (GCT.replace("3|2\n", ""), "second row"),
        (GCT.replace("|2\ng2", "|x\ng2").replace("|4", "|x").replace("|6", "|x"), "holds 'x'"),
        (RES.rpartition("third")[0], "announces 3 genes but holds 2"),
        (RES[:-5], "cut off"),
        (GEO.removesuffix(GEO_END), "cut off"),
        (GEO_HEAD + GEO_END, "give this file as the sample sheet"),
        ("2 2 1\n# x y\n0 1\n", "CLS file"),
    ],
)
def test_a_cut_off_or_wrong_file_is_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(tabbed(text))


def test_a_series_matrix_without_values_serves_as_a_sheet_by_any_of_its_ids(load):
    data = load("gene,two,one\ng1,1,2\n", tabbed(GEO_HEAD + GEO_END))
    assert data.samples["class"].to_dict() == {"two": "y", "one": "x"}


@pytest.mark.parametrize(("labels", "classes"), [("0 1", ["x", "y"]), ("y x", ["y", "x"]), ("1 2", ["x", "y"])])
def test_cls_joins_by_position(load, labels, classes):
    assert load(tabbed(GCT), f"2 2 1\n# x y\n{labels}\n").samples["class"].tolist() == classes


@pytest.mark.parametrize(
    ("matrix", "cls", "message"),
    [
        (CDT, "2 2 1\n# x y\n0 1", "original order"),
        (GCT, "3 2 1\n# x y\n0 1 1", "3 labels, but the matrix has 2"),
        (GCT, "3 2 1\n# x y\n0 1", "announces 3 samples"),
        (GCT, "2 2 1\n# x y\n1 0", "programs disagree"),
    ],
)
def test_cls_is_refused_when_labels_could_go_astray(load, matrix, cls, message):
    with pytest.raises(InputError, match=message):
        load(tabbed(matrix), cls)


@pytest.mark.parametrize(
    ("layout", "template", "name"),
    [
        ("HTSeq", HTSEQ, "{}.counts.txt"),
        ("HTSeq", HTSEQ.replace("|", "|name|").replace("name|9", "|9"), "{}.txt"),
        ("HTSeq", HTSEQ.partition("__amb")[0], "{}.txt"),
        ("STAR", STAR, "{}_ReadsPerGene.out.tab"),
        ("STAR", STAR, "{}/ReadsPerGene.out.tab"),
        ("Table", "gene|count\ng1|{}\ng2|{}\ng3|{}\n", "{}.tsv"),
    ],
)
def test_one_file_per_sample(write, layout, template, name):
    files = [write(name.format(s), tabbed(template.format(*row))) for s, row in zip("ab", VALUES, strict=True)]
    assert_is_the_matrix(read(files), layout)


def test_files_are_aligned_by_gene_id(write):
    first = write("a.txt", "g1\t1\ng2\t3\ng3\t5\n")
    assert_array_equal(read([first, write("b.txt", "g3\t6\ng1\t2\ng2\t4\n")]).values, VALUES)
    with pytest.raises(InputError, match="only one of them has 'g3'"):
        read([first, write("c.txt", "g1\t2\ng2\t4\n")])


def test_the_strand_can_be_set_and_is_suggested(load):
    star = tabbed(STAR.format(1, 3, 5))
    assert any("reverse strand" in note for note in load(star).reading.notes)
    assert_array_equal(load(star, strand="reverse").values, [[1, 2, 4]])


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_one_workbook_holds_both_matrix_and_sheet(load, write):
    book = workbook(
        labels=[["sample", "class"], ["b", 1], ["a", 0]],
        values=[
            ["A title"],
            [],
            [None, "gene", "a", "b"],
            [None, "g1", 1, 2],
            [None, "g2", 3, "4"],
            [None, "g3", 5, 6],
        ],
        other=[["gene", 7], ["g1", 0.1]],
    )
    data = load(book, book)
    assert_is_the_matrix(data, "Table")
    assert data.samples["class"].tolist() == ["0", "1"]
    assert read(write("book.xlsx", book), sheet="other").expression.to_dict() == {"g1": {"7": 0.1}}


def test_faults_in_a_workbook_are_named(load, write):
    book = workbook(values=[["gene", "a", "b"], ["g1", 1, "#DIV/0!"], ["g2", 3, 4]])
    with pytest.raises(InputError, match=r"Row 2 .* holds '#DIV/0!'"):
        load(book)
    with pytest.raises(InputError, match="no worksheet 'absent'"):
        read(write("book.xlsx", book), sheet="absent")
    with pytest.raises(InputError, match="cut off"):
        load(book[:-100])


def write_h5ad(path, store):
    samples = pd.DataFrame({"class": pd.Categorical(["x", None])}, index=pd.Index(["a", "b"], dtype=object))
    genes = pd.DataFrame(index=pd.Index(["g1", "g2", "g3"], dtype=object))
    anndata.AnnData(store(np.array(VALUES, dtype=np.float32)), samples, genes).write_h5ad(path)
    return path


@pytest.mark.parametrize("store", [np.array, sparse.csr_matrix, sparse.csc_matrix])
def test_h5ad(tmp_path, load, store):
    path = write_h5ad(tmp_path / "cells.h5ad", store)
    assert_is_the_matrix(data := read(path), "h5ad")
    assert data.samples["class"].tolist() == ["x", ""]
    with pytest.raises(InputError, match="cut off"):
        load(path.read_bytes()[:2000])


def test_a_small_h5ad_that_declares_too_many_values_is_refused(tmp_path):
    path = write_h5ad(tmp_path / "cells.h5ad", sparse.csr_matrix)
    with h5py.File(path, "r+") as file:
        file["X"].attrs["shape"] = (2, 10**9)
    with pytest.raises(InputError, match="2,000,000,000 values"):
        read(path)


def test_files_that_unpack_past_the_limit_are_refused(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with zipfile.ZipFile(book := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "0" * 20_000)
    for content in ("0" * 20_000, gzip.compress(b"0" * 20_000), book.getvalue()):
        with pytest.raises(InputError, match="larger than the limit"):
            load(content)


def test_a_gzip_just_under_the_limit_is_read_whole(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    assert_is_the_matrix(load(gzip.compress(tabbed("\n" * 9_000 + GCT).encode())), "GCT 1.2")


def test_a_stray_cell_in_a_far_corner_is_refused(load):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD20000"] = 1
    book.save(content := io.BytesIO())
    with pytest.raises(InputError, match="XFD20000"):
        load(content.getvalue())


def test_too_many_samples_or_values_are_refused(load, monkeypatch):
    with pytest.raises(InputError, match="5,001 samples"):
        load("sample,class,g1\n" + "".join(f"s{number},x,1\n" for number in range(5001)))
    monkeypatch.setattr(limits, "MAX_VALUES", 3)
    with pytest.raises(InputError, match="limit is 3"):
        load("gene,a,b\ng1,1,2\ng2,3,4\n")
