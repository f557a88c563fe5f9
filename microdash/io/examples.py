"""The data sets that ship with microdash."""

import json
from functools import cache
from typing import Any, NamedTuple

from microdash.bundled import EXAMPLES
from microdash.dataset import Dataset
from microdash.errors import InputError
from microdash.io import read


class Example(NamedTuple):
    title: str
    source: str
    shape: list[int]
    classes: dict[str, int]
    setup: dict[str, Any]
    study: dict[str, Any]  # the comparison's settings, as in the paper where there is one
    in_paper: bool = False


@cache
def catalogue() -> dict[str, Example]:
    entries = json.loads((EXAMPLES / "examples.json").read_text("utf-8"))
    return {name: Example(**entry) for name, entry in entries.items()}


def example(name: str) -> Dataset:
    """One of leukemia, lymphoma, nci60, breast and geuvadis, with its recipe."""
    if not isinstance(name, str) or name not in catalogue():
        raise InputError(f"There is no example '{name}'. Choose from {', '.join(catalogue())}.")
    folder, entry = EXAMPLES / name, catalogue()[name]
    genes = next(folder.glob("genes.*"), None)
    data = read(folder / "expression.tsv.gz", samples=folder / "samples.tsv", genes=genes)
    return data.with_setup(**entry.setup).named(entry.title, [name])
