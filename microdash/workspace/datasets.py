"""Stored data sets, and the examples. Values never change; the name and the setup can."""

import threading
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from microdash.dataset import Dataset, Reading, Setup
from microdash.errors import InputError
from microdash.io.examples import catalogue, example
from microdash.settings import Settings
from microdash.storage.archive import pack_tables, read_archive, replacing, unpack_tables, write_archive
from microdash.studies.cohort.columns import category_sizes
from microdash.workspace.files import NotFound, ids_in, is_id, new_folder, read_json, remove_folder, write_json

_LONGEST_NAME = 120


class Entry(Settings):
    id: str
    name: str
    source: str
    shape: tuple[int, int]
    classes: dict[str, int]
    setup: Setup
    created: float = 0
    edited: bool = False

    @property
    def is_example(self) -> bool:
        return self.id in catalogue()


class Datasets:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._editing = threading.Lock()
        self._as_stored = lru_cache(8)(self._load)
        self._as_set_up = lru_cache(6)(self._set_up)  # each holds on to its prepared matrix

    def entries(self) -> list[Entry]:
        """The lab's own, newest first, then the examples."""
        own = filter(None, map(self.find, ids_in(self.folder)))
        return [*sorted(own, key=lambda entry: -entry.created), *map(self.entry, catalogue())]

    def find(self, id: str) -> Entry | None:
        stored = read_json(self.folder / id / "entry.json") if is_id(id) or id in catalogue() else None
        if stored is None and (bundled := catalogue().get(id)):
            stored = {"id": id, "name": bundled.title, "source": bundled.source}
            stored |= {"shape": bundled.shape, "classes": bundled.classes, "setup": bundled.setup}
        return None if stored is None else Entry(**stored)

    def entry(self, id: str) -> Entry:
        if entry := self.find(id):
            return entry
        raise NotFound("That data set is not in this workspace. It may have been deleted.")

    def open(self, id: str, setup: Setup, name: str) -> Dataset:
        self.entry(id)
        return self._as_set_up(id, setup, name)

    def add(self, id: str, data: Dataset) -> None:
        tables = {"samples": data.samples, "genes": data.genes}
        layout, arrays = pack_tables({name: table.reset_index(drop=True) for name, table in tables.items()})
        facts = {"tables": layout, "reading": data.reading.model_dump(mode="json")}
        facts |= {f"{name}_ids": table.index.tolist() for name, table in tables.items()}
        source = ", ".join(data.reading.files[:3]) + (" …" if len(data.reading.files) > 3 else "")
        entry = Entry(
            id=id,
            name=data.name,
            source=source,
            shape=data.values.shape,
            classes=_classes(data),
            setup=data.setup,
            created=time.time(),
        )
        with new_folder(self.folder / id) as draft:
            with replacing(draft / "values.npy") as file:
                # Not np.save, whose error on a full disk does not say so.
                np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(data.values))
                file.write(data.values.data)
            with replacing(draft / "annotation.npz") as file:
                write_archive(file, "data set", facts, arrays)
            write_json(draft / "entry.json", entry.model_dump(mode="json"))

    def rename(self, id: str, name: str) -> None:
        name = " ".join(name.split())
        if not 0 < len(name) <= _LONGEST_NAME:
            raise InputError(f"A name needs 1 to {_LONGEST_NAME} characters.")
        with self._editing:
            self._store(self.entry(id).changed(name=name))

    def set_up(self, id: str, **changes: Any) -> None:
        with self._editing:
            entry = self.entry(id)
            data = self.open(id, entry.setup, entry.name).with_setup(**changes)
            self._store(entry.changed(setup=data.setup, classes=_classes(data)))

    def remove(self, id: str) -> None:
        """An example only loses the changes made to it."""
        self._as_stored.cache_clear()
        self._as_set_up.cache_clear()
        remove_folder(self.folder / self.entry(id).id)

    def _store(self, entry: Entry) -> None:
        entry = entry.changed(edited=True)
        if entry.is_example:
            (self.folder / entry.id).mkdir(exist_ok=True)
        write_json(self.folder / entry.id / "entry.json", entry.model_dump(mode="json"))

    def _set_up(self, id: str, setup: Setup, name: str) -> Dataset:
        return self._as_stored(id).with_setup(**dict(setup)).named(name)

    def _load(self, id: str) -> Dataset:
        if id in catalogue():
            return example(id)
        facts, arrays = read_archive(self.folder / id / "annotation.npz", "data set")
        tables = unpack_tables(facts["tables"], arrays)
        samples, genes = (
            pd.DataFrame(
                tables[name].to_numpy() if tables[name].size else None, facts[f"{name}_ids"], tables[name].columns
            )
            for name in ("samples", "genes")
        )
        values = np.load(self.folder / id / "values.npy", mmap_mode="r", allow_pickle=False)
        expression = pd.DataFrame(values, samples.index, genes.index, copy=False)
        return Dataset(expression, samples, genes, reading=Reading(**facts["reading"]))


def _classes(data: Dataset) -> dict[str, int]:
    return category_sizes(data, data.setup.label) if data.setup.label else {}
