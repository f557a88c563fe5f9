"""The most similar pairs of samples, with one click to keep a pair together."""

import json
from typing import Any

import pandas as pd
from dash import html

from microdash.dataset import Setup
from microdash.figures.blocks import Table
from microdash.web import controls
from microdash.web.page import Page

_ABOUT = (
    "No threshold tells replicates from merely similar samples. If a pair comes from one patient, culture or cell "
    "line, keep it together, so that later runs never learn from one and test on the other."
)


class SimilarSamples(Page):
    def similar_samples(self, pairs: pd.DataFrame) -> list[Any]:
        marked = {frozenset(pair) for pair in self.visit.chosen.setup.together}
        rows = []
        for pair in pairs.itertuples():
            is_marked = frozenset((pair.sample_1, pair.sample_2)) in marked
            target = json.dumps([[pair.sample_1, pair.sample_2], not is_marked])
            if is_marked:
                state: list[Any] = ["Kept together ", controls.button("Undo", "toggle_pair", target)]
            else:
                state = (
                    ["Kept together"] if pair.together else [controls.button("Keep together", "toggle_pair", target)]
                )
            cells = [
                f"{pair.sample_1} ({pair.class_1})",
                f"{pair.sample_2} ({pair.class_2})",
                f"r = {pair.correlation:.2f}",
                state,
            ]
            rows.append(html.Tr([html.Td(cell) for cell in cells]))
        return [
            Table(
                "similar",
                "The most similar samples",
                pairs,
                _ABOUT,
                content=html.Table(html.Tbody(rows), className="list"),
            )
        ]

    def on_toggle_pair(self, target: str) -> str:
        pair, is_wanted = json.loads(target)

        def together(setup: Setup) -> dict[str, Any]:
            return {"together": [other for other in setup.together if set(other) != set(pair)] + [pair] * is_wanted}

        self.visit.workspace.datasets.edit(self.visit.chosen.id, together)
        return self.visit.here()
