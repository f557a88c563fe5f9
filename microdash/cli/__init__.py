"""The `microdash` command. Only the command that was asked for loads its libraries."""

import argparse
import atexit
import gc
import io
import sys
from collections.abc import Sequence
from importlib import import_module

import microdash

COMMANDS = {
    "serve": "open the dashboard",
    "analyse": "give the whole answer, from quality to a gene panel",
    "quality": "find poorly measured samples",
    "compare": "compare classifiers by resampling",
    "verdict": "ask whether a result can be believed",
    "signature": "find a small gene panel, with its formula and performance",
    "genes": "rank genes by moderated t, with fold changes and FDR",
    "estimate": "estimate one classifier's error in several ways",
    "search": "try every pair or triple of genes",
    "train": "freeze a classifier into a model file",
    "predict": "apply a model file to new samples",
    "validate": "train on one cohort and call another, on any platform",
    "simulate": "run a simulation from Braga-Neto (2006)",
}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[-1:] == ["--escaped"]:
        arguments = import_module("microdash.studies.framework.commands").unescaped(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows cannot take every name
    parser = argparse.ArgumentParser(prog="microdash", description=microdash.__doc__)
    parser.add_argument("--version", action="version", version=f"microdash {microdash.__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.", allow_abbrev=False
        )
        if arguments[:1] == [name]:
            import_module(f"microdash.cli.{'serve' if name == 'serve' else 'studies'}").configure(command, name)
    given = parser.parse_args(arguments or ["--help"])

    from microdash.errors import InputError

    try:
        given.action(given)
    except InputError as error:
        print(f"microdash: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # as under `| head`
        sys.stdout = None
    except OSError as error:
        print(f"microdash: {error.strerror}: {error.filename}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def as_program() -> int:
    """`main`, for a process that does nothing else."""
    # The libraries make half a million objects that live to the end. Searching those for garbage, again and again while
    # they load and once more at the exit, takes as long as a small study.
    if sys.argv[1:2] != ["serve"]:
        gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    return main()
