"""Tell a file's layout from its content, and hand it to that layout's module."""

from microdash.errors import InputError
from microdash.io.joining.matrix import FileContext, Matrix
from microdash.io.joining.sample_sheet import Sheet
from microdash.io.layouts import cls, cluster, counts, excel, gct, geo, h5ad, plain, res
from microdash.io.options import Source
from microdash.io.text.decoding import decoded, split_lines, unpacked
from microdash.io.text.rows import Row, find_delimiter, split_rows
from microdash.io.text.table import TextTable

# Each returns None for a file that is not its own.
READERS = (geo.read, gct.read, res.read, cluster.read, counts.read)


def read_matrix(source: Source, context: FileContext) -> Matrix:
    content = unpacked(source)
    notes: list[str] = []
    if content.startswith(h5ad.SIGNATURE):
        return h5ad.read(content)
    if content.startswith(excel.SIGNATURES):
        rows, notes = excel.matrix_rows(content, context.options.sheet)
    else:
        # Each step frees the one before it, as a file may take a large part of the memory.
        text = decoded(content)
        del content
        lines = split_lines(text)
        del text
        delimiter = find_delimiter(lines)
        rows, context = _some(split_rows(lines, delimiter)), context._replace(semicolons=delimiter == ";")
        del lines
    if cls.is_cls(rows):
        raise InputError("It is a CLS file, which holds labels and no values. Give it as the sample sheet.")
    matrix = next(filter(None, (read(rows, context) for read in READERS)), None) or plain.read(rows, context)
    matrix.notes += notes
    return matrix


def read_labels(source: Source) -> list[Sheet] | cls.Classes:
    worksheets = _worksheets(source)
    if cls.is_cls(worksheets[0]):
        return cls.read(worksheets[0])
    if geo.is_series(worksheets[0]):
        return [Sheet.of_frame(geo.sample_annotation(worksheets[0]))]
    return [Sheet.of_table(TextTable.find(rows)) for rows in worksheets]


def read_gene_table(source: Source) -> TextTable:
    return TextTable.find(_worksheets(source)[0])


def _worksheets(source: Source) -> list[list[Row]]:
    content = unpacked(source)
    if content.startswith(excel.SIGNATURES):
        return list(excel.worksheets(content).values())
    lines = split_lines(decoded(content))
    return [_some(split_rows(lines, find_delimiter(lines)))]


def _some(rows: list[Row]) -> list[Row]:
    if not rows:
        raise InputError("The file is empty.")
    return rows
