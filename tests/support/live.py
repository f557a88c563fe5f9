"""A real server on loopback, and a client that speaks to it as the browser does."""

import json
import re
import subprocess
import sys
import time
from urllib.parse import parse_qs, urlencode, urlsplit

import psutil
import requests

_DRAWN = [
    ("context", "children"),
    ("pages", "children"),
    ("panel", "children"),
    ("body", "children"),
    ("arrival", "data"),
]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting for {condition}")
        time.sleep(0.02)
    return found


class Server:
    def __init__(self, workspace, *flags, env=None):
        self.workspace, self.flags, self.env, self.port = workspace, flags, env, 0

    def start(self):
        command = [sys.executable, "-m", "microdash", "serve", f"--workspace={self.workspace}", f"--port={self.port}"]
        self.process = subprocess.Popen([*command, *self.flags], stdout=subprocess.PIPE, text=True, env=self.env)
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

    def __init__(self, url="/", http=None):
        self.url, self.http = url, http or requests.Session()

    def _call(self, store, outputs, address, **content):
        parts = urlsplit(address)
        value = {"page": parts.path.rsplit("/")[-1], "search": parts.query, "turn": 1, **content}
        targets = [{"id": id, "property": name} for id, name in outputs]
        names = [".".join(output) for output in outputs]
        request = {
            "output": f"..{'...'.join(names)}.." if len(names) > 1 else names[0],
            "outputs": targets if len(names) > 1 else targets[0],
            "inputs": [{"id": store, "property": "data", "value": value}],
            "changedPropIds": [f"{store}.data"],
        }
        response = self.http.post(f"{self.url}_dash-update-component", json=request)
        assert response.status_code == 200, response.text
        return json.loads(response.text)["response"]

    def draw(self, address):
        return self._call("address", _DRAWN, address, scope="page")

    def text(self, address):
        """The body's components, as JSON."""
        return json.dumps(self.draw(address)["body"], ensure_ascii=False)

    def act(self, address, name, target=""):
        return self._call("action", [("outcome", "data")], address, name=name, target=target)["outcome"]["data"]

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
        wait_for(lambda: not self.draw(address)["arrival"]["data"]["refresh"], seconds)
        return self.text(address)


def run_id(address):
    return parse_qs(urlsplit(address).query)["run"][0]
