"""Several people, damaged files, names, and what the pages say."""

import json
import random
import re
import shlex
import subprocess
import sys
from unittest.mock import Mock

import numpy as np
import pytest

import microdash as md
from microdash.cli import main
from microdash.figures import heatmaps, samples
from microdash.figures.blocks import Plot, Text
from microdash.figures.report import views_of
from microdash.studies.framework.commands import command_line, unescaped
from microdash.workspace import Workspace, supervisor
from microdash.workspace.worker import Worker
from tests.support.dashboard import Dashboard
from tests.support.live import run_id
from tests.support.synthetic import dataset, made_up, write


def spec_of(dashboard, address):
    return dashboard.workspace.runs.get(run_id(address)).request.spec


@pytest.mark.parametrize(("page", "setting", "usual"), [("compare", "splits", 150), ("simulations", "replicates", 100)])
def test_run_uses_what_the_form_shows_whatever_a_colleague_ran(dashboard, page, setting, usual):
    form = dashboard.form(address := f"{page}?data=breast")
    dashboard.finished(page, data="breast", **{setting: 10})
    assert "run=" not in dashboard.draw(address, "body")["address"]
    assert spec_of(dashboard, dashboard.act(address, "run", form=form)["go"])[setting] == usual


def test_a_setting_in_force_is_not_folded_away(dashboard):
    address = dashboard.finished("compare", data="leukemia", split_column="split", splits=2)
    shown, folded = json.dumps(dashboard.draw(address)["parts"]["panel"]).split("More settings")
    assert ('"split_column"' in shown, '"gene_list"' in folded) == (True, True)


def test_pages_open_on_the_last_good_result(dashboard):
    good = dashboard.finished("compare", data="lymphoma", splits=2)
    dashboard.run("compare", data="lymphoma", classifiers="golub")
    dashboard.work()
    assert {run_id(dashboard.draw(f"{page}?data=lymphoma")["address"]) for page in ("compare", "samples")} == {
        run_id(good)
    }


