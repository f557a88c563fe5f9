"""Sort a table's rows and columns into genes, samples and annotation. Every delimited layout comes this way."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from microdash import limits
from microdash.errors import InputError, listing, numbered
from microdash.io.joining.annotation import coded_classes, find_id_column, find_text, position
from microdash.io.joining.clinical import about_samples
from microdash.io.joining.cycles import NAMES_CYCLES, below_detection
from microdash.io.joining.matrix import FileContext, Matrix, Place
from microdash.io.joining.orientation import find_orientation
from microdash.io.options import ReadOptions
from microdash.io.text.headings import (
    ABOUT_GENES,
    CALL_HEADING,
    DESCRIPTION_HEADING,
    is_number,
)
from microdash.io.text.numbers import Numbers, find_notation, parse_numbers, select
from microdash.io.text.table import TextTable
from microdash.recipe import Hints, could_be_cycles

NO_VALUES = "It holds no numbers to read. A matrix has a header row, a column of ids and a value in every other cell."


@dataclass(frozen=True)
class Layout:
    """What a file format fixes. All of them have genes in rows."""

    name: str
    id_column: int = 0
    annotation_columns: Collection[int] = ()
    annotation_rows: Collection[int] = ()
    is_complete: bool = False  # whatever is not listed here holds values


@dataclass
class Side:
    """The rows, or the columns, of a table."""

    kind: str
    names: list[str]
    numbers: list[int]  # as a spreadsheet would show them
    cells: Callable[[int], list[str]]
    aside: np.ndarray

    @property
    def kept(self) -> np.ndarray:
        return np.flatnonzero(~self.aside)

    def name(self, index: int) -> str:
        return self.names[index] or f"{self.kind} {self.numbers[index]}"

    def set_aside(self, is_annotation: Callable[[str], bool]) -> None:
        self.aside |= [is_annotation(name) for name in self.names]


def read_table(table: TextTable, context: FileContext, layout: Layout | None = None) -> Matrix:
    options, notes = context.options, list(table.notes)
    numbers = _numbers(table, context)
    text_rows, text_columns = _annotation(numbers, layout)
    if options.gene_column:
        id_column: int | None = position(options.gene_column, table.header)
    else:
        id_column = layout.id_column if layout else find_id_column(table, numbers, text_columns, context.sheet_columns)
        if id_column is not None and table.header[id_column] in options.as_values:
            id_column = None
    rows, columns = _sides(table, id_column, text_rows, text_columns)

    if options.orientation or layout or options.gene_column:
        genes_in_rows = options.orientation != "genes_in_columns"
    else:
        corner = "" if id_column is None else table.header[id_column]
        across = [name for index, name in enumerate(table.header) if name and index != id_column]
        genes_in_rows, reason = find_orientation(corner, across, rows.names, context.sheet_columns, text_rows.sum())
        if genes_in_rows and id_column is None:
            raise InputError("No column holds gene ids. Add one, or set the orientation if the rows are samples.")
        notes.append(f"Genes are taken to be in {'rows' if genes_in_rows else 'columns'}, because {reason}.")
    genes, samples = (rows, columns) if genes_in_rows else (columns, rows)

    if not (layout and layout.is_complete):
        _set_aside_numeric(genes, samples, numbers.values if genes_in_rows else numbers.values.T)
    _correct(rows, columns, id_column, options)
    _check_cells(table, numbers, rows, columns)
    _set_aside_empty(samples, numbers.is_number.T if genes_in_rows else numbers.is_number, genes, options)
    if not len(genes.kept) or not len(samples.kept):
        raise InputError(NO_VALUES)
    limits.check_shape(len(samples.kept), len(genes.kept))

    has_sample_ids = genes_in_rows or id_column is not None
    notes += _check_ids(genes, samples, has_sample_ids)
    about = {side.kind: _described(side, id_column) for side in (rows, columns)}
    values, are_cycles = select(numbers.values, rows.kept, columns.kept, genes_in_rows), False
    if numbers.is_undetected.any():
        is_undetected = select(numbers.is_undetected, rows.kept, columns.kept, genes_in_rows) > 0
        notes, are_cycles = notes + below_detection(values, is_undetected), bool(is_undetected.any())
    if not layout and (context.name in NAMES_CYCLES or table.header[0] in NAMES_CYCLES):
        are_cycles = could_be_cycles(values)
    place = None
    if genes_in_rows and len(values) == 1 and id_column is not None:
        place = Place([rows.numbers[index] for index in rows.kept], id_column, int(columns.kept[0]))
    return Matrix(
        layout.name if layout else "Table",
        values,
        samples=_frame(samples, about[genes.kind]),
        genes=_frame(genes, about[samples.kind]),
        orientation="genes_in_rows" if genes_in_rows else "genes_in_columns",
        set_aside=[*about["column"], *about["row"], *(name for name in table.header if name in CALL_HEADING)],
        notes=notes,
        has_sample_ids=has_sample_ids,
        hints=Hints(cycles=are_cycles),
        place=place,
    )


def _numbers(table: TextTable, context: FileContext) -> Numbers:
    if not table.rows:
        raise InputError("It has a header but no rows of values. The file may be cut off.")
    # Too many samples on either reading, with room for annotation: refuse before the work starts.
    limits.check_shape(min(len(table.rows), len(table.header) // 2) - 100, 1)
    return parse_numbers(table, find_notation(table, context.options.decimal, context.semicolons))


def _annotation(numbers: Numbers, layout: Layout | None) -> tuple[np.ndarray, np.ndarray]:
    if layout and layout.is_complete:
        rows, columns = (np.zeros(length, dtype=bool) for length in numbers.values.shape)
    else:
        rows, columns = find_text(numbers)
    if layout:
        rows[list(layout.annotation_rows)] = True
        columns[[layout.id_column, *layout.annotation_columns]] = True
    return rows, columns


def _sides(
    table: TextTable, id_column: int | None, text_rows: np.ndarray, text_columns: np.ndarray
) -> tuple[Side, Side]:
    ids = [""] * len(table.rows) if id_column is None else table.column(id_column)
    rows = Side("row", ids, [row.number for row in table.rows], lambda index: table.rows[index].cells, text_rows)
    columns = Side("column", table.header, list(range(1, len(table.header) + 1)), table.column, text_columns)
    if id_column is not None:
        columns.aside[id_column] = True
        # Values follow the ids, unless those come last. What stands before them is row numbers or other ids.
        columns.aside[:id_column] |= not columns.aside[id_column:].all()
    return rows, columns


def _set_aside_numeric(genes: Side, samples: Side, by_gene: np.ndarray) -> None:
    samples.set_aside(lambda name: name in ABOUT_GENES or name in CALL_HEADING or name in DESCRIPTION_HEADING)
    genes.aside = about_samples(genes.names, genes.aside, by_gene, samples.kept)
    genes.aside[coded_classes(by_gene, genes.kept, samples.kept)] = True
    if not genes.names[-1] and not np.isnan(by_gene[-1]).all():  # a spreadsheet's row of sums often has no name
        sums = np.nansum(by_gene[np.ix_(genes.kept[:-1], samples.kept)], axis=0)
        genes.aside[-1] |= np.allclose(by_gene[-1, samples.kept], sums, rtol=1e-3)


def _correct(rows: Side, columns: Side, id_column: int | None, options: ReadOptions) -> None:
    for names, is_aside in ((options.set_aside, True), (options.as_values, False)):
        unknown = set(names)
        for side in (rows, columns) if names else ():
            for index in range(len(side.names)):
                if side.name(index) in names:
                    side.aside[index] = is_aside
                    unknown.discard(side.name(index))
        if unknown:
            raise InputError(f"There is no row or column {listing(sorted(unknown))} to set aside or keep.")
    if id_column is not None:
        columns.aside[id_column] = True


def _check_cells(table: TextTable, numbers: Numbers, rows: Side, columns: Side) -> None:
    # Rows may leave out empty annotation at their end, but no values.
    needed = np.flatnonzero(numbers.is_number.any(axis=0) & ~columns.aside).max(initial=-1) + 1
    for index, width in table.short.items():
        if width < needed and not rows.aside[index]:
            raise table.short_row_error(index)
    bad = numbers.is_text & ~columns.aside
    bad[rows.aside] = False
    if total := int(np.count_nonzero(bad)):
        row, column = divmod(int(bad.argmax()), bad.shape[1])
        text = table.rows[row].cells[column]
        advice = (
            "If it is one, set the decimal mark."
            if is_number(text)
            else "Correct it, write NA if it is missing, or set the row or column aside if it is annotation."
        )
        raise InputError(
            f"Row {rows.numbers[row]} ('{rows.name(row)}'), column {column + 1} ('{columns.name(column)}') holds "
            f"'{text[:60]}', which is not a number. {advice}" + (f" {total:,} cells are like this." * (total > 1))
        )


def _set_aside_empty(samples: Side, is_number: np.ndarray, genes: Side, options: ReadOptions) -> None:
    """Samples without any value, and spacers: rows and columns with neither a name nor a value."""
    genes.aside |= ~is_number.any(axis=0) & np.array([not name for name in genes.names])
    is_wanted = np.array([name in options.as_values for name in samples.names])
    samples.aside |= ~is_number.any(axis=1, where=~genes.aside) & ~is_wanted


def _check_ids(genes: Side, samples: Side, has_sample_ids: bool) -> list[str]:
    if not has_sample_ids:
        samples.names = [f"row{number}" for number in np.cumsum(~samples.aside)]
        return ["The samples have no ids, so they are numbered in order."]
    if unnamed := [samples.numbers[index] for index in samples.kept if not samples.names[index]]:
        raise InputError(
            f"{samples.kind.title()} {unnamed[0]} has values but no sample id. Give it one, remove it, "
            "or change the orientation if it is a gene."
        )
    if unnamed := [index for index in genes.kept if not genes.names[index]]:
        return [f"Genes without an id are named after their {genes.kind}: {listing(map(genes.name, unnamed), 3)}."]
    return []


def _described(side: Side, id_column: int | None) -> dict[str, list[str]]:
    """The cells of the rows or columns that were set aside, by name. Detection calls and spacers are dropped."""
    found = []
    for index in np.flatnonzero(side.aside).tolist():
        if side.kind == "column" and (index == id_column or side.names[index] in CALL_HEADING):
            continue
        cells = side.cells(index)
        if side.names[index] or any(cells):
            found.append((side.name(index), cells))
    return dict(zip(numbered(name for name, _ in found), (cells for _, cells in found), strict=True))


def _frame(side: Side, annotation: dict[str, list[str]]) -> pd.DataFrame:
    ids = pd.Index([side.name(index) for index in range(len(side.names))], dtype=object)
    return pd.DataFrame(annotation, index=ids, dtype=object).iloc[side.kept]
