"""No choice of a user's is lost on the Data pages."""

import gc
import sys

import psutil
import pytest

from microdash.workspace import Workspace
from microdash.workspace.runs import Status
from tests.support.live import run_id
from tests.support.synthetic import counted_reads, dataset, made_up, write


@pytest.fixture
def data(dashboard, tmp_path):
    return dashboard.add(made_up(person=[f"p{i // 2}" for i in range(30)], arm=["x", "y"] * 15), tmp_path)


def own(dashboard):
    return [entry for entry in dashboard.workspace.datasets.entries() if not entry.is_example]


def read_again(dashboard, data, query):
    address = dashboard.act(f"data?data={data}&view=overview&{query}", "read_again")["go"]
    dashboard.work()
    return dashboard.text(address)


def test_reading_again_keeps_one_data_set_with_its_choices_and_results(dashboard, data):
    dashboard.workspace.datasets.set_up(data, groups="arm", exclude=["s1", "s2"], batches=["person"])
    dashboard.workspace.datasets.set_up(data, groups=None)
    dashboard.workspace.datasets.rename(data, "March")
    earlier, (before,) = dashboard.finished("compare", data=data, splits=2), own(dashboard)
    assert "The data set is unchanged" in read_again(dashboard, data, "set_aside=typo")
    assert own(dashboard) == [before]
    assert "199 genes" in read_again(dashboard, data, "set_aside=g0")
    assert [(entry.id, entry.name, entry.setup) for entry in own(dashboard)] == [(data, "March", before.setup)]
    assert "before March was read again" in dashboard.text(earlier)
    assert dashboard.finished("compare", data=data, splits=2) != earlier
    assert (
        len(list(dashboard.workspace.datasets.folder.rglob("values.npy")))
        == len(dashboard.workspace.imports_of(data))
        == 1
    )


def test_a_choice_that_one_reading_has_no_place_for_returns_with_the_next(dashboard, data):
    dashboard.workspace.datasets.set_up(data, exclude=["s1", "s2"])
    assert "no place for" in read_again(dashboard, data, "set_aside=s1")
    assert own(dashboard)[0].setup.exclude == ("s2",)
    read_again(dashboard, data, "set_aside=")
    assert own(dashboard)[0].setup.exclude == ("s1", "s2")


def test_the_class_column_in_the_header_is_kept(dashboard, data):
    dashboard.save(f"genes?data={data}", "label", "arm")
    assert "x (15), y (15)" in dashboard.text("data")
    assert dashboard.form(f"compare?data={data}")["label"] == "arm"


def test_a_sheet_can_be_added_and_replaced_and_its_matches_are_counted(dashboard, tmp_path):
    matrix, sheet = write(made_up(), tmp_path)
    data = run_id(dashboard.act(f"data?matrix={dashboard.upload('m.csv', matrix.read_bytes())}", "import")["go"])
    dashboard.work()
    assert f"data?data={data}&view=overview" in dashboard.text(f"compare?data={data}")
    few = dashboard.upload("few.csv", b"sample,class\ns1,A\ns2,B\ns3,A\n")
    assert "Only 3 of the 30 are in the sample sheet" in read_again(dashboard, data, f"sheet_file={few}")
    assert "2 classes." in read_again(dashboard, data, f"sheet_file={dashboard.upload('s.csv', sheet.read_bytes())}")
    assert own(dashboard)[0].classes == {"A": 15, "B": 15}
    assert len(list(dashboard.workspace.uploads.folder.iterdir())) == 2


def test_apply_stores_the_recipe_that_the_form_shows(dashboard, data):
    address = f"data?data={data}&view=recipe&scale=intensities"
    form = dashboard.form(address)
    assert (form["floor"], "min_count" in form) == ("100", False)
    dashboard.act(address, "save_recipe", form=form | {"ceiling": "20,000", "min_range": ""})
    recipe = own(dashboard)[0].setup.recipe
    assert (recipe.floor, recipe.ceiling, recipe.min_range) == (100, 20_000, None)
    overview = dashboard.text(f"data?data={data}&view=overview")
    assert overview.index("Logarithms") < overview.index("by your choice") < overview.index("array intensities")
    with pytest.raises(ValueError, match="does not apply to array intensities"):
        recipe.changed(min_count=5)


def test_two_tabs_do_not_undo_each_other_and_the_list_counts_exclusions(dashboard, data):
    address = f"data?data={data}&view=classes"
    stale = dashboard.form(address)
    dashboard.save(address, "exclude", ["s0"])
    dashboard.save(address, "exclude", ["s1"], stale)
    dashboard.save(address, "patient", None, stale)
    assert (own(dashboard)[0].setup.exclude, own(dashboard)[0].setup.groups) == (("s0", "s1"), None)
    assert "A (13), B (15)" in dashboard.text("data")


def test_an_import_that_ends_while_its_page_is_drawn_is_not_called_cancelled(dashboard, data, monkeypatch):
    states = iter([Status("running")])
    monkeypatch.setattr(dashboard.workspace.runs, "status", lambda id: next(states, Status("done")))
    assert "Reading matrix.csv" in dashboard.text(f"data?run={data}")
    assert "30 samples" in dashboard.text(f"data?run={data}")


def test_uploads_of_one_name_differ_and_a_prompt_belongs_to_its_row(dashboard, data, tmp_path):
    other = dashboard.add(made_up(seed=1), tmp_path)
    assert [entry.name for entry in own(dashboard)] == ["matrix (2)", "matrix"]
    asking = dashboard.text(f"data?rename={data}&name=typed")
    assert asking.count('"asking prompt"') == 1
    assert f'"/data?rename={other}"' in asking


@pytest.mark.skipif(sys.platform != "linux", reason="only there are the values mapped and listed")
def test_a_worker_lets_go_of_a_deleted_data_set(dashboard, data):
    def is_mapped():
        gc.collect()
        return any(data in region.path for region in psutil.Process().memory_maps())

    workers = Workspace(dashboard.workspace.root).datasets
    workers.open(data, workers.entry(data).setup, "")
    dashboard.finished("compare", data=data, splits=2)
    dashboard.act("data", "delete", data)
    assert is_mapped()
    workers.let_go()
    assert not is_mapped()


def test_one_click_excludes_the_outliers(dashboard, tmp_path):
    data = dashboard.add(dataset(counted_reads(0, [0.02, *[1] * 19], 300), ["A", "B"] * 10), tmp_path)
    dashboard.draw(address := f"data?data={data}&view=quality")
    dashboard.work()
    assert "Exclude 1 outlier" in dashboard.text(address)
    dashboard.draw(dashboard.act(address, "exclude", '["s0"]')["go"])
    dashboard.work()
    assert "None of the 19 samples" in dashboard.text(address)


def test_a_class_is_made_from_a_time_and_an_event(dashboard, tmp_path):
    data = dashboard.add(made_up(months=range(30), died=[0, 1] * 15), tmp_path)
    address = dashboard.act(f"data?data={data}&view=classes&time=months&event=died&at=10", "horizon")["go"]
    assert "censored before 10" in dashboard.text(address)
    assert own(dashboard)[0].classes == {"event": 5, "no event": 20}
