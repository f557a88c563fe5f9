"""A comparison's errors in each batch, and the samples before and after adjustment."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from microdash.figures import theme
from microdash.figures.blocks import Block, Focus, Plot, Table
from microdash.figures.tables import wide
from microdash.studies.framework.result import Result

_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "star")


def blocks(result: Result, focus: Focus) -> list[Block]:
    found: list[Block] = []
    if "components" in result:
        classes = list(result.data["classes"])
        about = (
            "Colours are batches, and shapes are classes. It is adjusted on all samples, to look at and not to score."
        )
        for stage, rows in result["components"].groupby("stage", sort=False):
            found.append(
                Plot(f"components-{stage}", f"{str(stage).capitalize()} adjustment", _map(rows, classes), about, True)
            )
    batches, methods = result["batches"], result["summary"]["method"]
    names = batches.drop_duplicates("batch")
    errors = wide(batches, "balanced_error", method=methods, batch=names["batch"])
    columns = {f"Error: {row.batch} ({row.samples})": errors[:, place] for place, row in enumerate(names.itertuples())}
    about = "Balanced over the classes that each batch holds. In brackets are its samples."
    return [*found, Table("batches", "Each batch's error", pd.DataFrame({"method": methods, **columns}), about)]


def _map(rows: pd.DataFrame, classes: list[str]) -> go.Figure:
    traces = []
    for place, (batch, own) in enumerate(rows.groupby("batch")):
        labels = [f"{sample}: {name}" for sample, name in zip(own["sample"], own["class"], strict=True)]
        traces.append(
            theme.dots(own["first"].to_numpy(), own["second"].to_numpy(), str(batch), theme.colour(-1 - place), labels)
        )
        traces[-1]["marker"]["symbol"] = np.take(
            _SYMBOLS, pd.Index(classes).get_indexer(own["class"]), mode="wrap"
        ).tolist()
    across, up = (
        theme.titled(f"{name.capitalize()} component, {rows[f'{name}_share'].iloc[0]:.0%}")
        for name in ("first", "second")
    )
    return theme.figure(traces, 380, xaxis=across, yaxis=up, legend=theme.LEGEND_ABOVE)
