"""Who is waiting, and how far each run has come. All of it can be rebuilt from the stored runs."""

import json
from pathlib import Path
from typing import Any, Literal

import diskcache

Track = Literal["quick", "long", "import"]
TRACKS: tuple[Track, ...] = ("quick", "long", "import")


class _TextOnly(diskcache.Disk):
    """diskcache would unpickle whatever it finds in its database."""

    def get(self, key: Any, raw: bool) -> Any:
        if not raw:
            raise ValueError("The queue holds a pickled key, which microdash never writes.")
        return key

    def fetch(self, mode: int, filename: str, value: Any, read: bool) -> Any:
        if mode != diskcache.core.MODE_RAW:
            raise ValueError("The queue holds a value other than short text, which microdash never writes.")
        return value


class Queue:
    def __init__(self, folder: Path) -> None:
        self._cache = diskcache.Cache(folder, disk=_TextOnly, eviction_policy="none", sqlite_synchronous=0)

    def push(self, track: Track, run: str) -> None:
        self._cache.push(run, prefix=track)

    def head(self, track: Track) -> str | None:
        """A run stays at the head until its worker is done with it, so a killed worker loses nothing."""
        return self._cache.peek(prefix=track)[1]

    def advance(self, track: Track, to: Track | None = None) -> None:
        with self._cache.transact():
            run = self._cache.pull(prefix=track)[1]
            self._cache.delete(f"progress {run}")
            if to and run:
                self.push(to, run)

    def has_waiting(self, track: Track) -> bool:
        return sum(key.startswith(f"{track}-") for key in self._cache) > 1

    def post(self, topic: str, content: Any) -> None:
        self._cache.set(topic, json.dumps(content))

    def read(self, topic: str) -> Any:
        return json.loads(self._cache.get(topic, "null"))

    def close(self) -> None:
        self._cache.close()
