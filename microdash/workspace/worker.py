"""A warm worker: a process of its own that takes one track's runs in turn. The supervisor starts it."""

import os
import sys
import threading
import time
from pathlib import Path
from typing import cast

from microdash.workspace.faults import explain
from microdash.workspace.folder import Workspace
from microdash.workspace.jobs import carry_out
from microdash.workspace.queue import Track

STEPPED_ASIDE = 75  # an exit code that is nobody's fault
_IDLE_SECONDS = 0.02
_QUICK_SECONDS = 2  # a run with longer to go moves to the long track, once it has had this long to show it
_HOGGING_SECONDS = 6
_TURN_SECONDS = 30
_GRACE_SECONDS = 0.5  # for a cancelled run to reach the end of a chunk


class _Cancelled(Exception):
    pass


class _TooLong(Exception):
    pass


class Worker:
    def __init__(self, workspace: Workspace, track: Track, scheduler: str | None = None) -> None:
        self.workspace, self.track, self.scheduler = workspace, track, scheduler
        self._current: tuple[str, float] | None = None  # the run, and when it started
        self._changing_run = threading.Lock()

    def take_next(self) -> bool:
        """False if the track is empty."""
        runs, queue = self.workspace.runs, self.workspace.queue
        id = queue.head(self.track)
        move_to: Track | None = None
        if id is None:
            return False
        self._current = id, time.monotonic()
        try:
            if runs.is_wanted(id):
                self._report(0, None)
                result = carry_out(self.workspace, runs.get(id), self.scheduler, self._report)
                self._report(1, 0)
                runs.finish(id, result)
        except _Cancelled:
            pass
        except _TooLong:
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
        id, started = self._current
        if not self.workspace.runs.is_wanted(id):
            raise _Cancelled
        spent = time.monotonic() - started
        if self.track == "quick" and max(min(spent, seconds_left or 0), at_least / 2) > _QUICK_SECONDS:
            raise _TooLong
        # Long runs take turns, each going on from its last chunk.
        if (
            self.track == "long"
            and min(spent, seconds_left or 0) > _TURN_SECONDS
            and self.workspace.queue.has_waiting("long")
        ):
            raise _TooLong
        self.workspace.queue.post(f"progress {id}", [progress, seconds_left])

    def watch(self) -> None:
        """A kernel cannot be interrupted, so the process ends when a cancelled or slow run is stuck inside a chunk."""
        cancelled_at: dict[tuple[str, float], float] = {}
        while True:
            time.sleep(0.1)
            with self._changing_run:
                if (current := self._current) is None:
                    continue
                now = time.monotonic()
                if self.workspace.runs.is_wanted(current[0]):
                    if (
                        self.track == "quick"
                        and now - current[1] > _HOGGING_SECONDS
                        and self.workspace.queue.has_waiting("quick")
                    ):
                        self.workspace.queue.advance("quick", "long")
                        os._exit(STEPPED_ASIDE)
                elif now - cancelled_at.setdefault(current, now) > _GRACE_SECONDS:
                    os._exit(STEPPED_ASIDE)


def _end_with_the_server() -> None:
    os.read(sys.stdin.fileno(), 1)  # the server holds the other end, and never writes
    os._exit(0)


def main(root: str, track: str, scheduler: str) -> None:
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(15 if track == "long" else 7)  # pages come first, and then quick runs
    # Only long runs are worth the trip to a cluster.
    worker = Worker(Workspace(Path(root)), cast(Track, track), scheduler if track == "long" else None)
    if track == "quick":
        from microdash.studies.framework.warm_up import warm_up

        warm_up()
        worker.workspace.queue.post("warm", True)
    threading.Thread(target=worker.watch, daemon=True).start()
    while True:
        if not worker.take_next():
            time.sleep(_IDLE_SECONDS)


if __name__ == "__main__":
    main(*sys.argv[1:])
