"""What to read, and the corrections that a user can make to how it is read."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import BeforeValidator, Field

from microdash.settings import Settings

Orientation = Literal["genes_in_rows", "genes_in_columns"]
Names = Annotated[tuple[str, ...], BeforeValidator(lambda given: (given,) if isinstance(given, str) else given)]


class Source(NamedTuple):
    """A file, and the name that its user knows it by. Only the name carries meaning."""

    path: Path
    name: str


class ReadOptions(Settings):
    """None or empty means "work it out"."""

    orientation: Orientation | None = Field(
        None, title="Orientation", description="Whether each row or each column of the matrix is a gene."
    )
    set_aside: Names = Field(
        (), title="Set aside", description="Names of rows or columns that are annotation, not values."
    )
    as_values: Names = Field(
        (), title="Keep as values", description="Names of rows or columns that were set aside but are values."
    )
    decimal: Literal["point", "comma"] | None = Field(
        None, title="Decimal mark", description="With a point, 1,234 is over a thousand; with a comma, just over one."
    )
    sheet: str | None = Field(None, title="Worksheet", description="The Excel worksheet that holds the matrix.")
    gene_column: str | None = Field(
        None, title="Gene id column", description="The column of gene ids, when genes are in rows."
    )
    id_column: str | None = Field(
        None, title="Sample id column", description="The sample sheet's column of sample ids."
    )
    match: Names = Field(
        (), title="Id matches", description="Corrections to the matching of samples, each as 'matrix id=sheet id'."
    )
    strand: Literal["unstranded", "forward", "reverse"] | None = Field(
        None, title="Strand", description="Which of STAR's three count columns to use."
    )
