"""A data set as it was read, made ready for study: with the class, patient and batch columns proposed."""

from typing import Any

from microdash import io
from microdash.dataset import Dataset
from microdash.io import ReadOptions
from microdash.studies.cohort.columns import with_proposals
from microdash.studies.cohort.in_ids import with_columns_from_ids
from microdash.studies.framework.options import as_arguments


def ready(data: Dataset, options: ReadOptions) -> Dataset:
    arguments = [*data.reading.arguments, *as_arguments(options)]
    return with_proposals(with_columns_from_ids(data)).named(data.name, arguments)


def read_ready(matrix: Any, samples: Any, genes: Any, **options: Any) -> Dataset:
    return ready(io.read(matrix, samples, genes, **options), ReadOptions(**options))
