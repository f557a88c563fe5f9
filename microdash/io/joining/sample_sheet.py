"""Sample sheets, joined to the matrix by id."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from microdash.errors import InputError, counted, listing, numbered
from microdash.io.joining.annotation import position
from microdash.io.joining.ids import TCGA, is_normal_tissue, match_ids, names_normal_tissue
from microdash.io.joining.matrix import as_text
from microdash.io.options import ReadOptions
from microdash.io.text.headings import (
    CLASS_HEADING,
    DESCRIPTION_HEADING,
    GENE_HEADING,
    ID_HEADING,
    SAMPLE_HEADING,
    Words,
    are_row_numbers,
    is_number,
    repeated,
)
from microdash.io.text.table import TextTable
from microdash.labels import folded

_DETAIL = Words(
    r"(.* )?(lane|fastq|fq|file(name)?|run|reads?|r[12]|index2?|flow ?cell|unit|library|experiment|bytes|bases|spots"
    r"|(tech(nical)? ?)?rep(licate)?|md5|date|url|path|(avg)?spot ?len|treatment (type|or therapy))\d?( .*)?"
)


@dataclass
class Sheet:
    cells: pd.DataFrame  # text; the ids are in one of the columns
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of_table(cls, table: TextTable) -> Self:
        # Some programs leave out empty cells at the end of every row, but a lone short row has lost one.
        if len(table.short) == 1 and len(table.rows) > 1:
            raise table.short_row_error(*table.short)
        return cls(table.as_text(), table.notes)

    @classmethod
    def of_frame(cls, frame: pd.DataFrame) -> Self:
        # A default index is a position, and labels never join by position.
        is_positional = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
        ids = frame if is_positional else frame.rename_axis([name or "id" for name in frame.index.names])
        return cls(as_text(ids.reset_index(drop=is_positional, allow_duplicates=True)))

    def id_candidates(self) -> dict[str, list[str]]:
        """The columns varied enough to hold ids."""
        columns = {str(name): column.tolist() for name, column in self.cells.items()}
        return {
            name: cells
            for index, (name, cells) in enumerate(columns.items())
            if index == 0 or name in ID_HEADING or 2 * len(set(cells) - {""}) > min(len(cells) - cells.count(""), 20)
        }


def lists_samples(table: TextTable) -> bool:
    """Of another worksheet, which may as well describe the genes or hold more values."""
    about_genes = any(name in GENE_HEADING for name in table.header) or table.header[-1] in DESCRIPTION_HEADING
    return (
        bool(table.rows)
        and not (about_genes and not any(name in SAMPLE_HEADING for name in table.header))
        and not holds_values(table)
    )


def holds_values(table: TextTable) -> bool:
    cells = table.rows[0].cells[1:] if table.rows else []
    return len(cells) > 3 and all(map(is_number, cells))


def join(sheets: list[Sheet], ids: list[str], options: ReadOptions) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The annotation in the order of `ids`, and an account of the matching. A workbook offers several sheets."""
    corrections = _corrections(options.match, ids)
    sheet, column, pairs = _best_column(sheets, ids, corrections, options.id_column)
    cells, notes = sheet.cells, list(sheet.notes)
    if column not in ID_HEADING and len(with_heading := match_ids(ids, [column, *cells[column]])) > len(pairs):
        cells, column = _without_header(cells, column)
        pairs = with_heading
        notes.append("The sample sheet has no header, so its columns are numbered.")
    if blank := int((cells[column] == "").sum()):
        notes.append(f"Skipped {counted(blank, 'row')} without an id in the sample sheet.")
    cells = cells[cells[column] != ""].set_index(column)
    if twice := repeated(cells.index):
        cells = _one_row_each(cells) if pairs or corrections else cells[~cells.index.duplicated()]
        notes.append(f"The sample sheet has several rows for {listing(twice, 3)}, which were merged.")
    if unknown := [name for name in corrections.values() if name and name not in cells.index]:
        raise InputError(f"Its column '{column}' has no id {listing(unknown)} to match.")
    shared = Counter(pairs.values())
    pairs = {
        ours: theirs for ours, theirs in pairs.items() if theirs not in corrections.values() or shared[theirs] > 1
    } | corrections
    pairs = {name: pairs[name] for name in ids if pairs.get(name)}
    if not pairs:
        raise InputError(
            f"None of its ids ({listing(cells.index, 3)}) is a sample of the matrix ({listing(ids, 3)}). "
            "Labels are joined by id, never by position. Correct the ids, or set the id column or the orientation."
        )
    patients, about_patients = _by_patient(cells, pairs, corrections)
    notes += about_patients
    used = set(pairs.values())
    account = {
        "matched_by": column,
        "renamed": {ours: theirs for ours, theirs in pairs.items() if ours != theirs},
        "only_in_matrix": [name for name in ids if name not in pairs],
        "only_in_sheet": [name for name in cells.index if name not in used],
        "notes": notes,
    }
    joined = cells.loc[list(pairs.values())].set_axis(list(pairs)).reindex(ids, fill_value="")
    if patients:
        joined[numbered([*joined, "patient"])[-1]] = [patients.get(name, "") for name in ids]
    return joined, account


