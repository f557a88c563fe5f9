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
    group.add_argument("--new-classes", metavar="COLUMN", help="its class column, that --new-merge applies to")
    _add_corrections(parser, group, "new-", prepared_here=True)


def _add_corrections(parser: argparse.ArgumentParser, group: Any, prefix: str, prepared_here: bool) -> None:
    def add(name: str, metavar: str, about: str, **more: Any) -> None:
        group.add_argument(f"--{prefix}{name}", metavar=metavar, help=about, **more)

    add("samples", "FILE", "the sample sheet")
    add("gene-table", "FILE", "gene ids with their descriptions, symbols or Entrez ids")
    add("exclude", "ID", "leave this sample out", action="append", default=[])
    add_flags(parser, "reading", ReadOptions, prefix)
    if prepared_here:
        add("merge", "OLD=NEW", "count one class as another", action="append", default=[])
        add("drop", "CLASS", "leave this class out", action="append", default=[])
        add("batch", "COLUMN", "default: the columns named like a batch; '' for none", action="append")
        add("patient", "COLUMN", "its samples stay together; default: a column named like one")
        add("time", "COLUMN", "with --event and --horizon, makes the class")
        add("event", "COLUMN", "1 for an event, and 0 for none")
        add("horizon", "TIME", "the classes are who had the event by then, and who had not")
        group.add_argument(f"--{prefix}exact", action="store_true", help="propose no column and no step of the recipe")
        add("setup", "JSON", "all of these and the recipe at once")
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
    if given.setup or given.exact:
        try:
            data = data.with_setup(**dict(Setup(batches=() if given.exact else None)) | json.loads(given.setup or "{}"))
        except (json.JSONDecodeError, TypeError):
            raise InputError("--setup takes a JSON object with the fields of a setup.") from None
    if changes := given_values(given, Recipe):
        usual = recipe_of(data)
        if given.exact and not data.setup.recipe:
            usual = Recipe(scale=changes.get("scale", "logs"))
        data = data.with_setup(recipe=usual.on_scale(changes.get("scale", usual.scale)).changed(**changes))
    if given.time or given.event or given.horizon:
        if not (given.time and given.event and given.horizon):
            raise InputError("--time, --event and --horizon go together.")
        data = data.with_setup(horizon=Horizon(time=given.time, event=given.event, at=given.horizon))
    if given.patient is not None:
        data = data.with_setup(groups=given.patient or None)
    if label := getattr(given, "classes", None) or (given.exact and getattr(given, "label", None)):
        data = data.with_setup(label=label)
    if given.batch:
        data = data.with_setup(batches=list(filter(None, given.batch)))
    if unpaired := [merge for merge in given.merge if "=" not in merge]:
        raise InputError(f"--merge takes OLD=NEW (got '{unpaired[0]}').")
    if merges := dict(merge.split("=", 1) for merge in given.merge) | dict.fromkeys(given.drop, ""):
        label = label or given.label or data.setup.label or ""
        data = data.with_setup(relabel=data.setup.relabel | {label: data.setup.relabel.get(label, {}) | merges})
    return data
