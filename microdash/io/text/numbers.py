"""Which cells of a table are numbers, which are missing and which are text."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import polars as pl

from microdash.errors import InputError
from microdash.io.text.headings import MISSING
from microdash.io.text.table import TextTable

CELLS_PER_BATCH = 200_000
SPACES = " \u00a0\u202f'\u2019"  # set between thousands, whatever the decimal mark
UNDETECTED = r"(?i)^(undet(\.|ermined|ected|ectable)?|no ?(ct|cq|amp)|not detected|> ?(35|40|45)([.,]0+)?)$"
DAMAGED_NUMBER = r"^([<>~(] ?)?[-+]?\d+([.,]\d{3})*([.,]\d+)? ?[%)*-]?$|^#[A-Z/0]+[!?]$"


class Notation(NamedTuple):
    decimal: str
    thousands: str  # the marks that may stand between groups of three digits


class Numbers(NamedTuple):
    values: np.ndarray  # NaN where a cell is missing or text
    is_number: np.ndarray
    is_text: np.ndarray  # a damaged number is both, so that it is reported and not taken for annotation
    is_undetected: np.ndarray  # such a cell counts as a number, without a value


def parse_numbers(table: TextTable, notation: Notation) -> Numbers:
    shape = (len(table.rows), len(table.header))
    numbers = Numbers(np.empty(shape), np.empty(shape, dtype=bool), *np.zeros((2, *shape), dtype=bool))

    def parse(batch: slice) -> None:
        # All cells of a batch form one column, so that a wide table costs no more than a long one.
        lines = pl.Series([row.text for row in table.rows[batch]])
        cells = lines.str.split("\t").explode(empty_as_null=False)
        plain = cells.cast(pl.Float64, strict=False) if notation.decimal == "." else _written(cells, notation)
        values, is_number, is_text, is_undetected = (array[batch].reshape(-1) for array in numbers)
        values[:] = plain.to_numpy()
        # The few cells that failed get a closer look.
        others = pl.DataFrame({"at": plain.is_null().arg_true()})
        others = others.with_columns(cell=cells.gather(others["at"]).str.strip_chars())
        others = others.filter(~pl.col("cell").str.to_lowercase().is_in(list(MISSING)))
        written, at = _written(others["cell"], notation), others["at"].to_numpy()
        is_undetected[at] = others["cell"].str.contains(UNDETECTED).to_numpy()
        values[at], is_text[at] = written.to_numpy(), written.is_null().to_numpy() & ~is_undetected[at]
        is_number[:] = ~np.isnan(values)
        is_number[at] |= others["cell"].str.contains(DAMAGED_NUMBER).to_numpy() | is_undetected[at]

    _in_batches(parse, *shape)
    return numbers


def select(cells: np.ndarray, rows: np.ndarray, columns: np.ndarray, transpose: bool) -> np.ndarray:
    values = np.empty((len(columns), len(rows)) if transpose else (len(rows), len(columns)))
    as_in_file = values.T if transpose else values

    def copy(batch: slice) -> None:
        as_in_file[batch] = cells[rows[batch]].take(columns, axis=1)

    _in_batches(copy, len(rows), len(columns))
    return values


def _in_batches(work: Callable[[slice], None], rows: int, columns: int) -> None:
    """A batch of rows fits the processor's cache, and both libraries let other threads run meanwhile."""
    step = CELLS_PER_BATCH // columns + 1
    with ThreadPoolExecutor(min(pl.thread_pool_size(), 4)) as pool:
        list(pool.map(work, (slice(start, start + step) for start in range(0, rows, step))))


def find_notation(table: TextTable, chosen: str | None, semicolons: bool) -> Notation:
    """Take the decimal mark from cells that can be read in one way only. Thousands marks need proof of their own."""
    if chosen:
        return Notation(".", "," + SPACES) if chosen == "point" else Notation(",", "." + SPACES)
    rows = table.rows[:: len(table.rows) // 200 + 1]
    across = 20_000 // len(rows)
    cells = [cell.strip().lstrip("+-−") for row in rows for cell in row.text.split("\t", across)[1:across]]
    doubtful = [cell for cell in cells if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell)]
    telling = "\n".join(set(cells).difference(doubtful))
    votes = {}
    for decimal, other in (".,", ",."):
        plain = re.findall(rf"(?m)^[\d{SPACES}]*[{decimal}]\d+(?:[eE][-+]?\d+)?$", telling)
        grouped = re.findall(rf"(?m)^[1-9]\d{{0,2}}[{other}]\d{{3}}(?:[{other}]\d{{3}})*(?:[{decimal}]\d+)?$", telling)
        votes[Notation(decimal, SPACES + (other if grouped else ""))] = len(plain) + len(grouped)
    # Semicolons come from countries where a point may stand between thousands.
    if not any(votes.values()) and (unclear := [cell for cell in doubtful if semicolons or "," in cell]):
        raise InputError(
            f"Numbers such as '{unclear[0]}' can be read in two ways: the mark may be a decimal mark or stand between "
            "thousands. Set the decimal mark to point or comma."
        )
    return max(votes, key=votes.__getitem__)


def _written(cells: pl.Series, notation: Notation) -> pl.Series:
    """Numbers as people write them: with spaces, thousands marks, a decimal comma or a typographic minus."""
    decimal, thousands = notation
    text = pl.first().str.strip_chars().str.replace("−", "-", literal=True)
    is_grouped = text.str.contains(rf"^[-+]?[1-9]\d{{0,2}}([{thousands}]\d{{3}})+([{decimal}]\d*)?$")
    text = pl.when(is_grouped).then(text.str.replace_all(f"[{thousands}]", "")).otherwise(text)
    if decimal == ",":
        text = pl.when(~text.str.contains(".", literal=True)).then(text.str.replace(",", ".", literal=True))
    return cells.to_frame().select(text.cast(pl.Float64, strict=False)).to_series()
