import io
import json
import shlex
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st

from microdash.figures import theme
from microdash.figures.blocks import Plot, Table
from microdash.figures.tables import as_csv
from microdash.studies.framework.options import options
from microdash.studies.framework.study import STUDIES
from microdash.web.access import Access
from microdash.web.pages import PAGES
from microdash.web.visit import Visit
from microdash.workspace import Workspace
from tests.support.dashboard import Dashboard
from tests.support.live import run_id
from tests.support.synthetic import dataset, made_up

MARKUP = '=<a href="x">Bad</a></script>'
VIEWS = {
    "data": ["", "overview", "quality", "classes", "recipe"],
    "correlations": ["heatmaps", "components"],
    "genes": ["ranking", "heatmap", "errors"],
    "compare": ["errors", "consistency", "classes", "differences", "tuning"],
    "samples": ["votes", "map", "threshold"],
    "signature": ["performance", "panel", "rule"],
    "simulations": ["stability", "peaking", "learning", "deviation", "discrete"],
}
FAULT = "fault of its own"


@pytest.fixture(scope="module", params=[2, 8])
def lab(request, tmp_path_factory):
    """A dashboard with a run of every kind, on data whose every name is markup."""
    folder, sizes = tmp_path_factory.mktemp("lab"), [max(24 // request.param + 1, 6)] * request.param
    source = made_up(sizes, 60, 3)
    labels = [f"{name}{MARKUP}" for name in source.column("class")]
    data = dataset(
        source.values, [*labels[:-1], ""], **{f"batch {MARKUP}": [f"{i % 2}{MARKUP}" for i in range(len(labels))]}
    )
    expression = data.expression.rename(index=lambda id: MARKUP + id, columns=lambda id: MARKUP + id)
    with Workspace.serving(folder / "workspace") as workspace:
        dashboard = Dashboard(workspace)
        id = dashboard.add(type(data)(expression, data.samples.set_axis(expression.index)), folder)
        workspace.datasets.rename(id, MARKUP)
        dashboard.finished("summary", data=id)
        dashboard.finished("compare", data=id, splits=5, genes="3,10")
        dashboard.finished("verdict", data=id, splits=5, classifiers="dlda,knn", genes=3, permutations=19)
        dashboard.finished("pairs", data=id, size=2 + (request.param > 2))
        dashboard.finished("signature", data=id, splits=10, max_genes=5, covariates=f"batch {MARKUP}")
        for page in ("estimators", "predict"):
            dashboard.finished(page, data=id)
        dashboard.draw(f"data?view=quality&data={id}")
        for view in VIEWS["simulations"]:
            dashboard.finished("simulations", view=view, replicates=10)
        yield dashboard, id


@pytest.mark.parametrize(("page", "view"), [(page, view) for page in PAGES for view in VIEWS.get(page, [""])])
def test_every_view_draws_valid_figures_with_plain_names_and_downloads_its_tables(lab, page, view):
    dashboard, data = lab
    search = urlencode({"data": data, "view": view, "sample": f"{MARKUP}s1"})
    assert "cannot be shown" not in dashboard.text(f"{page}?{search}")
    visit = Visit.at(dashboard.workspace, Access(), page, search)
    visit.is_arrival = True
    blocks = PAGES[page].open(visit).body()
    search = visit.here().partition("?")[2]
    for block in blocks:
        if isinstance(block, Plot):
            go.Figure(
                {
                    "data": [trace.to_plotly_json() for trace in block.figure.data],
                    "layout": block.figure.layout.to_plotly_json(),
                }
            )
            drawn = json.loads(block.figure.to_json())
            for trace in drawn["data"]:
                trace.pop("customdata", None)  # never shown
            assert "<a " not in json.dumps(drawn)
        elif isinstance(block, Table):
            download = dashboard.http.get(f"/table?{search}&page={page}&table={block.name}")
            cells = pd.read_csv(
                io.BytesIO(download.data), header=None, dtype=str, keep_default_na=False, skip_blank_lines=False
            )
            assert cells.shape == (len(block.frame) + 1, block.frame.shape[1])
            assert not any(cell.startswith("=") for cell in cells.to_numpy().ravel())


def test_reports_hold_no_markup_from_files(lab):
    dashboard, _ = lab
    for run in dashboard.workspace.runs.all():
        if run.request.kind != "import":
            page = dashboard.http.get(f"/report/{run.id}").text
            assert '<a href="x"' not in page
            assert shlex.split(dashboard.workspace.results.shown(run.id).command)[0] == "microdash"


PARAMETERS = ["data", "label", "run", "view", "genes", "selection", "gene", "find", "sample", "method", "set", "strips"]
PARAMETERS += [
    "order",
    "colour",
    "skip",
    "delete",
    "rename",
    "matrix",
    "target",
    "source",
    "patient",
    "scale",
    "class0",
]
PARAMETERS += sorted({option.name for study in STUDIES.values() for option in options(study.spec_type)})


@given(
    st.sampled_from([*PAGES, "nowhere"]),
    st.dictionaries(
        st.sampled_from(PARAMETERS), st.sampled_from(["", "0", "-1", "3", "²", "1e999", "(", MARKUP]), max_size=4
    ),
)
def test_no_address_causes_a_fault(lab, page, parameters):
    dashboard, data = lab
    assert FAULT not in dashboard.text(f"{page}?{urlencode({'data': data} | parameters)}")


def check_empty_states(dashboard, page):
    for address in (page, f"{page}?data=breast"):
        text = dashboard.text(address)
        assert '"className": "lead"' in text
        assert FAULT not in text


@pytest.mark.parametrize("page", PAGES)
def test_every_page_has_an_empty_state(dashboard, page):
    check_empty_states(dashboard, page)


def test_a_crash_is_no_empty_state(dashboard, monkeypatch):
    body = PAGES["compare"].body
    monkeypatch.setattr(PAGES["compare"], "body", lambda page: body(page) if page.visit.entry else 1 / 0)
    with pytest.raises(AssertionError):
        check_empty_states(dashboard, "compare")


def test_a_failed_run_and_bad_settings_name_their_cause(dashboard):
    assert "Splits: must be" in dashboard.act("compare?data=breast&splits=lots", "run")["problem"]
    huge = f"compare?data=nci60&splits=100000&genes={','.join(map(str, range(1, 3000)))}"
    assert "GB of memory" in dashboard.act(huge, "run")["problem"]
    address = dashboard.run("compare", data="lymphoma", classifiers="golub")
    assert "Starting." in dashboard.text(address) or "compiling" in dashboard.text(address)
    dashboard.work()
    assert "takes two classes" in dashboard.text(address)


def test_a_small_class_is_named_before_the_run_and_can_be_merged(dashboard, tmp_path):
    data = dashboard.add(made_up((8, 8, 2)), tmp_path)
    for page in ("compare?", "data?view=overview&"):
        assert "Too few samples to resample in 'C'" in dashboard.text(f"{page}data={data}")
    dashboard.save(f"data?data={data}&view=classes", "class:C", "into:B")
    dashboard.save(f"data?data={data}&view=classes", "exclude", ["s0"])
    result = dashboard.workspace.runs.result(run_id(dashboard.finished("compare", data=data, splits=2)))
    assert result.data["classes"] == {"A": 7, "B": 10}


def test_the_recipe_can_be_changed_and_proposed_again(dashboard, tmp_path):
    source = made_up()
    address = f"data?view=recipe&data={dashboard.add(dataset(2**source.values, source.column('class')), tmp_path)}"
    assert "Take log2 of the values" in dashboard.text(address)
    dashboard.act(f"{address}&base=10&floor=50", "save_recipe")
    assert "Apply a floor of 50" in dashboard.text(address)
    assert "below the ceiling" in dashboard.act(f"{address}&ceiling=5", "save_recipe")["problem"]
    dashboard.act(address, "propose_recipe")
    assert "Take log2 of the values" in dashboard.text(address)


def test_the_verdict_counts_everything_that_was_tried(dashboard):
    dashboard.finished("compare", data="breast", splits=2, genes=5, classifiers="dlda")
    dashboard.finished("compare", data="breast", splits=2, genes=9, classifiers="knn")
    verdict = dashboard.workspace.runs.result(run_id(dashboard.finished("verdict", data="breast", permutations=19)))
    assert verdict["summary"]["candidates"].iloc[0] == 4
    assert "Run again" not in dashboard.text("verdict?data=breast")
    dashboard.finished("compare", data="breast", splits=2, genes=9, classifiers="nmc")
    assert "Run again to count all" in dashboard.text("verdict?data=breast")
    again = dashboard.workspace.runs.result(run_id(dashboard.finished("verdict", data="breast")))
    assert again["summary"]["candidates"].iloc[0] == 6


def test_one_click_trains_the_winner_with_its_settings(dashboard):
    address = dashboard.finished("compare", data="breast", splits=5, genes="3,9", classifiers="dlda,knn", k=3)
    winner = dashboard.workspace.runs.result(run_id(address))["summary"].query("winner").iloc[0]
    trained = dashboard.act(address, "train_winner", run_id(address))["go"]
    dashboard.work()
    result = dashboard.workspace.runs.result(run_id(trained))
    assert (result.model.classifier, len(result.model.genes), result.spec["k"]) == (
        winner["classifier"],
        winner["genes"],
        3,
    )


def test_csv_defuses_formulas_and_leaves_numbers():
    frame = pd.DataFrame(
        {":=a": ["=1+1", "@x", " -2", "ok"], "value": [-1.5, 2, np.nan, 3], "kind": pd.Categorical(["+a"] * 4)}
    )
    assert as_csv(frame).decode("utf-8-sig").splitlines() == [
        "'=a,value,kind",
        "'=1+1,-1.5,'+a",
        "'@x,2.0,'+a",
        "' -2,,'+a",
        "ok,3.0,'+a",
    ]


def test_long_names_keep_what_tells_them_apart():
    names = [f"Poorly differentiated carcinoma, subtype {k} (central review)" for k in (1, 12)]
    assert theme.distinct(names) == ["…subtype 1…", "…subtype 12…"]
