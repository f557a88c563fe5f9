"""Whether a table's genes are in its rows or in its columns."""

from collections.abc import Iterator

from microdash import limits
from microdash.io.joining.ids import match_ids
from microdash.io.text.headings import (
    CALL_HEADING,
    CLASS_HEADING,
    DESCRIPTION_HEADING,
    GENE_HEADING,
    GENE_ID,
    SAMPLE_HEADING,
    SAMPLE_ID,
)


def find_orientation(
    corner: str, across: list[str], down: list[str], sheet_columns: list[list[str]], text_rows: int
) -> tuple[bool, str]:
    """True for genes in rows, and the reason. `across` holds the headings and `down` the row names."""
    for leaning, reason in _evidence(corner, across, down, sheet_columns, text_rows):
        if abs(leaning) >= 0.3:
            return leaning > 0, reason
    return len(down) >= len(across), "that is the longer side; check this"


def share_in_sheet(names: list[str], sheet_columns: list[list[str]]) -> float:
    # The sheet can hold next to none of so many names, and matching them all takes time.
    if not names or len(names) > min(2 * limits.MAX_SAMPLES, 10 * max(map(len, sheet_columns), default=0)):
        return 0
    return max((len(match_ids(names, column)) for column in sheet_columns), default=0) / len(names)


def _evidence(
    corner: str, across: list[str], down: list[str], sheet_columns: list[list[str]], text_rows: int
) -> Iterator[tuple[float, str]]:
    """The strongest first. A positive leaning speaks for genes in rows."""
    yield (
        share_in_sheet(across, sheet_columns) - share_in_sheet(down, sheet_columns),
        "the sample sheet's ids are on the other side",
    )
    yield GENE_ID.share(down) - GENE_ID.share(across), "those names look like gene ids"
    yield corner in GENE_HEADING, f"the ids are headed '{corner}'"
    yield SAMPLE_ID.share(across) - SAMPLE_ID.share(down), "the other side's names look like sample ids"
    yield (
        any(name in CLASS_HEADING for name in down[:20] + down[-20:])
        - any(name in CLASS_HEADING for name in across[:20] + across[-20:]),
        "the class labels run along the other side",
    )
    yield (
        any(name in CALL_HEADING or name in DESCRIPTION_HEADING for name in across[:20])
        and corner not in SAMPLE_HEADING,
        "the rows have descriptions or detection calls",
    )
    yield (len(down) > limits.MAX_SAMPLES) - (len(across) > limits.MAX_SAMPLES), "there are too many for samples"
    yield text_rows > 0, "rows of text describe the columns"
    yield -(corner in SAMPLE_HEADING), f"the ids are headed '{corner}'"
