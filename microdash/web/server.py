"""Start the workers and the web server, and stop them together."""

import errno
import logging
import os
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from dataclasses import replace
from html import escape
from pathlib import Path

import waitress

from microdash.errors import InputError
from microdash.limits import MAX_BYTES
from microdash.web.access import Access
from microdash.web.peers import can_tell_accounts
from microdash.workspace import Workspace
from microdash.workspace.supervisor import supervised

_THREADS = 16


def serve(root: Path, host: str, port: int, public_url: str | None, scheduler: str | None, new_token: bool) -> None:
    access = Access(host, public_url, can_tell_accounts=can_tell_accounts())
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with Workspace.serving(root) as workspace, _listen(host, port) as listener, supervised(workspace, scheduler):
        access = replace(access, token=os.environ.get("MICRODASH_TOKEN") or workspace.token(new_token))
        # The first worker loads its libraries on another core meanwhile.
        from microdash.studies.framework.resources import one_blas_thread
        from microdash.web.app import create_app

        one_blas_thread()  # for good: BLAS's own threads all but stall when several requests call it at once

        tempfile.tempdir = str(workspace.scratch)  # waitress spools uploads there, and they may be patients' data
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        server = waitress.create_server(
            create_app(workspace, access).server,
            sockets=[listener],
            threads=_THREADS,
            connection_limit=500,
            max_request_body_size=MAX_BYTES + 1,
            recv_bytes=1 << 20,
            clear_untrusted_proxy_headers=False,  # the gate has to see them to refuse them
        )
        address = _address(access, listener.getsockname()[1])
        link = f"{address}?token={access.token}"
        others = f"Other accounts on this computer need {link}\n" * access.admits_owner
        print(f"microdash is at {address if access.admits_owner else link}\n{others}Workspace: {root}", flush=True)
        print("Ctrl-C stops it.", flush=True)
        if access.is_local and not access.admits_owner:
            _open_browser(link, workspace.scratch)
        server.run()


def _open_browser(link: str, private: Path) -> None:
    """Through a file, since other accounts can read the arguments that a browser is started with."""
    page = private / "open.html"
    page.write_text(f'<!doctype html><meta http-equiv="refresh" content="0; url={escape(link)}">', "utf-8")
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another microdash. Choose another with --port."
            ) from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error}") from None


def _address(access: Access, port: int) -> str:
    host = socket.gethostname() if access.host in ("0.0.0.0", "::", "") else access.host
    origin = access.public_origin or f"http://{f'[{host}]' if ':' in host else host}:{port}"
    return origin + access.prefix
