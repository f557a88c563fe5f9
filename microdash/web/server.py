"""Start the workers and the web server, and stop them together."""

import errno
import logging
import os
import signal
import socket
import sys
import tempfile
from pathlib import Path

import waitress

from microdash.errors import InputError
from microdash.limits import MAX_BYTES
from microdash.web.access import Access
from microdash.workspace import Workspace
from microdash.workspace.supervisor import supervised

_THREADS = 16


def serve(root: Path, host: str, port: int, public_url: str | None, scheduler: str | None) -> None:
    token = os.environ.get("MICRODASH_TOKEN")
    access = Access(host, public_url, token) if token else Access(host, public_url)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with Workspace.serving(root) as workspace, _listen(host, port) as listener, supervised(workspace, scheduler):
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
        print(
            f"microdash is at {_link(access, listener.getsockname()[1])}\nWorkspace: {root}\nCtrl-C stops it.",
            flush=True,
        )
        server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(
                f"Port {port} is in use, perhaps by another microdash. Choose another with --port."
            ) from None
        raise InputError(f"Cannot listen on {host}, port {port}: {error}") from None


def _link(access: Access, port: int) -> str:
    host = socket.gethostname() if access.host in ("0.0.0.0", "::", "") else access.host
    origin = access.public_origin or f"http://{f'[{host}]' if ':' in host else host}:{port}"
    return origin + access.prefix + (f"?token={access.token}" if access.needs_token else "")
