"""What a page is."""

from typing import Any, ClassVar

from microdash.web.visit import Visit


class Page:
    path: ClassVar[str]
    title: ClassVar[str]
    section: ClassVar[str]

    def __init__(self, visit: Visit) -> None:
        self.visit = visit

    @classmethod
    def open(cls, visit: Visit) -> "Page":
        return cls(visit)

    def panel(self) -> list[Any]:
        """The settings. They are drawn once for each arrival, so that a control in use is never replaced."""
        return []

    def body(self) -> list[Any]:
        """The answer, then blocks and components."""
        raise NotImplementedError

    def act(self, action: str, target: str) -> str:
        """A button named `action` calls `on_action(target)`, which returns the address to go to."""
        return getattr(self, f"on_{action}")(target)

    def on_cancel(self, run: str) -> str:
        self.visit.workspace.runs.end(run, "cancelled")
        return self.visit.here()

    def on_retry(self, run: str) -> str:
        self.visit.workspace.runs.retry(run)
        return self.visit.here()
