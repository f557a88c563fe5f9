"""microdash's own files: JSON and plain arrays in one zip, written atomically. Nothing is ever unpickled."""

import json
import os
import secrets
import time
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, TypeVar

import numpy as np
import pandas as pd

from microdash.errors import InputError
from microdash.limits import MAX_BYTES
from microdash.storage.migrations import MIGRATIONS

T = TypeVar("T")
FORMAT = 2
PARTIAL = ".partial"


def patiently(operation: Callable[..., T], *arguments: Any) -> T:
    """Windows refuses to move a file, or its folder, during the moment that another process reads it."""
    for _ in range(100 if os.name == "nt" else 0):
        with suppress(PermissionError):
            return operation(*arguments)
        time.sleep(0.05)
    return operation(*arguments)


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole. `durable` also waits for the disk."""
    partial = path.with_name(f"{path.name}.{secrets.token_hex(4)}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        patiently(partial.replace, path)
    finally:
        partial.unlink(missing_ok=True)


def write_archive(file: IO[bytes], kind: str, facts: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    header = json.dumps({"format": FORMAT, "kind": kind, "facts": facts}).encode()
    np.savez(file, allow_pickle=False, header=np.frombuffer(header, np.uint8), **arrays)


def existing(path: object, kind: str) -> Path:
    if not isinstance(path, str | os.PathLike) or not Path(path).is_file():
        raise InputError(f"There is no {kind} file '{path}'.")
    return Path(path)


def read_archive(file: Path | IO[bytes], kind: str) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """In the current format, whichever it was written in."""
    try:
        with zipfile.ZipFile(file) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > 4 * MAX_BYTES:
                raise ValueError("too large")
            arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
            }
        header = json.loads(arrays.pop("header").tobytes())
        version, facts = header["format"], {header["kind"]: header["facts"]}[kind]
        for older in range(max(version, 1), FORMAT):
            if migrate := MIGRATIONS.get((kind, older)):
                migrate(facts, arrays)
    except (FileNotFoundError, PermissionError):
        raise
    except Exception:  # zipfile and NumPy raise a dozen kinds for a damaged file
        raise InputError(f"This file is not a microdash {kind}, or it is damaged.") from None
    if version > FORMAT:
        raise InputError(f"This {kind} was saved by a newer microdash. Upgrade to open it.")
    return facts, arrays


def pack_tables(tables: Mapping[str, pd.DataFrame]) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    """Columns become arrays; text becomes codes into a list."""
    layout: dict[str, Any] = {name: [] for name in tables}
    arrays: dict[str, np.ndarray] = {}
    for name, table in tables.items():
        for title, column in table.items():
            key = f"column{len(arrays)}"
            entry: dict[str, Any] = {"name": title, "array": key}
            if column.dtype.kind in "biuf":
                arrays[key] = column.to_numpy()
            else:
                coded = pd.Categorical(column)
                entry |= {"text": coded.categories.tolist(), "categorical": column.dtype == "category"}
                arrays[key] = coded.codes
            layout[name].append(entry)
    return layout, arrays


def unpack_tables(layout: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> dict[str, pd.DataFrame]:
    def column(entry: dict[str, Any]) -> Any:
        if "text" not in entry:
            return arrays[entry["array"]]
        coded = pd.Categorical.from_codes(arrays[entry["array"]], entry["text"])
        return coded if entry["categorical"] else np.asarray(coded, object)

    return {name: pd.DataFrame({entry["name"]: column(entry) for entry in entries}) for name, entries in layout.items()}
