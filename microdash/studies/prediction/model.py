"""A frozen classifier with its preparation and genes. It is saved as plain arrays, without pickle."""

import io
import warnings
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from microdash.core.classifiers import CLASSIFIERS, Rule
from microdash.core.familiarity import Familiarity, ValueRange
from microdash.core.prepare import Preparation
from microdash.core.training import Fitted
from microdash.errors import InputError
from microdash.recipe import Recipe
from microdash.storage.archive import read_archive, replacing, write_archive

MODEL_FILE = "model.npz"
HOLDS_SAMPLES = "This model holds the training samples' values for its genes. Share the file as you would share those."


@dataclass(repr=False)
class Model:
    classifier: str
    label: str
    classes: list[str]
    relabel: dict[str, str]  # the merges that made those classes
    gene_ids: list[str]  # of the prepared genes
    preparation: Preparation
    donors: np.ndarray  # for each selected gene, to fill a missing value from
    fitted: Fitted
    familiarity: Familiarity
    value_range: ValueRange
    fingerprints: np.ndarray  # of the training samples, so that they are never scored as new
    methods: str

    @property
    def genes(self) -> list[str]:
        return [self.gene_ids[gene] for gene in self.fitted.genes]

    def __repr__(self) -> str:
        return f"<Model: {CLASSIFIERS[self.classifier].title} for {self.label!r} on {len(self.fitted.genes)} genes>"

    def save(self, path: str | Path) -> None:
        if self.fitted.rule.holds_samples:
            warnings.warn(HOLDS_SAMPLES, stacklevel=2)
        with replacing(Path(path)) as file:
            file.write(self.to_bytes())

    def to_bytes(self) -> bytes:
        arrays: dict[str, np.ndarray] = {}
        file = io.BytesIO()
        write_archive(file, "model", _packed(self, arrays), arrays)
        return file.getvalue()


def load_model(source: str | Path | bytes) -> Model:
    if not isinstance(source, bytes) and not Path(source).is_file():
        raise InputError(f"There is no model file '{source}'.")
    facts, arrays = read_archive(io.BytesIO(source) if isinstance(source, bytes) else Path(source), "model")
    list(CLASSIFIERS)  # loads every kind of rule
    parts: list[type] = [Model, Preparation, Fitted, Familiarity, ValueRange, *Rule.kinds.values()]
    try:
        return _unpacked(facts, arrays, {part.__name__: part for part in parts})
    except (KeyError, TypeError):
        raise InputError("This model is damaged, or uses a classifier that this microdash lacks.") from None


def _packed(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, np.ndarray):
        key = f"array{len(arrays)}"
        arrays[key] = value
        return {"array": key}
    if isinstance(value, Recipe):
        return {"recipe": value.model_dump()}
    if hasattr(value, "__dataclass_fields__"):
        return {
            "type": type(value).__name__,
            "fields": {f.name: _packed(getattr(value, f.name), arrays) for f in fields(value)},
        }
    return {"plain": value.item() if isinstance(value, np.generic) else value}


def _unpacked(entry: dict[str, Any], arrays: dict[str, np.ndarray], types: dict[str, type]) -> Any:
    if "array" in entry:
        return arrays[entry["array"]]
    if "recipe" in entry:
        return Recipe.checked(**entry["recipe"])
    if "type" in entry:
        return types[entry["type"]](**{name: _unpacked(part, arrays, types) for name, part in entry["fields"].items()})
    return entry["plain"]
