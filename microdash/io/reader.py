"""From files to a data set."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from microdash.dataset import Dataset, Reading
from microdash.io.options import ReadOptions, Source


def read(path: Any, samples: Any = None, genes: Any = None, **options: Any) -> Dataset:
    matrix, sheet, table = (Source(Path(file), Path(file).name) if file else None for file in (path, samples, genes))
    assert matrix
    return read_sources([matrix], sheet, table, ReadOptions.checked(**options))


def read_sources(
    matrix: Sequence[Source],
    samples: Source | None = None,
    genes: Source | None = None,
    options: ReadOptions = ReadOptions(),  # noqa: B008
) -> Dataset:
    return Dataset(
        _table(matrix[0]).replace(["NA", ""], "nan").astype(float).T,
        _table(samples) if samples else None,
        _table(genes) if genes else None,
        name=matrix[0].name.split(".")[0],
        reading=Reading(layout="Table", files=(matrix[0].name,), orientation="genes_in_rows"),
    )


def _table(source: Source) -> pd.DataFrame:
    table = pd.read_csv(
        source.path,
        sep="," if ".csv" in source.name else "\t",
        compression="gzip" if source.name.endswith(".gz") else None,
        dtype=str,
        keep_default_na=False,
    )
    return table.set_index(table.columns[0])
