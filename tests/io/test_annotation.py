"""Orientation, the column of ids, and what is set aside."""

import pytest
from numpy.testing import assert_array_equal

from microdash.errors import InputError
from microdash.io import read

ROWS, COLUMNS = "genes_in_rows", "genes_in_columns"


def transposed(text):
    rows = [line.split(",") for line in text.splitlines()]
    return "\n".join(",".join(column) for column in zip(*rows, strict=True))


@pytest.mark.parametrize("turn", [str, transposed])
@pytest.mark.parametrize(
    ("name", "labels"), [("class", "A,A,B,B"), ("class", "0,0,1,1"), ("relapse", "0,1,0,1"), ("site", "x,y,x,y")]
)
def test_labels_in_the_matrix_are_annotation(load, turn, name, labels):
    data = load(turn(f",s1,s2,s3,s4\n{name},{labels}\nTP53,1.5,2.5,3.5,4.5\nMYC,5.5,6.5,7.5,8.5\nKIT,1,2,3,4\n"))
    assert list(data.expression.columns) == ["TP53", "MYC", "KIT"]
    assert data.samples[name].tolist() == labels.split(",")
    assert data.reading.set_aside == (name,)


@pytest.mark.parametrize(
    ("matrix", "sheet", "orientation"),
    [
        (",a,b,c\nTP53,1,2,3\nMYC,4,5,6", "id,class\na,x\nb,y\nc,x", ROWS),
        (",TP53,MYC\na,1,2\nb,3,4\nc,5,6", "id,class\na,x\nb,y\nc,x", COLUMNS),
        (",1,2\n1,5,6\n2,7,8\n3,5,6\n4,7,9", "id,class\n1,x\n2,y", ROWS),
        ("gene,a,b,c\nTP53,1,2,3", None, ROWS),
        ("gene,new\nTP53,1\nMYC,2", None, ROWS),
        ("sample,TP53,MYC\nnew,1,2", None, COLUMNS),
        (",1007_s_at,117_at\na,1,2\nb,3,4\nc,5,6", None, COLUMNS),
        ("Sample,GSM1,GSM2\nTP53,1,2\nMYC,3,4", None, ROWS),
        (",TP53,MYC,KIT\na,1,2,3\nb,4,5,6", None, COLUMNS),
    ],
)
def test_orientation(load, matrix, sheet, orientation):
    assert load(matrix, sheet).reading.orientation == orientation


def test_the_orientation_can_be_set(load):
    assert_array_equal(load(",a,b,c\nTP53,1,2,3", orientation=ROWS).values, [[1], [2], [3]])


@pytest.mark.parametrize(
    ("matrix", "genes"),
    [
        ("entrez,a,b\n7157,1,2\n4609,3,4", ["7157", "4609"]),
        (",a,b\n7157,1,2\n4609,3,4", ["7157", "4609"]),
        ("Hugo_Symbol,Entrez_Gene_Id,a,b\nTP53,7157,1,2\nMYC,4609,3,4", ["TP53", "MYC"]),
        (",gene_id,a,b\n0,7157,1,2\n1,4609,3,4", ["7157", "4609"]),
        ("No.,symbol,a,b\n1,TP53,1,2\n2,MYC,3,4", ["TP53", "MYC"]),
        ("Description,Accession,a,call,b,call\np53,M1,1,P,2,A\nmyc,M2,3,P,4,P", ["M1", "M2"]),
        ("gene,a,b,Length,note\nTP53,1,2,900,long\nMYC,3,4,700", ["TP53", "MYC"]),
        ("a,b,gene\n1,2,TP53\n3,4,MYC", ["TP53", "MYC"]),
    ],
)
def test_ids_and_numeric_annotation_are_not_values(load, matrix, genes):
    data = load(matrix)
    assert list(data.expression.columns) == genes
    assert_array_equal(data.values, [[1, 3], [2, 4]])


def test_samples_without_ids_are_numbered_and_take_no_sheet(load):
    matrix = "TP53,MYC,class\n1.5,2,x\n2.5,3,y\n3.5,4,x"
    assert load(matrix).samples["class"].to_dict() == {"row1": "x", "row2": "y", "row3": "x"}
    with pytest.raises(InputError, match="no sample ids"):
        load(matrix, "id,batch\nrow1,a")


def test_the_user_corrects_what_is_set_aside(load):
    matrix = "sample,PSA,AGE,MYC\na,70.5,1.5,2.5\nb,81.5,3.5,4.5"
    assert list(load(matrix).expression.columns) == ["PSA", "MYC"]
    data = load(matrix, set_aside="PSA", as_values=["AGE"])
    assert list(data.expression.columns) == ["AGE", "MYC"]
    assert data.samples["PSA"].tolist() == ["70.5", "81.5"]
    with pytest.raises(InputError, match="no row or column 'PAS'"):
        load(matrix, set_aside="PAS")


def test_the_gene_column_can_be_set(load):
    data = load("probe,symbol,a\n1_at,TP53,1\n2_at,MYC,2", gene_column="symbol")
    assert data.genes["probe"].to_dict() == {"TP53": "1_at", "MYC": "2_at"}


def test_a_rare_repeated_id_passes_only_when_the_files_own_labels_tell_the_samples_apart(load):
    matrix = "sample,class,TP53\n" + "".join(f"p{number},case,{number}.5\n" for number in range(60))
    assert load(matrix + "p7,control,1").samples.index[-1] == "p7 (2)"
    for last, sheet in [("p7,case,1", None), ("p7,control,1", "id,batch\np7,a")]:
        with pytest.raises(InputError, match="'p7' occur more than once"):
            load(matrix + last, sheet)


def test_a_gene_table_joins_by_id(write):
    genes = write("genes.csv", "Gene title,probe\nthird,c\nfirst,a\n")
    data = read(write("matrix.csv", "gene,s1\na,1\nb,2\na,3\n"), genes=genes)
    assert data.genes["description"].tolist() == ["first", "", "first"]
