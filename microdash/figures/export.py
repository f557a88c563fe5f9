"""A result as files: its report, tables, figures and model."""

import io
import zipfile
from collections.abc import Iterator

from plotly.offline import get_plotlyjs

from microdash.figures.report import figures, report
from microdash.figures.tables import as_csv
from microdash.figures.theme import CONFIG
from microdash.studies.framework.result import Result
from microdash.studies.prediction.model import MODEL_FILE
from microdash.studies.signature.workbook import WORKBOOK_FILE, workbook

_SAVES_SVG = CONFIG | {"displayModeBar": True, "toImageButtonOptions": {"format": "svg"}}


def files_of(result: Result) -> Iterator[tuple[str, bytes]]:
    """Paths and contents. A summary has a folder for each part, and one for all figures."""
    yield "report.html", report(result).encode()
    for folder, part in [("", result), *((f"{kind}/", part) for kind, part in result.parts.items())]:
        yield from ((f"{folder}{name}.csv", as_csv(table)) for name, table in part.items())
        if part.kind == "signature" and part.model:
            yield folder + WORKBOOK_FILE, workbook(part.model)
    if result.parts:
        yield from [(MODEL_FILE, result.model_file)] * bool(result.model_file)
        yield "figures/plotly.min.js", get_plotlyjs().encode()
        for name, plot in figures(result).items():
            yield f"figures/{name}.html", plot.to_html(_SAVES_SVG, include_plotlyjs="directory").encode()


def as_zip(result: Result) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path, own in files_of(result):
            archive.writestr(path, own)
    return content.getvalue()
