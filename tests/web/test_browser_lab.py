"""In a real browser: two people, a slow network, restarts, a proxy and a cluster."""

import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from distributed import LocalCluster
from playwright.sync_api import expect

from tests.io.test_pipelines import counts, files_of
from tests.support.live import Server, free_port, wait_for
from tests.support.synthetic import made_up, write

LATE = """const prompt = window.fetch;
window.fetch = async (...asked) => {
    const response = await prompt(...asked);
    await new Promise((resolve) => setTimeout(resolve, 250));
    return response;
};"""


def test_each_persons_run_is_what_their_own_form_shows(person):
    first, second = (person().open("compare?data=geuvadis") for _ in range(2))
    first.type("Splits", "5").press("Run")
    assert "holds 5 test sets" in first.body
    assert "holds 150 test sets" in second.press("Run").body


def test_late_replies_never_overwrite_typing(person):
    someone = person()
    someone.page.add_init_script(LATE)
    search = someone.open("genes?data=leukemia").page.get_by_label("Find a gene")
    someone.page.get_by_role("gridcell", name="X95735_at").click()
    expect(someone.page.get_by_role("heading", name="X95735_at (rank 5)")).to_be_visible()
    search.click()
    for letter, pause in zip("glutathione", [0.05, 0.2, 0.3, 0.05, 0.4, 0.1] * 2, strict=False):
        someone.page.keyboard.type(letter)
        time.sleep(pause)
    expect(someone.settle().page.locator(".card.half .caption").first).to_contain_text("glutathione", ignore_case=True)
    expect(search).to_have_value("glutathione")


def test_a_tab_says_that_the_server_is_gone_or_has_another_token_and_then_goes_on(person, tmp_path):
    port = free_port()
    with Server(tmp_path, f"--port={port}", f"--public-url=http://127.0.0.1:{port}/") as server:
        someone, flags = person(server.url).open(server.link).open("data?data=breast&view=classes"), server.flags
        banner = someone.page.locator("#connection")
        server.stop(kill=True)
        someone.page.get_by_role("textbox", name="Patient column").click()
        someone.page.get_by_role("option", name="grade").click()
        expect(someone.page.get_by_role("status")).to_contain_text("may not have been done")
        expect(banner).to_contain_text("does not answer")
        server.start()
        expect(banner).to_be_hidden()
        expect(someone.page.get_by_role("textbox", name="Patient column")).to_have_value("")
        assert "correlate" in someone.follow("Correlations").answer
        server.stop()
        server.flags = (*flags, "--new-token")
        server.start()
        someone.page.get_by_role("link", name="Genes", exact=True).click()
        expect(banner).to_contain_text("needs its access token")
        someone.context.request.get(server.link)
        expect(someone.page.locator(".lead")).to_contain_text("false discovery rate")
    someone.complaints[:] = [text for text in someone.complaints if "Failed to load resource" not in text]


def test_exclusions_are_saved_as_they_are_chosen_and_enter_saves_a_name(person, tmp_path):
    someone = person().open().upload(*write(made_up(seed=9), tmp_path)).follow("Samples and classes")
    someone.page.get_by_role("textbox", name="Exclude samples").click(force=True)
    for sample in ("s1", "s2"):
        someone.page.get_by_role("option", name=sample, exact=True).click()
    someone.follow("Genes").follow("Data").follow("Rename").type("New name", "Kept").page.keyboard.press("Enter")
    expect(someone.page.get_by_role("row", name="Kept")).to_contain_text("2 excluded")


