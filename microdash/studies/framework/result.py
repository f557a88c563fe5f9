"""A result: named tidy tables, with the spec, data and versions that made them."""

import io
import json
import platform
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import microdash
from microdash.notebook import as_html
from microdash.storage.archive import existing, pack_tables, read_archive, replacing, unpack_tables, write_archive

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from microdash.studies.prediction.model import Model

ANALYSE = "analyse"  # the kind of a summary


@cache
def _versions() -> dict[str, str]:
    libraries = {
        name: sys.modules[name].__version__ if name in sys.modules else version(name)  # which is slow
        for name in ("numpy", "scipy", "scikit-learn", "numba", "pandas")
    }
    return {"microdash": microdash.__version__, "Python": platform.python_version(), **libraries}


@dataclass(repr=False, eq=False)
class Result(Mapping[str, pd.DataFrame]):
    """`result["summary"]` is a table. The first table is the main one."""

    kind: str
    tables: dict[str, pd.DataFrame]
    answer: str  # in a sentence or two
    methods: str  # a paragraph for a paper
    spec: dict[str, Any]
    command: str  # that repeats it
    data: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=lambda: dict(_versions()))
    model_file: bytes = b""  # a saved model, if the study trained one
    parts: dict[str, "Result"] = field(default_factory=dict)  # of a summary: the results that it rests on, by kind

    @cached_property
    def model(self) -> "Model | None":
        """The model that the study trained, if any."""
        from microdash.studies.prediction.model import load_model  # reading a result needs no numerical library

        return load_model(self.model_file) if self.model_file else None

    @property
    def basis(self) -> str:
        """The class column, its classes, and how the values were taken."""
        if not self.data:
            return ""
        classes = ", ".join(f"{name} ({size})" if size else name for name, size in self.data["classes"].items())
        values = f" Values taken as {self.data['values']}." if "values" in self.data else ""
        called = f" The samples called are those of '{self.data['called']}'." if "called" in self.data else ""
        return (f"Classes in '{self.data['label']}': {classes}." * bool(classes) + values + called).strip()

    def figures(self) -> "dict[str, Figure]":
        """Every Plotly figure of the report, by name."""
        from microdash.figures.report import figures

        return figures(self)

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.tables[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.tables)

    def __len__(self) -> int:
        return len(self.tables)

    def __repr__(self) -> str:
        return "\n".join(filter(None, [self.answer, self.basis, *self.notes, f"Tables: {', '.join(self.tables)}"]))

    def _repr_html_(self) -> str:
        more = f"Tables: {', '.join(self.tables)}. The first is below; figures() gives the plots."
        return as_html(self.answer, [self.basis, *self.notes, more], next(iter(self.tables.values()), None))

    def facts(self) -> dict[str, Any]:
        return {
            entry.name: getattr(self, entry.name)
            for entry in fields(self)
            if entry.name not in ("tables", "model_file", "parts")
        }

    def to_json(self) -> str:
        tables = {
            name: json.loads(table.to_json(orient="records", double_precision=15)) for name, table in self.items()
        }
        parts = {"parts": {kind: json.loads(part.to_json()) for kind, part in self.parts.items()}} if self.parts else {}
        return json.dumps(tables | {"about": self.facts()} | parts)

    def save(self, path: str | Path) -> None:
        """`md.load_result` reads the file."""
        with replacing(Path(path)) as file:
            file.write(self._packed())

    def _packed(self) -> bytes:
        (layout, arrays), file = pack_tables(self.tables), io.BytesIO()
        inner = {"model": self.model_file} | {f"part {kind}": part._packed() for kind, part in self.parts.items()}
        arrays |= {name: np.frombuffer(content, np.uint8) for name, content in inner.items()}
        write_archive(file, "result", self.facts() | {"tables": layout}, arrays)
        return file.getvalue()


def load_result(path: str | Path) -> Result:
    """Read a file that `Result.save` wrote, in this or an earlier release."""
    return _unpacked(existing(path, "result"))


def _unpacked(file: Path | IO[bytes]) -> Result:
    facts, arrays = read_archive(file, "result")
    tables = unpack_tables(facts.pop("tables"), arrays)
    parts = {
        name.removeprefix("part "): _unpacked(io.BytesIO(own.tobytes()))
        for name, own in arrays.items()
        if name.startswith("part ")
    }
    return Result(tables=tables, model_file=arrays["model"].tobytes(), parts=parts, **facts)
