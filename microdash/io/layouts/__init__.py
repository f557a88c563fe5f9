"""Tell a file's layout from its content, and hand it to that layout's module."""

from collections.abc import Callable
from contextlib import suppress

from microdash.errors import InputError, listing
from microdash.io.joining.matrix import FileContext, Matrix
from microdash.io.joining.sample_sheet import Sheet, lists_samples
from microdash.io.layouts import cls, cluster, counts, excel, gct, geo, h5ad, long, plain, quantifiers, rcc, res
from microdash.io.text.decoding import decoded, split_lines
from microdash.io.text.rows import Row, find_delimiter, split_rows
from microdash.io.text.table import TextTable

# Each returns None for a file that is not its own.
READERS = (geo.read, gct.read, res.read, cluster.read, rcc.read, counts.read, quantifiers.read, long.read)


def read_matrix(load: Callable[[], bytes], context: FileContext) -> Matrix:
    content = load()
    if content.startswith(h5ad.SIGNATURE):
        return h5ad.read(content, context.options.layer)
    if content.startswith(excel.SIGNATURES):
        return _from_workbook(excel.worksheets(content), context)
    # Each step frees the one before it, as a file may take a large part of the memory.
    text = decoded(content)
    del content
    lines = split_lines(text)
    del text
    delimiter = find_delimiter(lines)
    rows = _some(split_rows(lines, delimiter))
    del lines
    return _from_rows(rows, context._replace(semicolons=delimiter == ";"))


def _from_rows(rows: list[Row], context: FileContext) -> Matrix:
    if cls.is_cls(rows):
        raise InputError("It is a CLS file, which holds labels and no values. Give it as the sample sheet.")
    return next(filter(None, (read(rows, context) for read in READERS)), None) or plain.read(rows, context)


def _from_workbook(sheets: dict[str, list[Row]], context: FileContext) -> Matrix:
    name, others = excel.values_among(sheets, context.options.sheet), dict[str, TextTable]()
    for other, rows in sheets.items():
        with suppress(InputError):  # it holds no table
            others |= {other: TextTable.find(rows)} if other != name else {}
    listed = (Sheet(table.as_text()) for table in others.values() if lists_samples(table))
    ids = context.sheet_columns or [cells for sheet in listed for cells in sheet.id_candidates().values()]
    matrix = _from_rows(sheets[name], context._replace(name=f"{context.name} {name}", sheet_columns=ids))
    matrix.notes += [f"Read the worksheet '{name}', of {listing(sheets)}."] * (len(sheets) > 1)
    # A qPCR machine's other worksheets have a row for each well, and are no sample sheet.
    matrix.other_tables = {} if matrix.hints.cycles and "Sample Setup" in others else others
    return matrix


def read_labels(content: bytes) -> list[Sheet] | cls.Classes:
    worksheets = _worksheets(content)
    if cls.is_cls(worksheets[0]):
        return cls.read(worksheets[0])
    if geo.is_series(worksheets[0]):
        return [Sheet.of_frame(geo.sample_annotation(worksheets[0]))]
    return [Sheet.of_table(TextTable.find(rows)) for rows in worksheets]


def read_gene_table(content: bytes) -> TextTable:
    return TextTable.find(_worksheets(content)[0])


def _worksheets(content: bytes) -> list[list[Row]]:
    if content.startswith(excel.SIGNATURES):
        return list(excel.worksheets(content).values())
    lines = split_lines(decoded(content))
    return [_some(split_rows(lines, find_delimiter(lines)))]


def _some(rows: list[Row]) -> list[Row]:
    if not rows:
        raise InputError("The file is empty.")
    return rows