def test_a_dropped_folder_of_quantifications_is_one_data_set(person, tmp_path):
    for name, text in (files_of("Salmon", counts()) | {"P8/cmd_info.json": "{}"}).items():
        (path := tmp_path / "salmon" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert "4 files in salmon" in (someone := person().open().drop_folder(tmp_path / "salmon")).body
    assert "4 samples, 30 genes" in someone.press("Import").answer
    assert "'P8', 'P9', 'P10'" in someone.body


def test_tab_leaves_a_table(person):
    someone = person().open("genes?data=leukemia")
    someone.page.get_by_role("link", name="as CSV").focus()
    for _ in range(4):
        someone.page.keyboard.press("Tab")
    assert not someone.page.evaluate("!!document.activeElement.closest('.ag-root-wrapper')")


def test_a_zoomed_heatmap_names_each_sample(person):
    someone = person().open("correlations?data=breast")
    ticks = someone.page.locator(".js-plotly-plot").first.locator(".xtick")
    assert 10 < ticks.count() < 144
    someone.page.evaluate("Plotly.relayout(document.querySelector('.js-plotly-plot'), {'xaxis.range': [-0.5, 11.5]})")
    expect(ticks).to_have_count(12)


@contextmanager
def nginx(folder, port, behind):
    """With the manual's own configuration, but for its ports and its certificate."""
    manual = (Path(__file__).parents[2] / "docs" / "server.md").read_text("utf-8")
    site = re.search(r"(?s)```nginx\n(.*?)```", manual)[1].replace("/etc/ssl", str(folder))
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8050", f":{behind}")
    temporary = "".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {temporary} {site} }}"
    )
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout lab.key -out lab.pem"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    with subprocess.Popen(["nginx", "-c", folder / "nginx.conf", "-e", folder / "errors"]) as process:
        try:
            wait_for((folder / "pid").exists, 20)
            yield
        finally:
            process.terminate()


@pytest.mark.skipif(not (shutil.which("nginx") and shutil.which("openssl")), reason="needs nginx and openssl")
def test_behind_nginx_with_tls_a_prefix_a_token_and_a_shared_link(person, tmp_path):
    port, behind = free_port(), free_port()
    flags = f"--port={behind}", f"--public-url=https://127.0.0.1:{port}/microdash/"
    with Server(tmp_path / "workspace", *flags) as server, nginx(tmp_path, port, behind):
        owner = person(server.url).open(server.link).upload(*write(made_up(genes=8000), tmp_path))
        owner.follow("Compare").press("Run").press("Share").press("Make the link").press("Copy shared link")
        expect(owner.page.get_by_role("status")).to_contain_text("Link copied")
        assert "token" not in owner.page.url
        assert b"Diagonal LDA" in owner.download("link", "as CSV")
        link, guest = owner.page.evaluate("navigator.clipboard.readText()"), person(server.url)
        guest.page.goto(link)
        expect(guest.page.locator(".boxlayer path.box")).to_have_count(10)
        assert guest.context.request.get(owner.page.url).status == 401
        owner.press("Stop sharing")
        assert guest.context.request.get(link).status == 404


def test_a_long_run_goes_to_the_cluster(person, tmp_path):
    private = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, **private) as cluster,
        Server(tmp_path, f"--scheduler={cluster.scheduler_address}") as server,
    ):
        someone = person(server.url).open(server.link)
        assert "did best" in someone.open("compare?data=leukemia&splits=3000").press("Run").answer
        assert cluster.scheduler.n_tasks > 1


def test_a_plot_whose_code_failed_to_load_is_drawn_after_all(person):
    someone = person()
    someone.page.route("**/async-graph.js*", lambda route: route.abort(), times=1)
    someone.page.goto(f"{someone.url}correlations?data=leukemia")
    expect(someone.page.locator(".js-plotly-plot").first).to_be_visible()
    assert any("Failed to load resource" in text for text in someone.complaints)
    someone.complaints.clear()


def test_a_sweeps_table_shows_each_name_whole(person):
    someone = person(width=1024).open("compare?data=leukemia&genes=10,200&splits=3").press("Run")
    names = someone.page.get_by_role("gridcell", name=re.compile(r"\d+ genes"))
    expect(names.nth(9)).to_be_attached()
    assert names.evaluate_all("(cells) => cells.filter((cell) => cell.scrollWidth > cell.clientWidth).length") == 0
