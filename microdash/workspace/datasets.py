"""Stored data sets, and the examples. The name and the setup can change; the values only by reading the files again."""

import gc
import os
import time
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

import filelock
import numpy as np
import pandas as pd

from microdash.dataset import Dataset, Reading, Setup
from microdash.errors import InputError
from microdash.io.examples import catalogue, example
from microdash.settings import Settings
from microdash.storage.archive import pack_tables, read_archive, replacing, unpack_tables, write_archive
from microdash.storage.migrations import current_entry
from microdash.studies.cohort.classes import class_sizes
from microdash.workspace.carrying_over import choices_in, with_choices
from microdash.workspace.files import Damaged, NotFound, ids_in, is_id, new_folder, read_json, remove_folder, write_json

_LONGEST_NAME = 120
_LARGE = 10_000_000  # values
_VALUES, _ANNOTATION, _ENTRY = "values.npy", "annotation.npz", "entry.json"
_DAMAGED = "This data set's stored files are damaged. On the Data page, read it again or delete it."


class Entry(Settings):
    id: str
    name: str
    source: str
    shape: tuple[int, int]
    classes: dict[str, int]
    setup: Setup
    created: float = 0
    renamed: bool = False
    version: str = ""  # the import that last read it again, after which the folder of its values is named
    unfit: dict[str, Any] = {}  # noqa: RUF012 (choices that the latest reading had no place for)

    @property
    def is_example(self) -> bool:
        return self.id in catalogue()

    @property
    def imported_by(self) -> str:
        return self.version or self.id


