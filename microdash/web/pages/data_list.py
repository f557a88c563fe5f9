"""The first page: upload a matrix, or start from an example."""

from functools import cached_property
from typing import Any

from dash import html

from microdash.dataset import Setup
from microdash.errors import counted
from microdash.io import ReadOptions
from microdash.io.examples import catalogue
from microdash.studies.compare.study import CompareSpec
from microdash.web import controls, progress
from microdash.web.page import Page
from microdash.web.pages.runs import title_of
from microdash.web.rendering import alert, card, lead, row
from microdash.web.uploading import ImportForm
from microdash.workspace.datasets import Entry
from microdash.workspace.runs import IMPORT


class DataList(Page):
    def _import(self) -> dict[str, Any] | None:
        return self.visit.run.request.spec if self.visit.run and self.visit.run.request.kind == IMPORT else None

    @cached_property
    def _form(self) -> ImportForm:
        return ImportForm(self.visit, self._import())

    def body(self) -> list[Any]:
        visit = self.visit
        if visit.run and (spec := self._import()):
            status = visit.workspace.runs.status(visit.run.id)
            if status.is_open:
                return progress.unfinished(visit, visit.run.id, status, f"Reading {spec['name']}")
            problem = alert("That could not be read", status.message or "The import was cancelled.")
            corrections = html.Div(controls.form(ReadOptions, self._form.options()), className="fields wide")
            return [
                problem,
                self._upload_card(),
                card("Corrections", corrections, row(controls.button("Read again", "import", primary=True))),
            ]
        entries = visit.workspace.datasets.entries()
        own, examples = ([entry for entry in entries if entry.is_example == flag] for flag in (False, True))
        return [
            lead("Upload an expression matrix with its classes, or run an example with one click."),
            *self._confirmation(),
            self._upload_card(),
            *([self._list("Your data sets", own)] if own else []),
            self._list("Examples", examples),
        ]

    def _upload_card(self) -> Any:
        start = controls.button("Import", "import", primary=True, disabled=not self._form.uploads("matrix"))
        return card("Upload", self._form.zones(), tools=[start])

    def _list(self, title: str, entries: list[Entry]) -> Any:
        rows = []
        for entry in entries:
            preview = self.visit.address("data", {"data": entry.id, "view": "overview"})
            classes = ", ".join(f"{name} {size}" for name, size in entry.classes.items())
            classes = classes if 0 < len(classes) <= 100 else counted(len(entry.classes), "class")
            if entry.is_example:
                label = "Run the paper's study" if catalogue()[entry.id].in_paper else "Run a comparison"
                tools = [
                    controls.button(label, "example", entry.id, **controls.marks(aria_label=f"{label}: {entry.name}"))
                ]
            else:
                compare = self.visit.address("compare", {"data": entry.id})
                tools = [
                    controls.link(text, href, "button")
                    for text, href in (
                        ("Compare", compare),
                        ("Rename", self.visit.here(rename=entry.id)),
                        ("Delete", self.visit.here(delete=entry.id)),
                    )
                ]
            cells = [
                html.Td([controls.link(entry.name, preview), html.Div(entry.source, className="caption")]),
                html.Td(
                    [
                        f"{counted(entry.shape[0], 'sample')} × {counted(entry.shape[1], 'gene')}",
                        html.Div(classes, className="caption"),
                    ]
                ),
                html.Td(row(*tools)),
            ]
            rows.append(html.Tr(cells))
        return card(title, html.Table(html.Tbody(rows), className="list even"))

    def _confirmation(self) -> list[Any]:
        visit, store = self.visit, self.visit.workspace.datasets
        back = visit.here(rename=None, delete=None, name=None)
        if entry := store.find(visit.text("rename")):
            field = controls.text("name", "New name", visit.text("name", entry.name), "draft", w=360)
            return [
                card(
                    f"Rename {entry.name}",
                    row(
                        field,
                        controls.button("Save name", "rename", entry.id, True),
                        controls.link("Cancel", back, "button"),
                    ),
                )
            ]
        if entry := store.find(visit.text("delete")):
            runs = visit.workspace.runs_on(entry.id)
            text = (
                f"Its uploaded files go too, and {counted(len(runs), 'result')} with any shared links:"
                if runs
                else "Its uploaded files go too. It has no results."
            )
            buttons = row(
                controls.button("Delete for good", "delete", entry.id), controls.link("Keep it", back, "button")
            )
            return [alert(f"Delete {entry.name}?", text, html.Ul([html.Li(title_of(run)) for run in runs]), buttons)]
        return []

    def on_import(self, target: str) -> str:
        return self.visit.address("data", {"run": self._form.submit()})

    def on_example(self, name: str) -> str:
        """With the paper's settings, whatever has been changed on the example since."""
        entry = self.visit.workspace.datasets.entry(name)
        bundled = catalogue()[entry.id]
        spec = CompareSpec(label=bundled.setup["label"], **bundled.study)
        run = self.visit.workspace.submit("compare", spec.model_dump(mode="json"), (entry, Setup(**bundled.setup)))
        return self.visit.address("compare", {"run": run})

    def on_rename(self, id: str) -> str:
        store = self.visit.workspace.datasets
        store.rename(id, self.visit.text("name") if "name" in self.visit.query else store.entry(id).name)
        return self.visit.here(rename=None, name=None)

    def on_delete(self, id: str) -> str:
        self.visit.workspace.delete_dataset(id)
        return self.visit.address("data")
