"""One value a row, with its sample and its gene beside it, as qPCR machines and tidy scripts export them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl

from microdash import limits
from microdash.errors import InputError, counted, numbered
from microdash.io.joining.cycles import CYCLE_HEADING, below_detection
from microdash.io.joining.matrix import FileContext, Matrix
from microdash.io.joining.orientation import find_orientation
from microdash.io.text.headings import (
    ABOUT_SAMPLES,
    CLASS_HEADING,
    GENE_HEADING,
    ROW_NUMBER_HEADING,
    SAMPLE_HEADING,
    Words,
    is_number,
)
from microdash.io.text.numbers import find_notation, parse_numbers
from microdash.io.text.rows import Row
from microdash.io.text.table import TextTable
from microdash.recipe import Hints

# For each role, its headings, the likeliest first.
_SAMPLE = [Words(r"sample ?(id|name)?"), SAMPLE_HEADING]
_GENE = [Words(r"(target|detector|assay) ?(id|name)?"), GENE_HEADING, Words(r"variable|primer|marker|analyte|name")]
_VALUE = [
    CYCLE_HEADING,
    Words(r"(mean|avg|average) c[tqp]|c[tqp] (mean|avg|average)|(d|δ|delta ?)c[tq]"),
    Words(r"(raw |read )?counts?|reads|num ?reads"),
    Words(r"values?|expr(ession)?( (value|level))?|tpm|[fr]pkm|cpm|intensity|signal|abundance|level|rq|npx|freq"),
]
_WELL = Words(r"well( position)?|pos|position|(technical )?rep(licate)?")
_TASK, _CONTROL = Words(r"task|content"), Words(r"(ntc|nrt|std|standard|(neg|pos)\w* c\w*l|blank).*")
_FOOTER = Words(r"analysis type|endogenous control|rq min/max.*|reference sample")
_NO_TEMPLATE = Words(r"ntc|nrt|water|h2o|blank")
_CONDITION = Words(r"time ?(point)?|day|visit|dose|biological set name")
_MOST_COLUMNS = 80


class _Roles(NamedTuple):
    sample: int
    gene: int
    value: int
    are_named: bool = True


def _named(header: list[str], headings: list[Words]) -> int | None:
    return next((index for words in headings for index, name in enumerate(header) if name in words), None)


def find_header(rows: list[Row]) -> tuple[int, _Roles] | None:
    """A machine writes its settings first, and perhaps other tables."""
    results = next((index for index, row in enumerate(rows) if row.text.startswith("[Results]")), 0)
    for index, row in enumerate(rows[results : results + 100], results):
        if 3 <= row.width <= _MOST_COLUMNS and not any(map(is_number, row.cells[-2:])):
            sample, gene, value = (_named(row.cells, headings) for headings in (_SAMPLE, _GENE, _VALUE))
            if sample is not None and gene is not None:
                numeric = _numeric_columns(row.cells, rows[index + 1 : index + 50]) - {sample, gene}
                if value is not None or len(numeric) == 1:
                    return index, _Roles(sample, gene, min(numeric) if value is None else value)
    return None


def _numeric_columns(header: list[str], rows: list[Row]) -> set[int]:
    """Those whose numbers vary and could be values."""
    columns = enumerate(zip(*(row.cells for row in rows if row.width == len(header)), strict=True))
    numeric = {index for index, cells in columns if 2 * sum(map(is_number, cells)) > len(cells) and len(set(cells)) > 1}
    return {
        index
        for index in numeric
        if not any(header[index] in own for own in (ROW_NUMBER_HEADING, ABOUT_SAMPLES, _WELL))
    }


def _three_columns(rows: list[Row]) -> tuple[int, _Roles] | None:
    """Under any headings, which leaves open which of the first two holds the genes."""
    header = rows[0].cells[: rows[0].extent]
    first = int(len(header) == 4 and header[0] in ROW_NUMBER_HEADING)
    if len(header) != first + 3 or is_number(header[-1]) or any(name in CLASS_HEADING for name in header):
        return None
    return (0, _Roles(first, first + 1, first + 2, are_named=False)) if len(rows) > 6 else None


def read(rows: list[Row], context: FileContext) -> Matrix | None:
    if context.options.gene_column or not (found := find_header(rows) or _three_columns(rows)):
        return None
    start, roles = found
    end = next((index for index in range(start + 1, len(rows)) if _ends_the_table(rows[index])), len(rows))
    header = rows[start].cells
    if end < start + 3:
        return None
    lines = pl.Series([row.text for row in rows[start + 1 : end]]).str.split_exact("\t", len(header) - 1)
    cells = lines.struct.rename_fields([str(index) for index in range(len(header))]).struct.unnest()
    cells = cells.select(pl.all().str.strip_chars()).with_columns(
        line=np.array([r.number for r in rows[start + 1 : end]])
    )
    are_cycles = any(header[roles.value] in headings for headings in _VALUE[:2])
    if not _repeats_as_a_long_table(cells, roles, are_cycles):
        return None
    notes = []
    if not roles.are_named and _genes_come_first(cells, header, roles, context):
        roles = roles._replace(sample=roles.gene, gene=roles.sample)
    notes.append(
        "One value a row: samples from '{}', genes from '{}', values from '{}'.".format(*(header[i] for i in roles[:3]))
    )
    if (short := cells.filter(pl.col(str(max(roles[:3]))).is_null())).height and _named(header, [_WELL]) is None:
        raise InputError(f"Row {short['line'][0]} has too few cells. The file may be cut off.")
    measured = _of_samples(cells.fill_null(""), header, roles)
    if skipped := len(cells) - len(measured):
        notes.append(f"Skipped {counted(skipped, 'row')}: controls, standards, omitted wells, or rows without names.")
    if measured.is_empty():
        raise InputError("No row holds a sample's value.")
    matrix = _pivoted(measured, header, roles, *_values(measured, header, roles, context, are_cycles))
    matrix.notes[:0] = notes
    return matrix


def _ends_the_table(row: Row) -> bool:
    return row.text.startswith("[") and row.extent == 1


def _repeats_as_a_long_table(cells: pl.DataFrame, roles: _Roles, are_cycles: bool) -> bool:
    sample, gene = str(roles.sample), str(roles.gene)
    samples, genes = cells[sample].n_unique(), cells[gene].n_unique()
    if roles.are_named:
        return cells.n_unique([sample, gene]) > samples or (are_cycles and cells.width > 5 and len(cells) > samples)
    is_grid = len(cells) == cells.n_unique([sample, gene]) > 0.8 * samples * genes
    return is_grid and min(samples, genes) > 1


def _genes_come_first(cells: pl.DataFrame, header: list[str], roles: _Roles, context: FileContext) -> bool:
    """As if the first column named the rows of a matrix, and the second its columns."""
    if context.options.orientation:
        return context.options.orientation == "genes_in_rows"
    if header[roles.gene] in GENE_HEADING or header[roles.gene] in SAMPLE_HEADING:
        return header[roles.gene] in SAMPLE_HEADING
    down, across = (cells[str(column)].drop_nulls().unique(maintain_order=True).to_list() for column in roles[:2])
    return find_orientation(header[roles.sample], across, down, context.sheet_columns, 0)[0]


def _of_samples(cells: pl.DataFrame, header: list[str], roles: _Roles) -> pl.DataFrame:
    kept = (pl.col(str(roles.sample)) != "") & (pl.col(str(roles.gene)) != "")
    refused = {0: _FOOTER, roles.sample: _NO_TEMPLATE}
    refused |= {index: _CONTROL for index, name in enumerate(header) if name in _TASK}
    refused |= {index: Words("true") for index, name in enumerate(header) if name.lower() == "omit"}
    for index, words in refused.items():
        kept &= ~pl.col(str(index)).is_in(
            [cell for cell in cells[str(index)].unique().head(limits.MAX_SAMPLES) if cell in words]
        )
    return cells.filter(kept)


def _values(
    cells: pl.DataFrame, header: list[str], roles: _Roles, context: FileContext, are_cycles: bool
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The numbers, a mask of those below detection, and whether they are Ct values."""
    written = cells[str(roles.value)]
    table = TextTable(["", ""], [Row(0, f"\t{cell}") for cell in written])
    numbers = parse_numbers(table, find_notation(table, context.options.decimal, context.semicolons))
    values, is_text, is_undetected = (own[:, 1] for own in (numbers.values, numbers.is_text, numbers.is_undetected))
    if is_text.any():
        at = int(is_text.argmax())
        raise InputError(
            f"Row {cells['line'][at]} holds '{written[at][:60]}' under '{header[roles.value]}', which is not a number. "
            "Correct it, or write NA if it is missing."
        )
    if np.isnan(values).all():
        raise InputError(f"Its column '{header[roles.value]}' holds no numbers.")
    # A machine leaves the Ct of a well empty when nothing was amplified.
    if header[roles.value] in CYCLE_HEADING and _named(header, [_WELL]) is not None:
        is_undetected = np.isnan(values)
    return values, is_undetected, are_cycles or bool(is_undetected.any())


