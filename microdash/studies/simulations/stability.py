"""How far do decision regions move when one sample is left out? Figure 2 of Braga-Neto."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.pipeline import Plan, Samples, calls_on
from microdash.core.populations.gaussian import Population
from microdash.core.randomness import seeds
from microdash.dataset import Dataset
from microdash.studies.framework.options import Several
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import CLASSIFIER_CHOICES, ClassifierId, Spec
from microdash.studies.framework.study import Part, joined
from microdash.studies.simulations.base import PAPER_RULES, Simulation, pipeline_of

_SHOWN = 3
_GRID_SIDE = 90
_NEW_SAMPLES = 600


class StabilitySpec(Spec):
    classifiers: Annotated[tuple[ClassifierId, ...], Several, CLASSIFIER_CHOICES] = Field(
        PAPER_RULES, min_length=1, max_length=6, title="Classifiers"
    )
    samples: int = Field(20, ge=6, le=200, title="Samples")
    bayes_error: float = Field(0.2, gt=0, lt=0.5, title="Bayes error", description="How much the classes overlap.")
    replicates: int = Field(
        100, ge=1, le=100_000, title="Data sets", description="All are averaged; the most typical is drawn."
    )


class Stability(Simulation[StabilitySpec]):
    id, title, position, spec_type = "stability", "Decision regions", 110, StabilitySpec
    shows = "How far does each rule redraw its regions when a single sample is left out?"

    def __init__(self, spec: StabilitySpec, *data: Dataset) -> None:
        super().__init__(spec)
        self.population = Population.with_bayes_error("gaussian", 2, spec.bayes_error)
        self.pipelines = [pipeline_of(classifier) for classifier in spec.classifiers]
        self.seeds = seeds(spec.seed, "data", spec.replicates)
        self.add_chunks(self._largest_changes, spec.replicates, 1e-4 * spec.samples * len(self.pipelines))

    def _calls(self, data: Samples, points: np.ndarray, seed: int) -> np.ndarray:
        """Indexed by rule, by learning set (all samples, then without each in turn) and by point."""
        count, everyone = len(data.y), np.arange(len(data.y) + len(points))
        # The points join as samples that are only ever tested, so their labels mean nothing.
        samples = Samples.of(np.vstack([data.values.matrix, points]), np.resize(data.y, len(everyone)))
        learned = (everyone < count) & (everyone != np.arange(-1, count)[:, None])
        plan = Plan(learned, np.broadcast_to(everyone >= count, learned.shape), np.full((count + 1, 1), seed))
        return calls_on(self.pipelines, samples, plan)[..., count:].swapaxes(0, 1)

    def _changes(self, seed: int) -> tuple[Samples, np.ndarray]:
        """A data set, and for each rule and sample left out the share of new samples whose call changes."""
        rng = np.random.default_rng(seed)
        data = self.population.draw(self.spec.samples, rng)
        calls = self._calls(data, self.population.draw(_NEW_SAMPLES, rng).values.standard, seed)
        return data, (calls != calls[:, :1]).mean(2)

    def _largest_changes(self, replicates: range) -> Part:
        return {"changes": np.array([self._changes(self.seeds[replicate])[1].max(1) for replicate in replicates])}

    def finish(self, parts: list[Part]) -> Result:
        titles = [pipeline.title for pipeline in self.pipelines]
        each = joined(parts, "changes")
        changes = each.mean(0)
        typical = self.seeds[((each - changes) ** 2).sum(1).argmin()]
        summary = pd.DataFrame({"classifier": self.spec.classifiers, "title": titles, "largest_change": changes})
        data, first_changes = self._changes(typical)
        x, panels = data.values.standard, []
        points = pd.DataFrame({"sample": np.arange(len(x)) + 1, "x": x[:, 0], "y": x[:, 1], "class": data.y})
        grid = np.stack(np.meshgrid(*np.linspace(x.min(0) - 0.3, x.max(0) + 0.3, _GRID_SIDE).T), axis=-1).reshape(-1, 2)
        for title, own, moved in zip(titles, self._calls(data, grid, typical), first_changes, strict=True):
            for left_out in [0, *(1 + np.argsort(-moved[1:], kind="stable")[:_SHOWN])]:
                columns = {"left_out": left_out, "change": moved[left_out], "x": grid[:, 0], "y": grid[:, 1]}
                panels.append(pd.DataFrame({"title": title, **columns, "call": own[left_out].astype(np.int8)}))
        ranking = ", ".join(f"{changes[i]:.0%} for {titles[i]}" for i in np.argsort(changes))
        answer = (
            "Leaving out the most influential sample changes the call for this share of new samples, on average: "
            f"{ranking}."
        )
        methods = (
            f"{self.spec.replicates} data sets of {self.spec.samples} samples were drawn from two Gaussian classes in "
            f"two dimensions with Bayes error {self.spec.bayes_error:g}. Each rule was trained without each sample in "
            "turn."
        )
        return self.result(
            {"summary": summary, "points": points, "regions": pd.concat(panels, ignore_index=True)}, answer, methods
        )
