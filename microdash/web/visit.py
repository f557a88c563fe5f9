"""One look at one address. Everything on screen follows from the URL, so the server keeps nothing between visits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import parse_qs, urlencode

from microdash.dataset import Dataset
from microdash.errors import InputError
from microdash.settings import Settings
from microdash.studies.cohort.classes import classes_in
from microdash.studies.cohort.samples import Cohort, cohort_of
from microdash.studies.framework.options import options, splits_text
from microdash.web.access import Access
from microdash.web.controls import as_shown
from microdash.workspace import Workspace
from microdash.workspace.datasets import Entry
from microdash.workspace.runs import IMPORT, Run

Value = str | int | Sequence[str] | None


@dataclass
class Visit:
    workspace: Workspace
    access: Access
    page: str
    query: dict[str, list[str]]
    refresh_after: float | None = field(default=None, init=False)  # seconds; set by a view that is still changing
    is_arrival: bool = field(default=False, init=False)  # the whole page is drawn, and not its body alone
    has_form: bool = field(default=False, init=False)
    _only_in_form: set[str] = field(default_factory=set, init=False)

    @classmethod
    def at(cls, workspace: Workspace, access: Access, page: str, search: str) -> "Visit":
        return cls(workspace, access, page or "data", parse_qs(search.removeprefix("?"), keep_blank_values=True))

    def take(self, form: Mapping[str, Any]) -> None:
        """What the controls showed when a button was pressed. It counts for more than the address."""
        self.has_form, self._only_in_form = True, set(form) - set(self.query)
        for name, value in form.items():
            items = value if isinstance(value, list) else [value]
            self.query[name] = ["" if item is None else str(item) for item in items] or [""]

    def text(self, name: str, default: str = "") -> str:
        return self.query.get(name, [""])[0] or default

    def texts(self, name: str) -> list[str]:
        return [text for text in self.query.get(name, []) if text]

    def number(self, name: str, default: int, low: int, high: int) -> int:
        text = self.text(name)
        return max(min(int(text) if text.isdecimal() and len(text) < 10 else default, high), low)

    def choice(self, name: str, choices: Sequence[str]) -> str:
        return self.text(name) if self.text(name) in choices else choices[0]

    @property
    def focus(self) -> dict[str, str]:
        return {name: values[0] for name, values in self.query.items()}

    def settings(self, kind: type[Settings], base: Mapping[str, Any]) -> dict[str, Any]:
        """`base`, overlaid with what the controls have put in the URL. An emptied control means the default."""
        values = {name: value for name, value in base.items() if name in kind.model_fields}
        for option in options(kind):
            given = self.texts(option.name)
            if given == [as_shown(option.default)]:  # which may be rounded
                values[option.name] = option.default
            elif given:
                if option.several and not splits_text(kind, option.name):
                    values[option.name] = [line.strip() for text in given for line in text.splitlines() if line.strip()]
                else:
                    values[option.name] = given if len(given) > 1 else given[0].strip()
            elif option.name in self.query:
                values.pop(option.name, None)
        return values

    def pin(self, **values: str) -> None:
        """Write a default into the URL, so that a copied link keeps showing the same."""
        self.query |= {name: [value] for name, value in values.items()}

    def become(self, **values: str) -> None:
        """Turn into a visit to another view of the page."""
        self.query, self.run, self.is_arrival = {name: [value] for name, value in values.items()}, None, True

    def here(self, **changes: Value) -> str:
        query = {name: value for name, value in self.query.items() if name not in self._only_in_form}
        return self.address(self.page, {**query, **changes})

    def to(self, page: str, **values: Value) -> str:
        """Another view of the same data set and class column."""
        return self.address(page, {"data": self.text("data") or None, "label": self.text("label") or None} | values)

    def address(self, path: str, values: Mapping[str, Value] | None = None) -> str:
        search = urlencode({name: value for name, value in (values or {}).items() if value is not None}, doseq=True)
        return self.access.prefix + path + (f"?{search}" if search else "")

    @cached_property
    def run(self) -> Run | None:
        return self.workspace.runs.find(self.text("run"))

    @cached_property
    def entry(self) -> Entry | None:
        if self.run and self.run.request.inputs and self.run.request.kind != IMPORT:
            self.pin(data=self.run.request.inputs[0].data, label=self.run.request.spec.get("label") or "")
        return self.workspace.datasets.find(self.text("data"))

    @property
    def label(self) -> str | None:
        return (self.text("label") or self.entry.setup.label) if self.entry else None

    @property
    def chosen(self) -> Entry:
        if self.entry is None:
            gone = "That data set is not in this workspace. " if self.text("data") else ""
            raise InputError(f"{gone}Choose a data set at the top, or upload your own on the Data page.")
        return self.entry

    @cached_property
    def data(self) -> Dataset:
        entry = self.chosen
        return self.workspace.datasets.open(entry.id, entry.setup.changed(label=self.label), entry.name)

    @property
    def cohort(self) -> Cohort:
        return cohort_of(self.data, None)

    @property
    def classes(self) -> list[str]:
        return classes_in(self.data, self.label) if self.label else []
