"""The dashboard in Chromium, from the click to the drawn figure: python -m benchmarks.pages [start leukemia sizes]"""

import os
import statistics
import sys
import tempfile
import threading
import time
from functools import partial
from pathlib import Path

from benchmarks.clock import header, row, whole_process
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


def _slowest_answer(url, stop, times):
    while not stop.wait(0.2):
        began = time.perf_counter()
        Client(url).draw("compare?data=breast")
        times.append(time.perf_counter() - began)


def sizes(browser, scratch):
    steps = ["Upload to preview", "Slowest other page meanwhile", "Heatmaps", "Genes", "Compare, 150 splits", "Samples"]
    header("Samples × genes, genes in", *(f"{step}, s" for step in steps))
    with Server(scratch / "sizes") as server:
        Client(server.link).wait(Client(server.link).run("compare", data="breast"))
        for samples, genes, in_rows in (
            (60, 2000, True),
            (1000, 20_000, True),
            (1000, 60_000, True),
            (1000, 60_000, False),
        ):
            files = write(made_up([samples // 2] * 2, genes), scratch, in_rows)
            person, stop, others = Person(browser, server.url).open(), threading.Event(), [0.0]
            threading.Thread(target=_slowest_answer, args=(server.url, stop, others)).start()
            began = time.perf_counter()
            person.upload(*files)
            imported = time.perf_counter() - began
            stop.set()
            assert f"{samples:,} samples" in person.answer
            looks = [timed(person, "link", page) for page in ("Correlations", "Genes")]
            compared = timed(person.follow("Compare"), "button", "Run")
            row(
                f"{samples:,} × {genes:,}, {'rows' if in_rows else 'columns'}",
                imported,
                max(others),
                *looks,
                compared,
                timed(person, "link", "Samples"),
            )
            person.context.close()


if __name__ == "__main__":
    with chromium() as launched, tempfile.TemporaryDirectory() as folder:
        for part in (start, leukemia, sizes):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(launched, Path(folder))
