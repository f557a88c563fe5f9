"""What a released version stored must open in every later one."""

import json
import shutil
from collections import Counter
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import microdash as md
from microdash.studies.prediction.packing import kinds
from microdash.workspace import Workspace
from tests.support.dashboard import Dashboard
from tests.support.synthetic import made_up

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    shutil.unpack_archive(FIXTURES / "saved-1.zip", folder := tmp_path_factory.mktemp("saved"))
    return folder


def test_the_workspace_of_format_1_opens_whole(tmp_path):
    shutil.unpack_archive(FIXTURES / "workspace-1.zip", tmp_path)
    with Workspace.serving(tmp_path) as workspace:
        dashboard, runs = Dashboard(workspace), workspace.runs.all()
        assert Counter(workspace.runs.status(run.id).state for run in runs) == {"done": 33, "cancelled": 1, "queued": 1}
        dashboard.work()
        entry = next(entry for entry in workspace.datasets.entries() if entry.name == "Fixture")
        stored = workspace.datasets.open(entry.id, entry.setup, entry.name)
        assert np.allclose(stored.values, made_up((13, 13), 20, 3).values, atol=5e-4)
        assert (entry.setup.groups, entry.setup.exclude, list(stored.samples)) == (
            "patient",
            ("s0",),
            ["class", "patient", "plate"],
        )
        assert workspace.datasets.entry("nci60").setup.together == (("s35", "s36"),)
        finished = [
            run for run in runs if run.request.kind != "import" and workspace.runs.status(run.id).state == "done"
        ]
        assert len(finished) == 32
        for run in finished:
            result = workspace.runs.result(run.id)
            assert dashboard.http.get(f"/report/{run.id}").status_code == 200
            if result.model:
                new = run.request.inputs[1]
                again = md.predict(result.model, workspace.datasets.open(new.data, new.setup, new.name))
                pd.testing.assert_frame_equal(again["calls"][list(result["calls"])], result["calls"], check_dtype=False)
        (shared,) = (f"/shared/{run.id}/{key}" for run in runs if (key := workspace.runs.share_key(run.id)))
        assert dashboard.http.get(shared).status_code == 200


@pytest.mark.parametrize("scale", ["logs", "linear", "counts", "intensities"])
@pytest.mark.parametrize("classifier", ["dlda", "golub", "knn", "bag"])
def test_a_model_of_format_1_makes_the_same_calls_with_the_same_votes(saved, scale, classifier):
    model, stored = (
        md.load_model(saved / f"{scale}-{classifier}.model"),
        md.load_result(saved / f"{scale}-{classifier}.result"),
    )
    new = pd.read_csv(saved / f"{scale}.csv", index_col=0)
    data = md.Dataset(new, stored["calls"].set_index("sample")[["class"]])
    for own in (model, md.load_model(model.to_bytes())):
        again = md.predict(own, data)
        for name, table in stored.items():
            pd.testing.assert_frame_equal(again[name][list(table)], table, check_dtype=False)


def test_a_run_that_format_1_left_half_done_finishes(saved):
    with Workspace.serving(saved / "workspace") as workspace:
        (run,) = workspace.runs.all()
        assert any((workspace.runs.folder / run.id / "parts").iterdir())
        Dashboard(workspace).work()
        finished = workspace.runs.result(run.id)["predictions"]
    undisturbed = md.compare(md.example("breast"), splits=12)["predictions"]
    pd.testing.assert_frame_equal(finished, undisturbed, check_categorical=False)


def test_models_hold_what_the_schema_says():
    # A change here needs a new format and a migration; docs/architecture.md says how.
    own = {name: kind for name, kind in kinds().items() if kind.__module__.startswith("microdash.")}
    stored = {
        name: [field.name for field in fields(kind) if field.compare]
        for name, kind in own.items()
        if name != kind.__name__
    }
    assert stored == json.loads((FIXTURES / "model-schema.json").read_text())
