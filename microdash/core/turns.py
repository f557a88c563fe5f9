"""Threads that take turns at Python, and run long kernels side by side.

NumPy lets go of the interpreter's lock in nearly every call. When the arrays are small, two threads then spend more
time waking each other than working. A thread that holds the turn keeps the others asleep until it starts a long kernel.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

_turn = threading.Lock()
_this_thread = threading.local()


@contextmanager
def in_turn() -> Iterator[None]:
    with _turn:
        _this_thread.has_turn = True
        try:
            yield
        finally:
            _this_thread.has_turn = False


@contextmanager
def out_of_turn() -> Iterator[None]:
    """For long work that needs little of the interpreter. It does nothing in a thread that takes no turns."""
    if not getattr(_this_thread, "has_turn", False):
        yield
        return
    _this_thread.has_turn = False
    _turn.release()
    try:
        yield
    finally:
        _turn.acquire()
        _this_thread.has_turn = True
