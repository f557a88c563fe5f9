"""One sample in several units, as Salmon, kallisto, RSEM and the GDC write it. The read counts are taken."""

from dataclasses import replace

from microdash.io.joining.matrix import FileContext, Matrix
from microdash.io.joining.sides import Layout, read_table
from microdash.io.layouts.counts import STAR_SUMMARY
from microdash.io.text.rows import Row
from microdash.io.text.table import TextTable
from microdash.recipe import Hints

# A program, a heading that gives it away, and its column of values.
_PROGRAMS = [
    ("Salmon", "EffectiveLength", "NumReads"),
    ("kallisto", "eff_length", "est_counts"),
    ("RSEM", "effective_length", "expected_count"),
    ("GDC", "stranded_first", "unstranded"),
    ("GDC", "reads_per_million_miRNA_mapped", "read_count"),
    ("StringTie", "Coverage", "TPM"),
]
_GDC_STRANDS = {"forward": "stranded_first", "reverse": "stranded_second"}
_OF_THE_GENE = ["gene_id", "gene_name", "gene_type", "Gene Name"]  # the other columns differ from sample to sample


def read(rows: list[Row], context: FileContext) -> Matrix | None:
    start = next((index for index, row in enumerate(rows[:20]) if not row.text.startswith("#")), 0)
    header, body = rows[start].cells, rows[start + 1 :]
    program, column = next(((name, own) for name, mark, own in _PROGRAMS if {mark, own} <= set(header[1:])), ("", ""))
    if not program or header.count(column) > 1 or any("sample" in heading.lower() for heading in header):
        return None
    if (stranded := _GDC_STRANDS.get(context.options.strand or "")) in header:
        column = stranded
    others = [index for index in range(len(header)) if index != header.index(column)]
    summary = [index for index, row in enumerate(body[:4]) if row.first in STAR_SUMMARY]
    matrix = read_table(TextTable(header, body), context, Layout(program, 0, others, summary, is_complete=True))
    matrix.notes.append(f"Used the column '{column}'.")
    return replace(
        matrix,
        samples=matrix.samples.iloc[:, :0].rename(index={column: context.sample}),
        genes=matrix.genes.filter(_OF_THE_GENE),
        hints=Hints(counts=column != "TPM"),
    )
