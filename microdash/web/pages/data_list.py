"""The first page: upload a matrix, or start from an example."""

from typing import Any

from dash import html

from microdash.dataset import Setup
from microdash.errors import counted
from microdash.io import ReadOptions
from microdash.io.examples import catalogue
from microdash.studies.compare.study import CompareSpec
from microdash.web import controls, progress
from microdash.web.page import Page
from microdash.web.pages.summary import analyse
from microdash.web.rendering import alert, card, lead, row
from microdash.web.titles import title_of, when
from microdash.web.uploading import ImportForm, Importing
from microdash.web.visit import Visit
from microdash.workspace.datasets import Entry


class DataList(Page):
    def __init__(self, visit: Visit, importing: Importing | None) -> None:
        super().__init__(visit)
        self.importing, self.form = importing, ImportForm(visit, importing.run.request.spec if importing else None)

    def body(self) -> list[Any]:
        visit = self.visit
        if self.importing:
            run, status = self.importing
            if status.is_open:
                return progress.unfinished(visit, run.id, status, f"Reading {run.request.spec['name']}")
            problem = alert("That could not be read", status.message or "The import was cancelled.")
            corrections = html.Div(controls.form(ReadOptions, self.form.options()), className="fields wide")
            return [
                problem,
                self._upload_card(),
                card("Corrections", corrections, row(controls.button("Read again", "import", primary=True))),
            ]
        damaged = visit.workspace.datasets.damaged()
        entries = [entry for entry in visit.workspace.datasets.entries() if entry.id not in damaged]
        own, examples = ([entry for entry in entries if entry.is_example == flag] for flag in (False, True))
        return [
            lead("Upload an expression matrix with its classes, or run an example with one click."),
            *map(self._damaged, damaged),
            self._upload_card(),
            *([self._list("Your data sets", own)] if own else []),
            self._list("Examples", examples),
        ]

    def _upload_card(self) -> Any:
        start = controls.button("Import", "import", primary=True, disabled=not self.form.uploads("matrix"))
        return card("Upload", self.form.zones(), tools=[start])

    def _list(self, title: str, entries: list[Entry]) -> Any:
        rows = []
        for entry in entries:
            preview = self.visit.address("data", {"data": entry.id, "view": "overview"})
            classes = ", ".join(f"{name} ({size})" for name, size in entry.classes.items())
            classes = classes if 0 < len(classes) <= 100 else counted(len(entry.classes), "class")
            source = entry.source if entry.is_example else f"{when(entry.created)} · {entry.source}"
            size = f"{counted(entry.shape[0], 'sample')} × {counted(entry.shape[1], 'gene')}"
            size += f", {len(entry.setup.exclude):,} excluded" * bool(entry.setup.exclude)
            cells: list[Any] = [
                [controls.link(entry.name, preview), html.Div(source, className="caption")],
                [size, html.Div(classes, className="caption")],
                row(*self._tools(entry)),
            ]
            prompt = [] if entry.is_example else self._prompt(entry)
            rows.append(html.Tr([html.Td(cell) for cell in cells], className="asking" if prompt else ""))
            rows += [html.Tr(html.Td(prompt, colSpan=3), className="asking prompt")] * bool(prompt)
        return card(title, html.Table(html.Tbody(rows), className="list even"))

    def _tools(self, entry: Entry) -> list[Any]:
        analyse = controls.button("Analyse", "analyse", entry.id, **controls.marks(aria_label=f"Analyse: {entry.name}"))
        if entry.is_example:
            label = "Run the paper's study" if catalogue()[entry.id].in_paper else "Run a comparison"
            return [
                controls.button(label, "example", entry.id, **controls.marks(aria_label=f"{label}: {entry.name}")),
                analyse,
            ]
        in_place = controls.marks(data_scope="body")
        return [
            controls.link("Rename", self._asking(rename=entry.id), "button", **in_place),
            controls.link("Delete", self._asking(delete=entry.id), "button", **in_place),
            analyse,
        ]

    def _asking(self, **question: str) -> str:
        """This address with that one question, and nothing that was typed for another."""
        return self.visit.here(**dict.fromkeys(("rename", "delete", "name")) | question)

    def _prompt(self, entry: Entry) -> list[Any]:
        visit = self.visit
        if visit.text("rename") == entry.id:
            field = controls.text("name", "New name", visit.text("name", entry.name), "draft", w=360)
            save = controls.button("Save name", "rename", entry.id, primary=True)
            return [row(field, save, controls.link("Cancel", self._asking(), "button"))]
        return self._deleting(entry.id, entry.name) if visit.text("delete") == entry.id else []

    def _deleting(self, id: str, name: str) -> list[Any]:
        workspace = self.visit.workspace
        runs = workspace.runs_on(id)
        results = f", and {counted(len(runs), 'result')} with any shared links:" if runs else ". It has no results."
        buttons = row(
            controls.button("Delete for good", "delete", id), controls.link("Keep it", self._asking(), "button")
        )
        listed = html.Ul([html.Li(title_of(workspace, run)) for run in runs])
        return [alert(f"Delete {name}?", f"Its uploaded files go too{results}", listed, buttons)]

    def _damaged(self, id: str) -> Any:
        workspace = self.visit.workspace
        entry, imports = workspace.datasets.find(id), workspace.imports_of(id)
        if id in catalogue():
            reset = row(controls.button("Reset it", "reset", id))
            return alert(f"{catalogue()[id].title} is damaged", "Your changes to this example cannot be read.", reset)
        name = entry.name if entry else imports[0].request.spec["name"] if imports else f"datasets/{id}"
        if self.visit.text("delete") == id:
            return self._deleting(id, name)[0]
        tools = [controls.button("Read its files again", "mend", id)] * bool(imports)
        tools.append(controls.link("Delete", self._asking(delete=id), "button"))
        return alert(f"{name} is damaged", "Its stored files cannot be read. Nothing else is affected.", row(*tools))

    def on_mend(self, id: str) -> str:
        workspace = self.visit.workspace
        imports = sorted(workspace.imports_of(id), key=lambda run: workspace.runs.status(run.id).state != "done")
        earlier = ImportForm(Visit.at(workspace, self.visit.access, "data", ""), imports[0].request.spec)
        return self.visit.address("data", {"run": earlier.submit(into=id)})

    def on_reset(self, example: str) -> str:
        if example in catalogue():
            self.visit.workspace.datasets.remove(example)
        return self.visit.here()

    def on_import(self, target: str) -> str:
        return self.visit.address("data", {"run": self.form.submit(self.form.earlier.get("into", ""))})

    def on_analyse(self, data: str) -> str:
        return analyse(Visit.at(self.visit.workspace, self.visit.access, "summary", f"data={data}"))

    def on_example(self, name: str) -> str:
        """With the paper's settings, whatever has been changed on the example since."""
        entry = self.visit.workspace.datasets.entry(name)
        bundled = catalogue()[entry.id]
        spec = CompareSpec(label=bundled.setup["label"], **bundled.study)
        run = self.visit.workspace.submit("compare", spec.model_dump(mode="json"), (entry, Setup(**bundled.setup)))
        return self.visit.address("compare", {"run": run})

    def on_rename(self, id: str) -> str:
        self.visit.workspace.datasets.rename(id, self.visit.text("name"))
        return self._asking()

    def on_delete(self, id: str) -> str:
        self.visit.workspace.delete_dataset(id)
        return self.visit.address("data")
