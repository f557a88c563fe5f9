"""Which rows and columns of a table describe samples or genes, and which column holds the ids."""

import numpy as np

from microdash.errors import InputError, listing
from microdash.io.joining.orientation import share_in_sheet
from microdash.io.text.headings import (
    CALL_HEADING,
    CLASS_HEADING,
    DESCRIPTION_HEADING,
    ID_HEADING,
    ROW_NUMBER_HEADING,
    are_row_numbers,
)
from microdash.io.text.numbers import Numbers
from microdash.io.text.table import TextTable


def find_text(numbers: Numbers) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the rows and of the columns that hold text. Stray text among numbers is left, to be reported."""
    # The first column may hold ids that are numbers, so it has no say about a row.
    is_first = np.arange(numbers.values.shape[1]) == 0
    without_numbers = _count(numbers.is_number, is_first, axis=1) == 0
    columns = _mostly_text(numbers, ignored=without_numbers, axis=0)
    return _mostly_text(numbers, ignored=columns | is_first, axis=1), columns


def _count(mask: np.ndarray, ignored: np.ndarray, axis: int) -> np.ndarray:
    return mask.sum(axis, dtype=np.int32) - mask.compress(ignored, axis).sum(axis)


def _mostly_text(numbers: Numbers, ignored: np.ndarray, axis: int) -> np.ndarray:
    text, numeric = _count(numbers.is_text, ignored, axis), _count(numbers.is_number, ignored, axis)
    if np.sum(~ignored) == 1:  # a single cell does not tell annotation from a bad value
        return np.zeros(len(text), dtype=bool)
    of_values = (numeric > 0) & (numeric >= text)
    between = np.logical_or.accumulate(of_values) & np.logical_or.accumulate(of_values[::-1])[::-1]
    return (text > numeric) & (~between | (numeric == 0))


def find_id_column(
    table: TextTable, numbers: Numbers, is_text: np.ndarray, sheet_columns: list[list[str]]
) -> int | None:
    """The first column, unless it holds row numbers, descriptions, labels or values and another is more likely."""
    header = table.header

    def could_be_ids(index: int) -> bool:
        if header[index] in ID_HEADING or (index == 0 and header[0] in ROW_NUMBER_HEADING):
            return True
        if index == 0 and header[0] not in CLASS_HEADING:
            return numbers.is_text[:, 0].mean() >= 0.5 or _are_serial_numbers(numbers.values[:, 0])
        if not (index == 0 or is_text[index]) or header[index] in CALL_HEADING:
            return False
        cells = table.column(index)
        return len(set(cells)) >= (1 if header[index] in CLASS_HEADING else 0.8) * len(cells)

    def merit(index: int) -> tuple[bool, ...]:
        heading, cells = header[index], table.column(index)
        return (
            heading not in CLASS_HEADING,
            share_in_sheet(cells, sheet_columns) > 0.5 and not are_row_numbers(heading, cells),
            2 * len(set(cells)) > len(cells),
            not are_row_numbers(heading, cells),
            heading not in DESCRIPTION_HEADING,
            heading in ID_HEADING or (index == 0 and bool(is_text[0])),
        )

    candidates = list(filter(could_be_ids, sorted({*range(min(len(header), 12)), len(header) - 1})))
    return candidates[0] if len(candidates) == 1 else max(candidates, key=merit, default=None)


def _are_serial_numbers(values: np.ndarray) -> bool:
    values = values[~np.isnan(values)]
    return bool(np.all((values >= 0) & (values == values.round()))) and len(np.unique(values)) == len(values)


def position(name: str, header: list[str]) -> int:
    if name not in header:
        raise InputError(f"There is no column '{name}'. The columns are {listing(filter(None, header), 12)}.")
    return header.index(name)


def coded_classes(genes: np.ndarray, candidates: np.ndarray, samples: np.ndarray) -> list[int]:
    """The first or last "gene" if it takes a few small whole values, each repeatedly, while true genes do not."""
    if len(candidates) < 3 or not len(samples):
        return []
    others = genes[np.ix_(candidates[1:-1][:50], samples)]
    if np.mean(others == others.round()) > 0.5:
        return []
    found = []
    for index in (candidates[0], candidates[-1]):
        line = genes[index, samples]
        codes, counts = np.unique(line[~np.isnan(line)], return_counts=True)
        if len(codes) > 1 and counts.min() > 1 and np.isin(codes, range(-1, 10)).all():
            found.append(int(index))
    return found
