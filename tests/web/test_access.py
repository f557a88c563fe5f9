import json
import os
import queue
import re
import socket
import subprocess
import sys
from contextlib import nullcontext
from unittest.mock import Mock
from urllib.request import urlopen

import pytest
import requests

import microdash as md
from microdash.web import server as serving
from microdash.web.access import Access
from microdash.web.peers import is_own_account
from microdash.workspace import Workspace
from tests.support.dashboard import Dashboard
from tests.support.live import Server, run_id

PUBLIC = "https://lab.example/tools/microdash/"


@pytest.mark.parametrize(
    "access", [Access("0.0.0.0"), Access(public_url=PUBLIC)], ids=["another address", "public url"]
)
def test_no_route_is_open_without_the_token_or_with_a_shared_link(workspace, access):
    dashboard = Dashboard(workspace, access)
    run, other = (run_id(dashboard.finished("predict", data="breast", genes=genes)) for genes in (3, 4))
    dashboard.act(f"predict?run={run}", "share", run)
    key, stranger = workspace.runs.share_key(run), dashboard.app.test_client()
    link = f"{access.prefix}shared/{run}/{key}"
    assert "Diagonal LDA" in stranger.get(link).text
    assert "Set-Cookie" not in stranger.get(link).headers

    rules = [rule for rule in dashboard.app.url_map.iter_rules() if rule.endpoint != "shared"]
    assert len(rules) > 10
    for rule in rules:
        for filling in (run, "navigation.js", f"shared/{run}/{key}/x"):
            path = re.sub("<[^>]+>", filling, rule.rule)
            for method in rule.methods:
                for attempt in (
                    {},
                    {"query_string": {"token": key}},
                    {"headers": {"Authorization": f"Bearer {key}", "Referer": link}},
                ):
                    assert stranger.open(path, method=method, **attempt).status_code == 401, (method, path)
    for wrong in (f"{other}/{key}", f"{run}/{key[:-1]}", f"{run}/é", f"{other}/None"):
        assert stranger.get(f"{access.prefix}shared/{wrong}").status_code == 404
    assert stranger.post(link).status_code == 401

    dashboard.act(f"predict?run={run}", "unshare", run)
    assert stranger.get(link).status_code == 404
    dashboard.act(f"predict?run={run}", "share", run)
    assert stranger.get(link).status_code == 404


def test_the_token_moves_from_the_link_into_a_cookie(workspace):
    access = Access(public_url=PUBLIC)
    browser = Dashboard(workspace, access).app.test_client()
    response = browser.get(f"{PUBLIC}genes?data=breast&token={access.token}")
    assert response.location == "/tools/microdash/genes?data=breast"
    assert {"Secure", "HttpOnly", "SameSite=Lax", "Path=/tools/microdash/"} <= set(
        response.headers["Set-Cookie"].split("; ")
    )
    assert (
        browser.get(PUBLIC, headers={"X-Forwarded-For": "127.0.0.2", "Origin": "https://lab.example"}).status_code
        == 200
    )
    assert browser.put(f"{PUBLIC}upload", headers={"Origin": "https://other.example"}).status_code == 403


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "127.0.0.1:8050", "Origin": "http://127.0.0.1:8050"}, 200),
        ({"Host": "[::1]:8050"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://localhost:9999"}, 403),
        ({"Origin": "null"}, 403),
        ({"X-Forwarded-For": "127.0.0.2"}, 403),
        ({"Forwarded": "for=127.0.0.2"}, 403),
    ],
)
def test_on_loopback_only_this_computers_own_pages_are_served(dashboard, headers, status):
    assert dashboard.http.get("/", headers=headers).status_code == status


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "lab.example"])
def test_any_other_address_needs_the_token(host):
    assert not Access(host, can_tell_accounts=True).admits_owner


def test_a_public_url_must_be_one():
    with pytest.raises(md.InputError, match="--public-url takes"):
        Access(public_url="lab.example")


@pytest.mark.parametrize("name", ["..", "../workspace.json", "/etc", "a\x00", "..\\x"])
def test_names_and_ids_never_become_paths(dashboard, name):
    root = dashboard.workspace.root
    upload = dashboard.upload(name, b"content")
    stored = {path.relative_to(root).as_posix() for path in (root / "uploads").rglob("*.*")}
    assert stored == {f"uploads/{upload}/name.json"}
    for page, action in [
        ("data", "delete"),
        ("data", "rename"),
        ("data", "example"),
        ("runs", "delete"),
        ("compare", "share"),
        ("compare", "unshare"),
        ("runs", "retry"),
    ]:
        assert "not in this workspace" in dashboard.act(page, action, name)["problem"]
    assert "no longer here" in dashboard.act(f"data?matrix={name}", "import")["problem"]
    assert "not in this workspace" in dashboard.text(f"genes?data={name}")
    assert (root / "workspace.json").exists()


def test_an_upload_past_the_limit_is_refused_unread(dashboard):
    response = dashboard.http.put("/upload?name=a.csv", environ_overrides={"CONTENT_LENGTH": str(3 * 2**30)})
    assert response.status_code == 413
    assert not any((dashboard.workspace.root / "uploads").iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux says who is connecting")
def test_a_connection_is_the_owners_only_if_the_owners_account_made_it(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        with socket.create_connection(server.getsockname()) as client:
            ends = *client.getsockname(), server.getsockname()[1]
            assert is_own_account(*ends)
            with monkeypatch.context() as patch:
                patch.setattr(os, "getuid", lambda: os.geteuid() + 1)
                assert not is_own_account(*ends)
        assert not is_own_account(*ends)


@pytest.mark.skipif(sys.platform != "linux" or os.getuid() != 0, reason="only root can act as another account")
def test_another_account_on_this_computer_needs_the_token(tmp_path):
    def status(port, path):
        ask = (
            f"exec 3<>/dev/tcp/127.0.0.1/{port}; printf 'GET {path} HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n' >&3; "
            "head -1 <&3"
        )
        return subprocess.run(["bash", "-c", ask], user=65534, cwd="/", capture_output=True, text=True).stdout.split()[
            1
        ]

    with Server(tmp_path) as server:
        token = json.loads((tmp_path / "token.json").read_text())
        assert requests.get(server.url).status_code == 200
        assert (status(server.port, "/"), status(server.port, f"/?token={token}")) == ("401", "302")


def test_where_accounts_cannot_be_told_apart_everyone_needs_the_token(dashboard):
    assert dashboard.app.test_client().get("/").status_code == 401


def test_where_accounts_cannot_be_told_apart_the_browser_is_opened_with_the_token(tmp_path, monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr(serving, "can_tell_accounts", lambda: False)
    monkeypatch.setattr(serving, "supervised", lambda *_: nullcontext())
    monkeypatch.setattr(serving.signal, "signal", Mock())
    monkeypatch.setattr(serving.webbrowser, "open", opened.put)
    monkeypatch.setattr(serving.waitress, "create_server", Mock())
    monkeypatch.setattr(serving.tempfile, "tempdir", None)  # so that it is put back
    monkeypatch.setattr("microdash.studies.framework.resources.one_blas_thread", Mock())
    serving.serve(tmp_path, "127.0.0.1", 0, None, None, False)
    address, token = opened.get(timeout=30), Workspace(tmp_path).token()
    assert token not in address, "other accounts can read a browser's arguments"
    assert f"/?token={token}" in urlopen(address).read().decode()


def test_the_token_lasts_until_it_is_renewed(workspace):
    first = workspace.token()
    assert first == Workspace(workspace.root).token() != workspace.token(renew=True) == workspace.token()
