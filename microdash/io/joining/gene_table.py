"""Gene annotation, from the matrix's own columns and from a gene table."""

import re

import pandas as pd

from microdash.errors import InputError, counted, listing
from microdash.io.text.headings import DESCRIPTION_HEADING
from microdash.io.text.table import TextTable

MONTH = "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
DATE = re.compile(rf"\d\d?-{MONTH}|{MONTH}-\d\d|\d{{4}}-\d\d-\d\d")


def join_genes(table: TextTable, ids: pd.Index) -> pd.DataFrame:
    cells = table.as_text()
    column = max(cells, key=lambda name: ids.isin(cells[name]).sum())
    cells = cells.set_index(column)
    if cells.index.tolist() == ids.tolist():  # then each of a repeated id's rows has its own description
        return cells.set_axis(ids)
    if not ids.isin(cells.index).any():
        raise InputError(f"None of its ids ({listing(cells.index, 3)}) is a gene of the matrix ({listing(ids, 3)}).")
    return cells[~cells.index.duplicated()].reindex(ids, fill_value="")


def name_description(genes: pd.DataFrame) -> pd.DataFrame:
    found = [name for name in genes if name in DESCRIPTION_HEADING]
    return genes.rename(columns={found[0]: "description"}) if found and "description" not in found else genes


def notes_on_ids(ids: pd.Index) -> list[str]:
    notes = []
    if len(twice := ids[ids.duplicated()].unique()):
        notes.append(f"All rows are kept of the {counted(len(twice), 'repeated gene id')}: {listing(twice, 3)}.")
    if dates := list(filter(DATE.fullmatch, ids)):
        notes.append(f"A spreadsheet seems to have turned gene symbols into dates: {listing(dates, 3)}.")
    return notes
