"""The dashboard in Chromium, from the click to the drawn figure: python -m benchmarks.pages [PART ...]"""

import os
import re
import statistics
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import microdash as md
from benchmarks.clock import header, row, whole_process
from microdash.workspace.queue import TRACKS, Queue
from tests.support.chromium import SETTLED, Person, chromium
from tests.support.live import Client, Server, wait_for
from tests.support.synthetic import made_up, write

_PAGES = [
    "Correlations",
    "Genes",
    "Compare",
    "Samples",
    "Verdict",
    "Gene pairs",
    "Error estimators",
    "Predict",
    "Runs",
    "Data",
]
# Inside the page, so that Playwright's own delays stay out. The frame after settling is the one that shows it.
_STOPWATCH = f"""async (element, key) => {{
    const frame = () => new Promise(requestAnimationFrame), start = performance.now();
    key ? element.dispatchEvent(new KeyboardEvent('keydown', {{key, bubbles: true}})) : element.click();
    while (!document.body.classList.contains('busy')) await frame();
    while (!({SETTLED})()) await frame();
    await frame();
    return (performance.now() - start) / 1000;
}}"""


def timed(person, role, name, key=None):
    person.page.wait_for_timeout(200)
    return person.page.get_by_role(role, name=name, exact=True).first.evaluate(_STOPWATCH, key)


def start(browser, scratch):
    header("Starting", "Seconds")
    row("microdash --help", min(whole_process([sys.executable, "-m", "microdash", "--help"])[0] for _ in range(3)))
    environment = os.environ | {"XDG_CACHE_HOME": str(scratch / "cache")}
    for turn in ("First start", "Second start", "Third start"):
        person, began = Person(browser, "http://127.0.0.1:"), time.perf_counter()
        with Server(scratch / "new", env=environment) as server:
            person.open(server.url)
            row(f"{turn}: first page drawn", time.perf_counter() - began)
            if "compiling" in person.body:
                wait_for(lambda: time.sleep(0.3) or "compiling" not in Client(server.link).text("runs"))
                row(f"{turn}: kernels compiled", time.perf_counter() - began)
            person.context.close()


def leukemia(browser, scratch):
    header("Leukemia", "Median of 5, s")
    with Server(scratch / "leukemia") as server:
        person = Person(browser, server.url).open().press("Run the paper's study: Leukemia")
        for page, button in (
            ("Verdict", "Run"),
            ("Gene pairs", "Search"),
            ("Error estimators", "Run"),
            ("Predict", "Train and predict"),
        ):
            person.follow(page).press(button)
        rounds = [[timed(person, "link", page) for page in _PAGES] for _ in range(5)]
        for page, times in zip(_PAGES, zip(*rounds, strict=True), strict=True):
            row(f"Change to {page}", statistics.median(times))
        for view in ("correlations?data=leukemia", "genes?data=leukemia&view=heatmap"):
            slide = partial(timed, person.open(view), "slider", "Number of genes", "ArrowRight")
            row(f"Gene slider on {view.partition('?')[0].title()}", statistics.median(slide() for _ in range(5)))
        runs = [timed(person.open(f"compare?data=leukemia&seed={seed}"), "button", "Run") for seed in range(1, 6)]
        row("Run to boxplots, ten classifiers", statistics.median(runs))
        person.context.close()


@contextmanager
def warm_server(workspace):
    with Server(workspace) as server, closing(Queue(workspace / "queue")) as queue:
        wait_for(lambda: all(queue.read(f"ready {track}") for track in TRACKS))
        yield server


def peak_megabytes(server):
    """Of its largest process, on Linux."""
    reports = (Path(f"/proc/{own.pid}/status").read_text() for own in (server.process, *server.workers().values()))
    return max(int(re.search(r"VmHWM:\s*(\d+)", report)[1]) for report in reports) / 1024


def summary(browser, scratch):
    header("From pressing Import", "To the first answer, s", "To the whole Summary, s", "Peak MB")
    for name, data in (("leukemia", md.example("leukemia")), ("200 × 20,000", made_up((100, 100), 20_000, 0.8))):
        with warm_server(scratch / name) as server:
            matrix, sheet = write(data, scratch)
            person = Person(browser, server.url).open().drop("matrix", matrix).drop("sheet_file", sheet)
            began = time.perf_counter()
            for button in ("Import", "Analyse"):
                person.page.get_by_role("button", name=button, exact=True).first.click()
            person.page.wait_for_function("document.querySelector('.finding > p:not(.caption)')")
            first = time.perf_counter() - began
            assert "The classes differ" in person.settle().answer
            row(name, first, time.perf_counter() - began, peak_megabytes(server))
            person.context.close()


def salmon(browser, scratch, samples=500, genes=60_000):
    rng, ids = np.random.default_rng(0), [f"ENST{gene:011d}.1" for gene in range(genes)]
    for sample in range(samples):
        (folder := scratch / "salmon" / f"S{sample}").mkdir(parents=True)
        reads = rng.gamma(0.3, 500, genes)
        columns = {"Name": ids, "Length": 1500, "EffectiveLength": 1320.5, "TPM": reads / 9, "NumReads": reads}
        pl.DataFrame(columns).write_csv(folder / "quant.sf", separator="\t", float_precision=3)
    with warm_server(scratch / "quantified") as server:
        person, began = Person(browser, server.url).open(), time.perf_counter()
        person.drop_folder(scratch / "salmon")
        sent = time.perf_counter() - began
        person.page.get_by_role("button", name="Import", exact=True).click()
        person.page.get_by_text(re.compile(r"Running: [1-9]")).wait_for()
        assert f"{samples} samples, {genes:,} genes" in person.settle().answer
        header(f"{samples} Salmon files of {genes:,} rows", "Sent, s", "Previewed, s", "Peak MB")
        row("A dropped folder", sent, time.perf_counter() - began, peak_megabytes(server))


if __name__ == "__main__":
    with chromium() as launched, tempfile.TemporaryDirectory() as folder:
        for part in (start, leukemia, summary, salmon):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(launched, Path(folder))
