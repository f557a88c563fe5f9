"""CLS: class labels in the order of the matrix's samples, without ids."""

import re
from dataclasses import dataclass

import pandas as pd

from microdash.errors import InputError, counted, listing
from microdash.io.joining.matrix import Matrix
from microdash.io.text.rows import Row
from microdash.labels import folded


@dataclass
class Classes:
    labels: list[str]

    def by_position(self, matrix: Matrix) -> pd.DataFrame:
        if not matrix.has_original_order:
            raise InputError(
                "A CLS file gives labels by position, but the samples of a CDT file, or of several files, are not in "
                "their original order. Give a sample sheet with ids instead."
            )
        if len(self.labels) != len(matrix.samples):
            raise InputError(
                f"It has {counted(len(self.labels), 'label')}, but the matrix has "
                f"{counted(len(matrix.samples), 'sample')}."
            )
        return pd.DataFrame({"class": self.labels}, index=matrix.samples.index, dtype=object)


def is_cls(rows: list[Row]) -> bool:
    counts = re.fullmatch(r"\s*\d+\s+\d+\s+1\s*", rows[0].text)
    return rows[0].first == "#numeric" or (bool(counts) and len(rows) > 1 and rows[1].text.startswith("#"))


def read(rows: list[Row]) -> Classes:
    if rows[0].first == "#numeric":
        raise InputError("This CLS file holds a continuous phenotype. Give one with classes.")
    samples, classes, _ = map(int, rows[0].text.split())
    names = rows[1].text.removeprefix("#").split()
    labels = [label for row in rows[2:] for label in row.text.split()]
    used = list(dict.fromkeys(labels))
    if (len(labels), len(names)) != (samples, classes) or len(set(map(folded, used))) > classes:
        raise InputError(
            f"It announces {counted(samples, 'sample')} in {counted(classes, 'class')}, but has "
            f"{counted(len(names), 'class name')} and {counted(len(labels), 'label')}, {len(used)} of them different."
        )
    spelled = {label: _names_for(label, names) for label in used}
    if all(len(own) == 1 for own in spelled.values()):
        return Classes([spelled[label][0] for label in labels])
    # GenePattern takes a number as the place of a name; GSEA gives out the names in order of appearance.
    if all(map(str.isdecimal, used)):
        is_clear = list(map(int, used)) in (list(range(len(used))), list(range(1, classes + 1)))
    else:
        is_clear = len(used) == classes and not any(spelled.values())
    if not is_clear:
        raise InputError(
            f"Its labels first appear in the order {listing(used)}, and programs disagree on which of "
            f"{listing(names)} each then stands for. Write the class names themselves in the third row."
        )
    name_of = dict(zip(used, names, strict=False))
    return Classes([name_of[label] for label in labels])


def _names_for(label: str, names: list[str]) -> list[str]:
    """Those that it spells, in any letter case, or else shortens or writes out."""
    own = folded(label)
    alike = [name for name in names if folded(name) == own]
    if alike or own.isdecimal():
        return [label] if label in alike else alike
    return [name for name in names if folded(name).startswith(own) or own.startswith(folded(name))]
