"""The flags that name a data set and correct how it is read and set up."""

import argparse
import json
from pathlib import Path

from microdash.cli.flags import add_flags, given_values
from microdash.core.prepare import propose_recipe
from microdash.dataset import Dataset, Setup
from microdash.errors import InputError
from microdash.io import ReadOptions
from microdash.io.examples import catalogue, example
from microdash.recipe import Recipe
from microdash.studies.cohort.loading import read_ready


def add_data_flags(parser: argparse.ArgumentParser, optional: bool = False, prepared_here: bool = True) -> None:
    about = f"a matrix, one file for each sample, or an example: {', '.join(catalogue())}"
    parser.add_argument("data", metavar="DATA", nargs="*" if optional else "+", help=about)
    group = parser.add_argument_group("samples")
    group.add_argument("--samples", metavar="FILE", help="the sample sheet")
    group.add_argument("--gene-table", metavar="FILE", help="gene ids with their descriptions")
    group.add_argument("--exclude", metavar="ID", action="append", default=[], help="leave this sample out")
    add_flags(parser, "reading", ReadOptions)
    if prepared_here:
        group.add_argument("--merge", metavar="OLD=NEW", action="append", default=[], help="count one class as another")
        group.add_argument("--drop", metavar="CLASS", action="append", default=[], help="leave this class out")
        group.add_argument("--batch", metavar="COLUMN", action="append", help="default: the columns named like a batch")
        group.add_argument("--setup", metavar="JSON", help="all of these and the recipe at once, as reports give them")
        add_flags(parser, "recipe (default: the one that fits the values)", Recipe)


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
        usual = data.setup.recipe or propose_recipe(data.values, data.reading.holds_counts)
        data = data.with_setup(recipe=usual.on_scale(changes.get("scale", usual.scale)).changed(**changes))
    if given.batch:
        data = data.with_setup(batches=given.batch)
    if unpaired := [merge for merge in given.merge if "=" not in merge]:
        raise InputError(f"--merge takes OLD=NEW (got '{unpaired[0]}').")
    if merges := dict(merge.split("=", 1) for merge in given.merge) | dict.fromkeys(given.drop, ""):
        label = given.label or data.setup.label or ""
        data = data.with_setup(relabel=data.setup.relabel | {label: data.setup.relabel.get(label, {}) | merges})
    return data
