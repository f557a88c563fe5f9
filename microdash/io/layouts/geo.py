"""GEO series matrix: "!Sample_" rows of annotation, then a table between two markers."""

import pandas as pd

from microdash.errors import InputError, numbered
from microdash.io.joining.matrix import FileContext, Matrix
from microdash.io.joining.sides import Layout, read_table
from microdash.io.text.rows import Row
from microdash.io.text.table import TextTable

BEGIN, END = "!series_matrix_table_begin", "!series_matrix_table_end"


def is_series(rows: list[Row]) -> bool:
    return rows[0].text.startswith(("!Series_", "!Sample_", BEGIN))


def read(rows: list[Row], context: FileContext) -> Matrix | None:
    if not is_series(rows):
        return None
    header, *body = _table_rows(rows)
    if not body:
        raise InputError(
            "This GEO series matrix holds no values, as is usual for RNA-seq. Download the counts from the series' "
            "supplementary files, and give this file as the sample sheet."
        )
    matrix = read_table(TextTable(header.cells, body), context, Layout("GEO series matrix", is_complete=True))
    matrix.samples = sample_annotation(rows).reindex(matrix.samples.index, fill_value="")
    return matrix


def sample_annotation(rows: list[Row]) -> pd.DataFrame:
    """Characteristics first, each under its own key, and then the other fields that differ between samples."""
    header = _table_rows(rows)[0]
    ids = header.cells[1 : header.extent]
    characteristics: dict[str, list[str]] = {}
    fields = []
    for row in rows:
        if not row.text.startswith("!Sample_"):
            continue
        name, cells = row.first.removeprefix("!Sample_"), (row.cells[1:] + [""] * len(ids))[: len(ids)]
        if name.startswith("characteristics") and (keys := {cell.partition(":")[0] for cell in cells if ":" in cell}):
            # Samples may list their keys in different rows.
            channel = "" if name.endswith("ch1") else f" ({name.rpartition('_')[2]})"
            for index, cell in enumerate(cells):
                if cell:
                    # A cell without a key has that of its row, if the row has one key only.
                    key, value = cell.split(":", 1) if ":" in cell else (min(keys) if len(keys) == 1 else "other", cell)
                    column = characteristics.setdefault(key.strip() + channel, [""] * len(ids))
                    column[index] = "; ".join(filter(None, [column[index], value.strip()]))
        elif name != "geo_accession" and (len(set(cells)) > 1 or name == "title"):
            fields.append((name.removesuffix("_ch1"), cells))
    fields = [*characteristics.items(), *fields]
    columns = dict(zip(numbered(name for name, _ in fields), (cells for _, cells in fields), strict=True))
    return pd.DataFrame(columns, index=pd.Index(ids, name="accession"), dtype=object)


def _table_rows(rows: list[Row]) -> list[Row]:
    markers = {row.first: index for index, row in enumerate(rows) if row.text.startswith("!series_")}
    if BEGIN not in markers or markers.get(END, 0) <= markers[BEGIN] + 1:
        raise InputError(f"The file is cut off: it has no table that ends with '{END}'. Download it again.")
    return rows[markers[BEGIN] + 1 : markers[END]]