def _one_row_each(cells: pd.DataFrame) -> pd.DataFrame:
    """Rows for the lanes or files of one sample must agree on all but their technical details."""
    merged = cells.groupby(level=0, sort=False).agg(lambda own: "; ".join(dict.fromkeys(filter(None, own))))
    for name, column in cells.items():
        spellings = column[column != ""].map(folded).groupby(level=0).nunique()
        is_detail = name in _DETAIL or (column.is_unique and name not in CLASS_HEADING)
        if not is_detail and len(clashing := spellings.index[spellings > 1]):
            raise InputError(
                f"The sample ids {listing(clashing, 20)} occur more than once, and differ in '{name}'. "
                "Give each sample one row."
            )
        if not is_detail:
            merged[name] = column.where(column != "").groupby(level=0).first().reindex(merged.index).fillna("")
    return merged


def _by_patient(
    cells: pd.DataFrame, pairs: dict[str, str], corrections: dict[str, str]
) -> tuple[dict[str, str], list[str]]:
    """Each sample's patient if the sheet lists patients, and notes. Normal tissue is taken out of `pairs`."""
    patients, notes = dict(pairs), []
    normal = [name for name in pairs if name not in corrections and is_normal_tissue(name, pairs[name])]
    # A row that one sample has to itself, and that says "normal", is that sample's own.
    uses = Counter(pairs.values())
    normal = [
        name
        for name in normal
        if uses[pairs[name]] > 1 or TCGA.match(name) or not any(map(names_normal_tissue, cells.loc[pairs[name]]))
    ]
    if 0 < len(normal) < len(pairs):
        for name in normal:
            del pairs[name]
        notes.append(
            f"The sheet lists patients, so its labels were not copied to their normal samples ({listing(normal, 5)}). "
            "To label those too, give each a row, or match it by hand."
        )
    if shared := repeated(pairs.values()):
        notes.append(f"Several samples took the one row of {listing(shared, 5)}. Check that its labels hold for each.")
    return patients if repeated(patients.values()) else {}, notes


def _best_column(
    sheets: list[Sheet], ids: list[str], corrections: dict[str, str], chosen: str | None
) -> tuple[Sheet, str, dict[str, str]]:
    if chosen:
        position(chosen, [name for sheet in sheets for name in sheet.cells])
        offers = [(sheet, chosen) for sheet in sheets if chosen in sheet.cells]
    else:
        offers = [(sheet, name) for sheet in sheets for name in sheet.id_candidates()]
    if not offers or all(sheet.cells.empty for sheet in sheets):
        raise InputError("It lists no samples under its header.")
    matches = [(sheet, name, match_ids(ids, sheet.cells[name].tolist())) for sheet, name in offers]

    def merit(match: tuple[Sheet, str, dict[str, str]]) -> tuple[int, ...]:
        sheet, name, pairs = match
        cells = sheet.cells[name].tolist()
        found = len(set(pairs.values())) + len(set(corrections.values()).intersection(cells))
        # Ids that are numbers also turn up among row numbers and ages, so such a column comes last.
        is_named = name in ID_HEADING or (name == sheet.cells.columns[0] and not _counts_rows(name, cells))
        return (
            bool(found) and (is_named or not all(map(str.isdecimal, pairs.values()))),
            found,
            is_named,
            -sheet.cells.size,
        )

    # Between worksheets with the same ids, the smaller one holds the labels and the larger one the values.
    best = max(matches, key=merit)
    for rival in matches:
        if merit(rival) == merit(best) and rival[0] is best[0] and _rows(*rival) != _rows(*best):
            raise InputError(
                f"The columns '{best[1]}' and '{rival[1]}' both hold the sample ids, in different rows. "
                "Set the id column."
            )
    sheet, name, pairs = best
    is_complete = len(pairs) == min(len(ids), len(sheet.cells))
    has_rival = any(heading in ID_HEADING for heading in sheet.cells)
    if pairs and not chosen and not merit(best)[0] and (has_rival or not is_complete):
        raise InputError(
            f"Only the numbers in '{name}' match the samples of the matrix ({listing(ids, 3)}), perhaps by chance. "
            "If they are the sample ids, set the id column."
        )
    return best


def _counts_rows(name: str, cells: list[str]) -> bool:
    return are_row_numbers("" if name == "column 1" else name, cells)


def _rows(sheet: Sheet, column: str, pairs: dict[str, str]) -> dict[str, int]:
    row_of = {name: row for row, name in enumerate(sheet.cells[column])}
    return {ours: row_of[theirs] for ours, theirs in pairs.items()}


def _without_header(cells: pd.DataFrame, column: str) -> tuple[pd.DataFrame, str]:
    names = [f"column {number}" for number in range(1, cells.shape[1] + 1)]
    rows = pd.DataFrame([list(cells.columns), *cells.to_numpy().tolist()], columns=names, dtype=object)
    return rows, names[list(cells.columns).index(column)]


def _corrections(entries: tuple[str, ...], ids: list[str]) -> dict[str, str]:
    """An entry with nothing after the "=" undoes a match."""
    corrections: dict[str, str] = {}
    for entry in entries:
        # Ids may hold "=" themselves, so try each one.
        splits = [(entry[:at].strip(), entry[at + 1 :].strip()) for at, mark in enumerate(entry) if mark == "="]
        if not (known := [split for split in splits if split[0] in ids]):
            raise InputError(
                f"The match '{entry}' must read 'matrix id=sheet id', with an id of the matrix ({listing(ids, 3)})."
            )
        corrections.update(known[:1])
    if twice := repeated(filter(None, corrections.values())):
        raise InputError(f"More than one sample is matched to {listing(twice)}.")
    return corrections
