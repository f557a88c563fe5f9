"""Files to a data set that is ready for study: read, with the class, patient and batch columns proposed."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from microdash import io
from microdash.dataset import Dataset
from microdash.io import ReadOptions
from microdash.studies.cohort.columns import with_proposals
from microdash.studies.framework.options import as_arguments

File = str | os.PathLike[str]


def ready(
    data: Dataset, matrix: Sequence[str], samples: str | None, genes: str | None, options: ReadOptions
) -> Dataset:
    """The names are those of the files that `data` was read from, for the command that repeats a result."""
    arguments = [f"./{name}" if name.startswith("-") else name for name in matrix]
    arguments += [f"--{flag}={name}" for flag, name in (("samples", samples), ("gene-table", genes)) if name]
    return with_proposals(data).named(data.name, [*arguments, *as_arguments(options)])


def read_ready(
    matrix: File | Sequence[File], samples: File | pd.DataFrame | None, genes: File | None, **options: Any
) -> Dataset:
    data = io.read(matrix, samples, genes, **options)
    files = [matrix] if isinstance(matrix, str | os.PathLike) else matrix
    sheet, table = (Path(file).name if isinstance(file, str | os.PathLike) else None for file in (samples, genes))
    return ready(data, [Path(file).name for file in files], sheet, table, ReadOptions(**options))
