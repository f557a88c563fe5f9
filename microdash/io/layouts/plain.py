"""A table in no particular format: CSV, TSV or a worksheet."""

from microdash.errors import InputError, listing
from microdash.io.grid import read_table
from microdash.io.matrix import Matrix, Request
from microdash.io.rows import Row
from microdash.io.table import Table


def read(rows: list[Row], request: Request) -> Matrix:
    table = Table.find(rows)
    if table.lacks_header():
        raise InputError(
            f"The table starts with numbers ({listing(table.header, 4)}), not with a header. Add a row of ids. "
            "If those numbers are ids, write 'gene' or 'sample' in the first cell."
        )
    return read_table(table, request)
