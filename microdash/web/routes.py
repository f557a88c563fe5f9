"""What is not a page: uploads, downloads and shared reports."""

import io
from functools import partial
from typing import Any

from flask import Flask, Response, jsonify, request, send_file

from microdash.errors import InputError
from microdash.figures.blocks import Table
from microdash.figures.export import as_zip
from microdash.figures.report import POLICY, report
from microdash.figures.tables import as_csv
from microdash.limits import MAX_BYTES
from microdash.studies.prediction.model import MODEL_FILE
from microdash.studies.signature.workbook import WORKBOOK_FILE, workbook
from microdash.web.access import SHARED_ENDPOINT, Access, refusal
from microdash.web.pages import PAGES
from microdash.web.visit import Visit
from microdash.workspace import Workspace
from microdash.workspace.faults import explain, is_disk_full
from microdash.workspace.files import NotFound


def _download(content: bytes, name: str) -> Response:
    response = send_file(io.BytesIO(content), as_attachment=True, download_name=name)
    response.headers["Cache-Control"] = "no-store"
    return response


def upload(workspace: Workspace, access: Access) -> Response:
    if "name" not in request.args:
        return jsonify(workspace.uploads.add_several(request.stream))
    return jsonify(workspace.uploads.add(request.stream, request.args["name"]))


def table(workspace: Workspace, access: Access) -> Response:
    """Any table on any view, by the view's address."""
    visit = Visit.at(workspace, access, request.args.get("page", ""), request.query_string.decode(errors="replace"))
    for block in PAGES[visit.page].open(visit).body() if visit.page in PAGES else []:
        if isinstance(block, Table) and block.name == visit.text("table"):
            return _download(as_csv(block.frame), f"{block.name}.csv")
    raise NotFound("There is no such table.")


def report_file(workspace: Workspace, access: Access, run: str) -> Response:
    result = workspace.results.shown(run, to_share="to_share" in request.args)
    return _download(report(result).encode(), f"microdash-{result.kind}.html")


def everything(workspace: Workspace, access: Access, run: str) -> Response:
    result = workspace.results.shown(run)
    return _download(as_zip(result), f"microdash-{result.kind}.zip")


def model(workspace: Workspace, access: Access, run: str) -> Response:
    if content := workspace.results.shown(run).model_file:
        return _download(content, MODEL_FILE)
    raise NotFound("That run trained no model.")


def workbook_file(workspace: Workspace, access: Access, run: str) -> Response:
    if trained := workspace.runs.result(run).model:
        return _download(workbook(trained), WORKBOOK_FILE)
    raise NotFound("That run trained no model.")


def shared(workspace: Workspace, access: Access, run: str, key: str) -> Response:
    if not workspace.runs.is_shared_with(run, key):
        raise NotFound("This link is not shared, or no longer.")
    # The sandbox gives the report an origin of its own, so not even a signed-in reader's cookie is of use to it.
    policy = f"{POLICY}; sandbox allow-scripts allow-downloads; frame-ancestors 'none'"
    return Response(
        report(workspace.results.shown(run, to_share=True)),
        headers={"Content-Security-Policy": policy, "X-Robots-Tag": "noindex"},
    )


def _refuse(error: Exception) -> Response:
    status = 404 if isinstance(error, NotFound) else 400 if isinstance(error, InputError) else 500
    return refusal(507 if is_disk_full(error) else status, explain(error))


def add_routes(server: Flask, workspace: Workspace, access: Access) -> None:
    server.config["MAX_CONTENT_LENGTH"] = MAX_BYTES
    routes: list[tuple[str, str, Any, str]] = [
        ("upload", "upload", upload, "PUT"),
        ("table", "table", table, "GET"),
        ("report/<run>", "report", report_file, "GET"),
        ("everything/<run>", "everything", everything, "GET"),
        ("model/<run>", "model", model, "GET"),
        ("workbook/<run>", "workbook", workbook_file, "GET"),
        ("shared/<run>/<key>", SHARED_ENDPOINT, shared, "GET"),
    ]
    for path, endpoint, view, method in routes:
        server.add_url_rule(access.prefix + path, endpoint, partial(view, workspace, access), methods=[method])
    server.register_error_handler(InputError, _refuse)
    server.register_error_handler(OSError, _refuse)
