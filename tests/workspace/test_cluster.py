import socket

import dask
import pandas as pd
import psutil
import pytest
from distributed import LocalCluster

import microdash as md
from microdash.studies.framework.running import run
from microdash.studies.framework.study import STUDIES
from tests.support.live import wait_for
from tests.support.synthetic import made_up


@pytest.fixture(scope="module")
def cluster():
    # Otherwise the cluster gives up a worker that is dead again 15 seconds after an earlier kill.
    with (
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}),
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, worker_dashboard_address=None
        ) as local,
    ):
        yield local


ON_A_CLUSTER = {
    "compare": {"splits": 200},
    "verdict": {"splits": 20, "permutations": 199},
    "estimate": {"classifier": "bag"},
    "search": {"size": 3, "candidates": 150},
    "train": {},
    "validate": {},
    "genes": {},
    "quality": {},
    "signature": {"splits": 10},
    "learning": {"replicates": 10},
    "stability": {"replicates": 30},
    "peaking": {"replicates": 100},
    "deviation": {"replicates": 8},
    "discrete": {"bins": [4, 8]},
}


@pytest.mark.parametrize("kind", STUDIES)
def test_a_cluster_gives_the_same_tables_though_a_worker_is_killed(cluster, kind):
    study_type, data = STUDIES[kind], [made_up(genes=1000, seed=seed) for seed in range(1 + (kind == "validate"))]
    study = study_type(study_type.spec_type(**ON_A_CLUSTER[kind]), *data)
    cluster.wait_for_workers(2)
    seen, victim = [], psutil.Process(wait_for(lambda: cluster.workers[0].pid))

    def kill_one(chunk, part):
        if not seen:
            victim.kill()
        seen.append(chunk)

    remote, local = run(study, scheduler=cluster.scheduler_address, on_part=kill_one), run(study)
    wait_for(lambda: not seen or cluster.workers[0].pid not in (None, victim.pid))  # its nanny starts another
    assert len(seen) == len(study.chunks) >= {"train": 1, "validate": 1, "genes": 0, "quality": 0}.get(kind, 3)
    for name in set(local) - {"timing"}:
        pd.testing.assert_frame_equal(remote[name], local[name], check_exact=True)


def test_a_scheduler_that_does_not_answer_gets_a_message():
    with socket.socket() as unused, pytest.raises(md.InputError, match="No Dask scheduler answers"):
        unused.bind(("127.0.0.1", 0))
        md.compare(made_up(), scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
