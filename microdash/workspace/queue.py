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
    """A line of runs for each track. A run stays first until its worker is done, so a kill loses nothing."""

    def __init__(self, folder: Path) -> None:
        self._cache = diskcache.Cache(
            folder, disk=_TextOnly, eviction_policy="none", sqlite_synchronous=0, disk_min_file_size=2**30
        )

    def line(self, track: Track) -> list[str]:
        return self.read(track) or []

    def head(self, track: Track) -> str | None:
        return next(iter(self.line(track)), None)

    def push(self, track: Track, run: str) -> None:
        with self._cache.transact():
            self.post(track, [*self.line(track), run])

    def advance(self, track: Track, to: Track | None = None) -> None:
        """The first run leaves, perhaps for the end of a line."""
        with self._cache.transact():
            if line := self.line(track):
                self.post(track, line[1:])
                self._cache.delete(f"progress {line[0]}")
                self.push(to, line[0]) if to else self._cache.delete(f"left {line[0]}")

    def hand_over(self, track: Track, run: str, to: Track) -> None:
        """A run that is still waiting changes lines."""
        with self._cache.transact():
            if run in (line := self.line(track))[1:]:
                self.post(track, line[:1] + [other for other in line[1:] if other != run])
                self.push(to, run)

    def seconds_left(self, run: str) -> float:
        """As last estimated. A run that has not started may be done at once."""
        return self.read(f"left {run}") or 0

    def post(self, topic: str, content: Any) -> None:
        self._cache.set(topic, json.dumps(content))

    def read(self, topic: str) -> Any:
        return json.loads(self._cache.get(topic, "null"))

    def close(self) -> None:
        self._cache.close()
