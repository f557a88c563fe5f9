import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import microdash as md
from microdash.cli import main
from microdash.studies.verdict.study import Verdict
from microdash.workspace.worker import Worker
from tests.support.live import run_id
from tests.support.synthetic import counted_reads, dataset, in_batches, made_up, write

LABELS = np.array(["case", "control"] * 15)
NOTHING = {
    "noise": lambda: made_up(shift=0),
    "a batch": lambda: in_batches(genes=100),
    "depth": lambda: dataset(counted_reads(0, np.where(LABELS == "case", 5, 1), 200), LABELS),
    "a batch for each class": lambda: in_batches(share=1, genes=100),
}


def answers(result):
    return result["answers"].set_index("topic")["answer"]


@pytest.mark.parametrize("kind", NOTHING)
def test_it_claims_nothing_where_there_is_nothing(kind):
    result = md.analyse(NOTHING[kind](), genes=10)
    assert result["summary"]["signal"][0] == ("inseparable" if "each" in kind else "none")
    assert (result.model, "signature" in result.parts) == (None, False)
    assert not any(claim in text for text in answers(result) for claim in ("Yes", "Expect", "Its genes", "its label"))
    assert "summary-quality" in result.figures()


def test_depth_that_is_hidden_in_counts_per_million_is_not_taken_for_biology():
    x = counted_reads(0, np.where(LABELS == "case", 8, 1), 400, level=0.5)
    result = md.analyse(dataset(np.log2(1e6 * x / x.sum(1, keepdims=True) + 1), LABELS), genes=10)
    assert (result["summary"]["signal"][0], result.model) == ("technical", None)
    assert "genes detected" in result.answer


def test_leukemia_gets_six_answers_that_agree_with_the_studies(leukemia, tmp_path):
    result = md.analyse(leukemia)
    assert "Sample '66' is labelled AML and looks like ALL" in answers(result)["samples"]
    alone = md.verdict(leukemia, **result.parts["verdict"].spec)
    pd.testing.assert_frame_equal(alone["summary"], result.parts["verdict"]["summary"])
    assert f"{alone['summary']['balanced_error'][0]:.1%}" in result.answer
    assert {"flda", "boost", "lasso", "forest"} <= set(result.parts["compare"]["summary"]["classifier"])
    result.save(tmp_path / "result.npz")
    again = md.load_result(tmp_path / "result.npz")
    assert (again.model.genes, list(again.figures())) == (result.model.genes, list(result.figures()))


def test_classes_too_small_for_a_panel_still_get_the_other_answers():
    result = md.analyse(made_up((4, 12), shift=5), genes=10)
    assert (result["summary"]["signal"][0], len(result["answers"])) == ("real", 6)
    assert "4 independent samples" in answers(result)["panel"]


def test_the_page_shows_the_stored_runs_of_the_other_pages_and_the_command_agrees(
    dashboard, tmp_path, monkeypatch, capsys
):
    data = dashboard.add(source := made_up(shift=3, genes=60), tmp_path)
    address = dashboard.act(f"data?data={data}&view=overview", "analyse")["go"]
    with monkeypatch.context() as patch:
        patch.setattr(Verdict, "_run_splits", None)  # it must take the comparison as it is
        dashboard.work()
    summary = dashboard.workspace.results.shown(run_id(address))
    parts = dashboard.workspace.runs.get(run_id(address)).request.spec["parts"]
    for page in ("compare", "verdict", "signature"):
        assert run_id(dashboard.run(page, data=data)) == parts[page]
        assert parts[page] in dashboard.text(address)
    with zipfile.ZipFile(io.BytesIO(dashboard.http.get(f"/everything/{run_id(address)}").data)) as archive:
        assert {"answers.csv", "compare/hardest.csv", "model.npz", "figures/signature-roc.html"} < set(
            archive.namelist()
        )
        assert all(
            part in archive.read("report.html").decode() for part in ("References", "microdash analyse", "numpy")
        )
    matrix, sheet = write(source, tmp_path)
    assert main(["analyse", str(matrix), f"--samples={sheet}", "--json"]) == 0
    assert [row["answer"] for row in json.loads(capsys.readouterr().out)["answers"]] == answers(summary).tolist()

    dashboard.act("runs", "delete", parts["compare"])
    assert "Analyse again" in dashboard.text(address)
    dashboard.act(f"summary?data={data}", "run")
    dashboard.work()
    assert summary.answer in dashboard.text(address)


def test_answers_appear_as_their_parts_finish_and_cancelling_stops_all(dashboard):
    address = dashboard.act("data", "analyse", "breast")["go"]
    Worker(dashboard.workspace, "quick").take_next()
    page = dashboard.text(address)
    assert ("poorly measured" in page, page.count('"Progress", "namespace"')) == (True, 5)
    dashboard.act(address, "cancel", run_id(address))
    assert "none under way" in dashboard.text("runs")


@pytest.mark.parametrize(("sizes", "advice"), [((40, 6), "More samples first"), ((40, 40), "Another cohort")])
def test_a_rare_class_shows_its_wide_intervals_and_calls_for_more_samples(sizes, advice):
    result = md.analyse(made_up(sizes, genes=60, shift=1.6), genes=10)
    best, panel = result["summary"].iloc[0], result.parts["signature"]["summary"].iloc[0]
    assert f"({panel['sensitivity_low']:.0%} to {panel['sensitivity_high']:.0%})" in answers(result)["panel"]
    assert f"{best['interval_low']:.0%} to {best['interval_high']:.0%}" in result.answer
    assert answers(result)["next"].startswith(advice)
