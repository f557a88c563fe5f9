"""Drop zones. assets/upload.js sends the files, and puts the uploads' ids into the URL under the zone's role."""

from typing import Any

from dash import html

from microdash.errors import counted
from microdash.io import ReadOptions
from microdash.limits import MAX_BYTES
from microdash.web import controls
from microdash.web.visit import Visit

FILES = {
    "matrix": ("Expression matrix", "CSV, TSV, Excel, GEO, GCT, h5ad…, or one count file for each sample"),
    "sheet_file": ("Sample sheet", "Sample ids with their classes. Not needed if the matrix has them."),
    "gene_file": ("Gene table", "Optional: descriptions, symbols or Entrez ids"),
}
_IN_SPEC = {"sheet_file": "samples", "gene_file": "genes"}


def zone(visit: Visit, role: str, title: str, hint: str, uploads: list[str]) -> Any:
    names = [visit.workspace.uploads.source(upload).name for upload in uploads]
    chosen = names[0] if len(names) == 1 else counted(len(names), "file")
    attributes = controls.marks(data_upload=role, data_limit=str(MAX_BYTES), data_several="yes" * (role == "matrix"))
    content = [
        html.Strong(title),
        html.Span(chosen if names else "Drop a file here, or click to choose"),
        html.Small(hint),
    ]
    remove = controls.link("Remove", visit.here(**{role: ""}), "tool", **controls.marks(aria_label=f"Remove {title}"))
    return html.Div(
        [html.Button(content, className="drop filled" if names else "drop", **attributes), *[remove] * bool(names)]
    )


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

    def options(self) -> dict[str, Any]:
        return self.visit.settings(ReadOptions, self.earlier.get("options", {}))

    def submit(self) -> str:
        sheet, genes = (next(iter(self.uploads(role)), None) for role in _IN_SPEC)
        return self.visit.workspace.submit_import(self.uploads("matrix"), sheet, genes, ReadOptions(**self.options()))
