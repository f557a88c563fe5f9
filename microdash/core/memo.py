"""Results that are worked out once and shared between threads."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from microdash.core.turns import out_of_turn

T = TypeVar("T")


class Memo:
    """A thread that asks for what another is still computing waits for it, so large results are never made twice."""

    def __init__(self, known: dict[Hashable, Any] | None = None) -> None:
        self._known, self._lock = known or {}, threading.RLock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._known:
            with out_of_turn(), self._lock:
                if key not in self._known:
                    self._known[key] = compute()
        return self._known[key]

    def __reduce__(self) -> tuple[Any, ...]:
        return Memo, (self._known,)  # a lock cannot travel to a cluster
