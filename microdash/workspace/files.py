"""How the workspace names and writes its files."""

import json
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from microdash.errors import InputError
from microdash.storage.archive import PARTIAL, patiently, replacing

ID_LENGTH = 20


class NotFound(InputError):
    pass


class Damaged(InputError):
    """A stored file cannot be read. That affects its own data set or run, and nothing else."""


def is_id(text: str) -> bool:
    """Only ids that the workspace made itself ever become part of a path."""
    return re.fullmatch(f"[0-9a-f]{{{ID_LENGTH}}}", text) is not None


def new_id() -> str:
    return secrets.token_hex(ID_LENGTH // 2)


def ids_in(folder: Path) -> list[str]:
    return [entry.name for entry in folder.iterdir() if is_id(entry.name)]


def write_json(path: Path, content: Any) -> None:
    with replacing(path) as file:
        file.write(json.dumps(content, indent=1).encode())


def read_json(path: Path) -> Any:
    """None if there is no such file."""
    try:
        return json.loads(patiently(path.read_bytes))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValueError:
        raise Damaged(f"The stored file {path.name} is damaged.") from None


def _out_of_sight(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.{new_id()}{PARTIAL}")


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """A draft to fill, which then appears as `folder`, whole or not at all."""
    draft = _out_of_sight(folder)
    draft.mkdir()
    try:
        yield draft
        patiently(draft.rename, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def remove_folder(folder: Path) -> None:
    """At one stroke: what a crash leaves is no longer seen, and the next start clears it."""
    if folder.exists():
        shutil.rmtree(patiently(folder.rename, _out_of_sight(folder)), ignore_errors=True)
