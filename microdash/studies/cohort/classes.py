"""The class column of a data set, and what became of its cells."""

from collections import Counter

import numpy as np

from microdash.dataset import Dataset
from microdash.errors import InputError, NoClassesError, counted, listing
from microdash.labels import find_label, positive_class, spellings
from microdash.studies.cohort.columns import class_columns


def class_column(data: Dataset, label: str | None) -> str:
    if not isinstance(data, Dataset):
        raise InputError("A study takes a data set, such as md.read(...), md.example(...) or md.Dataset(...) gives.")
    if label := label or data.setup.label:
        return label
    if likely := class_columns(data):
        raise InputError(f"Name the class column: one of {listing(likely)}.")
    raise NoClassesError(
        "No annotation column holds classes. Add a sample sheet with a column of ids and one of classes."
    )


def labelled_rows(data: Dataset, label: str) -> np.ndarray:
    return np.flatnonzero((data.column(label) != "") & ~data.samples.index.isin(data.setup.exclude))


def class_sizes(data: Dataset) -> dict[str, int]:
    """In its own class column, without the excluded samples."""
    label = data.setup.label
    return dict(Counter(sorted(data.column(label)[labelled_rows(data, label)]))) if label else {}


def classes_in(data: Dataset, label: str) -> list[str]:
    """Without preparing the matrix."""
    return sorted(set(data.column(label)[labelled_rows(data, label)]))


def label_notes(data: Dataset, label: str) -> list[str]:
    """Whatever was merged, or left without a class, without the user asking for it."""
    cells = data.samples[label]
    cells = cells[~cells.index.isin(data.setup.exclude)]
    meant, sizes = spellings(data.samples[label].tolist()), Counter(cells)
    notes = [
        f"In '{label}', '{written}' ({counted(size, 'sample')}) was taken as '{meant[written]}'."
        for written, size in sizes.items()
        if meant[written] not in ("", written.strip())
    ]
    if marks := [written for written in sizes if not meant[written]]:
        without, words = cells.index[cells.isin(marks)], [mark for mark in marks if mark.strip()]
        reason = f" {listing(words)} was taken as missing; rename it if it is a class." if words else ""
        if (horizon := data.setup.horizon) and label == horizon.column:
            reason = f" They were censored before {horizon.at:g}, or lack a time or an event."
        notes.append(
            f"Left out for lack of a class in '{label}': {counted(len(without), 'sample')} "
            f"({listing(without, 5)}).{reason}"
        )
    return notes


def positive_among(classes: list[str], sizes: list[int], given: str | None) -> int:
    name = find_label(given, classes) if given else positive_class(dict(zip(classes, sizes, strict=True)))
    if name is None:
        raise InputError(f"There is no class '{given}'. Choose from {listing(classes)}.")
    return classes.index(name)
