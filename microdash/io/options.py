"""What to read, and the corrections that a user can make to how it is read."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field

from microdash.settings import Names, Settings

Orientation = Literal["genes_in_rows", "genes_in_columns"]
# Files in a folder that never hold values. The browser reads this pattern too, and does not send them.
NOT_DATA = re.compile(
    r"(^|/)(\.[^/]|~\$|(__macosx|aux_info|logs?|libparams|[^/]*\.stat)/|(readme|licen[cs]e|manifest|md5sum|thumbs\.db"
    r"|desktop\.ini|annotations\.txt)[^/]*$)|\.(json|ya?ml|log|html?|pdf|png|md|docx?|sh|py|r|rlf|summary"
    r"|h5|bam|bai|fastq|fq|cel|idat|rds|rdata)(\.gz)?$",
    re.IGNORECASE,
)


class Source(NamedTuple):
    """A file, and the name that its user knows it by. Only the name carries meaning."""

    path: Path
    name: str
    in_folder: bool = False  # it came with a whole folder, so it may be of no use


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
    layer: str | None = Field(None, title="Layer", description="Of an h5ad file: X, raw, or the name of a layer.")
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
        None, title="Strand", description="Which of the three count columns of STAR or the GDC to use."
    )
