import os
import signal
import subprocess
import sys
from contextlib import suppress
from unittest.mock import Mock

import psutil
import pytest

from microdash.workspace.queue import Queue
from microdash.workspace.supervisor import MOST_DEATHS, Supervisor
from tests.support import kills
from tests.support.live import Client, Server, run_id, wait_for
from tests.support.synthetic import made_up, write

LONG = {"data": "nci60", "size": 3, "candidates": 6830}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("served")) as running:
        yield running


def test_kills_lose_nothing():
    assert kills.survive(4)["runs equal to undisturbed ones"] == 4


def test_a_long_search_holds_up_nothing_and_can_be_cancelled(server, tmp_path):
    client = Client(server.link)
    search = client.run("pairs", **LONG)
    assert "did best" in client.wait(client.run("compare", data="breast", splits=5))
    assert "30 samples" in client.wait(client.start_import(*write(made_up(), tmp_path)))
    wait_for(lambda: client.progress(search) is not None)
    client.act(search, "cancel", run_id(search))
    assert "cancelled" in client.text(search)

    # The long track is free again, although the search had hours to go.
    queue = Queue(server.workspace / "queue")
    wait_for(lambda: queue.head("long") is None and queue.head("quick") is None)
    queue.close()


def test_a_run_that_keeps_killing_its_worker_fails_and_the_queue_moves_on(dashboard, monkeypatch):
    workspace = dashboard.workspace
    poison, healthy = (dashboard.run("compare", data="breast", splits=splits) for splits in (5, 6))

    def start_and_die(track):
        workspace.queue.post(f"ready {track}", True)
        workspace.queue.post(f"progress {run_id(poison)}", [0.5, None])
        return Mock(poll=lambda: -9, returncode=-9)

    supervisor = Supervisor(workspace, None)
    monkeypatch.setattr(supervisor, "_start", start_and_die)
    for _ in range(MOST_DEATHS):
        supervisor.tend()
        assert "The worker died" not in dashboard.text(poison)
    supervisor.tend()
    dashboard.work()
    assert "The worker died" in dashboard.text(poison)
    assert "did best" in dashboard.text(healthy)


def serve(*flags):
    return subprocess.run(
        [sys.executable, "-m", "microdash", "serve", *flags], capture_output=True, text=True, timeout=60
    )


def test_a_busy_port_or_workspace_gets_a_message(server, tmp_path):
    assert serve(f"--port={server.port}", f"--workspace={tmp_path}").stderr.startswith(
        f"microdash: Port {server.port} is in use"
    )
    assert serve("--port=0", f"--workspace={server.workspace}").stderr.startswith(
        "microdash: Another microdash is serving"
    )


@pytest.mark.skipif(os.name == "nt", reason="Wine lists no process's sockets")
def test_it_listens_on_loopback_only(server):
    listening = [
        c.laddr.ip for c in psutil.Process(server.process.pid).net_connections() if c.status == psutil.CONN_LISTEN
    ]
    assert listening == ["127.0.0.1"]


@pytest.mark.parametrize("how", [signal.SIGTERM] if os.name == "nt" else [signal.SIGINT, signal.SIGKILL])
def test_no_process_is_left_behind(how, tmp_path):
    # A shell that runs the tests in the background hands them an ignored SIGINT.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    with Server(tmp_path) as server:
        signal.signal(signal.SIGINT, usual)
        client = Client(server.link)
        search = client.run("pairs", **LONG)
        wait_for(lambda: client.progress(search) is not None)
        workers = list(server.workers().values())
        server.process.send_signal(how)
        server.process.communicate(timeout=30)

        def has_ended(worker):
            with suppress(psutil.NoSuchProcess):
                return worker.status() == psutil.STATUS_ZOMBIE
            return True

        assert workers
        wait_for(lambda: all(map(has_ended, workers)), 20)


def test_an_upload_reaches_a_comparison_a_signature_and_its_deletion(server, tmp_path):
    client = Client(server.link)
    data = run_id(address := client.start_import(*write(made_up(shift=3), tmp_path)))
    assert "30 samples" in client.wait(address, 600)
    assert "did best" in client.wait(client.run("compare", data=data), 600)
    assert "A panel of" in client.wait(client.run("signature", data=data), 600)
    assert "199 genes" in client.wait(client.act(f"data?data={data}&view=overview&set_aside=g0", "read_again")["go"])
    assert "go" in client.act("data", "delete", data)
    assert list((server.workspace / "datasets").glob(f"{data}*")) == []
