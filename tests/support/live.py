"""A real server on loopback, and a client that speaks to it as the browser does."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

import psutil
import requests

_NO_BROWSER = {"BROWSER": f"{Path(sys.executable).as_posix()} -c pass %s"}


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting for {condition}")
        time.sleep(0.02)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    def __init__(self, workspace, *flags, env=None):
        self.workspace, self.flags, self.env, self.port = workspace, flags, env, 0

    def start(self):
        command = [sys.executable, "-m", "microdash", "serve", f"--workspace={self.workspace}", f"--port={self.port}"]
        self.process = subprocess.Popen(
            [*command, *self.flags], stdout=subprocess.PIPE, text=True, env=(self.env or dict(os.environ)) | _NO_BROWSER
        )
        self.link = self.process.stdout.readline().split()[-1]
        self.url, self.port = self.link.partition("?")[0], urlsplit(self.link).port
        return self

    def workers(self):
        """By track."""
        found = {}
        for child in psutil.Process(self.process.pid).children():
            try:
                found[re.search(r"worker .* (quick|long|import)\b", " ".join(child.cmdline()))[1]] = child
            except (psutil.Error, TypeError):  # it has just ended
                continue
        return found

    def stop(self, kill=False):
        self.process.kill() if kill else self.process.terminate()
        self.process.communicate()

    __enter__ = start

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.stop()


class Client:
    """`http` is a requests session, or Flask's test client."""

    def __init__(self, link="/", http=None):
        (self.url, _, token), self.http = link.partition("?token="), http or requests.Session()
        if token:
            self.http.headers["Authorization"] = f"Bearer {token}"

    def _call(self, route, address, **content):
        parts = urlsplit(address)
        asked = {"page": parts.path.rsplit("/")[-1], "search": parts.query, **content}
        response = self.http.post(self.url + route, json=asked)
        assert response.status_code == 200, response.text
        return json.loads(response.text)

    def draw(self, address, scope="page"):
        return self._call("draw", address, scope=scope)

    def text(self, address, scope="page"):
        """The body's components, as JSON."""
        return json.dumps(self.draw(address, scope)["parts"]["body"], ensure_ascii=False)

    def form(self, address):
        """What the controls show on arrival."""
        return dict(controls_in(list(self.draw(address)["parts"].values())))

    def act(self, address, name, target="", form=None):
        return self._call("act", address, name=name, target=target, form=self.form(address) if form is None else form)

    def save(self, address, parameter, value, form=None):
        form = form or self.form(address)
        return self.act(address, "save", json.dumps([parameter, value, form[parameter]]), form)

    def run(self, page, **settings):
        """The address of the run."""
        outcome = self.act(f"{page}?{urlencode(settings, doseq=True)}", "run")
        assert "go" in outcome, outcome
        return outcome["go"]

    def upload(self, name, content):
        response = self.http.put(f"{self.url}upload?{urlencode({'name': name})}", data=content)
        assert response.status_code == 200, response.text
        return json.loads(response.text)

    def start_import(self, matrix, sheet):
        uploads = {
            role: self.upload(path.name, path.read_bytes())
            for role, path in (("matrix", matrix), ("sheet_file", sheet))
        }
        return self.act(f"data?{urlencode(uploads)}", "import")["go"]

    def progress(self, address):
        """In percent, or None unless it is running."""
        found = re.search(r"Running: (\d+)%", self.text(address))
        return int(found[1]) if found else None

    def wait(self, address, seconds=120):
        wait_for(lambda: not self.draw(address)["refresh"], seconds)
        return self.text(address)


def controls_in(part):
    if isinstance(part, list):
        for child in part:
            yield from controls_in(child)
    elif isinstance(part, dict):
        id = part["props"].get("id")
        if isinstance(id, dict) and "parameter" in id:
            yield id["parameter"], part["props"].get("value")
        yield from controls_in(part["props"].get("children"))


def run_id(address):
    return parse_qs(urlsplit(address).query)["run"][0]
