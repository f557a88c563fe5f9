"""Fold change against significance, for every gene."""

import numpy as np
import pandas as pd

from microdash.figures import theme
from microdash.figures.blocks import Block, Focus, Plot, Table, View
from microdash.studies.framework.result import Result
from microdash.studies.gene_table import FDR

_MOST_DOTS = 2000


def volcano(table: pd.DataFrame, classes: list[str], about: str) -> Plot:
    """A click picks a gene by its rank, if the table has those."""
    ordered = table.sort_values("p_value", kind="stable")
    shown = pd.concat([ordered[: _MOST_DOTS // 2], ordered[_MOST_DOTS // 2 :: len(table) // _MOST_DOTS * 2 + 1]])
    is_found, traces = shown["fdr"] <= FDR, []
    kinds = [(~is_found, f"FDR above {FDR:.0%}", "#c3cad2")]
    kinds += [
        (is_found & (shown["highest_in"] == name), f"Up in {short}", shade)
        for name, short, shade in theme.class_styles(classes)
    ]
    for own, name, shade in kinds:
        if len(rows := shown[own]):
            heights = -np.log10(rows["p_value"].to_numpy().clip(1e-300))
            picks = {"customdata": rows["rank"].tolist()} if "rank" in rows else {}
            traces.append(
                theme.dots(rows["log_fold_change"].to_numpy(), heights, name, shade, rows["gene"], 6, **picks)
            )
    axes = {"xaxis": theme.titled("Fold change, log2", zeroline=True), "yaxis": theme.titled("−log10 p")}
    thinned = f" Beyond the best {_MOST_DOTS // 2:,} genes, only some are drawn." * (len(shown) < len(table))
    return Plot(
        "volcano",
        "Volcano plot",
        theme.figure(traces, 420, **axes, showlegend=True),
        about + thinned,
        picks="rank" * ("rank" in table),
    )


def _genes(result: Result, focus: Focus) -> list[Block]:
    table = result["genes"]
    return [
        volcano(table, list(result.data["classes"]), ""),
        Table("genes", "Genes, clearest first", table, most_rows=300),
    ]


VIEWS = [View("genes", "Genes", _genes)]
