"""Do more genes help? Figure 3 of Braga-Neto."""

from typing import Annotated

import numpy as np
import pandas as pd
import scipy
from pydantic import Field

from microdash.core.pipeline import Plan, trials
from microdash.core.populations.gaussian import Population
from microdash.core.randomness import seeds
from microdash.dataset import Dataset
from microdash.errors import counted
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import CLASSIFIER_CHOICES, ClassifierId, Spec
from microdash.studies.framework.study import Part, joined
from microdash.studies.simulations.base import Simulation, pipeline_of

_RISE = 0.005  # any less is within the simulation's own noise


class PeakingSpec(Spec):
    classifier: Annotated[ClassifierId, CLASSIFIER_CHOICES] = Field("flda", title="Classifier")
    samples: int = Field(30, ge=6, le=2000, title="Samples")
    genes: int = Field(25, ge=2, le=1000, title="Most genes")
    separation: float = Field(
        0.7, gt=0, le=10, title="Separation", description="Gene j has its class means at ± this over √j."
    )
    replicates: int = Field(500, ge=1, le=100_000, title="Data sets")


class Peaking(Simulation[PeakingSpec]):
    id, title, position, spec_type = "peaking", "Peaking", 120, PeakingSpec
    shows = "Every added gene lowers the Bayes error. Does the true error follow, or turn and rise?"

    def __init__(self, spec: PeakingSpec, *data: Dataset) -> None:
        super().__init__(spec)
        self.means = spec.separation / np.sqrt(np.arange(1, spec.genes + 1))
        self.population = Population(np.array([[-self.means], [self.means]]))
        self.counts = np.unique(np.linspace(1, spec.genes, 25).round().astype(int))
        self.pipelines = [pipeline_of(spec.classifier, count) for count in self.counts]
        self.add_chunks(self._errors, spec.replicates, 1e-4 * len(self.counts))

    def _errors(self, replicates: range) -> Part:
        errors = np.empty((len(replicates), len(self.pipelines), 2))
        for row, seed in enumerate(seeds(self.spec.seed, "data", replicates.stop)[replicates.start :]):
            rng = np.random.default_rng(seed)
            data = self.population.draw(self.spec.samples, rng)
            for trial in trials(self.pipelines, data, Plan.on_all(self.spec.samples, seed)):
                apparent = (trial.calls != data.y).mean()
                errors[row, trial.pipeline] = self.population.true_error(trial.fitted, rng), apparent
        return {"errors": errors}

    def finish(self, parts: list[Part]) -> Result:
        spec, (true, apparent) = self.spec, joined(parts, "errors").mean(0).T
        bayes = scipy.special.ndtr(-np.sqrt(np.cumsum(self.means**2)))[self.counts - 1]
        summary = pd.DataFrame(
            {"genes": self.counts, "true_error": true, "apparent_error": apparent, "bayes_error": bayes}
        )
        title = self.pipelines[0].title
        course = "does not rise as genes are added"
        if true[-1] - true.min() > _RISE:
            course = f"is lowest at {counted(self.counts[true.argmin()], 'gene')} ({true.min():.1%}), and then rises"
        answer = (
            f"With {spec.samples} samples, the true error of {title} {course}. At {spec.genes} genes it is "
            f"{true[-1]:.1%}, while the apparent error is {apparent[-1]:.1%}."
        )
        methods = (
            f"{spec.replicates} data sets of {spec.samples} samples were drawn from two Gaussian classes whose gene j "
            f"has unit variance and means ±{spec.separation:g}/√j. {title} was trained on the first genes."
        )
        return self.result({"summary": summary}, answer, methods)
