"""`microdash serve`."""

import argparse
from pathlib import Path

import platformdirs


def configure(parser: argparse.ArgumentParser, name: str) -> None:
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="on any address but loopback, the owner needs the token too (default: %(default)s)",
    )
    parser.add_argument("--port", type=int, default=8050, help="0 takes any free port (default: %(default)s)")
    parser.add_argument(
        "--workspace",
        type=Path,
        default=platformdirs.user_data_path("microdash") / "workspace",
        help="the folder for data sets and results (default: %(default)s)",
    )
    parser.add_argument(
        "--public-url", metavar="URL", help="the address that a reverse proxy serves; turns the token on"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="send long runs to this Dask scheduler")
    parser.add_argument("--new-token", action="store_true", help="renew the access token, which signs everyone out")
    parser.set_defaults(action=_serve)


def _serve(given: argparse.Namespace) -> None:
    from microdash.web.server import serve

    serve(
        given.workspace.expanduser().resolve(),
        given.host,
        given.port,
        given.public_url,
        given.scheduler,
        given.new_token,
    )
