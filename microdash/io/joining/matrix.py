"""What every layout is read into, and how the matrices of several files become one."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from microdash import limits
from microdash.errors import InputError, listing, numbered
from microdash.io.options import Orientation, ReadOptions
from microdash.io.text.headings import repeated
from microdash.io.text.table import TextTable
from microdash.labels import cell_text
from microdash.recipe import Hints


class FileContext(NamedTuple):
    """What is known about a file before it is read."""

    name: str
    sample: str  # what its sample is called, if it has one and does not name it
    options: ReadOptions
    sheet_columns: list[list[str]]  # of the sample sheet; one of them holds sample ids
    semicolons: bool = False

    def has_extension(self, *extensions: str) -> bool:
        return self.name.lower().removesuffix(".gz").endswith(extensions)


class Place(NamedTuple):
    """Where the values stood in a file of one sample."""

    lines: list[int]
    id_column: int
    column: int


@dataclass
class Matrix:
    layout: str
    values: np.ndarray  # samples by genes
    samples: pd.DataFrame  # annotation, indexed by id
    genes: pd.DataFrame
    orientation: Orientation | None = "genes_in_rows"
    set_aside: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    has_sample_ids: bool = True
    has_original_order: bool = True
    hints: Hints = field(default_factory=Hints)
    place: Place | None = None
    is_partial: bool = False  # other files may have more genes of its samples, as qPCR plates do
    other_tables: dict[str, TextTable] = field(default_factory=dict)  # the other worksheets of its workbook


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    text = frame.astype(object).where(frame.notna(), "").map(lambda cell: cell_text(cell).strip())
    return text.set_axis(numbered(map(str, frame.columns)), axis="columns")


def settle_repeated_samples(matrix: Matrix, is_joined: bool) -> None:
    """Repeated sample ids are an error, but for a rare slip in a file whose own labels show two different samples."""
    ids = matrix.samples.index
    if not (twice := repeated(ids)):
        return
    are_told_apart = (
        not matrix.samples.reset_index(allow_duplicates=True).duplicated().any() and not matrix.samples.empty
    )
    if is_joined or not are_told_apart or ids.duplicated().mean() > 0.02:
        raise InputError(
            f"The sample ids {listing(twice, 20)} occur more than once. Give each sample its own id, "
            "or change the orientation if those are genes."
        )
    matrix.samples.index = pd.Index(numbered(ids), dtype=object)
    matrix.notes.append(f"Samples with different annotation share the id {listing(twice)}, so a number was added.")


def combine(parts: list[Matrix], names: list[str], sample_names: list[str]) -> Matrix:
    """Stack the samples of several files, which must list the same genes."""
    first = parts[0]
    if len(parts) == 1:
        return first
    samples = pd.concat([part.samples for part in parts]).fillna("")
    first = replace(
        first,
        set_aside=[name for part in parts for name in part.set_aside],
        notes=[note for part in parts for note in part.notes],
        has_original_order=False,
        hints=first.hints.changed(
            cycles=any(part.hints.cycles for part in parts),
            background=float(np.median([part.hints.background for part in parts])),
        ),
    )
    if all(part.is_partial for part in parts):
        return _pieced_together(first, parts, samples)
    if len(samples) == len(parts) and samples.index.nunique() == 1:  # each file heads its column "count"
        samples.index = pd.Index(sample_names)
    if twice := repeated(samples.index):
        raise InputError(f"The files repeat the sample ids {listing(twice, 20)}. Give each sample once.")
    blocks = [_in_order(part, name, first.genes.index, names[0]) for part, name in zip(parts, names, strict=True)]
    return replace(first, values=np.concatenate(blocks), samples=samples)


def _pieced_together(first: Matrix, parts: list[Matrix], samples: pd.DataFrame) -> Matrix:
    samples, genes = (own[~own.index.duplicated()] for own in (samples, pd.concat(part.genes for part in parts)))
    limits.check_shape(len(samples), len(genes))
    sums, counts = np.zeros((2, len(samples), len(genes)))
    for part in parts:
        cells = np.ix_(samples.index.get_indexer(part.samples.index), genes.index.get_indexer(part.genes.index))
        sums[cells] += np.nan_to_num(part.values)
        counts[cells] += ~np.isnan(part.values)
    if twice := samples.index[(counts > 1).any(1)].tolist():
        first.notes.append(f"Several files measure the same genes of {listing(twice, 5)}. Those were averaged.")
    return replace(first, values=sums / np.where(counts, counts, np.nan), samples=samples, genes=genes.fillna(""))


def _in_order(part: Matrix, name: str, genes: pd.Index, first_name: str) -> np.ndarray:
    own = part.genes.index
    if own.equals(genes):
        return part.values
    if len(unshared := own.symmetric_difference(genes)):
        raise InputError(
            f"{name} and {first_name} list different genes: only one of them has {listing(unshared, 3)}. "
            "One may be cut off, or counted against another annotation."
        )
    if not (own.is_unique and genes.is_unique):
        raise InputError(f"{name} and {first_name} list their genes in different orders, and some ids repeat.")
    return part.values[:, own.get_indexer(genes)]
