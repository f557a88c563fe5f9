"""A table in no particular format: CSV, TSV or a worksheet."""

from microdash.errors import InputError, listing
from microdash.io.joining.matrix import FileContext, Matrix
from microdash.io.joining.orientation import share_in_sheet
from microdash.io.joining.sides import read_table
from microdash.io.text.rows import Row
from microdash.io.text.table import TextTable


def read(rows: list[Row], context: FileContext) -> Matrix:
    table = TextTable.find(rows)
    if table.lacks_header() and share_in_sheet(table.header[1:], context.sheet_columns) < 0.8:
        raise InputError(
            f"The table starts with numbers ({listing(table.header, 4)}), not with a header. Add a row of ids. "
            "If those numbers are ids, write 'gene' or 'sample' in the first cell."
        )
    return read_table(table, context)
