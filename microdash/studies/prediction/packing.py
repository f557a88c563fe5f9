"""The parts of a model as JSON and named arrays, and back. docs/architecture.md describes the form."""

from dataclasses import fields
from typing import Any

import numpy as np

from microdash.core.classifiers import CLASSIFIERS
from microdash.core.selection import CRITERIA
from microdash.core.storable import Storable
from microdash.recipe import Recipe


def packed(value: Any, arrays: dict[str, np.ndarray]) -> dict[str, Any]:
    """Arrays are added to `arrays`, and named in the JSON."""
    if isinstance(value, np.ndarray):
        key = f"array{len(arrays)}"
        arrays[key] = value
        return {"array": key}
    if isinstance(value, Recipe):
        return {"recipe": value.model_dump()}
    if isinstance(value, tuple):
        return {"parts": [packed(part, arrays) for part in value]}
    if isinstance(value, Storable):
        names = [field.name for field in fields(value) if field.compare]  # type: ignore[arg-type]
        return {"kind": value.kind, "fields": {name: packed(getattr(value, name), arrays) for name in names}}
    return {"plain": value.item() if isinstance(value, np.generic) else value}


def unpacked(entry: dict[str, Any], arrays: dict[str, np.ndarray]) -> Any:
    if "array" in entry:
        return arrays[entry["array"]]
    if "recipe" in entry:
        return Recipe(**entry["recipe"])
    if "parts" in entry:
        return tuple(unpacked(part, arrays) for part in entry["parts"])
    if "kind" in entry:
        return kinds()[entry["kind"]](**{name: unpacked(part, arrays) for name, part in entry["fields"].items()})
    return entry["plain"]


def kinds() -> dict[str, type[Storable]]:
    for registry in (CLASSIFIERS, CRITERIA):
        len(registry)  # which imports its folder, and so every kind that is defined there
    return Storable.kinds
