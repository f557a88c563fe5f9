"""Delimited lines in one form: tab-separated, unquoted and numbered, without the empty ones."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, Self

from microdash.errors import InputError

QUOTED = re.compile(r'"[^"]*"')
CONTENT = re.compile(r"\S")
DECORATION = re.compile(r"(sep=.?|```\w*)\s*$")


class Row(NamedTuple):
    """The cells stay in one string, because a list of them takes ten times the memory."""

    number: int
    text: str

    @classmethod
    def of(cls, number: int, cells: Iterable[str]) -> Self:
        return cls(number, "\t".join(" ".join(cell.split()) for cell in cells))

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in self.text.split("\t")]

    @property
    def first(self) -> str:
        return self.text.partition("\t")[0].strip()

    @property
    def width(self) -> int:
        return self.text.count("\t") + 1

    @property
    def extent(self) -> int:
        """The width up to the last cell that holds something."""
        return self.text.rstrip().count("\t") + 1


def split_rows(lines: list[str], delimiter: str) -> list[Row]:
    rows = []
    numbered = ((number, line) for number, line in enumerate(lines, 1) if not DECORATION.match(line))
    for number, line in numbered:
        if delimiter == " ":
            line = " ".join(line.split())
        if line.startswith("#") and delimiter not in line:
            rows.append(Row.of(number, [line]))
        elif '"' in line:
            rows.append(_unquoted(number, line, delimiter, (text for _, text in numbered)))
        else:
            rows.append(Row(number, _with_tabs(line, delimiter)))
    return filled(rows)


def filled(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if CONTENT.search(row.text)]


def find_delimiter(lines: list[str]) -> str:
    """The mark that most lines hold equally often."""
    sample = [QUOTED.sub("", line) for line in islice(filter(_is_content, lines), 60)]

    def agreement(mark: str) -> int:
        return max(Counter(line.count(mark) for line in sample if mark in line).values(), default=0)

    common = [mark for mark in "\t;,|" if 2 * sum(mark in line for line in sample) > len(sample)]
    if "\t" in common:
        return "\t"
    return max(common or "\t;, ", key=agreement)


def _is_content(line: str) -> bool:
    return bool(CONTENT.search(line)) and not line.startswith("#")


def _with_tabs(text: str, delimiter: str) -> str:
    return text if delimiter == "\t" else text.replace("\t", " ").replace(delimiter, "\t")


def _unquoted(number: int, line: str, delimiter: str, following: Iterator[str]) -> Row:
    # Usually only the first cells are quoted, and the many numbers after them need no parser.
    is_open = line.count('"') % 2 == 1
    end = -1 if is_open else line.find(delimiter, line.rfind('"'))
    head, rest = (line, "") if end < 0 else (line[:end], line[end:])
    pieces = (piece + "\n" for piece in chain([head], following))
    try:
        cells = next(csv.reader(pieces, delimiter=delimiter, skipinitialspace=True, strict=is_open))
    except csv.Error:
        raise InputError(
            f"Row {number} opens a quotation mark that is not closed. Remove it, or see whether the file is cut off."
        ) from None
    return Row(number, Row.of(number, cells).text + _with_tabs(rest, delimiter))
