"""Every feature through Python, the command line and the browser: python -m benchmarks.features [small medium large]

Wall seconds, on default settings and all cores. Only a command's time includes reading the files.
"""

import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import microdash as md
from benchmarks.clock import header, row, seconds, whole_process
from benchmarks.pages import timed, warm_server
from microdash.studies.framework.warm_up import warm_up
from tests.support.chromium import Person, chromium
from tests.support.synthetic import made_up, write

SIZES = {"small": (60, 2000), "medium": (200, 20_000), "large": (1000, 60_000)}
# Its function, its command, its page and that page's button, and settings.
FEATURES = {
    "Quality": (md.quality, "quality", "Quality", None, {}),
    "Gene table": (md.rank_genes, "genes", "Genes", None, {}),
    "Comparison": (md.compare, "compare", "compare", "Run", {}),
    "Verdict": (md.verdict, "verdict", "verdict", "Run", {"seed": 1}),
    "Signature": (md.signature, "signature", "signature", "Find a signature", {"seed": 1}),
    "Training": (md.train, "train", "predict", "Train and predict", {}),
    "Validation": (md.validate, "validate", "predict", "Train and validate", {}),
    "Pairs of 2,000 genes": (md.search, "search", "pairs", "Search", {"candidates": 2000}),
    "Error estimators": (md.estimate, "estimate", "estimators", "Run", {}),
    "Summary": (md.analyse, "analyse", "summary", "Analyse", {}),
}
wall = partial(seconds, repeats=1, clock=time.perf_counter)


def in_python(files):
    data = []
    yield wall(lambda: data.append(md.read(*files[0])))
    new = md.read(*files[1])
    for function, *_, settings in FEATURES.values():
        # A copy, so that each prepares the values itself.
        yield wall(partial(function, data[0].with_setup(), *[new] * (function is md.validate), **settings))


def as_commands(files, scratch):
    yield "", ""
    for _, command, *_, settings in FEATURES.values():
        flags = [f"--{name}={value}" for name, value in settings.items()]
        flags += [f"--new={files[1][0]}", f"--new-samples={files[1][1]}"] * (command == "validate")
        flags += [f"--model={scratch / 'model'}"] * (command in ("train", "signature"))
        yield whole_process(
            [sys.executable, "-m", "microdash", command, files[0][0], f"--samples={files[0][1]}", *flags]
        )


def in_the_browser(files, scratch):
    with chromium() as browser, warm_server(scratch / "workspace") as server:
        person, ids = Person(browser, server.url), []
        person.page.set_default_timeout(3_600_000)
        for own in files[::-1]:
            took = wall(partial(person.open().upload, *own))
            ids.insert(0, person.page.url.partition("data=")[2][:20])
        yield took
        for name, (*_, page, button, settings) in FEATURES.items():
            query = "".join(f"&{name}={value}" for name, value in settings.items())
            query += f"&target={ids[1]}" * (name == "Validation")
            person.open(f"{page if button else 'data'}?data={ids[0]}{query}&view=overview")
            yield timed(person, "button" if button else "link", button or page)


def measure(samples, genes):
    with tempfile.TemporaryDirectory() as folder:
        scratch, files = Path(folder), []
        for seed in range(2):
            (scratch / str(seed)).mkdir()
            files.append(write(made_up([samples // 2] * 2, genes, 0.8, seed), scratch / str(seed)))
        columns = [list(own) for own in (in_python(files), as_commands(files, scratch), in_the_browser(files, scratch))]
    header(f"{samples:,} × {genes:,}", "Python", "Command", "Its peak MB", "Browser")
    for name, python, command, browser in zip(["Import", *FEATURES], *columns, strict=True):
        row(name, python, *command, browser)


if __name__ == "__main__":
    warm_up()
    for size in sys.argv[1:] or SIZES:
        measure(*SIZES[size])
