"""How alike the samples are, over all genes and over the chosen ones."""

from functools import partial
from typing import Any

import numpy as np

from microdash.core.pipeline import Values
from microdash.core.similarity import clustering_order, correlations, principal_components
from microdash.errors import counted
from microdash.figures import heatmaps
from microdash.figures.blocks import Choose, Plot
from microdash.studies.framework.options import Choice
from microdash.studies.genes import best_genes
from microdash.web import controls
from microdash.web.gene_choice import FOR_LOOKING, GeneChoice
from microdash.web.rendering import lead, tabs

_VIEWS = {"heatmaps": "Heatmaps", "components": "Principal components"}
_ORDERS = [Choice("class", "By class"), Choice("clustering", "By clustering", "Average linkage on 1 − r.")]
_COLOURS = [
    Choice("safe", "Blue, white, red", "Safe for colour-blind readers."),
    Choice("paper", "Green, black, red", "As in the paper."),
]


class CorrelationsPage(GeneChoice):
    path, title, section = "correlations", "Correlations", "Prepare"

    def _strips(self) -> list[str]:
        cohort = self.visit.cohort
        return [name for name in self.visit.texts("strips") if name in cohort.annotation and name != cohort.label]

    def panel(self) -> list[Any]:
        visit = self.visit
        others = [name for name in visit.cohort.annotation if name != visit.cohort.label]
        return [
            *super().panel(),
            controls.select(
                "order", "Order of samples", _ORDERS, visit.choice("order", ["class", "clustering"]), "body"
            ),
            controls.select("strips", "More annotation strips", others, self._strips(), "body"),
            controls.select("colours", "Colours", _COLOURS, visit.choice("colours", ["safe", "paper"]), "body"),
        ]

    def body(self) -> list[Any]:
        visit, cohort = self.visit, self.visit.cohort
        chosen = Values.of(cohort.values.take(best_genes(cohort, self.selection, max(self.count, 3))))
        everything, few = (
            cohort.remembered("correlations", partial(correlations, cohort.values)),
            correlations(chosen),
        )
        titles = f"All {counted(len(cohort.gene_ids), 'gene')}", f"The best {counted(chosen.shape[1], 'gene')}"
        same = cohort.y[:, None] == cohort.y
        within, between = same & ~np.eye(len(same), dtype=bool), ~same
        answer = (
            f"Over all genes, samples correlate {everything[within].mean():z.2f} within a class and "
            f"{everything[between].mean():z.2f} between classes. Over the best {chosen.shape[1]}, it is "
            f"{few[within].mean():z.2f} within and {few[between].mean():z.2f} between."
        )
        opening = [lead(answer), tabs(visit, _VIEWS)]

        if visit.choice("view", list(_VIEWS)) == "components":
            columns = [cohort.label, *(name for name in cohort.annotation if name != cohort.label)]
            by = Choose("colour", "Colour by", columns, visit.choice("colour", columns))
            of_all = cohort.remembered("components", partial(principal_components, cohort.values, 2))
            draw = partial(heatmaps.components, ids=cohort.ids, column=cohort.column(by.value))
            return [
                *opening,
                by,
                Plot("components-all", titles[0], draw(*of_all), "No labels went into this picture.", half=True),
                Plot("components-best", titles[1], draw(*principal_components(chosen, 2)), FOR_LOOKING, half=True),
            ]

        strips = {name: cohort.column(name) for name in [cohort.label, *self._strips()]}
        plots = []
        for name, title, r, caption in zip(
            ("all", "best"), titles, (everything, few), ("No labels went into these values.", FOR_LOOKING), strict=True
        ):
            order = clustering_order(r) if visit.text("order") == "clustering" else np.argsort(cohort.y, kind="stable")
            figure = heatmaps.correlation_heatmap(
                r, cohort.ids, strips, order, paper_colours=visit.text("colours") == "paper"
            )
            thinned = " Evenly spaced samples are drawn." * (len(r) > heatmaps.MOST_SAMPLES_DRAWN)
            plots.append(Plot(f"correlations-{name}", title, figure, caption + thinned, half=True))
        return opening + plots
