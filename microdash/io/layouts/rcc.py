"""NanoString's RCC: one lane, as sections of attributes and then a count for each probe."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from microdash.errors import InputError, listing
from microdash.io.joining.matrix import FileContext, Matrix
from microdash.io.joining.sides import Layout, read_table
from microdash.io.options import ReadOptions
from microdash.io.text.rows import Row
from microdash.io.text.table import TextTable
from microdash.recipe import POSITIVE_CONTROLS, Hints

_BEGIN, _END = "<Code_Summary>", "</Code_Summary>"
_COLUMNS = ["CodeClass", "Name", "Accession", "Count"]
_ATTRIBUTES = {"CartridgeID": "cartridge", "Date": "date", "BindingDensity": "binding density"}


def read(rows: list[Row], context: FileContext) -> Matrix | None:
    if rows[0].first != "<Header>":
        return None
    firsts = [row.first for row in rows]
    if _BEGIN not in firsts or _END not in firsts[(begin := firsts.index(_BEGIN)) + 2 :]:
        raise InputError(f"The file is cut off: it has no counts that end with '{_END}'.")
    if rows[begin + 1].cells[:4] != _COLUMNS:
        raise InputError(f"The counts of an RCC file are headed {listing(_COLUMNS)}.")
    table = TextTable(_COLUMNS, rows[begin + 2 : firsts.index(_END)])
    probes = read_table(table, context._replace(options=ReadOptions()), Layout("NanoString RCC", 1, (0, 2), (), True))
    kinds, counts = probes.genes["CodeClass"].str.lower(), probes.values[0]
    if kinds.str.fullmatch(r"endogenous\ds").any():
        raise InputError("It is a PlexSet lane, with eight samples. Export their counts as a table from nSolver.")
    is_gene = kinds.str.match("endogenous|housekeeping|control$").to_numpy()
    if not is_gene.any():
        raise InputError("It has no endogenous or housekeeping probes.")
    positive, negative = (counts[(kinds == kind).to_numpy() & ~np.isnan(counts)] for kind in ("positive", "negative"))
    attributes = {row.first: [*row.cells, ""][1] for row in rows[:begin]}
    about = {title: attributes[name] for name, title in _ATTRIBUTES.items() if attributes.get(name)}
    if len(positive):
        about[POSITIVE_CONTROLS] = f"{np.exp(np.log(positive.clip(1)).mean()):.0f}"
    # Panels of microRNAs end each name with a factor for the background.
    genes = probes.genes.rename(index=lambda name: re.sub(r"\|[\d.]+$", "", name))
    return replace(
        probes,
        values=probes.values[:, is_gene],
        samples=pd.DataFrame(about, [context.sample], dtype=object),
        genes=genes[is_gene],
        set_aside=[f"{kind} probes" for kind in probes.genes["CodeClass"][~is_gene].unique()],
        notes=[
            "Housekeeping probes are the recipe's reference genes, negative controls set its least count, and Quality "
            "checks the positive controls."
        ],
        hints=Hints(
            counts=True,
            references=genes.index[is_gene & ~kinds.str.startswith("endogenous").to_numpy()].tolist(),
            background=round(negative.mean() + 2 * negative.std()) if len(negative) else 0,
        ),
        place=None,
    )
