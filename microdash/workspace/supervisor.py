"""Keep a worker alive for each track."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import microdash
from microdash.workspace.folder import Workspace
from microdash.workspace.queue import TRACKS, Track
from microdash.workspace.worker import STEPPED_ASIDE

MOST_DEATHS = 4
START_SECONDS = 240  # many times what compiling takes
_ADVICE = "Look at the server's terminal for the cause, and restart microdash. Stored work is safe."
_KEEPS_DYING = f"The process that does the computing fails as it starts. {_ADVICE}"
_HANGS = f"The process that does the computing has not become ready in {START_SECONDS // 60} minutes. {_ADVICE}"
_GAVE_UP = (
    f"The worker died {MOST_DEATHS} times at the same point of this run, most likely for lack of memory. Ask for less."
)


class Supervisor:
    def __init__(self, workspace: Workspace, scheduler: str | None) -> None:
        self.workspace, self.scheduler = workspace, scheduler
        self.workers: dict[Track, subprocess.Popen[bytes]] = {}
        self._deaths: Counter[tuple[str, float]] = Counter()
        self._started: dict[Track, float] = {}
        self._false_starts: Counter[Track] = Counter()

    def tend(self) -> None:
        queue = self.workspace.queue
        for track in TRACKS:
            if (worker := self.workers.get(track)) and worker.poll() is not None:
                del self.workers[track]
                self._false_starts[track] += not queue.read(f"ready {track}")
                queue.post(f"ready {track}", False)
                if worker.returncode != STEPPED_ASIDE:
                    self._blame(track)
            waited = time.monotonic() - self._started[track] if track in self._started else 0
            # The long track waits for the quick one, which compiles the kernels.
            is_due = track != "long" or queue.read("ready quick") or queue.head(track)
            if track not in self.workers and is_due and waited >= min(self._false_starts[track], 10):
                self.workers[track], self._started[track], waited = self._start(track), time.monotonic(), 0
            if is_ready := queue.read(f"ready {track}"):
                self._false_starts[track] = 0
            trouble = _KEEPS_DYING if self._false_starts[track] > 1 else _HANGS if waited > START_SECONDS else None
            if (trouble := None if is_ready else trouble) != queue.read(f"trouble {track}"):
                queue.post(f"trouble {track}", trouble)

    def _blame(self, track: Track) -> None:
        queue = self.workspace.queue
        if (run := queue.head(track)) and (progress := queue.read(f"progress {run}")):
            queue.post(f"progress {run}", None)  # a worker that dies while starting has not touched the run
            self._deaths[run, progress[0]] += 1
            if self._deaths[run, progress[0]] == MOST_DEATHS:
                del self._deaths[run, progress[0]]
                self.workspace.runs.end(run, "failed", _GAVE_UP)

    def _start(self, track: Track) -> subprocess.Popen[bytes]:
        # A fresh interpreter, because forking while another thread is inside BLAS hangs.
        command = [
            sys.executable,
            "-P",
            "-m",
            "microdash.workspace.worker",
            str(self.workspace.root),
            track,
            self.scheduler or "",
            str(os.getpid()),
        ]
        paths = [str(Path(microdash.__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, env=environment, start_new_session=True)

    def stop(self) -> None:
        for worker in self.workers.values():
            worker.kill()
            worker.wait()


@contextmanager
def supervised(workspace: Workspace, scheduler: str | None = None) -> Iterator[Supervisor]:
    supervisor, stopping = Supervisor(workspace, scheduler), threading.Event()

    def keep_tending() -> None:
        while not stopping.wait(0.1):
            try:
                supervisor.tend()
            except Exception:
                logging.exception("Could not tend the workers")

    supervisor.tend()
    thread = threading.Thread(target=keep_tending, daemon=True)
    thread.start()
    try:
        yield supervisor
    finally:
        stopping.set()
        thread.join()
        supervisor.stop()