class Datasets:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._editing = filelock.FileLock(folder.parent / "datasets.lock")  # a worker edits them too
        self._as_stored = lru_cache(8)(self._load)
        # Each holds on to its prepared matrix, so few large ones are kept.
        self._small_set_up, self._large_set_up = lru_cache(6)(self._set_up), lru_cache(2)(self._set_up)
        self._loaded: set[Path] = set()

    def entries(self) -> list[Entry]:
        """The lab's own, newest first, then the examples."""
        own = filter(None, map(self.find, ids_in(self.folder)))
        return [*sorted(own, key=lambda entry: -entry.created), *filter(None, map(self.find, catalogue()))]

    def is_read_by(self, run: str) -> bool:
        """Whether this import holds the files of a data set."""
        return any(entry.imported_by == run for entry in self.entries())

    def damaged(self) -> list[str]:
        """Their ids."""
        return [
            id for id in [*ids_in(self.folder), *catalogue()] if (self.folder / id).exists() and not self._is_whole(id)
        ]

    def _is_whole(self, id: str) -> bool:
        """As far as a glance can tell."""
        if (entry := self.find(id)) is None or entry.is_example:
            return entry is not None
        values = self.folder / id / entry.version / _VALUES
        is_long_enough = values.exists() and values.stat().st_size > 8 * entry.shape[0] * entry.shape[1]
        return is_long_enough and zipfile.is_zipfile(values.with_name(_ANNOTATION))

    def find(self, id: str) -> Entry | None:
        with suppress(InputError):
            return self.entry(id)
        return None

    def entry(self, id: str) -> Entry:
        try:
            stored = read_json(self.folder / id / _ENTRY) if is_id(id) or id in catalogue() else None
            if stored is None and (bundled := catalogue().get(id)):
                stored = {"id": id, "name": bundled.title, "source": bundled.source}
                stored |= {"shape": bundled.shape, "classes": bundled.classes, "setup": bundled.setup}
            if stored is not None:
                return Entry(**current_entry(stored))
        except (InputError, LookupError, TypeError, AttributeError):
            raise Damaged(_DAMAGED) from None
        raise NotFound("That data set is not in this workspace. It may have been deleted.")

    def open(self, id: str, setup: Setup, name: str) -> Dataset:
        entry = self.entry(id)
        as_set_up = self._large_set_up if entry.shape[0] * entry.shape[1] > _LARGE else self._small_set_up
        return as_set_up(id, entry.version, setup, name)

    def add(self, id: str, data: Dataset) -> None:
        taken = {entry.name for entry in self.entries()}
        names = (data.name[: _LONGEST_NAME - 6] + f" ({number})" * (number > 1) for number in count(1))
        entry = Entry(
            id=id, name=next(name for name in names if name not in taken), created=time.time(), **_about(data)
        )
        with new_folder(self.folder / id) as draft:
            _write(draft, data)
            write_json(draft / _ENTRY, entry.model_dump(mode="json"))

    def replace(self, id: str, version: str, data: Dataset) -> None:
        """With a new reading of its files. It keeps its name and the user's choices, and changes at one stroke."""
        folder = self.folder / id
        remove_folder(folder / version)
        with new_folder(folder / version) as draft:
            _write(draft, data)
        with self._editing:
            entry = self.find(id) or Entry(id=id, name=data.name, created=time.time(), **_about(data))
            try:
                choices = choices_in(self.open(id, entry.setup, entry.name))
            except Damaged:
                choices = entry.setup.model_dump(mode="json", exclude_defaults=True)
            data, unfit = with_choices(data, choices | entry.unfit)
            self._store(entry.changed(version=version, unfit=unfit, **_about(data)))
        for older in set(ids_in(folder)) - {version}:
            remove_folder(folder / older)
        for name in (_VALUES, _ANNOTATION):
            (folder / name).unlink(missing_ok=True)
        self.let_go()

    def rename(self, id: str, name: str) -> None:
        self.entry(id)
        name = " ".join(name.split())
        if not 0 < len(name) <= _LONGEST_NAME:
            raise InputError(f"A name needs 1 to {_LONGEST_NAME} characters.")
        with self._editing:
            self._store(self.entry(id).changed(name=name, renamed=True))

    def set_up(self, id: str, **changes: Any) -> None:
        self.edit(id, lambda setup: changes)

    def edit(self, id: str, changes_to: Callable[[Setup], dict[str, Any]]) -> None:
        """The changes follow from the setup as it is stored now, so that they undo nobody else's."""
        with self._editing:
            entry = self.entry(id)
            data = self.open(id, entry.setup, entry.name).with_setup(**(changes := changes_to(entry.setup)))
            unfit = {name: choice for name, choice in entry.unfit.items() if name not in changes}
            self._store(entry.changed(setup=data.setup, classes=class_sizes(data), unfit=unfit))

    def remove(self, id: str) -> None:
        """An example only loses the changes made to it."""
        if is_id(id) or id in catalogue():
            remove_folder(self.folder / id)
            self.let_go()

    def let_go(self) -> None:
        """Of values that were deleted. While a process maps them, their disk space is not freed."""
        if not all(map(Path.exists, list(self._loaded))):
            self._loaded.clear()
            for cached in (self._as_stored, self._small_set_up, self._large_set_up):
                cached.cache_clear()
            gc.collect()

    def _store(self, entry: Entry) -> None:
        if entry.is_example:
            (self.folder / entry.id).mkdir(exist_ok=True)
        write_json(self.folder / entry.id / _ENTRY, entry.model_dump(mode="json"))

    def _set_up(self, id: str, version: str, setup: Setup, name: str) -> Dataset:
        return self._as_stored(id, version).with_setup(**dict(setup)).named(name)

    def _load(self, id: str, version: str) -> Dataset:
        if id in catalogue():
            return example(id)
        folder = self.folder / id / version
        try:
            facts, arrays = read_archive(folder / _ANNOTATION, "data set")
            tables = unpack_tables(facts["tables"], arrays)
            samples, genes = (
                pd.DataFrame(
                    tables[name].to_numpy() if tables[name].size else None, facts[f"{name}_ids"], tables[name].columns
                )
                for name in ("samples", "genes")
            )
            # Windows cannot delete a file that is mapped.
            values = np.load(folder / _VALUES, mmap_mode=None if os.name == "nt" else "r", allow_pickle=False)
            values.flags.writeable = False
            expression = pd.DataFrame(values, samples.index, genes.index, copy=False)
        except (ValueError, EOFError, FileNotFoundError):
            raise Damaged(_DAMAGED) from None
        self._loaded.add(folder / _VALUES)
        return Dataset(expression, samples, genes, reading=Reading(**facts["reading"]))


def _about(data: Dataset) -> dict[str, Any]:
    source = ", ".join(data.reading.files[:3]) + (" …" if len(data.reading.files) > 3 else "")
    return {"source": source, "shape": data.values.shape, "classes": class_sizes(data), "setup": data.setup}


def _write(folder: Path, data: Dataset) -> None:
    tables = {"samples": data.samples, "genes": data.genes}
    layout, arrays = pack_tables({name: table.reset_index(drop=True) for name, table in tables.items()})
    facts = {"tables": layout, "reading": data.reading.model_dump(mode="json")}
    facts |= {f"{name}_ids": table.index.tolist() for name, table in tables.items()}
    with replacing(folder / _VALUES) as file:
        # Not np.save, whose error on a full disk does not say so.
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(data.values))
        file.write(data.values.data)
    with replacing(folder / _ANNOTATION) as file:
        write_archive(file, "data set", facts, arrays)
