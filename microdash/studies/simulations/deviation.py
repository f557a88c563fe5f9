"""How far do error estimates fall from the true error? Figure 8 of Braga-Neto."""

import time
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.estimators import ESTIMATORS, Resampling
from microdash.core.pipeline import train
from microdash.core.populations.gaussian import Population
from microdash.core.randomness import seeds
from microdash.dataset import Dataset
from microdash.studies.estimate import ESTIMATOR_CHOICES, EstimatorId
from microdash.studies.framework.options import Rare, Several
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import CLASSIFIER_CHOICES, ClassifierId, Spec
from microdash.studies.framework.study import Part, joined
from microdash.studies.simulations.base import PAPER_RULES, Simulation, pipeline_of

_SEVEN_ESTIMATORS = ("resub", "loo", "cv", "b632", "bresub", "sresub", "bloo")


class DeviationSpec(Spec):
    samples: int = Field(20, ge=6, le=1000, title="Samples")
    genes: int = Field(2, ge=1, le=100, title="Genes")
    bayes_error: float = Field(0.15, gt=0, lt=0.5, title="Bayes error", description="How much the classes overlap.")
    replicates: int = Field(200, ge=2, le=100_000, title="Data sets", description="The paper has 1,000.")
    model: Annotated[Literal["gaussian", "mixture"], Rare] = Field(
        "gaussian", title="Model", description="One Gaussian a class, or two at opposite corners of a cube."
    )
    classifiers: Annotated[tuple[ClassifierId, ...], Several, CLASSIFIER_CHOICES, Rare] = Field(
        PAPER_RULES, min_length=1, max_length=6, title="Classifiers"
    )
    estimators: Annotated[tuple[EstimatorId, ...], Several, ESTIMATOR_CHOICES, Rare] = Field(
        _SEVEN_ESTIMATORS, min_length=1, title="Estimators"
    )


def _beta_by_moments(mean: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """On the interval from -1 to 1."""
    middle = (mean + 1) / 2
    size = middle * (1 - middle) / np.maximum(variance / 4, 1e-12) - 1
    return middle * size, (1 - middle) * size


class Deviation(Simulation[DeviationSpec]):
    id, title, position, spec_type = "deviation", "Deviation of estimators", 140, DeviationSpec
    shows = "Which lands closest to the true error: cross-validation, the bootstrap or bolstering?"

    def __init__(self, spec: DeviationSpec, *data: Dataset) -> None:
        super().__init__(spec)
        self.population = Population.with_bayes_error(spec.model, spec.genes, spec.bayes_error)
        self.pipelines = [pipeline_of(classifier) for classifier in spec.classifiers]
        self.add_chunks(self._deviations, spec.replicates, 0.01 * len(self.pipelines))

    def _deviations(self, replicates: range) -> Part:
        deviations, seconds = np.empty((2, len(replicates), len(self.pipelines), len(self.spec.estimators)))
        for row, seed in enumerate(seeds(self.spec.seed, "data", replicates.stop)[replicates.start :]):
            rng = np.random.default_rng(seed)
            data = self.population.draw(self.spec.samples, rng)
            for column, pipeline in enumerate(self.pipelines):
                # The very rule that resubstitution scores, down to how its ties were broken.
                truth = self.population.true_error(train(pipeline, data, seeds(seed, "all", 1)[0]), rng)
                for place, id in enumerate(self.spec.estimators):
                    start = time.perf_counter()
                    deviations[row, column, place] = ESTIMATORS[id].estimate(data, pipeline, Resampling(), seed) - truth
                    seconds[row, column, place] = time.perf_counter() - start
        return {"deviations": deviations, "seconds": seconds}

    def finish(self, parts: list[Part]) -> Result:
        spec = self.spec
        deviations = joined(parts, "deviations").reshape(spec.replicates, -1)
        cases = pd.DataFrame(
            {
                "classifier": pipeline.classifier.id,
                "rule": pipeline.title,
                "estimator": id,
                "title": ESTIMATORS[id].title,
            }
            for pipeline in self.pipelines
            for id in spec.estimators
        )
        bias, variance = deviations.mean(0), deviations.var(0)
        alpha, beta = _beta_by_moments(bias, variance)
        summary = cases.assign(bias=bias, variance=variance, rms=np.sqrt(bias**2 + variance), beta_a=alpha, beta_b=beta)
        each = cases.loc[cases.index.repeat(spec.replicates), ["classifier", "estimator"]].reset_index(drop=True)
        tables = {
            "summary": summary,
            "deviations": each.assign(deviation=deviations.T.ravel()),
            # Apart from the rest, because it alone differs between runs.
            "timing": cases.assign(milliseconds=1000 * np.median(joined(parts, "seconds"), axis=0).ravel()),
        }
        best = summary.loc[summary.groupby("rule", sort=False)["rms"].idxmin()]
        closest = "; ".join(f"{row.title} for {row.rule} (RMS {row.rms:.3f})" for row in best.itertuples())
        methods = (
            f"{spec.replicates} data sets of {spec.samples} samples were drawn from a {spec.model} model with "
            f"{spec.genes} genes and Bayes error {spec.bayes_error:g}. Each estimate was compared with the true error "
            "of the rule trained on that data set. Cross-validation had 10 folds and 10 repeats, and the bootstrap "
            "100 balanced resamples."
        )
        return self.result(tables, f"Closest to the true error: {closest}.", methods)
