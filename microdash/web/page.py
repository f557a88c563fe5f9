"""What a page is."""

import json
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

    def on_save(self, change: str) -> str:
        """A control that saves at once calls `save_parameter(value, before)`."""
        parameter, value, before = json.loads(change)
        return getattr(self, f"save_{parameter}")(value, before)

    def save_label(self, label: str, before: str | None) -> str:
        visit = self.visit
        visit.workspace.datasets.set_up(visit.chosen.id, label=label)
        return visit.address(visit.page, {"data": visit.chosen.id, "label": label, "view": visit.text("view") or None})

    def on_cancel(self, run: str) -> str:
        self.visit.workspace.runs.end(run, "cancelled")
        return self.visit.here()

    def on_retry(self, run: str) -> str:
        self.visit.workspace.runs.retry(run)
        return self.visit.here()