@pytest.mark.parametrize(
    "damage", [lambda content: b"", lambda content: content[: len(content) // 2], lambda content: b"[]"]
)
@pytest.mark.parametrize("name", ["request.json", "result.npz", "entry.json", "values.npy", "annotation.npz"])
def test_damage_stays_with_its_item_which_can_be_redone(tmp_path, name, damage):
    with Workspace.serving(tmp_path / "workspace") as workspace:
        dashboard = Dashboard(workspace)
        data = dashboard.add(made_up(), tmp_path)
        run, other = (run_id(dashboard.finished("compare", data=id, splits=2)) for id in (data, "breast"))
    del dashboard, workspace
    path = next(
        path
        for folder in (f"runs/{run}", f"datasets/{data}")
        if (path := tmp_path / "workspace" / folder / name).exists()
    )
    path.write_bytes(damage(path.read_bytes()))
    with Workspace.serving(tmp_path / "workspace") as workspace:
        dashboard = Dashboard(workspace)
        assert "did best" in dashboard.text(f"compare?run={other}")
        assert "fault of its own" not in "".join(map(dashboard.text, (f"compare?run={run}", f"genes?data={data}")))
        assert "damaged" in dashboard.text("runs" if path.parent.name == run else "data")
        if path.parent.name == data:
            dashboard.act("data", "mend", data)
            dashboard.work()
        assert "did best" in dashboard.text(dashboard.finished("compare", data=data, splits=2))
        assert "damaged" not in dashboard.text("runs") + dashboard.text("data")


def test_a_result_that_is_damaged_inside_stops_being_done(dashboard):
    address = dashboard.finished("compare", data="breast", splits=2)
    path = dashboard.workspace.runs.folder / run_id(address) / "result.npz"
    path.write_bytes(path.read_bytes().replace(b"method", b"METHOD"))
    assert "damaged" in dashboard.text(address)
    dashboard.act(address, "retry", run_id(address))
    dashboard.work()
    assert "did best" in dashboard.text(address)


def test_a_damaged_model_is_refused_or_makes_the_same_calls():
    data, rng = made_up(genes=20), random.Random(0)
    whole = md.train(data, genes=3).to_bytes()
    calls = md.predict(md.load_model(whole), data)["calls"]
    for _ in range(300):
        content = bytearray(whole)
        content[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
        try:
            model = md.load_model(bytes(content))
        except md.InputError:
            continue
        assert md.predict(model, data)["calls"].equals(calls)


def test_a_waiting_run_says_what_is_ahead_and_a_long_one_gives_way(dashboard):
    queue = dashboard.workspace.queue
    queue.post("ready quick", True)
    search, short = (
        dashboard.run("pairs", data="nci60", size=3, candidates=6830),
        dashboard.run("compare", data="breast", splits=2),
    )
    assert "Waiting behind Gene" in dashboard.text(short)
    queue.advance("quick", "long")
    queue.advance("quick", "long")
    queue.post(f"left {run_id(search)}", 3600)
    for _ in range(2):
        Worker(dashboard.workspace, "long").take_next()
    assert ("did best" in dashboard.text(short), queue.line("long")) == (True, [run_id(search)])


@pytest.mark.parametrize(("exit_code", "words"), [(1, "fails as it starts"), (None, "has not become ready")])
def test_a_worker_that_never_becomes_ready_is_reported(dashboard, monkeypatch, exit_code, words):
    keeper, clock = supervisor.Supervisor(dashboard.workspace, None), iter(range(0, 10**6, 20))
    monkeypatch.setattr(keeper, "_start", lambda track: Mock(poll=lambda: exit_code, returncode=exit_code))
    monkeypatch.setattr(supervisor, "time", Mock(monotonic=lambda: next(clock)))
    for _ in range(20):
        keeper.tend()
    assert words in dashboard.text("data")


def test_a_shared_report_has_the_present_name_and_no_files_name(dashboard, tmp_path):
    matrix, sheet = write(made_up(), tmp_path)
    data = run_id(
        dashboard.start_import(matrix.rename(tmp_path / "Doe.csv"), sheet.rename(tmp_path / "Doe labels.csv"))
    )
    dashboard.work()
    run = run_id(address := dashboard.finished("compare", data=data, splits=2))
    assert "The name 'Doe'" in dashboard.text(dashboard.act(address, "offer_to_share", run)["go"])
    assert dashboard.workspace.runs.share_key(run) is None
    dashboard.act(address, "share", run)
    dashboard.workspace.datasets.rename(data, "Cohort 2")
    for path in (f"/shared/{run}/{dashboard.workspace.runs.share_key(run)}", f"/report/{run}"):
        report = re.sub(r"(?s)<script>.*?</script>", "", dashboard.http.get(path).text)
        assert ("Comparison: Cohort 2" in report, "Doe." in report, "Doe " in report, "Doe," in report) == (
            True,
            False,
            False,
            False,
        )


def test_runs_differ_in_the_list_and_a_deleted_one_leads_on(dashboard):
    first = dashboard.finished("compare", data="breast", splits=2)
    dashboard.workspace.datasets.set_up("breast", exclude=["125"])
    dashboard.finished("compare", data="breast", splits=2)
    assert dashboard.text("runs").count("without '125'") == 1
    assert dashboard.text(f"runs?delete={run_id(first)}").count('"asking"') == 1
    dashboard.act("runs", "delete", run_id(first))
    assert "See all runs" in dashboard.text(first)


def test_the_genes_page_shows_the_criterions_score_an_exact_id_and_why_a_gene_is_gone(dashboard):
    page = dashboard.text("genes?data=nci60&selection=ovr&find=g1")
    assert all(words in page for words in ('"Score"', "need not be the best gene", '"g1 (rank'))
    assert '"g10 (rank' in dashboard.text("genes?data=nci60&find=g1&gene=g10&selection=smart")


def test_a_gene_that_the_recipe_removed_is_explained(dashboard, tmp_path):
    x = made_up().values.copy()
    x[:20, 3] = np.nan
    data = dashboard.add(dataset(x, ["A", "B"] * 15), tmp_path)
    assert "g3 is in your file, but did not pass this step of Preparation: Drop genes" in dashboard.text(
        f"genes?data={data}&find=g3"
    )


def blocks_of(result, view):
    return next(own for own in views_of(result) if own.id == view).blocks(result, {})


def test_a_sweep_opens_on_its_curve_and_its_differences_have_numbers():
    result = md.compare(made_up(), genes="3 10 30", splits=6)
    assert [block.name for block in blocks_of(result, "errors")[:2]] == ["sweep", "summary"]
    cells = blocks_of(result, "differences")[0].figure.data[0]
    assert (cells.texttemplate, len(cells.text)) == ("%{text}", 16)


def test_a_fixed_split_of_a_list_speaks_of_neither_boxes_nor_selection():
    data = made_up(part=["train", "train", "test"] * 10)
    result = md.compare(data, gene_list="g20 g21, g22", split_column="part", splits=1, classifiers="dlda,bag")
    blocks = [block for view in views_of(result) for block in view.blocks(result, {})] + samples.one_sample(
        result, "s0"
    )
    words = " ".join(f"{block.title} {block.caption}" for block in blocks if hasattr(block, "caption"))
    assert not re.search(r"box holds|selection|chosen", words)
    assert [type(samples.one_sample(result, id)[0]) for id in ("s0", "s2")] == [Text, Plot]


def test_a_heatmap_names_all_samples_and_spreads_its_colours():
    x = np.random.default_rng(0).normal(size=(60, 500)) + 4 * np.random.default_rng(1).normal(size=500)
    ids = [f"s{i}" for i in range(60)]
    cells = heatmaps.correlation_heatmap(
        np.corrcoef(x), ids, {"class": np.array(["a"] * 60)}, np.arange(60), False
    ).data[0]
    assert list(cells.x) == list(cells.y) == ids
    assert 0.9 < cells.zmin < cells.zmax < 0.98


def test_numbered_classes_and_pairs_are_put_in_words(leukemia):
    assert (
        "14 of class 1, 11 of class 2"
        in md.compare(dataset(made_up((14, 11)).values, [1] * 14 + [2] * 11), splits=2).methods
    )
    result = md.search(leukemia, candidates=20, splits=0)
    assert result["sets"]["description_1"][0][:8] in blocks_of(result, "sets")[2].frame["gene_1"][0]


@pytest.mark.parametrize(
    ("setting", "typed", "meant"),
    [
        ("genes", "10 50 200", [10, 50, 200]),
        ("genes", "10,200; 1,000", [10, 200, 1000]),
        ("splits", "1,500", 1500),
        ("test_share", "25%", 0.25),
        ("test_share", "0,4", 0.4),
    ],
)
def test_numbers_are_read_as_people_type_them(dashboard, setting, typed, meant):
    assert spec_of(dashboard, dashboard.run("compare", data="breast", **{setting: typed}))[setting] == meant


def test_the_printed_command_takes_any_name(tmp_path, monkeypatch, capsys):
    source = made_up((6, 6, 6), genes=20)
    odd = source.expression.rename(index={"s0": 'a "b" $c %d% ~e'}, columns={"g12": "x,y"})
    odd.assign(group=source.column("class")).rename_axis("sample").to_csv(tmp_path / "my file.csv")
    monkeypatch.chdir(tmp_path)
    data = md.read("my file.csv").with_setup(
        exclude=[odd.index[0]], relabel={"group": {"C": "B"}}, together=[("s1", "s2")]
    )
    result = md.compare(data, gene_list=["x,y"], splits=3, classifiers="dlda")
    assert main([*shlex.split(result.command)[1:-1], "--json", "--escaped"]) == 0
    assert json.loads(capsys.readouterr().out)["about"]["methods"] == result.methods


def test_this_systems_shell_passes_a_printed_command_on_unchanged():
    words = [
        "a b",
        "--x=1,2;3",
        'say "hi"',
        "$HOME `id` %PATH% !x!",
        "a&b|c<d>e^f",
        "(é)'s",
        "back\\slash\\",
        "~",
        "{}",
    ]
    echo = f'"{sys.executable}" -c "import sys, json; print(json.dumps(sys.argv[1:]))" {command_line(words)}'
    assert unescaped(json.loads(subprocess.run(echo, shell=True, capture_output=True, check=True).stdout)) == words
