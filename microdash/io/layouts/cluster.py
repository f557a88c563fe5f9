"""PCL and CDT, the input and output of Cluster: ids, names and weights before the values."""

from microdash.io.joining.matrix import FileContext, Matrix
from microdash.io.joining.sides import Layout, read_table
from microdash.io.text.rows import Row
from microdash.io.text.table import TextTable


def read(rows: list[Row], context: FileContext) -> Matrix | None:
    header, *body = rows
    headings = header.cells
    has_tree = headings[0] == "GID" or any(row.first == "AID" for row in body[:1])
    if not (context.has_extension(".pcl", ".cdt") or "GWEIGHT" in headings[:5]):
        return None
    id_column = int(headings[0] == "GID" and len(headings) > 1)
    weights = headings.index("GWEIGHT") + 1 if "GWEIGHT" in headings else 0
    if [name.upper() for name in headings[id_column + 1 : id_column + 2]] == ["NAME"]:
        headings[id_column + 1] = "description"
        weights = max(weights, id_column + 2)
    # The names of these rows stand in the first column, which in a CDT file is not the column of ids.
    extra = [index for index, row in enumerate(body[:3]) if row.first in ("AID", "EWEIGHT", "EORDER")]
    for index in extra:
        cells = body[index].cells
        body[index] = Row.of(body[index].number, [cells[0]] * (id_column + 1) + cells[id_column + 1 :])
    is_clustered = has_tree or context.has_extension(".cdt")
    layout = Layout("CDT" if is_clustered else "PCL", id_column, range(weights), extra)
    matrix = read_table(TextTable(headings, body), context, layout)
    matrix.has_original_order = not is_clustered
    # Weights and tree nodes say nothing about a sample, and must not be mistaken for labels.
    matrix.samples = matrix.samples.drop(columns=["AID", "EWEIGHT", "EORDER"], errors="ignore")
    return matrix
