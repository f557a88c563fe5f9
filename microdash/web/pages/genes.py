"""Which genes tell the classes apart, and how many are worth having."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from microdash.core.selection import CRITERIA
from microdash.errors import counted
from microdash.figures import distributions, heatmaps
from microdash.figures.blocks import Plot, Table
from microdash.figures.volcano import volcano
from microdash.studies import genes
from microdash.studies.cohort.batches import confounding_in, design_within_batches
from microdash.studies.cohort.classes import positive_among
from microdash.studies.gene_table import about_changes, genes_answer
from microdash.web import controls
from microdash.web.gene_choice import FOR_LOOKING, GeneChoice
from microdash.web.rendering import lead, notes, row, tabs

_VIEWS = {"ranking": "Ranking", "heatmap": "Heatmap", "errors": "Error against number of genes"}
_QUARTILES_SHOWN = 6


class GenesPage(GeneChoice):
    path, title, section = "genes", "Genes", "Prepare"

    def body(self) -> list[Any]:
        answer, *blocks = getattr(self, f"_{self.visit.choice('view', list(_VIEWS))}")()
        cohort = self.visit.cohort
        if (found := confounding_in(cohort, cohort.samples(None)[0].groups)) and found.alone:
            answer = found.inseparable()
        return [
            lead(answer),
            *notes([found.note()] if found and not found.alone else []),
            tabs(self.visit, _VIEWS),
            *blocks,
        ]

    def _ranking(self) -> list[Any]:
        visit, cohort = self.visit, self.visit.cohort
        table, splits = cohort.remembered(
            ("ranking", self.selection, self.count), partial(genes.ranking, cohort, self.selection, self.count)
        )
        steady = int((table["share_chosen"] >= 0.9).sum())
        answer = (
            f"{genes_answer(table)} Of the best {self.count}, "
            f"{steady or 'none'} {'is' if steady == 1 else 'are'} chosen in at least nine of ten splits."
        )
        best, (found, removed) = table.index[: min(self.count, _QUARTILES_SHOWN)], self._search(table)
        clicked = table[table["gene"] == visit.text("gene")]
        picked = next(own for own in (clicked, found, table) if len(own)).iloc[0]
        if visit.text("find") and len(found):
            visit.pin(gene=picked["gene"])  # or another criterion would put another of those found first
        x, y, classes = cohort.values.take(np.append(best, picked.name)), cohort.y, cohort.classes
        quartiles = distributions.gene_quartiles(x[:, :-1], y, classes, table["gene"][best].tolist())
        about = (
            f"Click a gene to see it by class. Chosen in splits: how often it is among the best {self.count} of a "
            f"learning set, in {splits} splits."
        )
        if len(CRITERIA[self.selection].scores(cohort.learning_set().moments_of(best.to_numpy()))) > 1:
            about += " With this criterion several rankings take turns, so the first row need not be the best gene."
        design, positive = design_within_batches(cohort), positive_among(classes, cohort.sizes, None)
        return [
            answer,
            Plot(
                "gene",
                f"{picked['gene']} (rank {picked['rank']})",
                distributions.gene_by_class(x[:, -1], y, classes, cohort.ids),
                picked["description"],
                True,
            ),
            Plot(
                "quartiles",
                f"Medians and quartiles of the best {len(best)}",
                quartiles,
                FOR_LOOKING,
                True,
                picks="gene",
            ),
            volcano(table, classes, about_changes(classes, positive, design)),
            row(
                controls.text(
                    "find",
                    "Find a gene",
                    visit.text("find"),
                    "body",
                    placeholder="Id or description",
                    w=280,
                    **controls.marks(data_clears="gene"),
                )
            ),
            *notes(removed),
            Table(
                "ranking",
                f"{counted(len(found), 'gene')} by {CRITERIA[self.selection].title}",
                found,
                about,
                picks="gene",
                most_rows=300,
            ),
        ]

    def _search(self, table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
        """The rows that match, an exact id first; and a note on matching genes that the recipe removed."""
        if not (words := self.visit.text("find").strip()):
            return table, []

        def matching(rows: pd.DataFrame) -> pd.DataFrame:
            own = rows[(rows["gene"] + " " + rows["description"]).str.contains(words, case=False, regex=False)]
            return own.iloc[np.lexsort((own["gene"] != words, own["gene"].str.lower() != words.lower()))]

        cohort, found = self.visit.cohort, matching(table)
        lost = np.setdiff1d(np.arange(self.visit.data.values.shape[1]), cohort.values.genes)
        removed = matching(pd.DataFrame(cohort.gene_columns(lost), lost))
        if removed.empty or (len(found) and removed["gene"].iloc[0].lower() != words.lower()):
            return found, []
        step = cohort.remembered(("removed", removed.index[0]), partial(genes.filtered_out, cohort, removed.index[0]))
        return found, [f"{removed['gene'].iloc[0]} is in your file, but did not pass this step of Preparation: {step}."]

    def _heatmap(self) -> list[Any]:
        cohort = self.visit.cohort
        best = genes.best_genes(cohort, self.selection, self.count)
        highest = cohort.learning_set().moments_of(best).means.argmax(0)
        best, strips = best[np.argsort(highest, kind="stable")], {cohort.label: cohort.column(cohort.label)}
        figure = heatmaps.gene_heatmap(
            cohort.values.take(best),
            cohort.gene_ids[best].tolist(),
            cohort.ids,
            strips,
            np.argsort(cohort.y, kind="stable"),
        )
        shares = ", ".join(f"{n} in {name}" for name, n in zip(cohort.classes, np.bincount(highest), strict=False) if n)
        caption = f"Each gene is standardised across samples. {FOR_LOOKING}"
        return [
            f"The best {counted(len(best), 'gene')} peak in these classes: {shares}.",
            Plot("heatmap", f"The best {counted(len(best), 'gene')}", figure, caption),
        ]

    def _errors(self) -> list[Any]:
        curves, splits = genes.error_curves(self.visit.cohort, self.selection, self.count)
        here = curves[curves["genes"] == self.count]
        answer = (
            f"With {counted(self.count, 'gene')}, balanced errors run from {here['balanced_error'].min():.1%} to "
            f"{here['balanced_error'].max():.1%}."
        )
        honest = (
            f"Genes are chosen in each of {splits} learning sets. The lowest point is partly luck: sweep the counts "
            "in Compare for a figure to report."
        )
        apparent = "The same rules on their own learning samples. This keeps falling when the test error has turned."
        return [
            answer,
            Plot(
                "test-errors",
                "On test samples",
                distributions.error_curves(curves, "balanced_error", self.count),
                honest,
                True,
            ),
            Plot(
                "apparent-errors",
                "Apparent error",
                distributions.error_curves(curves, "apparent_error", self.count),
                apparent,
                True,
            ),
            Table("errors", "The figures", curves),
        ]
