"""GCT 1.2 and 1.3: a version, a row of counts, then a table."""

from microdash.errors import InputError, counted
from microdash.io.joining.matrix import FileContext, Matrix
from microdash.io.joining.sides import Layout, read_table
from microdash.io.text.rows import Row
from microdash.io.text.table import TextTable


def read(rows: list[Row], context: FileContext) -> Matrix | None:
    version = rows[0].first
    if version not in ("#1.2", "#1.3"):
        return None
    counts = rows[1].text.split() if len(rows) > 2 else []
    if len(counts) != (2 if version == "#1.2" else 4) or not all(map(str.isdecimal, counts)):
        raise InputError("A GCT file gives its numbers of genes and samples in the second row, and then a header.")
    genes, samples, gene_fields, sample_fields = [*map(int, counts), 1, 0][:4]
    header, *body = rows[2:]
    check_count("gene", genes, len(body) - sample_fields)
    check_count("sample", samples, header.extent - 1 - gene_fields)
    layout = Layout(f"GCT {version[1:]}", 0, range(1, 1 + gene_fields), range(sample_fields), is_complete=True)
    return read_table(TextTable(header.cells, body), context, layout)


def check_count(noun: str, stated: int, found: int) -> None:
    if stated != found:
        raise InputError(
            f"It announces {counted(stated, noun)} but holds {max(found, 0):,}. "
            "The file may be cut off. If it was edited on purpose, correct the count near its top."
        )
