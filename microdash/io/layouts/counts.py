"""What read counters write: featureCounts, STAR and HTSeq."""

from dataclasses import replace

import numpy as np
import pandas as pd

from microdash.io.joining.matrix import FileContext, Matrix, Place
from microdash.io.joining.sides import Layout, read_table
from microdash.io.options import ReadOptions
from microdash.io.text.headings import is_number
from microdash.io.text.rows import Row
from microdash.io.text.table import TextTable
from microdash.recipe import Hints

FEATURECOUNTS = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]
STRANDS = ["unstranded", "forward", "reverse"]
STAR_SUMMARY = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]
HTSEQ_SUMMARY = ["no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique"]


def read(rows: list[Row], context: FileContext) -> Matrix | None:
    for index, row in enumerate(rows[:2]):  # after a comment with the command
        if row.cells[:6] == FEATURECOUNTS:
            matrix = read_table(TextTable(row.cells, rows[index + 1 :]), context, Layout("featureCounts", 0, range(6)))
            return replace(matrix, hints=Hints(counts=True))
    if rows[0].first == STAR_SUMMARY[0] and rows[0].extent == 4:
        return _read_star(rows, context)
    first = rows[0].cells[: rows[0].extent]
    has_summary = rows[-1].first.lstrip("_") in HTSEQ_SUMMARY
    # With --additional-attr, names stand between the id and the count.
    if (len(first) == 2 or has_summary) and sum(map(is_number, first[1:])) == 1:
        one_count = TextTable([first[0], first[-1]], [])
        if one_count.lacks_header() and rows[-1].extent == len(first):
            return _read_htseq(rows, context, has_summary)
    return None


def _read_star(rows: list[Row], context: FileContext) -> Matrix:
    strand = context.options.strand or "unstranded"
    layout = Layout("STAR", annotation_rows=range(min(4, len(rows))), is_complete=True)
    all_strands = context._replace(options=ReadOptions(as_values=tuple(STRANDS)))
    matrix = read_table(TextTable(["gene", *STRANDS], rows), all_strands, layout)
    _, forward, reverse = np.nansum(matrix.values, axis=1)
    if not context.options.strand and max(forward, reverse) > 4 * min(forward, reverse):
        likely = "forward" if forward > reverse else "reverse"
        matrix.notes.append(f"Most reads are on the {likely} strand. If the library is stranded, set the strand.")
    matrix.notes.append(f"Used STAR's {strand} counts.")
    matrix.values = matrix.values[[STRANDS.index(strand)]]
    matrix.samples = pd.DataFrame(index=[context.sample])
    matrix.place = Place([row.number for row in rows[4:]], 0, 1 + STRANDS.index(strand))
    return replace(matrix, hints=Hints(counts=True))


def _read_htseq(rows: list[Row], context: FileContext, has_summary: bool) -> Matrix:
    between = rows[0].extent - 2
    summary = [index for index in range(len(rows))[-5:] if rows[index].first.lstrip("_") in HTSEQ_SUMMARY]
    layout = Layout("HTSeq" if has_summary else "Ids and values", 0, range(1, between + 1), summary, is_complete=True)
    matrix = read_table(TextTable(["gene", *["name"] * between, context.sample], rows), context, layout)
    matrix.samples = matrix.samples.iloc[:, :0]
    return replace(matrix, hints=Hints(counts=has_summary))
