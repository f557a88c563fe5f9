"""What a worker does with a run."""

import time
from collections.abc import Callable

from microdash.dataset import Dataset
from microdash.io import ReadOptions, read_sources
from microdash.studies.cohort.loading import ready
from microdash.studies.framework.result import Result
from microdash.workspace.folder import Workspace
from microdash.workspace.runs import IMPORT, PREDICT, Run

# Takes the share done, the seconds left as measured, and the seconds that the plan takes at least. It may raise.
Report = Callable[[float, float | None, float], None]


def carry_out(workspace: Workspace, run: Run, scheduler: str | None, report: Report) -> Result:
    if run.request.kind == IMPORT:
        return _import(workspace, run)
    # The import track never needs the numerical libraries.
    from microdash.studies.framework import running
    from microdash.studies.framework.study import CHUNK_SECONDS, STUDIES, Part

    data = [workspace.datasets.open(source.data, source.setup, source.name) for source in run.request.inputs]
    if run.request.kind == PREDICT:
        return _predict(workspace, run, data[0])
    study_type = STUDIES[run.request.kind]
    study = study_type(study_type.spec_type(**run.request.spec), *data)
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


def _import(workspace: Workspace, run: Run) -> Result:
    spec = run.request.spec
    if workspace.datasets.find(run.id) is None:  # it may be there from just before a crash
        matrix = [workspace.uploads.source(upload) for upload in spec["matrix"]]
        samples, genes = (workspace.uploads.source(spec[role]) if spec[role] else None for role in ("samples", "genes"))
        options = ReadOptions(**spec["options"])
        data = ready(read_sources(matrix, samples, genes, options), options)
        if workspace.runs.is_wanted(run.id):
            workspace.datasets.add(run.id, data)
    return Result(IMPORT, {}, "", "", spec, "")
