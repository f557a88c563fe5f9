"""From files to a data set."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from microdash import limits
from microdash.dataset import Dataset, Reading
from microdash.errors import InputError
from microdash.io.gathering import File, gather, sample_names, stem
from microdash.io.joining.cycles import housekeeping_among
from microdash.io.joining.gene_table import join_genes, name_description, notes_on_ids
from microdash.io.joining.matrix import FileContext, Matrix, combine, settle_repeated_samples
from microdash.io.joining.sample_sheet import Sheet, holds_values, join, lists_samples
from microdash.io.layouts import read_gene_table, read_labels, read_matrix
from microdash.io.layouts.cls import Classes
from microdash.io.options import ReadOptions, Source
from microdash.io.siblings import Siblings
from microdash.io.text.decoding import check_size, reading
from microdash.io.text.headings import GENE_HEADING, repeated
from microdash.labels import NO_LABEL, NULL

Location = str | os.PathLike[str]
Progress = Callable[[float], object]  # takes the share of the files that has been read
AUTOMATIC = ReadOptions()


def read(
    path: Location | Sequence[Location],
    samples: Location | pd.DataFrame | None = None,
    genes: Location | None = None,
    **options: Any,
) -> Dataset:
    """Read a matrix, or files with one sample each, and join a sample sheet and a gene table to it.

    `samples` may be a DataFrame indexed by sample id. `options` are the fields of `ReadOptions`.
    """
    sources = [_source(file) for file in ([path] if isinstance(path, str | os.PathLike) else _listed(path))]
    # Pipelines give each sample a folder, and every file one name.
    for depth in range(2, 5):
        if repeated(source.name for source in sources) or (depth == 2 and not all(stem(own.name) for own in sources)):
            sources = [Source(own.path, "/".join(own.path.absolute().parts[1:][-depth:])) for own in sources]
    sheet = samples if samples is None or isinstance(samples, pd.DataFrame) else _source(samples)
    return read_sources(sources, sheet, None if genes is None else _source(genes), ReadOptions(**options))


def read_sources(
    matrix: Sequence[Source],
    samples: Source | pd.DataFrame | None = None,
    genes: Source | None = None,
    options: ReadOptions = AUTOMATIC,
    progress: Progress = lambda share: None,
) -> Dataset:
    """As `read`, for files whose paths say nothing about them."""
    if not matrix:
        raise InputError("Give at least one file of expression values.")
    with ExitStack() as open_archives:
        files, found_sheet, found_table, notes = gather(matrix, open_archives)
        sheet = File.of(samples) if isinstance(samples, Source) else found_sheet if samples is None else None
        labels: list[Sheet] | Classes = [Sheet.of_frame(samples)] if isinstance(samples, pd.DataFrame) else []
        if sheet:
            notes += [f"Took '{sheet.name}' as the sample sheet."] * (sheet is found_sheet)
            with reading(sheet.name):
                labels = read_labels(sheet.content())
        data = _read_matrices(files, options, [] if isinstance(labels, Classes) else labels, progress)
        if table := File.of(genes) if genes else found_table:
            notes += [f"Took '{table.name}' as the gene table."] * (table is found_table)
            with reading(table.name):
                data.genes = _beside(join_genes(read_gene_table(table.content()), data.genes.index), data.genes)
        else:
            _join_own_gene_table(data)

    with reading(sheet.name if sheet else "Sample sheet"):
        account = _join_labels(labels, data, options) if labels else _join_own_sheet(data, options)
    if data.hints.cycles:
        data.hints = data.hints.changed(references=housekeeping_among(data.genes.index))
        notes.append("These are Ct values, so lower is more.")

    notes += [*data.notes, *account.pop("notes", []), *notes_on_ids(data.genes.index)]
    given = list(dict.fromkeys(source.name.partition("/")[0] if source.in_folder else source.name for source in matrix))
    data.values.flags.writeable = False
    return Dataset(
        pd.DataFrame(data.values, index=data.samples.index, columns=data.genes.index, copy=False),
        _blank_missing(data.samples),
        _blank_missing(name_description(data.genes)),
        name=(stem(given[0]).rstrip("/") or given[0]) + f" and {len(given) - 1:,} more" * (len(given) > 1),
        reading=Reading(
            layout=data.layout,
            hints=data.hints,
            files=(*given, *(source.name for source in (samples, genes) if isinstance(source, Source))),
            orientation=data.orientation,
            set_aside=tuple(dict.fromkeys(data.set_aside)),
            notes=tuple(dict.fromkeys(notes)),
            arguments=[f"./{name}" if name.startswith("-") else name for name in given]
            + [
                f"--{flag}={own.name}"
                for flag, own in (("samples", samples), ("gene-table", genes))
                if isinstance(own, Source)
            ],
            **account,
        ),
    )


def _listed(files: Any) -> list[Any]:
    return list(files) if isinstance(files, Iterable) and not isinstance(files, pd.DataFrame) else [files]


def _source(file: object) -> Source:
    if not isinstance(file, str | os.PathLike):
        raise InputError(f"Expected the path of a file, but got a value of type {type(file).__name__}.")
    path = Path(os.path.expanduser(file))  # noqa: PTH111 (Path.expanduser raises for a name such as "~$book.xlsx")
    return Source(path, path.absolute().name or str(path))


def _read_matrices(files: list[File], options: ReadOptions, sheets: list[Sheet], progress: Progress) -> Matrix:
    limits.check_shape(len(files), 1)
    sheet_columns = [cells for sheet in sheets for cells in sheet.id_candidates().values()]
    names, parts = sample_names(files), dict[int, Matrix]()
    siblings, size, samples = None, 0, 0
    for index, file in sorted(enumerate(files), key=lambda own: own[1].offset):
        context = FileContext(file.name, names[index], options, sheet_columns)
        with reading(file.name):
            if len(files) == 1:
                part = read_matrix(file.content, context)
            else:
                content = file.content()
                check_size(size := size + (len(content) if file.was_found else file.size))
                part = (siblings and siblings.read(content, context.sample)) or read_matrix(
                    partial(bytes, content), context
                )
                siblings = siblings or Siblings(part, content, context.sample)
            settle_repeated_samples(part, is_joined=bool(sheets))
            limits.check_shape(samples := samples + len(part.samples), len(part.genes))
        if siblings and not part.is_partial and part.genes.index.equals(siblings.first.genes.index):
            # A copy of the ids for each of a thousand files would outweigh the values.
            part.genes, part.place = siblings.first.genes, siblings.first.place
        parts[index] = part
        progress(len(parts) / len(files))
    return combine([parts[index] for index in range(len(files))], [file.name for file in files], names)


def _join_labels(labels: list[Sheet] | Classes, data: Matrix, options: ReadOptions) -> dict[str, Any]:
    """Adds them to `data`, and gives an account."""
    if isinstance(labels, Classes):
        data.samples = _beside(labels.by_position(data), data.samples)
        return {"notes": ["A CLS file has no ids, so its labels were joined by position."]}
    if not data.has_sample_ids:
        raise InputError("The matrix has no sample ids to join it by. Add a column of ids to the matrix.")
    annotation, account = join(labels, data.samples.index.tolist(), options)
    data.samples = _beside(annotation, data.samples)
    return account


def _join_own_sheet(data: Matrix, options: ReadOptions) -> dict[str, Any]:
    """From the workbook's other worksheets. Nobody asked for that, so a fault in them does not stop the import."""
    tables = {name: table for name, table in data.other_tables.items() if lists_samples(table)}
    if not tables:
        return {}
    try:
        account = _join_labels([Sheet(table.as_text(), table.notes) for table in tables.values()], data, options)
    except InputError as error:
        return {"notes": [f"No other worksheet serves as the sample sheet. {error}"]}
    data.notes.append("Another worksheet is the sample sheet.")
    return account


def _join_own_gene_table(data: Matrix) -> None:
    for name, table in data.other_tables.items():
        if (
            table.header[0] in GENE_HEADING
            and not holds_values(table)
            and data.genes.index.isin(table.column(0)).mean() > 0.5
        ):
            data.genes = _beside(join_genes(table, data.genes.index), data.genes)
            data.notes.append(f"The worksheet '{name}' is the gene table.")
            return


def _beside(added: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    """Two tables with the same rows. The file that was added for the purpose keeps a name that both use."""
    own = own.rename(columns={name: f"{name} (matrix)" for name in own if name in added})
    return pd.concat([added.reset_index(drop=True), own.reset_index(drop=True)], axis="columns").set_axis(own.index)


def _blank_missing(annotation: pd.DataFrame) -> pd.DataFrame:
    nothing = NO_LABEL - {NULL}
    return annotation.map(lambda cell: "" if cell.lower().replace(" ", "") in nothing else cell)
