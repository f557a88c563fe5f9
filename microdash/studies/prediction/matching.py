"""Which genes of two data sets are the same, by their ids or through their gene tables."""

import re
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from microdash.errors import listing
from microdash.io.text.headings import MISSING, Words

BY_ID = "id"
_WITHOUT_VERSION = "id without its version"
_NAMES_A_GENE = Words(
    r".*(symbol|entrez|ensembl|hugo|refseq|genbank|accession|locus ?link|gene ?(name|id)|ncbi).*|gene|hgnc|name|orf"
)
# Only these kinds have versions. In the symbol AC000061.1, the number tells one gene from another.
_VERSION = re.compile(r"^(ENS[A-Z]*\d{6,}|[NX][MRP]_\d+|AT[\dCM]G\d{5}|UC\d{3}[A-Z]{3})\.\d+(_\d+)?(_PAR_Y)?$")
_SEVERAL = re.compile(r"//|[,;]")  # a probe that is assigned to several genes stands for none
_TWO_IDS = r"^([^|]+)\|([^|]+)$"  # as TP53|7157


class Matching(NamedTuple):
    by: tuple[str, str]  # what each side was matched on
    names: np.ndarray  # of the shared genes, as the first side writes them
    first: np.ndarray  # for each of that side's genes, its place in `names`, or -1
    second: np.ndarray

    @property
    def joins_probes(self) -> bool:
        return bool(max((self.first >= 0).sum(), (self.second >= 0).sum()) > len(self.names))

    def phrase(self) -> str:
        first, second = (way if way in (BY_ID, _WITHOUT_VERSION) else f"'{way}'" for way in self.by)
        return f"by {first}" if first == second else f"by {first} against {second}".replace(_WITHOUT_VERSION, BY_ID)


def match_genes(first: pd.DataFrame, second: pd.DataFrame) -> Matching:
    """From two gene tables. Of all ways to name their genes, the two that share the most are used."""
    if first.index.equals(second.index):  # then even repeated ids are unambiguous
        places = np.arange(len(first))
        return Matching((BY_ID, BY_ID), first.index.to_numpy(object), places, places)
    written = _ways(first), _ways(second)
    keys = [{way: _keys(names, way) for way, names in own.items()} for own in written]
    distinct = [{way: set(own) - {""} for way, own in side.items()} for side in keys]

    def shared(ways: tuple[str, str]) -> float:
        if ways == ("description",) * 2 or any(
            _are_positions(keys[side][ways[side]]) for side in (0, 1) if ways[0] != ways[1]
        ):
            return 0
        # Earlier ways are plainer, and win when a later one adds next to nothing.
        return len(distinct[0][ways[0]] & distinct[1][ways[1]]) * 0.98 ** sum(
            list(keys[side]).index(ways[side]) for side in (0, 1)
        )

    by = max(product(keys[0], keys[1]), key=shared)
    own, other = pd.Index(keys[0][by[0]]), pd.Index(keys[1][by[1]])
    is_first = own.isin(other) & (own != "") & ~own.duplicated()
    return Matching(by, written[0][by[0]][is_first], *(own[is_first].get_indexer(side) for side in (own, other)))


def _ways(genes: pd.DataFrame) -> dict[str, np.ndarray]:
    ids = genes.index.to_numpy(object)
    ways = {BY_ID: ids, _WITHOUT_VERSION: np.array([_VERSION.sub(r"\1", id) for id in ids], object)}
    columns = [name for name in genes if name in _NAMES_A_GENE or name == "description"]
    ways |= {
        name: genes[name].to_numpy(object) for name in sorted(columns, key=lambda name: "symbol" not in name.lower())
    }
    if sum("|" in id for id in ids) > len(ids) / 2:
        parts = genes.index.str.extract(_TWO_IDS).fillna("").to_numpy(object).T
        ways |= dict(zip(("the id before |", "the id after |"), parts, strict=True))
    return ways


def _keys(names: np.ndarray, way: str) -> list[str]:
    """ "" where a gene has no such name."""
    if way == BY_ID:
        return names.tolist()
    tidy = (_VERSION.sub(r"\1", name.strip().upper()).removesuffix(".0") for name in names)
    return ["" if name.lower() in MISSING or not name.strip("-") or _SEVERAL.search(name) else name for name in tidy]


def _are_positions(keys: list[str]) -> bool:
    """Row numbers would pass for Entrez ids."""
    return keys[:20] in ([str(n) for n in range(start, start + len(keys[:20]))] for start in (0, 1))


def collapsed(values: np.ndarray, places: np.ndarray, count: int, are_counts: bool) -> np.ndarray:
    """A column for each shared gene: the mean of its probes, or the sum of its counts. No sample affects another."""
    columns = np.flatnonzero(places >= 0)
    x = values.take(columns[np.argsort(places[columns], kind="stable")], axis=1)
    if len(columns) == count:
        return x
    sizes, gaps = np.bincount(places[columns]), np.isnan(x)
    x[gaps] = 0
    sums, measured = (np.add.reduceat(own, sizes.cumsum() - sizes, axis=1, dtype=float) for own in (x, ~gaps))
    return sums / np.where(measured > 0, 1 if are_counts else measured, np.nan)


def how_named(genes: pd.DataFrame) -> str:
    """For a message about genes that do not match."""
    columns = [name for name in genes if name in _NAMES_A_GENE]
    table = f"a gene table with {listing(columns, 4)}" if columns else "no symbols or Entrez ids beside them"
    return f"ids like {listing(genes.index[:3])}, and {table}"
