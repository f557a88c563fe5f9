"""The flags that name a data set and correct how it is read and set up."""

import argparse
import json
from pathlib import Path
from typing import Any

from microdash.cli.flags import add_flags, given_values
from microdash.dataset import Dataset, Setup
from microdash.errors import InputError
from microdash.horizon import Horizon
from microdash.io import ReadOptions
from microdash.io.examples import catalogue, example
from microdash.recipe import Recipe
from microdash.studies.cohort.loading import read_ready
from microdash.studies.cohort.recipes import recipe_of


def add_data_flags(parser: argparse.ArgumentParser, optional: bool = False, prepared_here: bool = True) -> None:
    about = f"a matrix, one file for each sample, their folder or archive, or an example: {', '.join(catalogue())}"
    parser.add_argument("data", metavar="DATA", nargs="*" if optional else "+", help=about)
    _add_corrections(parser, parser.add_argument_group("samples"), "", prepared_here)


def add_new_cohort_flags(parser: argparse.ArgumentParser) -> None:
    about = "The second of two DATA, or --new. The flags for reading and for the recipe also take --new- before them."
    group = parser.add_argument_group("the new cohort", about)
    group.add_argument("--new", dest="new_data", metavar="DATA", nargs="+", action="extend", help="its files")
    _add_corrections(parser, group, "new-", prepared_here=True)


def _add_corrections(parser: argparse.ArgumentParser, group: Any, prefix: str, prepared_here: bool) -> None:
    def add(name: str, metavar: str | tuple[str, ...], about: str, **more: Any) -> None:
        group.add_argument(f"--{prefix}{name}", metavar=metavar, help=about, **more)

    add("samples", "FILE", "the sample sheet")
    add("gene-table", "FILE", "gene ids with their descriptions, symbols or Entrez ids")
    add("exclude", "ID", "leave this sample out", action="append", default=[])
    add_flags(parser, "reading", ReadOptions, prefix)
    if prepared_here:
        add("merge", "OLD=NEW", "count one class as another", action="append", default=[])
        add("drop", "CLASS", "leave this class out", action="append", default=[])
        add("batch", "COLUMN", "default: the columns named like a batch; '' for none", action="append")
        about = "make the class from two columns: who had the event by the time AT"
        add("horizon", ("TIME", "EVENT", "AT"), about, nargs=3)
        add("setup", "JSON", "all of these and the recipe at once, as reports give them")
        add_flags(parser, "recipe (default: the one that fits the values)", Recipe, prefix)


def load_all(given: argparse.Namespace) -> list[Dataset]:
    """None, one, or the two cohorts of a validation."""
    if "new_data" not in given:
        return [load(given)] if getattr(given, "data", None) else []
    if not given.new_data:
        if len(given.data) != 2:
            raise InputError("Give two matrices, the one to learn from first; or name the new cohort's files by --new.")
        given.new_data = [given.data.pop()]
    new = {name.removeprefix("new_"): value for name, value in vars(given).items() if name.startswith("new_")}
    return [load(given), load(argparse.Namespace(**new))]


def load(given: argparse.Namespace) -> Dataset:
    first = given.data[0]
    if len(given.data) == 1 and first in catalogue() and not Path(first).is_file():
        if given.samples:
            raise InputError(f"The example '{first}' has its own sample sheet. Leave --samples out.")
        data = example(first)
    else:
        data = read_ready(given.data, given.samples, given.gene_table, **given_values(given, ReadOptions))
    if "setup" in given:
        data = _set_up(data, given)
    return data.with_setup(exclude=[*data.setup.exclude, *given.exclude])


def _set_up(data: Dataset, given: argparse.Namespace) -> Dataset:
    if given.setup:
        try:
            data = data.with_setup(**dict(Setup()) | json.loads(given.setup))
        except (json.JSONDecodeError, TypeError):
            raise InputError("--setup takes a JSON object, as in the command that a report gives.") from None
    if changes := given_values(given, Recipe):
        usual = recipe_of(data)
        data = data.with_setup(recipe=usual.on_scale(changes.get("scale", usual.scale)).changed(**changes))
    if given.horizon:
        data = data.with_setup(horizon=dict(zip(Horizon.model_fields, given.horizon, strict=True)))
    if given.batch:
        data = data.with_setup(batches=list(filter(None, given.batch)))
    if unpaired := [merge for merge in given.merge if "=" not in merge]:
        raise InputError(f"--merge takes OLD=NEW (got '{unpaired[0]}').")
    if merges := dict(merge.split("=", 1) for merge in given.merge) | dict.fromkeys(given.drop, ""):
        label = given.label or data.setup.label or ""
        data = data.with_setup(relabel=data.setup.relabel | {label: data.setup.relabel.get(label, {}) | merges})
    return data
