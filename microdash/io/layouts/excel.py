"""Workbooks: each worksheet becomes rows of text, and then goes the way of any other table."""

import io
import re
import zipfile
from collections.abc import Iterable

from microdash import limits
from microdash.errors import InputError, listing
from microdash.io.layouts import long
from microdash.io.text.decoding import check_size
from microdash.io.text.headings import is_number
from microdash.io.text.rows import Row, filled

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls


def values_among(sheets: dict[str, list[Row]], chosen: str | None) -> str:
    """The chosen worksheet; or else a machine's results, or the one with the most numbers."""

    def merit(name: str) -> tuple[bool, int]:
        rows = sheets[name]
        numbers = sum(is_number(cell) for row in rows[:: len(rows) // 20 + 1] for cell in row.cells)
        is_results = name.lower() == "results" and long.find_header(rows) is not None
        return is_results, numbers * (len(rows) // 20 + 1)

    if (name := chosen or max(sheets, key=merit)) not in sheets:
        raise InputError(f"It has no worksheet '{name}' with content. Choose from {listing(sheets, 20)}.")
    return name


def worksheets(content: bytes) -> dict[str, list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if content.startswith(SIGNATURES[0]):
            _check_limits(zipfile.ZipFile(io.BytesIO(content)))
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            loaded = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
            sheets = {
                sheet.name: _rows(sheet.to_python(skip_empty_area=False, preserve_errors=True)) for sheet in loaded
            }
    except InputError:
        raise
    except (CalamineError, zipfile.BadZipFile, RuntimeError, ValueError):
        raise InputError(
            "It cannot be opened as a workbook or an archive. It may be cut off, or protected by a password."
        ) from None
    if not any(sheets.values()):
        raise InputError("The workbook is empty.")
    return {name: rows for name, rows in sheets.items() if rows}


def _check_limits(archive: zipfile.ZipFile) -> None:
    check_size(sum(entry.file_size for entry in archive.infolist()))
    # A worksheet is loaded as a full rectangle, so one stray cell in a far corner would exhaust the memory.
    for name in archive.namelist():
        with archive.open(name) as part:
            corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
        if corner:
            columns = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
            if columns * int(corner[2]) > limits.MAX_VALUES:
                raise InputError(
                    f"A worksheet reaches to cell {(corner[1] + corner[2]).decode()}, past the limit of "
                    f"{limits.MAX_VALUES:,} cells. Copy the table to a new workbook."
                )


def _rows(cells: Iterable[Iterable[object]]) -> list[Row]:
    rows = filled(Row.of(number, map(_text, row)) for number, row in enumerate(cells, 1))
    margin = min((len(row.text) - len(row.text.lstrip("\t")) for row in rows), default=0)
    return [Row(row.number, row.text[margin:]) for row in rows]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")  # a workbook stores the id 7 as 7.0
    return str(getattr(cell, "value", cell))  # errors such as #DIV/0! are objects
