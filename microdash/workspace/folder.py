"""The workspace as a whole: its format, its lock, and what spans data sets and runs."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock

from microdash.dataset import Setup
from microdash.errors import InputError
from microdash.io import ReadOptions
from microdash.storage.archive import FORMAT, PARTIAL
from microdash.studies.framework.result import ANALYSE
from microdash.workspace.datasets import Datasets, Entry
from microdash.workspace.files import Damaged, new_id, read_json, write_json
from microdash.workspace.queue import Queue
from microdash.workspace.results import Results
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
        self.results = Results(self.runs, self.datasets)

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
            if not workspace.runs.damaged():  # one of those may be the import that the files belong to
                workspace.uploads.remove_abandoned(_uploads_of(runs))
            with closing(workspace.queue):
                yield workspace
        finally:
            lock.release()

    def token(self, renew: bool = False) -> str:
        """For access to the server. It lasts until it is renewed, so that links and open tabs outlive a restart."""
        with suppress(Damaged):
            if not renew and (token := read_json(self.root / "token.json")):
                return str(token)
        write_json(self.root / "token.json", token := secrets.token_urlsafe(24))
        return token

    def submit_import(
        self, matrix: Sequence[str], samples: str | None, genes: str | None, options: ReadOptions, into: str = ""
    ) -> str:
        """The data set gets the id of this run, unless it is to replace the data set `into`."""
        if not matrix:
            raise InputError("Choose a matrix file first.")
        spec = {"matrix": matrix, "samples": samples, "genes": genes, "options": options.model_dump()}
        spec |= {"name": self.uploads.title(matrix)}
        spec |= {"into": into, "attempt": new_id()} if into else {}
        return self.runs.submit(Request(kind=IMPORT, spec=spec))

    def submit(self, kind: str, spec: dict[str, Any], *inputs: tuple[Entry, Setup]) -> str:
        return self.runs.submit(request_for(kind, spec, *inputs))

    def submit_summary(self, spec: dict[str, Any], parts: dict[str, dict[str, Any]], data: tuple[Entry, Setup]) -> str:
        """Queues its parts, which are specs by kind, and then itself."""
        ids = {kind: self.submit(kind, own, data) for kind, own in parts.items()}
        run = self.submit(ANALYSE, spec | {"parts": ids}, data)
        # It must not outlive a part that is redone.
        if self.runs.is_done(run) and any(map(self.runs.is_wanted, ids.values())):
            self.runs.redo(run)
        return run

    def ensure(self, kind: str, spec: dict[str, Any], *inputs: tuple[Entry, Setup]) -> str:
        """As `submit`, but a run that exists is left as it is, even if it failed."""
        request = request_for(kind, spec, *inputs)
        return request.id if self.runs.find(request.id) else self.runs.submit(request)

    def runs_on(self, data: str) -> list[Run]:
        return [run for run in self.runs.all() if any(source.data == data for source in run.request.inputs)]

    def imports_of(self, data: str) -> list[Run]:
        """Newest first."""
        return [run for run in self.runs.all() if run.request.kind == IMPORT and data_read_by(run) == data]

    def delete_run(self, id: str) -> None:
        """Its uploaded files go too, unless another run reads them."""
        run = self.runs.find(id)
        self.runs.remove(id)
        self.uploads.remove(_uploads_of([run] if run else []) - _uploads_of(self.runs.all()))

    def delete_dataset(self, id: str) -> None:
        with suppress(Damaged):
            self.datasets.entry(id)
        for run in [*self.runs_on(id), *self.imports_of(id)]:
            self.delete_run(run.id)
        self.datasets.remove(id)


def request_for(kind: str, spec: dict[str, Any], *inputs: tuple[Entry, Setup]) -> Request:
    stored = (Input(data=entry.id, name=entry.name, setup=setup, version=entry.version) for entry, setup in inputs)
    return Request(kind=kind, spec=spec, inputs=tuple(stored))


def data_read_by(run: Run) -> str:
    """The id of an import's data set."""
    return run.request.spec.get("into") or run.id


def _uploads_of(runs: list[Run]) -> set[str]:
    specs = [run.request.spec for run in runs if run.request.kind == IMPORT]
    models = {run.request.spec["model"] for run in runs if run.request.kind == PREDICT}
    return models | {upload for spec in specs for upload in [*spec["matrix"], spec["samples"], spec["genes"]] if upload}


def _claim(root: Path) -> None:
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            mark = read_json(root / _MARK)
        except Damaged:
            mark = {"format": 0}  # each stored file names its format too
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
