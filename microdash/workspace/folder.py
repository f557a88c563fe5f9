"""The workspace as a whole: its format, its lock, and what spans data sets and runs."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import filelock

from microdash.dataset import Setup
from microdash.errors import InputError
from microdash.io import ReadOptions
from microdash.storage.archive import FORMAT, PARTIAL
from microdash.workspace.datasets import Datasets, Entry
from microdash.workspace.files import read_json, write_json
from microdash.workspace.queue import Queue
from microdash.workspace.runs import IMPORT, PREDICT, Input, Request, Run, Runs
from microdash.workspace.uploads import Uploads

_MARK = "workspace.json"
_LOCK = "server.lock"


class Workspace:
    def __init__(self, root: Path) -> None:
        """Joins a workspace that a server has opened. A server opens it with `Workspace.serving`."""
        self.root, self.scratch = root, root / "scratch"
        self.queue = Queue(root / "queue")
        self.uploads = Uploads(root / "uploads")
        self.datasets = Datasets(root / "datasets")
        self.runs = Runs(root / "runs", self.queue)

    @classmethod
    @contextmanager
    def serving(cls, root: Path) -> Iterator["Workspace"]:
        """Create or check the folder, hold it against other servers, and queue again what was left unfinished."""
        _claim(root)
        lock = filelock.FileLock(root / _LOCK, blocking=False, thread_local=False)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise InputError(
                f"Another microdash is serving {root}. Use that one, or choose another --workspace."
            ) from None
        try:
            for folder in ("uploads", "datasets", "runs", "scratch"):
                (root / folder).mkdir(exist_ok=True)
            for leftover in [root / "queue", *root.rglob(f"*{PARTIAL}")]:
                shutil.rmtree(leftover, ignore_errors=True) if leftover.is_dir() else leftover.unlink(missing_ok=True)
            workspace = cls(root)
            runs = workspace.runs.all()
            for run in reversed(runs):
                if workspace.runs.is_wanted(run.id):
                    workspace.queue.push(run.request.track, run.id)
            workspace.uploads.remove_abandoned(_uploads_of(runs))
            yield workspace
            workspace.queue.close()
        finally:
            lock.release()

    def submit_import(self, matrix: Sequence[str], samples: str | None, genes: str | None, options: ReadOptions) -> str:
        """The data set gets the id of this run."""
        if not matrix:
            raise InputError("Choose a matrix file first.")
        names = [self.uploads.source(upload).name for upload in filter(None, [*matrix, samples, genes])]
        spec = {"matrix": matrix, "samples": samples, "genes": genes, "options": options.model_dump(), "name": names[0]}
        return self.runs.submit(Request(kind=IMPORT, spec=spec))

    def submit(self, kind: str, spec: dict[str, Any], *inputs: tuple[Entry, Setup]) -> str:
        stored = tuple(Input(data=entry.id, name=entry.name, setup=setup) for entry, setup in inputs)
        return self.runs.submit(Request(kind=kind, spec=spec, inputs=stored))

    def runs_on(self, data: str) -> list[Run]:
        return [run for run in self.runs.all() if any(source.data == data for source in run.request.inputs)]

    def delete_run(self, id: str) -> None:
        """An import takes its data set along, and the uploaded files unless another import reads them."""
        run = self.runs.get(id)
        if self.datasets.find(id):
            self.delete_dataset(id)
            return
        self.runs.remove(id)
        self.uploads.remove(_uploads_of([run]) - _uploads_of(self.runs.all()))

    def delete_dataset(self, id: str) -> None:
        for run in self.runs_on(id):
            self.delete_run(run.id)
        self.datasets.remove(id)
        if self.runs.find(id):
            self.delete_run(id)


def _uploads_of(runs: list[Run]) -> set[str]:
    specs = [run.request.spec for run in runs if run.request.kind == IMPORT]
    models = {run.request.spec["model"] for run in runs if run.request.kind == PREDICT}
    return models | {upload for spec in specs for upload in [*spec["matrix"], spec["samples"], spec["genes"]] if upload}


def _claim(root: Path) -> None:
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        mark = read_json(root / _MARK)
        if mark is None and any(not entry.name.startswith((".", _MARK, "lost+found")) for entry in root.iterdir()):
            raise InputError(
                f"{root} holds other files and is not a microdash workspace. Choose an empty or new folder."
            )
        if mark is not None and mark["format"] > FORMAT:
            raise InputError(
                f"A newer microdash wrote the workspace {root}, so it is left untouched. Upgrade to open it."
            )
        root.chmod(0o700)
        if mark is None or mark["format"] < FORMAT:  # older files are read as they are, but new ones will join them
            write_json(root / _MARK, {"format": FORMAT})
    except OSError as error:
        raise InputError(f"{root} cannot be the workspace: {error.strerror}.") from None
