"""How does the error fall as samples are added? Figures 5 and 6 of Braga-Neto."""

from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.metrics import pooled_errors
from microdash.core.populations.gaussian import Population, vc_bound
from microdash.core.randomness import generator, seeds
from microdash.core.resampling import Design
from microdash.core.training import Labelled
from microdash.dataset import Dataset
from microdash.errors import InputError
from microdash.studies.cohort.samples import cohort_of
from microdash.studies.framework.options import Rare, Several
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import CLASSIFIER_CHOICES, ClassifierId, Tunable
from microdash.studies.framework.study import Part, fit_seconds, genes_phrase, joined
from microdash.studies.simulations.base import Simulation, on_all_genes

_SEVEN_RULES = ("flda", "qda", "nmc", "1nn", "3nn", "cart_stopped", "nnet")
_MODEL_SIZES = (20, 25, 30, 40, 50, 60, 80, 100, 120)
_TEST_SAMPLES = 500
_SAMPLES_PER_DIMENSION = 20  # Vapnik's mark for a small sample


class LearningSpec(Tunable):
    classifiers: Annotated[tuple[ClassifierId, ...], Several, CLASSIFIER_CHOICES] = Field(
        _SEVEN_RULES, min_length=1, title="Classifiers"
    )
    genes: int = Field(3, ge=1, le=1000, title="Genes", description="On your data, chosen inside each draw.")
    replicates: int = Field(100, ge=1, le=100_000, title="Draws at each size")
    sizes: Annotated[tuple[Annotated[int, Field(ge=4, le=5000)], ...], Several, Rare] = Field(
        (), title="Sample sizes", description="Default: 20 to 120, or what your data allow."
    )
    model: Annotated[Literal["gaussian", "mixture"], Rare] = Field(
        "gaussian", title="Model", description="Without data. No line can separate the mixture."
    )
    bayes_error: Annotated[float, Rare] = Field(0.15, gt=0, lt=0.5, title="Bayes error", description="Of the model.")

    def memory(self, samples: int, genes: int) -> float:
        return super().memory(samples, genes) + 10.0 * self.replicates * len(self.classifiers) * (len(self.sizes) or 10)


def learning_sizes(design: Design) -> np.ndarray:
    """From about three independent samples a class up to nine tenths of the data."""
    samples, classes = len(design.y), design.y.max() + 1
    largest = min(0.9 * samples, samples - classes)
    smallest = min(max(3 * classes * samples / design.units, 0.15 * samples), largest)
    return np.unique(np.linspace(smallest, largest, 7).astype(int))


class Learning(Simulation[LearningSpec]):
    id, title, position, spec_type = "learning", "Learning curves", 130, LearningSpec
    shows = "With few samples, simple rules beat rules that would win with many."

    def __init__(self, spec: LearningSpec, *data: Dataset) -> None:
        super().__init__(spec)
        self.data: Labelled | None = None
        if data:
            cohort = self.cohort_used = cohort_of(data[0], spec.label)
            self.data, self.design, self.notes = cohort.labelled(spec.groups)
            self.methods = [cohort.method(spec.build(id), spec.genes, "bss", spec.gene_list) for id in spec.classifiers]
            self.sizes = np.array(sorted(spec.sizes)) if spec.sizes else learning_sizes(self.design)
            if self.sizes[-1] >= len(cohort.y):
                raise InputError(f"Sample sizes must be below {len(cohort.y)}, so that some samples are left to test.")
            genes = len(cohort.gene_ids)
        else:
            self.population = Population.with_bayes_error(spec.model, spec.genes, spec.bayes_error)
            self.methods = [on_all_genes(spec.build(id), spec.genes) for id in spec.classifiers]
            self.sizes, genes = np.array(sorted(spec.sizes or _MODEL_SIZES)), spec.genes
        self.places = [
            self.plan(self._errors, spec.replicates, fit_seconds(self.methods, size, genes), size)
            for size in self.sizes
        ]

    def _draw(self, size: int, seed: int) -> tuple[Labelled, np.ndarray]:
        """Samples, and which of them are to be tested."""
        rng = generator(seed, "draw")
        if self.data is None:
            return self.population.draw(size + _TEST_SAMPLES, rng), np.arange(size + _TEST_SAMPLES) >= size
        return self.data, self.design.splits(1, 1 - size / len(self.data.y), rng)[0]

    def _errors(self, size: int, replicates: range) -> Part:
        errors = np.empty((len(replicates), len(self.methods), 2))
        for row, seed in enumerate(seeds(self.spec.seed, f"size {size}", replicates.stop)[replicates.start :]):
            data, test = self._draw(size, seed)
            learner = data.learner(np.flatnonzero(~test))
            for column, method in enumerate(self.methods):
                fitted, inputs = learner.fit(method, seed)
                errors[row, column] = pooled_errors(fitted.calls(inputs[test])[None], data.y[test])
        return {"errors": errors}

    def finish(self, parts: list[Part]) -> Result:
        spec, genes = self.spec, self.methods[0].size
        errors = np.array([joined(parts[place], "errors").mean(0) for place in self.places])
        titles = [method.classifier.title for method in self.methods]
        summary = pd.DataFrame(
            {
                "classifier": np.tile(np.array(spec.classifiers, object), len(self.sizes)),
                "title": titles * len(self.sizes),
                "samples": self.sizes.repeat(len(titles)),
                "error": errors[..., 0].ravel(),
                "balanced_error": errors[..., 1].ravel(),
            }
        )
        dimensions = {"Linear rule": genes + 1, "Network of 4 nodes, at least": 4 * genes}
        bounds = pd.DataFrame(
            {"rule": rule, "vc_dimension": dimension, "samples": size, "bound": vc_bound(dimension, size)}
            for rule, dimension in dimensions.items()
            for size in self.sizes
        )
        if bounds["bound"].min() > 1:
            self.notes.append("The VC bound exceeds 1 at all of these sizes, so it guarantees nothing.")
        if self.sizes[0] < (enough := _SAMPLES_PER_DIMENSION * (genes + 1)):
            self.notes.append(
                f"Under {enough} samples, 20 times its VC dimension, even a linear rule has a small sample."
            )
        first, last = errors[0, :, 1], errors[-1, :, 1]
        answer = (
            f"With {self.sizes[0]} samples {titles[first.argmin()]} has the lowest balanced error ({first.min():.1%}); "
            f"with {self.sizes[-1]}, {titles[last.argmin()]} ({last.min():.1%})."
        )
        if self.data is None:
            source = (
                f"a {spec.model} model with {genes} genes and Bayes error {spec.bayes_error:g}, and tested on new "
                "samples"
            )
        else:
            source = f"these samples, with {genes_phrase(self.methods[0])} in each, and tested on the samples not drawn"
        methods = f"At each size, {spec.replicates} learning sets were drawn from {source}."
        return self.result({"summary": summary, "bounds": bounds}, answer, methods)
