"""From files to a data set."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from microdash import limits
from microdash.dataset import Dataset, Reading
from microdash.errors import InputError
from microdash.io.joining.gene_table import join_genes, name_description, notes_on_ids
from microdash.io.joining.matrix import FileContext, Matrix, combine, settle_repeated_samples, stem
from microdash.io.joining.sample_sheet import Sheet, join
from microdash.io.layouts import read_gene_table, read_labels, read_matrix
from microdash.io.layouts.cls import Classes
from microdash.io.options import ReadOptions, Source
from microdash.io.text.decoding import check_size, reading
from microdash.io.text.headings import repeated
from microdash.labels import NO_LABEL, NULL

File = str | os.PathLike[str]
AUTOMATIC = ReadOptions()
FRAME = Source(Path(), "Sample sheet")  # stands in messages for a DataFrame


def read(
    path: File | Sequence[File], samples: File | pd.DataFrame | None = None, genes: File | None = None, **options: Any
) -> Dataset:
    """Read a matrix, or a list of files with one sample each, and join a sample sheet and a gene table to it.

    `samples` may be a DataFrame indexed by sample id. `options` are the fields of `ReadOptions`.
    """
    sources = [_source(file) for file in ([path] if isinstance(path, str | os.PathLike) else _listed(path))]
    if repeated(source.name for source in sources):  # pipelines give each sample a folder, and every file one name
        sources = [Source(file, f"{file.absolute().parent.name}/{name}") for file, name in sources]
    sheet = samples if samples is None or isinstance(samples, pd.DataFrame) else _source(samples)
    return read_sources(sources, sheet, None if genes is None else _source(genes), ReadOptions(**options))


def read_sources(
    matrix: Sequence[Source],
    samples: Source | pd.DataFrame | None = None,
    genes: Source | None = None,
    options: ReadOptions = AUTOMATIC,
) -> Dataset:
    """As `read`, for files whose paths say nothing about them."""
    labels: list[Sheet] | Classes = []
    if isinstance(samples, pd.DataFrame):
        labels = [Sheet.of_frame(samples)]
    elif samples:
        with reading(samples):
            labels = read_labels(samples)
    sheet_source = samples if isinstance(samples, Source) else FRAME
    data = _read_matrices(matrix, options, [] if isinstance(labels, Classes) else labels)

    account: dict[str, Any] = {}
    if labels:
        with reading(sheet_source):
            annotation, account = _join_labels(labels, data, options)
        data.samples = _beside(annotation, data.samples)
    if genes:
        with reading(genes):
            data.genes = _beside(join_genes(read_gene_table(genes), data.genes.index), data.genes)

    notes = [*data.notes, *account.pop("notes", []), *notes_on_ids(data.genes.index)]
    data.values.flags.writeable = False
    return Dataset(
        pd.DataFrame(data.values, index=data.samples.index, columns=data.genes.index, copy=False),
        _blank_missing(data.samples),
        _blank_missing(name_description(data.genes)),
        name=_name(matrix),
        reading=Reading(
            layout=data.layout,
            holds_counts=data.holds_counts,
            files=tuple(source.name for source in (*matrix, samples, genes) if isinstance(source, Source)),
            orientation=data.orientation,
            set_aside=tuple(dict.fromkeys(data.set_aside)),
            notes=tuple(dict.fromkeys(notes)),
            **account,
        ),
    )


def _listed(files: Any) -> list[Any]:
    return list(files) if isinstance(files, Iterable) and not isinstance(files, pd.DataFrame) else [files]


def _source(file: object) -> Source:
    if not isinstance(file, str | os.PathLike):
        raise InputError(f"Expected the path of a file, but got a value of type {type(file).__name__}.")
    path = Path(os.path.expanduser(file))  # noqa: PTH111 (Path.expanduser raises for a name such as "~$book.xlsx")
    return Source(path, path.name or str(path))


def _read_matrices(sources: Sequence[Source], options: ReadOptions, sheets: list[Sheet]) -> Matrix:
    if not sources:
        raise InputError("Give at least one file of expression values.")
    limits.check_shape(len(sources), 1)
    sheet_columns = [cells for sheet in sheets for cells in sheet.id_candidates().values()]
    parts: list[Matrix] = []
    size = samples = 0
    for source in sources:
        with reading(source):
            check_size(size := size + source.path.stat().st_size)
            part = read_matrix(source, FileContext(source.name, options, sheet_columns))
            settle_repeated_samples(part, is_joined=bool(sheets))
            limits.check_shape(samples := samples + len(part.samples), len(part.genes))
        if parts and part.genes.index.equals(parts[0].genes.index):
            part.genes = parts[0].genes  # a copy of the ids for each of a thousand files would outweigh the values
        parts.append(part)
    return combine(parts, [source.name for source in sources])


def _join_labels(
    labels: list[Sheet] | Classes, data: Matrix, options: ReadOptions
) -> tuple[pd.DataFrame, dict[str, Any]]:
    if isinstance(labels, Classes):
        return labels.by_position(data), {"notes": ["A CLS file has no ids, so its labels were joined by position."]}
    if not data.has_sample_ids:
        raise InputError("The matrix has no sample ids to join it by. Add a column of ids to the matrix.")
    return join(labels, data.samples.index.tolist(), options)


def _beside(added: pd.DataFrame, own: pd.DataFrame) -> pd.DataFrame:
    """Two tables with the same rows. The file that was added for the purpose keeps a name that both use."""
    own = own.rename(columns={name: f"{name} (matrix)" for name in own if name in added})
    return pd.concat([added.reset_index(drop=True), own.reset_index(drop=True)], axis="columns").set_axis(own.index)


def _blank_missing(annotation: pd.DataFrame) -> pd.DataFrame:
    return annotation.map(lambda cell: "" if cell.lower() in NO_LABEL - {NULL} else cell)


def _name(sources: Sequence[Source]) -> str:
    first = stem(sources[0].name)
    return first if len(sources) == 1 else f"{first} and {len(sources) - 1:,} more"
