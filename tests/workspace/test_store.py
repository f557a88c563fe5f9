import errno
import json
import os
import pickle
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import microdash as md
from microdash.studies.compare.study import Compare
from microdash.workspace import Workspace
from microdash.workspace.jobs import carry_out
from tests.support.live import run_id
from tests.support.synthetic import made_up


def contents(folder):
    return {
        path: path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and "queue" not in path.parts and path.suffix != ".lock"
    }


def test_a_newer_workspace_is_refused_untouched(tmp_path):
    (tmp_path / "workspace.json").write_text(json.dumps({"format": 99}))
    (tmp_path / "something.partial").write_text("theirs")
    before = contents(tmp_path)
    with pytest.raises(md.InputError, match="newer microdash"), Workspace.serving(tmp_path):
        pass
    assert contents(tmp_path) == before


def test_a_folder_of_other_files_is_not_taken_over(tmp_path):
    (tmp_path / "thesis.docx").touch()
    with pytest.raises(md.InputError, match="not a microdash workspace"), Workspace.serving(tmp_path):
        pass


def test_it_is_private_and_has_one_server(workspace):
    assert os.name == "nt" or workspace.root.stat().st_mode & 0o777 == 0o700
    with pytest.raises(md.InputError, match="Another microdash"), Workspace.serving(workspace.root):
        pass


def test_the_queue_never_unpickles(workspace):
    workspace.queue.push("quick", "a")
    with closing(sqlite3.connect(workspace.root / "queue" / "cache.db")) as database, database:
        database.execute("UPDATE Cache SET mode = 4, value = ?", [pickle.dumps("a")])
    with pytest.raises(ValueError, match="never writes"):
        workspace.queue.head("quick")


def test_a_stored_data_set_keeps_odd_ids_and_missing_values(workspace):
    expression = pd.DataFrame([[1, np.nan, 3], [4, 5, 6]], ["007", "NA"], ["1-Mar", "1-Mar", "é"])
    data = md.Dataset(expression, pd.DataFrame({"note": ["=1", None]}, ["NA", "007"]))
    workspace.datasets.add("a" * 20, data)
    stored = workspace.datasets.open("a" * 20, data.setup, "name")
    pd.testing.assert_frame_equal(stored.expression, data.expression)
    pd.testing.assert_frame_equal(stored.samples, data.samples)


def test_an_equal_request_is_the_same_run_and_is_not_queued_again(dashboard):
    address = dashboard.finished("compare", data="breast", splits=3)
    assert run_id(dashboard.run("compare", data="breast", splits="3", seed=0)) == run_id(address)
    assert dashboard.workspace.queue.head("quick") is None
    dashboard.workspace.datasets.set_up("breast", exclude=["125"])
    assert "from before" in dashboard.text(address)
    assert run_id(dashboard.run("compare", data="breast", splits=3)) != run_id(address)


def test_an_interrupted_run_does_only_its_remaining_chunks(dashboard, monkeypatch):
    workspace = dashboard.workspace
    run = workspace.runs.get(run_id(dashboard.run("compare", data="breast", splits=100)))

    def interrupt(progress, *_):
        if progress > 0.4:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        carry_out(workspace, run, None, interrupt)
    saved = {int(path.stem) for path in (workspace.runs.folder / run.id / "parts").iterdir()}
    worked, work = set(), Compare.work
    monkeypatch.setattr(Compare, "work", lambda study, chunk: worked.add(chunk) or work(study, chunk))
    dashboard.work()
    assert saved
    assert worked
    assert not saved & worked
    undisturbed = md.compare(md.example("breast"), splits=100)
    pd.testing.assert_frame_equal(
        workspace.runs.result(run.id)["predictions"], undisturbed["predictions"], check_categorical=False
    )


def test_a_full_disk_gives_a_message_and_damages_nothing(dashboard, tmp_path, monkeypatch):
    data = dashboard.add(made_up(), tmp_path)
    done, waiting = dashboard.finished("compare", data=data, splits=2), dashboard.run("compare", data=data, splits=3)
    before = contents(dashboard.workspace.root)

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert dashboard.http.put("/upload?name=a.csv", data=b"x").status_code == 507
        assert "is full" in dashboard.act(f"compare?data={data}&splits=4", "run")["problem"]
        assert "is full" in dashboard.act("data", "rename", data, {"name": "other"})["problem"]
        dashboard.work()
        assert "is full" in dashboard.text(waiting)
        assert "did best" in dashboard.text(done)
    assert contents(dashboard.workspace.root) == before
    dashboard.act(waiting, "retry", run_id(waiting))
    dashboard.work()
    assert "did best" in dashboard.text(waiting)


def test_deleting_a_data_set_takes_its_results_and_files_and_nothing_else(dashboard, tmp_path):
    dashboard.finished("compare", data="breast", splits=2)
    before = contents(dashboard.workspace.root)
    data = dashboard.add(made_up(), tmp_path)
    dashboard.finished("compare", data=data, splits=2)
    assert "Comparison: matrix, by class" in dashboard.text(f"data?delete={data}")
    dashboard.act("data", "delete", data)
    assert contents(dashboard.workspace.root) == before