def _pivoted(
    cells: pl.DataFrame,
    header: list[str],
    roles: _Roles,
    values: np.ndarray,
    is_undetected: np.ndarray,
    are_cycles: bool,
) -> Matrix:
    samples, genes = (cells[str(column)].unique(maintain_order=True) for column in roles[:2])
    limits.check_shape(len(samples), len(genes))
    row, column = (cells[ids.name].cast(pl.Enum(ids)).to_physical().to_numpy().astype(int) for ids in (samples, genes))
    cell, shape, notes = row * len(genes) + column, (len(samples), len(genes)), []

    def total(weights: np.ndarray | None) -> np.ndarray:
        return np.bincount(cell, weights, shape[0] * shape[1]).reshape(shape)

    rows, measured = total(None), total(~np.isnan(values))
    if rows.max() > 1:
        _check_replicates(cells, header, roles, are_cycles)
        notes.append(f"Replicates of a sample and gene were averaged{', over those detected' * are_cycles}.")
    if absent := int((rows == 0).sum()):
        notes.append(f"{absent:,} of the {rows.size:,} pairs of sample and gene have no row, and are missing.")
    means = total(np.where(np.isnan(values), 0, values)) / np.where(measured, measured, np.nan)
    notes += below_detection(means, (total(is_undetected) > 0) & (measured == 0))
    about = [_annotation(cells, header, roles, ids) for ids in (samples, genes)]
    return Matrix(
        "Long table",
        means,
        about[0],
        about[1],
        None,
        notes=notes,
        has_original_order=False,
        hints=Hints(cycles=are_cycles),
        is_partial=True,
    )


