"""What a worker does with a run."""

import time
from collections.abc import Callable

from microdash.dataset import Dataset
from microdash.errors import InputError
from microdash.io import ReadOptions, read_sources
from microdash.studies.cohort.loading import ready
from microdash.studies.framework.result import ANALYSE, Result
from microdash.workspace.folder import Workspace, data_read_by
from microdash.workspace.runs import IMPORT, PREDICT, Run

# Takes the share done, the seconds left as measured, and the seconds that the plan takes at least. It may raise.
Report = Callable[[float, float | None, float], None]


def carry_out(workspace: Workspace, run: Run, scheduler: str | None, report: Report) -> Result:
    if run.request.kind == IMPORT:
        return _import(workspace, run, report)
    if run.request.kind == ANALYSE:
        return _summary(workspace, run)
    # The import track never needs the numerical libraries.
    from microdash.studies.framework import running
    from microdash.studies.framework.study import CHUNK_SECONDS, STUDIES, Part

    if any(workspace.datasets.entry(source.data).version != source.version for source in run.request.inputs):
        raise InputError("The data set has been read again since this was asked for. Run it again.")
    data = [workspace.datasets.open(source.data, source.setup, source.name) for source in run.request.inputs]
    if run.request.kind == PREDICT:
        return _predict(workspace, run, data[0])
    study_type = STUDIES[run.request.kind]
    finished = [id for id in workspace.results.sources_of(run) if workspace.runs.is_done(id)]
    earlier_work = {"comparison": workspace.runs.result(finished[0])} if finished else {}
    study = study_type(study_type.spec_type(**run.request.spec), *data, **earlier_work)
    chunks = len(study.chunks)
    earlier = workspace.runs.parts(run.id, chunks)
    start, new = time.monotonic(), 0
    report(len(earlier) / max(chunks, 1), None, CHUNK_SECONDS * (chunks - len(earlier)))

    def on_part(chunk: int, part: Part) -> None:
        nonlocal new
        new += 1
        workspace.runs.save_part(run.id, chunk, chunks, part)
        done = len(earlier) + new
        report(done / chunks, (time.monotonic() - start) / new * (chunks - done), 0)

    return running.run(study, scheduler=scheduler, done=earlier, on_part=on_part)


def _predict(workspace: Workspace, run: Run, data: Dataset) -> Result:
    from microdash.studies.prediction.model import load_model
    from microdash.studies.prediction.predict import PredictSpec, predict

    model = load_model(workspace.uploads.source(run.request.spec["model"]).path)
    return predict(model, data, PredictSpec(**{name: run.request.spec[name] for name in PredictSpec.model_fields}))


def _summary(workspace: Workspace, run: Run) -> Result:
    from microdash.studies.summary.parts import NEEDED_PARTS, SummarySpec, summary_of

    spec, parts, no_panel = run.request.spec, workspace.results.finished_parts(run), ""
    for kind in (kind for kind in spec["parts"] if kind not in parts):
        status = workspace.runs.status(spec["parts"][kind])
        if kind in NEEDED_PARTS or status.state != "failed":
            raise InputError(status.message or "One of its runs was cancelled.")
        no_panel = status.message
    return summary_of(SummarySpec(**{name: spec[name] for name in SummarySpec.model_fields}), parts, no_panel)


def _import(workspace: Workspace, run: Run, report: Report) -> Result:
    spec, id, start = run.request.spec, data_read_by(run), time.monotonic()
    entry = workspace.datasets.find(id)
    # It may be there from just before a crash.
    if entry is None or (id != run.id and entry.version != run.id):
        matrix = [source for upload in spec["matrix"] for source in workspace.uploads.sources(upload)]
        samples, genes = (workspace.uploads.source(spec[role]) if spec[role] else None for role in ("samples", "genes"))
        options = ReadOptions(**spec["options"])
        data = read_sources(
            matrix,
            samples,
            genes,
            options,
            lambda share: report(0.9 * share, (time.monotonic() - start) * (1 / share - 1), 0),
        )
        report(0.9, None, 0)
        if (workspace.datasets.folder / id).exists():
            workspace.datasets.replace(id, run.id, ready(data, options))
        else:
            workspace.datasets.add(id, ready(data, options))
    for earlier in workspace.imports_of(id):
        if earlier.id != run.id and not workspace.runs.is_wanted(earlier.id):
            workspace.delete_run(earlier.id)
    return Result(IMPORT, {}, "", "", spec, "")
