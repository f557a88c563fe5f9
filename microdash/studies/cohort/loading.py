"""Files to a data set that is ready for study: read, with the class, patient and batch columns proposed."""

from collections.abc import Sequence

from microdash.dataset import Dataset
from microdash.io import ReadOptions
from microdash.studies.cohort.columns import with_proposals
from microdash.studies.framework.options import as_arguments


def ready(
    data: Dataset, matrix: Sequence[str], samples: str | None, genes: str | None, options: ReadOptions
) -> Dataset:
    """The names are those of the files that `data` was read from, for the command that repeats a result."""
    arguments = [f"./{name}" if name.startswith("-") else name for name in matrix]
    arguments += [f"--{flag}={name}" for flag, name in (("samples", samples), ("gene-table", genes)) if name]
    return with_proposals(data).named(data.name, [*arguments, *as_arguments(options)])
