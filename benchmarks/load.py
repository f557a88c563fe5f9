"""Twenty clients browse and submit on loopback while a long search runs: python -m benchmarks.load [SECONDS]"""

import random
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from benchmarks.clock import header, row
from microdash.io.examples import catalogue
from microdash.workspace.queue import Queue
from tests.support.live import Client, Server, run_id, wait_for

_VIEWS = [
    "data?",
    "correlations?",
    "genes?",
    "genes?view=heatmap&",
    "genes?view=errors&",
    "compare?",
    "samples?",
    "runs?",
]


def browse(url, seed, until):
    """Seconds for each callback, and the failures. A person looks at a page for one to three seconds."""
    client, rng, seconds, failures = Client(url), random.Random(seed), [], 0
    while time.monotonic() < until:
        time.sleep(rng.uniform(1, 3))
        data, start = rng.choice(list(catalogue())), time.perf_counter()
        try:
            if rng.random() < 0.1:
                client.run("compare", data=data, seed=rng.randrange(10**6))
            else:
                failures += "fault of its own" in client.text(
                    f"{rng.choice(_VIEWS)}data={data}&genes={rng.randrange(5, 60)}"
                )
        except (AssertionError, OSError):
            failures += 1
        seconds.append(time.perf_counter() - start)
    return seconds, failures


def main(duration=120):
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch)) as server, ThreadPoolExecutor(20) as pool:
        client = Client(server.link)
        client.wait(client.run("compare", data="leukemia"))
        search = client.run("pairs", data="nci60", size=3, candidates=4000)
        until, parent = time.monotonic() + duration, psutil.Process(server.process.pid)
        people, memory = [pool.submit(browse, server.url, seed, until) for seed in range(20)], []
        for _ in range(6):
            time.sleep(duration / 6)
            memory.append(round(sum(process.memory_info().rss for process in [parent, *parent.children()]) / 2**20))
        seconds = np.concatenate([person.result()[0] for person in people])
        header(
            "Callbacks",
            "Failed",
            "Median, s",
            "95th percentile, s",
            "MB in all processes, over time",
            "Search done, %",
            "Cancel, s",
        )
        failed = sum(person.result()[1] for person in people)
        done, queue = wait_for(lambda: client.progress(search)), Queue(server.workspace / "queue")
        wait_for(lambda: queue.head("quick") is None and not queue.has_waiting("long"))
        began = time.perf_counter()
        client.act(search, "cancel", run_id(search))
        wait_for(lambda: queue.head("long") is None or "long" not in server.workers())
        row(
            len(seconds), failed, *np.quantile(seconds, [0.5, 0.95]).tolist(), memory, done, time.perf_counter() - began
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