def _check_replicates(cells: pl.DataFrame, header: list[str], roles: _Roles, are_cycles: bool) -> None:
    pair = [str(roles.sample), str(roles.gene)]
    differing = [
        name
        for index, name in enumerate(header)
        if (name in CLASS_HEADING or name in _CONDITION)
        and index not in roles[:3]
        and cells.n_unique([*pair, str(index)]) > cells.n_unique(pair)
    ]
    if differing or not (are_cycles or _named(header, [_WELL]) is not None):
        sample, gene = cells.select(pair).filter(cells.select(pair).is_duplicated()).row(0)
        raise InputError(
            f"The sample '{sample}' has several rows for '{gene}'"
            + (f", which differ in '{differing[0]}'. " if differing else ". ")
            + "Give each sample its own id or, if they are replicates to average, add a column 'replicate'."
        )


def _annotation(cells: pl.DataFrame, header: list[str], roles: _Roles, ids: pl.Series) -> pd.DataFrame:
    """The columns that have one value for each of these ids, and not the same for all."""
    firsts, names = cells.unique(ids.name, keep="first", maintain_order=True), numbered(header)
    own = [
        str(index)
        for index, name in enumerate(header)
        if name and index not in roles[:3] and firsts[str(index)].n_unique() > 1
    ]
    columns = {names[int(key)]: firsts[key].to_list() for key in own if cells.n_unique([ids.name, key]) == len(ids)}
    return pd.DataFrame(columns, pd.Index(ids.to_list(), dtype=object), dtype=object)
