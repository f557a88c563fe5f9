"""Are the data sound? Each sample's depth, genes detected, gaps and likeness to the others."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.pipeline import Values
from microdash.core.quality import flaws, likeness, measures_of
from microdash.core.similarity import principal_components
from microdash.dataset import Dataset
from microdash.errors import InputError, counted, listing
from microdash.recipe import POSITIVE_CONTROLS
from microdash.studies.cohort.recipes import prepare_step, recipe_of
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import Spec
from microdash.studies.framework.study import Part, Study

_METHODS = (
    "Each sample's quality was judged without its label, by its depth, the genes detected, its share of missing "
    "values, and its correlation with the two most similar samples. A sample was flagged if it lay four robust "
    "standard deviations from the median and differed from it markedly, or had under a tenth of the median's reads."
)


class QualitySpec(Spec):
    label: str | None = Field(None, title="Class column", description="It only colours the figures.")


class Quality(Study[QualitySpec]):
    id, title, position, spec_type = "quality", "Quality", 1, QualitySpec

    def __init__(self, spec: QualitySpec, *data: Dataset) -> None:
        if not isinstance(data[0], Dataset):
            raise InputError("Quality takes a data set, such as md.read(...) or md.example(...) gives.")
        self.data, self.label = data[0], spec.label or data[0].setup.label or ""
        super().__init__(spec.changed(label=self.label or None))
        self.rows = np.flatnonzero(~self.data.samples.index.isin(self.data.setup.exclude))
        if not len(self.rows):
            raise InputError("Every sample is excluded.")
        self.classes = self.data.column(self.label)[self.rows] if self.label else np.full(len(self.rows), "", object)
        self.recipe = recipe_of(self.data)

    def idle_settings(self) -> Iterable[str]:
        return ["seed"]

    def finish(self, parts: list[Part]) -> Result:
        data, recipe, ids = self.data, self.recipe, self.data.samples.index[self.rows]
        # Excluded samples still count toward what is usual, or each round of excluding would bring new outliers.
        measures = measures_of(data.values, recipe) | {"likeness": np.full(len(data.values), np.nan)}
        if POSITIVE_CONTROLS in data.samples:
            measures["controls"] = pd.to_numeric(data.samples[POSITIVE_CONTROLS], errors="coerce").to_numpy()
        places, shares = np.full((len(data.values), 2), np.nan), np.zeros(2)
        has_values = (measures["missing"] < 1) & ((measures["depth"] > 0) | (recipe.scale != "counts"))
        if len(usable := self.rows[has_values[self.rows]]) > 2:
            raw = data.values if len(usable) == len(data.values) else data.values[usable]
            some = Values.of(raw, data.samples.index[usable].tolist())
            _, values = prepare_step(data).train_on_rows(some, np.arange(len(usable)))
            measures["likeness"][usable] = likeness(values)
            places[usable], shares = principal_components(values, 2)
        found, places = flaws(measures, recipe, data.values.shape[1])[self.rows], places[self.rows]
        measures = {name: own[self.rows] for name, own in measures.items()}
        measures["detected"] = measures["detected"].round().astype(int)
        samples = pd.DataFrame(
            {"sample": ids, "class": self.classes, "outlier": found != "", "flaws": found, **measures}
        )
        samples = samples.rename(columns={"missing": "share_missing"}).assign(first=places[:, 0], second=places[:, 1])
        components = pd.DataFrame({"component": ["first", "second"], "share_of_variance": shares})
        return self.result({"samples": samples, "components": components}, self._answer(samples), _METHODS)

    def _answer(self, samples: pd.DataFrame) -> str:
        poor, depth = samples[samples["outlier"]], samples["depth"]
        if poor.empty:
            text = f"None of the {counted(len(samples), 'sample')} stands out as poorly measured."
        else:
            reasons = Counter(flaw for own in poor["flaws"] for flaw in own.split(", "))
            why = ", ".join(
                flaw if len(reasons) == 1 or len(poor) == 1 else f"{flaw}: {size}" for flaw, size in reasons.items()
            )
            verb = "stands" if len(poor) == 1 else "stand"
            text = (
                f"{len(poor):,} of {counted(len(samples), 'sample')} {verb} out ({why}): {listing(poor['sample'], 6)}."
            )
        if self.recipe.scale == "counts":
            text += (
                f" Libraries run from {depth.min():,.0f} to {depth.max():,.0f} reads, with a median of "
                f"{depth.median():,.0f}."
            )
        if missing := samples["share_missing"].mean():
            text += f" {f'{missing:.1%}' if missing >= 0.001 else 'Under 0.1%'} of the values are missing."
        if excluded := len(self.data.setup.exclude):
            text += f" {counted(excluded, 'other sample')} {'is' if excluded == 1 else 'are'} excluded."
        return text

    def data_facts(self) -> dict[str, Any]:
        return {
            "name": self.data.name,
            "label": self.label,
            "classes": dict(sorted(Counter(filter(None, self.classes)).items())),
            "values": self.recipe.values_are,
            "setup": self.data.setup.changed(recipe=self.recipe).model_dump(mode="json", exclude_defaults=True),
            "arguments": list(self.data.reading.arguments),
        }
