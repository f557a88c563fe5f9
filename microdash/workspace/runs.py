"""Stored runs. A run is its request; the files beside that say how it ended."""

import hashlib
import hmac
import json
import os
import secrets
import shutil
import threading
import time
import zipfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

import microdash
from microdash.dataset import Setup
from microdash.errors import InputError
from microdash.settings import Settings
from microdash.storage.archive import read_archive, replacing, write_archive
from microdash.storage.migrations import current_request
from microdash.studies.framework.result import Result, load_result
from microdash.workspace.files import (
    ID_LENGTH,
    Damaged,
    NotFound,
    ids_in,
    is_id,
    new_folder,
    read_json,
    remove_folder,
    write_json,
)
from microdash.workspace.queue import Queue, Track

IMPORT, PREDICT = "import", "predict"  # like a summary, these kinds of run are no study
State = Literal["queued", "running", "done", "failed", "cancelled"]


class Input(Settings):
    """A data set as it was set up when the run was asked for."""

    data: str
    name: str
    setup: Setup
    version: str = ""  # of its values


class Request(Settings):
    kind: str
    spec: dict[str, Any]
    inputs: tuple[Input, ...] = ()
    version: str = microdash.__version__

    @property
    def id(self) -> str:
        """Equal requests are one run."""
        content = self.model_dump(mode="json", exclude={"inputs": {"__all__": {"name"}}})
        return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:ID_LENGTH]

    @property
    def track(self) -> Track:
        return "import" if self.kind == IMPORT else "quick"


class Run(NamedTuple):
    id: str
    request: Request
    asked: float  # when it was last asked for


class Status(NamedTuple):
    state: State
    progress: float = 0
    seconds_left: float | None = None
    message: str = ""

    @property
    def is_open(self) -> bool:
        return self.state in ("queued", "running")


_DAMAGED = Status("failed", message="The stored result is damaged. Try again to make it anew.")


