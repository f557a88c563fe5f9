"""Kill the server and its workers at random moments, during uploads and runs, and check that nothing is lost."""

import random
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import requests

import microdash as md
from microdash.workspace import Workspace
from tests.support.live import Client, Server, run_id
from tests.support.synthetic import made_up, write

_STUDIES = [
    ("compare", md.compare, {"splits": 400}),
    ("verdict", md.verdict, {"classifiers": "dlda", "permutations": 499}),
    ("pairs", md.search, {"splits": 3}),
    ("estimators", md.estimate, {"classifier": "bag", "resamples": 1000}),
]


def survive(kills, seed=0):
    rng, imports, runs, tally = random.Random(seed), set(), {}, Counter()
    with tempfile.TemporaryDirectory() as scratch, Server(Path(scratch) / "workspace") as server:
        files = write(made_up((30, 30), 3000), Path(scratch))
        client = Client(server.link)
        client.wait(first := client.start_import(*files))
        client.wait(client.run("compare", data=run_id(first), splits=2))

        def keep_uploading(stop):
            # Only what the server has acknowledged counts as stored.
            with suppress(requests.RequestException):
                while not stop.wait(0.2):
                    imports.add(Client(server.link).start_import(*files))

        for turn in range(kills):
            page, study, settings = _STUDIES[turn % len(_STUDIES)]
            runs[client.run(page, data=run_id(first), seed=turn, **settings)] = study
            stop = threading.Event()
            uploader = threading.Thread(target=keep_uploading, args=[stop])
            uploader.start()
            time.sleep(rng.uniform(0, 3))
            tally["kills with a run half done"] += any(server.workspace.glob("runs/*/parts/*.npz"))
            victim = "server" if turn % 2 else rng.choice(list(workers := server.workers()) or ["server"])
            if victim == "server":
                server.stop(kill=True)
            else:
                with suppress(psutil.NoSuchProcess):
                    workers[victim].kill()
            tally[f"kills of the {victim if victim == 'server' else 'workers'}"] += 1
            stop.set()
            uploader.join()
            if victim == "server":
                client = Client(server.start().link)

        for address in [*imports, *runs]:
            client.wait(address, 600)
        store, data = Workspace(server.workspace), md.read(*files)
        for address in imports:
            entry = store.datasets.entry(run_id(address))
            stored = store.datasets.open(entry.id, entry.setup, entry.name)
            assert np.array_equal(stored.values, data.values)
            assert stored.samples.equals(data.samples)
        for address, study in runs.items():
            settings = store.runs.get(run_id(address)).request.spec
            disturbed, undisturbed = store.runs.result(run_id(address)), study(data, **settings)
            for name, table in undisturbed.items():
                pd.testing.assert_frame_equal(
                    disturbed[name], table, check_exact=True, check_dtype=False, check_categorical=False
                )
        store.queue.close()
    return dict(tally) | {"imports whole": len(imports), "runs equal to undisturbed ones": len(runs)}
