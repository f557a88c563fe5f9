"""Drop zones. assets/upload.js sends the files, and puts the uploads' ids into the URL under the zone's role."""

from typing import Any, NamedTuple

from dash import html

from microdash.errors import InputError
from microdash.io import ReadOptions
from microdash.io.options import NOT_DATA
from microdash.limits import MAX_BYTES
from microdash.web import controls
from microdash.web.visit import Visit
from microdash.workspace.runs import Run, Status

FILES = {
    "matrix": ("Expression matrix", "CSV, Excel, GEO, h5ad, qPCR…; or one file for each sample, also as a zip"),
    "sheet_file": ("Sample sheet", "Sample ids with their classes. Not needed if the matrix has them."),
    "gene_file": ("Gene table", "Optional: descriptions, symbols or Entrez ids"),
}
_IN_SPEC = {"sheet_file": "samples", "gene_file": "genes"}


def zone(visit: Visit, role: str, title: str, hint: str, uploads: list[str]) -> Any:
    takes_folders = role == "matrix"
    attributes = controls.marks(data_upload=role, data_limit=str(MAX_BYTES), data_skip=NOT_DATA.pattern * takes_folders)
    prompt = f"Drop {'files or a folder' if takes_folders else 'a file'} here, or click to choose"
    try:
        chosen = visit.workspace.uploads.title(uploads) if uploads else prompt
    except InputError as error:
        chosen = str(error)
    content = [
        html.Strong(title),
        html.Span(chosen),
        html.Small(hint),
    ]
    remove = controls.link("Remove", visit.here(**{role: ""}), "tool", **controls.marks(aria_label=f"Remove {title}"))
    return html.Div(
        [html.Button(content, className="drop filled" if uploads else "drop", **attributes), *[remove] * bool(uploads)]
    )


class Importing(NamedTuple):
    """An import that is under way, or has failed."""

    run: Run
    status: Status


class ImportForm:
    """The files and options of an import: those just chosen, or else those of the `earlier` import's spec."""

    def __init__(self, visit: Visit, earlier: dict[str, Any] | None = None) -> None:
        self.visit, self.earlier = visit, earlier or {}

    def uploads(self, role: str) -> list[str]:
        before = self.earlier.get("matrix", []) if role == "matrix" else [self.earlier.get(_IN_SPEC[role])]
        return self.visit.texts(role) if role in self.visit.query else list(filter(None, before))

    def zones(self) -> Any:
        return html.Div(
            [zone(self.visit, role, *texts, self.uploads(role)) for role, texts in FILES.items()], className="drops"
        )

    @property
    def has_new_files(self) -> bool:
        return any(role in self.visit.query for role in FILES)

    def options(self) -> dict[str, Any]:
        return self.visit.settings(ReadOptions, self.earlier.get("options", {}))

    def submit(self, into: str = "") -> str:
        sheet, genes = (next(iter(self.uploads(role)), None) for role in _IN_SPEC)
        return self.visit.workspace.submit_import(
            self.uploads("matrix"), sheet, genes, ReadOptions(**self.options()), into
        )