class Runs:
    def __init__(self, folder: Path, queue: Queue) -> None:
        self.folder, self.queue = folder, queue
        self._submitting = threading.Lock()
        self._request = lru_cache(10_000)(self._read_request)
        self._result = lru_cache(8)(lambda id: load_result(self.folder / id / "result.npz"))

    def _read_request(self, id: str, written: float) -> Request:
        try:
            return Request(**current_request(read_json(self.folder / id / "request.json")))
        except (InputError, LookupError, TypeError, AttributeError):
            raise Damaged("This run's stored request is damaged. Delete it under Runs, or run it again.") from None

    def submit(self, request: Request) -> str:
        id = request.id
        with self._submitting:
            if self.find(id) is None:
                remove_folder(self.folder / id)  # if it is damaged
                with new_folder(self.folder / id) as draft:
                    write_json(draft / "request.json", request.model_dump(mode="json"))
                self._enqueue(id, request.track)
            else:
                os.utime(self.folder / id / "request.json")
                self.retry(id)
        return id

    def retry(self, id: str) -> None:
        """A run that failed or was cancelled goes on from its last chunk."""
        if self.status(id).state in ("failed", "cancelled"):
            self.redo(id)

    def redo(self, id: str) -> None:
        track = self.get(id).request.track
        for name in ("result.npz", "ending.json"):
            (self.folder / id / name).unlink(missing_ok=True)
        self._result.cache_clear()
        self.queue.post(f"ending {id}", None)
        self._enqueue(id, track)

    def _enqueue(self, id: str, track: Track) -> None:
        try:
            self.queue.push(track, id)
        except Exception:
            remove_folder(self.folder / id)  # or it would look queued and never run
            raise

    def find(self, id: str) -> Run | None:
        with suppress(InputError):
            return self.get(id)
        return None

    def get(self, id: str) -> Run:
        with suppress(FileNotFoundError, NotADirectoryError):
            if is_id(id):
                asked = (self.folder / id / "request.json").stat().st_mtime
                return Run(id, self._request(id, asked), asked)
        raise NotFound("That run is not in this workspace. It may have been deleted.")

    def all(self) -> list[Run]:
        """Newest first."""
        return sorted(filter(None, map(self.find, ids_in(self.folder))), key=lambda run: -run.asked)

    def damaged(self) -> list[str]:
        """The ids of those whose request cannot be read."""
        return [id for id in ids_in(self.folder) if self.find(id) is None and (self.folder / id).exists()]

    def status(self, id: str) -> Status:
        folder = self.folder / self.get(id).id
        if (folder / "result.npz").exists():
            return Status("done", 1) if zipfile.is_zipfile(folder / "result.npz") else _DAMAGED
        try:
            if ending := read_json(folder / "ending.json") or self.queue.read(f"ending {id}"):
                return Status(ending["state"], message=ending["message"])
        except (Damaged, LookupError, TypeError):
            return _DAMAGED
        progress = self.queue.read(f"progress {id}")
        return Status("running", *progress) if progress else Status("queued")

    def is_wanted(self, id: str) -> bool:
        try:
            return self.status(id).is_open
        except InputError:
            return False

    def is_done(self, id: str) -> bool:
        return self.find(id) is not None and self.status(id).state == "done"

    def end(self, id: str, state: State, message: str = "") -> None:
        if self.is_wanted(id):
            ending = {"state": state, "message": message, "time": time.time()}
            try:
                write_json(self.folder / id / "ending.json", ending)
            except OSError:
                # On a full disk, the queue's database has room set aside. After a restart the run is tried again.
                self.queue.post(f"ending {id}", ending)

    def result(self, id: str) -> Result:
        if self.status(id).state != "done" or self.get(id).request.kind == IMPORT:
            raise NotFound("That run has no result.")
        try:
            return self._result(id)
        except (InputError, LookupError, TypeError):
            (self.folder / id / "result.npz").write_bytes(b"")  # so that it no longer counts as done
            raise Damaged(_DAMAGED.message) from None

    def finish(self, id: str, result: Result) -> None:
        result.save(self.folder / id / "result.npz")
        self.drop_parts(id)

    def save_part(self, id: str, chunk: int, chunks: int, part: dict[str, np.ndarray]) -> None:
        folder = self.folder / id / "parts"
        folder.mkdir(exist_ok=True)
        with replacing(folder / f"{chunk}.npz", durable=False) as file:
            write_archive(file, "part", {"chunk": chunk, "plan": [microdash.__version__, chunks]}, part)

    def parts(self, id: str, chunks: int) -> dict[int, dict[str, np.ndarray]]:
        found = {}
        for path in (self.folder / id / "parts").glob("*.npz"):
            with suppress(InputError):  # cut short by a power failure: it is simply done again
                facts, arrays = read_archive(path, "part")
                if facts["plan"] == [microdash.__version__, chunks]:
                    found[facts["chunk"]] = arrays
        return found

    def drop_parts(self, id: str) -> None:
        shutil.rmtree(self.folder / id / "parts", ignore_errors=True)

    def remove(self, id: str) -> None:
        if is_id(id):
            remove_folder(self.folder / id)
        self._request.cache_clear()
        self._result.cache_clear()

    def share(self, id: str) -> None:
        self.result(id)
        if self.share_key(id) is None:
            write_json(self.folder / id / "share.json", secrets.token_urlsafe(24))

    def unshare(self, id: str) -> None:
        (self.folder / self.get(id).id / "share.json").unlink(missing_ok=True)

    def share_key(self, id: str) -> str | None:
        with suppress(Damaged):
            key = read_json(self.folder / id / "share.json") if is_id(id) else None
            return key if isinstance(key, str) and key else None
        return None

    def is_shared_with(self, id: str, key: str) -> bool:
        own = self.share_key(id)
        return own is not None and hmac.compare_digest(own.encode(), key.encode())
