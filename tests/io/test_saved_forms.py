"""The same table, saved in the ways that people and programs save it."""

import csv
import gzip
import io
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from microdash.errors import InputError
from microdash.io import Source, read, read_sources

CLEAN = "gene,a1,a2,b1\nTP53,1.5,2345.25,-3\nTGFß,4,NA,6.125\nEGFR,7,8,9\nMYC,1,2,3.5\n"
VALUES = [[1.5, 4, 7, 1], [2345.25, np.nan, 8, 2], [-3, 6.125, 9, 3.5]]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "decimal commas": SEMICOLONS,
    "points between thousands": SEMICOLONS.replace("2345", "2.345"),
    "spaces between thousands": SEMICOLONS.replace("2345", "2\u00a0345"),
    "commas between thousands": CLEAN.replace("2345.25", '"2,345.25"'),
    "gzip": gzip.compress(CLEAN.encode()),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r"),
    "typographic minus": CLEAN.replace("-", "−"),
    "title": "Study 7\n" + CLEAN,
    "padded title": "Study 7,,,\nExported,Monday,,\n,,,\n" + CLEAN,
    "comment": '# made with "counts, version 2\n' + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("\n", "\n \n,,,\n"),
    "stray spaces": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "quotes": '"' + CLEAN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "empty corner": CLEAN.removeprefix("gene"),
    "short header": CLEAN.removeprefix("gene,"),
    "short header saved again": CLEAN.removeprefix("gene,").replace("b1", "b1,"),
    "R defaults": CLEAN.replace("gene,a1,a2,b1", '"a1" "a2" "b1"').replace("MYC", '"MYC"').replace(",", " "),
    "group names above": ",A,A,B\n" + CLEAN,
    "totals": CLEAN + "Total,13.5,2355.25,15.625\n",
    "totals without a name": CLEAN + ",13.5,2355.25,15.625\n",
    "row numbers": "".join(f"{number or ''},{line}\n" for number, line in enumerate(CLEAN.splitlines())),
    "R row numbers": "".join(f"{f'{n},' if n else ''}{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    **{f"missing as '{word}'": CLEAN.replace("NA", word) for word in ("", "NaN", "n/a", "#N/A", "NULL", "-", ".")},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_data(load, form):
    data = load(FORMS[form])
    assert_array_equal(data.values, VALUES)
    assert list(data.expression.index) == ["a1", "a2", "b1"]
    assert list(data.expression.columns) == ["TP53", "TGFß", "EGFR", "MYC"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("8", "ca. 8"), r"Row 4 \('EGFR'\), column 3 \('a2'\) holds 'ca. 8'"),
        (CLEAN.replace("1.5", "#DIV/0!"), "Row 2 .* holds '#DIV/0!'"),
        (CLEAN.replace("3.5", "x"), "Row 5 .* holds 'x'"),
        ("gene,new\nTP53,1..5\nMYC,2\nEGFR,3\n", "holds '1..5'"),
        ("sample,TP53,MYC,EGFR\nnew,low,2,3\n", "holds 'low'"),
        ("gene,a,b,c\nTP53,1,<5,3\nMYC,1,<5,3\nEGFR,1,7,3\n", "holds '<5'.* 2 cells"),
        (CLEAN.replace("6.125", '"6,125"'), "holds '6,125'.*decimal mark"),
        ('gene,a,b\nTP53,"1,234",5\nMYC,7,8\n', "'1,234' can be read in two ways"),
        ("gene;a;b\nTP53;1.234;5\nMYC;7;8\n", "'1.234' can be read in two ways"),
        (CLEAN.replace("2345.25", "2,345.25"), "Row 2 .* has 5 cells, but the header has 4"),
        (CLEAN[:-5], "Row 5 .* cut off"),
        (CLEAN.replace("7,8,9", "7,9"), "Row 4 .* has 3 cells of 4"),
        (CLEAN.replace("EGFR", '"EGFR'), "Row 4 opens a quotation mark"),
        (gzip.compress(CLEAN.encode())[:-12], "cut off or damaged"),
        (CLEAN.replace("a2", "a1"), "sample ids 'a1' occur more than once"),
        (CLEAN.replace("a2", ""), "Column 3 has values but no sample id"),
        (CLEAN.replace("a2,", ""), "Column 4 has values but no sample id"),
        (CLEAN.partition("\n")[2], "not with a header"),
        (CLEAN.replace("8", "-Inf"), "'a2' has an infinite value for gene 'EGFR'"),
        ("a,b\n1.5,2\n2.5,3\n4.5,1\n", "No column holds gene ids"),
        ("gene,a,b\nTP53,1,5%\nMYC,3,6%\nKIT,1,7\n", "holds '5%'"),
        (CLEAN + "KIT,#REF!,#REF!,#REF!\n", "holds '#REF!'"),
        ("ACTB,12,40,70\nMYC,1,2,3\n", "not with a header"),
        ("gene,a,b\n", "no rows of values"),
        ("sample,class\na,x\nb,y\n", "no numbers"),
        ("", "empty"),
        (bytes(range(256)), "not text"),
    ],
)
def test_a_fault_is_named(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


@pytest.mark.parametrize(("decimal", "value"), [("point", 1234), ("comma", 1.234)])
def test_the_decimal_mark_settles_an_ambiguous_number(load, decimal, value):
    assert load("gene\ta\tb\nTP53\t1,234\t5\nMYC\t7\t8\n", decimal=decimal).values[0, 0] == value


def test_ids_stay_as_typed_and_repeated_genes_are_kept(load):
    data = load("gene,007,NA,1e3\n1-Mar,1,2,3\nNA,4,5,6\n1-Mar,7,8,9\n")
    assert list(data.expression.index) == ["007", "NA", "1e3"]
    assert list(data.expression.columns) == ["1-Mar", "NA", "1-Mar"]
    assert any("dates" in note for note in data.reading.notes)


def test_windows_text_is_recognised_from_one_letter_late_in_a_large_file(load):
    rows = [f"g{number},{'1.' + '5' * 2000}\n" for number in range(6000)]
    data = load(("gene,a\n" + "".join(rows) + "TGFß,2\n").encode("cp1252"))
    assert data.expression.columns[-1] == "TGFß"


def test_only_the_name_of_a_source_carries_meaning(write):
    data = read_sources([Source(write("upload.xlsx", "TP53\t4\nMYC\t5\n"), "liver 1.counts.txt")])
    assert (data.name, list(data.expression.index)) == ("liver 1", ["liver 1"])
    with pytest.raises(InputError, match=r"^mine\.csv: The file is empty"):
        read_sources([Source(write("upload", ""), "mine.csv")])


def test_what_is_not_a_file_is_an_input_error(tmp_path):
    for path, message in [(tmp_path / "absent.csv", "absent.csv"), (tmp_path, "folder"), (7, "path"), ([], "at least")]:
        with pytest.raises(InputError, match=message):
            read(path)


def read_content(content, **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "matrix.txt"
        path.write_bytes(content)
        return read(path, **options)


@st.composite
def matrices(draw):
    tails = st.text("abXY019-_.,;\"'é", max_size=5)
    samples = draw(st.lists(tails.map("S1".__add__), min_size=1, max_size=5, unique=True))
    genes = draw(st.lists(tails.map("G1".__add__), min_size=1, max_size=7))
    number = st.floats(allow_nan=False, allow_infinity=False)
    values = [[draw(number)] + [draw(number | st.just(np.nan)) for _ in genes[1:]] for _ in samples]
    return samples, genes, np.array(values)


@given(
    matrices(),
    st.booleans(),
    st.sampled_from("\t,;"),
    st.sampled_from(["point", "comma"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "NA", "NaN"]),
    st.sampled_from([bytes, gzip.compress]),
)
def test_round_trip(matrix, genes_in_rows, delimiter, decimal, encoding, line_end, missing, pack):
    samples, genes, values = matrix
    mark = "." if decimal == "point" else ","
    cells = [
        [missing if np.isnan(value) else repr(value).replace(".", mark) for value in row] for row in values.tolist()
    ]
    rows = [
        ["gene" if genes_in_rows else "sample", *genes],
        *([s, *row] for s, row in zip(samples, cells, strict=True)),
    ]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=line_end).writerows(
        zip(*rows, strict=True) if genes_in_rows else rows
    )
    data = read_content(pack(text.getvalue().encode(encoding)), decimal=decimal)
    assert (list(data.expression.index), list(data.expression.columns)) == (samples, genes)
    assert_array_equal(data.values, values)


@given(st.integers(0, len(CLEAN)), st.integers(0, 12), st.text(',\n\t;" #x1', max_size=4))
def test_a_damaged_file_is_read_or_refused_with_its_name(start, length, inserted):
    try:
        data = read_content((CLEAN[:start] + inserted + CLEAN[start + length :]).encode())
    except InputError as error:
        assert str(error).startswith("matrix.txt: ")
    else:
        assert 0 < data.values.size <= 16
