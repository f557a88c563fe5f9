"""A warm worker: a process of its own that takes one track's runs in turn. The supervisor starts it."""

import os
import sys
import threading
import time
from pathlib import Path
from typing import cast

import psutil

from microdash.workspace.faults import explain
from microdash.workspace.folder import Workspace
from microdash.workspace.jobs import carry_out
from microdash.workspace.queue import Track

STEPPED_ASIDE = 75  # an exit code that is nobody's fault
_IDLE_SECONDS = 0.02
_SHORT_SECONDS = 2  # a run with less to go is never interrupted
_LONG_SECONDS = 60  # one with more moves to the long track
_VAST_SECONDS = 4  # that its plan of chunks takes at the very least
_PATIENCE_SECONDS = 0.5  # of a run that waits on the quick track
_TURN_SECONDS = 30
_GRACE_SECONDS = 0.5  # for a cancelled run to reach the end of a chunk


class _Cancelled(Exception):
    pass


class _GivesWay(Exception):
    pass


class Worker:
    def __init__(self, workspace: Workspace, track: Track, scheduler: str | None = None) -> None:
        self.workspace, self.track, self.scheduler = workspace, track, scheduler
        self._current: tuple[str, float] | None = None  # the run, and when it started
        self._changing_run = threading.Lock()

    def take_next(self) -> bool:
        """False if the track has nothing to do."""
        runs, queue = self.workspace.runs, self.workspace.queue
        id = queue.head(self.track)
        move_to: Track | None = None
        if id is None:
            return False
        if runs.is_wanted(id) and self.workspace.results.are_awaited_by(id):
            queue.advance(self.track, "quick")
            return any(not self.workspace.results.are_awaited_by(other) for other in queue.line(self.track))
        self._current = id, time.monotonic()
        try:
            if runs.is_wanted(id):
                self._report(0, None)
                # Only long runs are worth the trip to a cluster.
                is_long = self.track == "long" and queue.seconds_left(id) > _SHORT_SECONDS
                result = carry_out(self.workspace, runs.get(id), self.scheduler if is_long else None, self._report)
                self._report(1, 0)
                runs.finish(id, result)
        except _Cancelled:
            pass
        except _GivesWay:
            move_to = "long"
        except Exception as error:
            if runs.is_wanted(id):  # deleting a run pulls its folder away, which is no fault
                runs.drop_parts(id)
                runs.end(id, "failed", explain(error))
        with self._changing_run:
            self._current = None
            queue.advance(self.track, move_to)
        return True

    def _report(self, progress: float, seconds_left: float | None, at_least: float = 0) -> None:
        assert self._current
        (id, started), queue = self._current, self.workspace.queue
        if not self.workspace.runs.is_wanted(id):
            raise _Cancelled
        spent = time.monotonic() - started
        # The first chunks also load and prepare, and are no guide to the rest.
        left = seconds_left if seconds_left is not None and spent > 1 else max(queue.seconds_left(id), at_least / 2)
        queue.post(f"left {id}", left)
        if progress < 1 and self._gives_way(left, spent, at_least):
            raise _GivesWay
        queue.post(f"progress {id}", [progress, seconds_left])

    def _gives_way(self, left: float, spent: float, at_least: float) -> bool:
        """It then goes on later, from its last chunk."""
        if self.track != "long":
            # A vast run has few chunks for its length, and must not hold the quick track until its first one ends.
            is_long = at_least > _VAST_SECONDS or left > (_SHORT_SECONDS if self.scheduler else _LONG_SECONDS)
            return self.track == "quick" and is_long
        queue, runs = self.workspace.queue, self.workspace.runs
        waiting = [queue.seconds_left(id) for id in queue.line("long")[1:] if runs.is_wanted(id)]
        # Much shorter work goes first, and the rest take turns.
        is_due = min(spent, left) > _TURN_SECONDS
        return left > _SHORT_SECONDS and any(is_due or other < min(left / 2, _TURN_SECONDS) for other in waiting)

    def watch(self) -> None:
        """What cannot wait for the end of a chunk. A kernel cannot be interrupted, so a cancel may end the process."""
        since: dict[object, float] = {}
        while True:
            time.sleep(0.1)
            with self._changing_run:
                if (current := self._current) is None:
                    since.clear()
                    continue
                now, queue = time.monotonic(), self.workspace.queue
                if not self.workspace.runs.is_wanted(current[0]):
                    if now - since.setdefault(current, now) > _GRACE_SECONDS:
                        os._exit(STEPPED_ASIDE)
                elif self.track == "quick":
                    for id in queue.line("quick")[1:]:
                        # The long track's own run gives way to it, unless that is short too.
                        is_free = all(queue.seconds_left(other) > _SHORT_SECONDS for other in queue.line("long"))
                        is_due = now - since.setdefault(id, now) > _PATIENCE_SECONDS
                        if is_due and is_free and not self.workspace.results.are_awaited_by(id):
                            queue.hand_over("quick", id, "long")


def _end_with(server: int) -> None:
    """It polls, since a blocking read of a pipe would hang the loading of libraries on Windows."""
    try:
        process = psutil.Process(server)
        while process.is_running() and (os.name == "nt" or process.status() != psutil.STATUS_ZOMBIE):
            time.sleep(0.2)
    finally:
        os._exit(0)


def main(root: str, track: str, scheduler: str, server: str) -> None:
    threading.Thread(target=_end_with, args=[int(server)], daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(15 if track == "long" else 7)  # pages come first, and then quick runs
    workspace = Workspace(Path(root))
    worker = Worker(workspace, cast(Track, track), scheduler or None)
    if track == "import":
        from microdash.io import reader  # noqa: F401 (loaded before it is needed)
    else:
        from microdash.studies.framework.warm_up import warm_up

        warm_up()
    workspace.queue.post(f"ready {track}", True)
    threading.Thread(target=worker.watch, daemon=True).start()
    while True:
        if not worker.take_next():
            workspace.datasets.let_go()
            time.sleep(_IDLE_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
