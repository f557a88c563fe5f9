"""One sample in several units, as Salmon, kallisto, RSEM, StringTie and the GDC write it. Counts are preferred."""

import re
from dataclasses import replace

import numpy as np

from microdash.io.joining.matrix import FileContext, Matrix
from microdash.io.joining.sides import Layout, read_table
from microdash.io.layouts.counts import STAR_SUMMARY
from microdash.io.text.headings import Words
from microdash.io.text.rows import Row
from microdash.io.text.table import TextTable
from microdash.recipe import Hints

# A program, a heading that gives it away, and its column of values.
_PROGRAMS = [
    ("Salmon", "EffectiveLength", "NumReads"),
    ("kallisto", "eff_length", "est_counts"),
    ("RSEM", "effective_length", "expected_count"),
    ("GDC", "stranded_first", "unstranded"),
    ("GDC miRNA", "reads_per_million_miRNA_mapped", "read_count"),
    ("StringTie", "Coverage", "TPM"),
]
_GDC_STRANDS = {"forward": "stranded_first", "reverse": "stranded_second"}
_IDS = ("name", "targetid", "transcriptid", "geneid", "mirnaid")
_TOTAL, _MOST_COLUMNS = Words(r"(grand )?total"), 30
_OF_THE_GENE = ["gene_id", "gene_name", "gene_type", "Gene Name"]  # the other columns differ from sample to sample


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading).lower()


def _recognised(rows: list[Row]) -> tuple[int, str, str] | None:
    """The header's place, the program, and its column of values. Someone may have added a title, or recased it."""
    for start, row in enumerate(rows[:10]):
        headings = list(map(_plain, row.cells)) if row.width <= _MOST_COLUMNS else []
        for program, mark, column in _PROGRAMS:
            if _plain(mark) in headings and set(_IDS) & set(headings) and headings.count(_plain(column)) == 1:
                return None if any("sample" in heading for heading in headings) else (start, program, column)
    return None


def read(rows: list[Row], context: FileContext) -> Matrix | None:
    if (found := _recognised(rows)) is None:
        return None
    start, program, column = found
    header, body = rows[start].cells, rows[start + 1 :]
    headings = list(map(_plain, header))
    if (stranded := _GDC_STRANDS.get(context.options.strand or "")) and _plain(stranded) in headings:
        column = stranded
    header[values := headings.index(_plain(column))] = column
    ids = next((headings.index(name) for name in _IDS if name in headings), 0)
    others = [index for index in range(len(header)) if index != values]
    ends = [*range(len(body))[:4], *range(len(body))[-1:]]
    summary = [index for index in ends if body[index].first in STAR_SUMMARY or body[index].first in _TOTAL]
    matrix = read_table(TextTable(header, body), context, Layout(program, ids, others, summary, is_complete=True))
    matrix.genes = matrix.genes.filter(_OF_THE_GENE)
    matrix.notes.append(f"Used the column '{column}'.")
    return replace(
        _loci_summed(matrix) if program == "StringTie" else matrix,
        samples=matrix.samples.iloc[:, :0].rename(index={column: context.sample}),
        hints=Hints(counts=column != "TPM"),
    )


def _loci_summed(matrix: Matrix) -> Matrix:
    """StringTie gives a gene a row for each locus at which it found it, and those differ from sample to sample."""
    if matrix.genes.index.is_unique:
        return matrix
    sums = np.bincount(matrix.genes.index.factorize()[0], matrix.values[0])[None]
    notes = [*matrix.notes, "Some genes have a row for each of several loci. Those were summed."]
    return replace(matrix, values=sums, genes=matrix.genes[~matrix.genes.index.duplicated()], notes=notes, place=None)
