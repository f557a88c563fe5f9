"""A header and the rows under it."""

from dataclasses import dataclass, field
from itertools import takewhile
from statistics import median_high, mode
from typing import Self

import pandas as pd

from microdash import limits
from microdash.errors import InputError, counted, numbered
from microdash.io.text.headings import GENE_HEADING, ID_HEADING, MISSING, is_number
from microdash.io.text.rows import Row

_COLUMN_TYPES = {"STRING", "NUMBER", "BOOLEAN"}


@dataclass
class TextTable:
    """Every row is made as wide as the header. `short` says how wide the rows were that had to be filled up."""

    header: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)
    short: dict[int, int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if (cells := len(self.rows) * (len(self.header) - 1)) > limits.MAX_VALUES:
            raise InputError(f"The table has {cells:,} cells, and the limit is {limits.MAX_VALUES:,}.")
        self.rows = [self._fitted(index, row) for index, row in enumerate(self.rows)]

    @classmethod
    def find(cls, rows: list[Row]) -> Self:
        """Look past titles and comments for the header."""
        rows = [row for row in rows if not (row.text.startswith("#") and row.extent == 1)]
        described = list(takewhile(lambda row: row.text.startswith("#"), rows))
        if any({cell.lstrip("#") for cell in row.cells if cell} <= _COLUMN_TYPES for row in described):
            rows = rows[len(described) :]  # cBioPortal describes the columns above their headings
        if not rows:
            raise InputError("The file is empty.")
        sample = rows[1:][-200:] or rows
        if _has_short_header(rows[0], rows[1:200]):
            return cls(["", *rows[0].cells], rows[1:])
        extent = median_high(row.extent for row in sample)
        start = next(index for index, row in enumerate(rows) if _could_be_header(row, extent))
        notes = [f"Skipped {counted(start, 'row')} above the table."] if start else []
        header, *body = rows[start:]
        if body and _names_ids(body[0]) and not _names_ids(header):  # group names above the column names
            header, body[0] = body[0], header
        # Columns that have cells but no heading still belong to the table.
        return cls(header.cells + [""] * (extent - header.width), body, notes)

    def column(self, index: int) -> list[str]:
        after = len(self.header) - index
        if after < index:
            return [row.text.rsplit("\t", after)[1].strip() for row in self.rows]
        return [row.text.split("\t", index + 1)[index].strip() for row in self.rows]

    def heading(self, index: int) -> str:
        return self.header[index] or f"column {index + 1}"

    def as_text(self) -> pd.DataFrame:
        """All cells, without the columns that have neither a heading nor content."""
        headings = numbered(map(self.heading, range(len(self.header))))
        frame = pd.DataFrame([row.cells for row in self.rows], columns=headings, dtype=object)
        return frame.loc[:, [bool(name) or frame.iloc[:, index].any() for index, name in enumerate(self.header)]]

    def lacks_header(self) -> bool:
        """Whether the first row reads as one more row of values. Ids may be numbers too, under a telling corner."""
        corner, *rest = self.header
        cells = [cell for cell in rest if cell.lower() not in MISSING]
        if not corner or corner in ID_HEADING or not cells or not all(map(is_number, cells)):
            return False
        counts_up = all(map(str.isdecimal, cells)) and list(map(int, cells)) == sorted(set(map(int, cells)))
        return len(cells) < 6 or not counts_up or any(map(str.isdigit, corner))

    def short_row_error(self, index: int) -> InputError:
        row = self.rows[index]
        cause = " The file seems to be cut off." if index == len(self.rows) - 1 else ""
        return InputError(
            f"Row {row.number} ('{row.first[:40]}') has {counted(self.short[index], 'cell')} of {len(self.header):,}."
            f"{cause} Complete the row, with NA for missing values, or remove it."
        )

    def _fitted(self, index: int, row: Row) -> Row:
        width, wanted = row.width, len(self.header)
        if width < wanted:
            self.short[index] = width
            return Row(row.number, row.text + "\t" * (wanted - width))
        if width == wanted:
            return row
        if row.extent > wanted:
            raise InputError(
                f"Row {row.number} ('{row.first[:40]}') has {row.extent:,} cells, but the header has {wanted:,}. "
                "Look for a missing heading, or for a separator inside a name or a number."
            )
        return Row(row.number, row.text.rsplit("\t", width - wanted)[0])


def _names_ids(row: Row) -> bool:
    return row.extent > 1 and row.first in ID_HEADING


def _could_be_header(row: Row, extent: int) -> bool:
    return row.extent >= extent or (_names_ids(row) and row.extent > max(extent / 2, 2))


def _has_short_header(header: Row, body: list[Row]) -> bool:
    """R writes no heading over its row names, so every name stands one column too far to the left."""
    if not body or not header.first or body[0].number > header.number + 1 or _names_ids(body[0]):
        return False
    first, second, *_ = [*body[0].cells, ""]
    if header.first in GENE_HEADING and is_number(second) and not is_number(first):
        return False
    extents = [row.extent for row in body]
    if mode(row.width for row in body) == header.width + 1:
        return max(extents) == header.extent + 1
    # A spreadsheet fills the header up to full width when it saves such a file.
    return median_high(extents) == header.extent + 1 and header.first not in ID_HEADING
