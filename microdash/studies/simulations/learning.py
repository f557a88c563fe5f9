"""How does the error fall as samples are added? Figures 5 and 6 of Braga-Neto."""

from collections.abc import Iterable
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.pipeline import Plan, calls_on
from microdash.core.populations.gaussian import Population, vc_bound
from microdash.core.randomness import generator, seeds
from microdash.dataset import Dataset
from microdash.errors import InputError
from microdash.studies.cohort.pipelines import gene_count, genes_phrase, pipeline_for
from microdash.studies.cohort.samples import cohort_of
from microdash.studies.framework.options import Rare, Several
from microdash.studies.framework.resources import split_seconds
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import CLASSIFIER_CHOICES, AnyClassifier, ClassifierId, TrainingSpec
from microdash.studies.framework.study import Part, joined
from microdash.studies.learning_curves import LearningCurves, learning_sizes
from microdash.studies.simulations.base import Simulation, pipeline_of

_SEVEN_RULES = ("flda", "qda", "nmc", "1nn", "3nn", "cart_stopped", "nnet")
_MODEL_SIZES = (20, 25, 30, 40, 50, 60, 80, 100, 120)
_TEST_SAMPLES = 500
_SAMPLES_PER_DIMENSION = 20  # Vapnik's mark for a small sample


class LearningSpec(TrainingSpec):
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

    def chosen_classifiers(self, classes: int) -> tuple[AnyClassifier, ...]:
        return self.classifiers


class Learning(Simulation[LearningSpec]):
    id, title, position, spec_type = "learning", "Learning curves", 130, LearningSpec
    shows = "With few samples, do simple rules beat rules that would win with many?"

    def __init__(self, spec: LearningSpec, *data: Dataset) -> None:
        super().__init__(spec)
        self.curves: LearningCurves | None = None
        if data:
            cohort = self.cohort_used = cohort_of(data[0], spec.label)
            samples, self.notes = cohort.samples(spec.groups)
            genes, listed = self.genes_to_test(cohort, spec.genes, spec.gene_list)
            self.pipelines = [pipeline_for(cohort, spec.build(id), genes, gene_list=listed) for id in spec.classifiers]
            self.sizes = np.array(sorted(spec.sizes)) if spec.sizes else learning_sizes(samples.design)
            if self.sizes[-1] >= len(cohort.y):
                raise InputError(f"Sample sizes must be below {len(cohort.y)}, so that some samples are left to test.")
            self.curves = LearningCurves(self, self.pipelines, samples, self.sizes, spec.replicates)
            self.sizes = self.curves.sizes
            if spec.sizes and self.sizes.tolist() != sorted(spec.sizes):
                self.notes.append(
                    "The sizes are those that were drawn: every class keeps two samples to learn from and one to test, "
                    "and patients stay whole."
                )
        else:
            self.population = Population.with_bayes_error(spec.model, spec.genes, spec.bayes_error)
            self.pipelines = [pipeline_of(spec.build(id)) for id in spec.classifiers]
            self.sizes = np.array(sorted(spec.sizes or _MODEL_SIZES))
            self.places = [
                self.add_chunks(
                    self._on_new_samples, spec.replicates, split_seconds(self.pipelines, size, spec.genes), size
                )
                for size in self.sizes
            ]

    def idle_settings(self) -> Iterable[str]:
        if self.curves:
            return [*super().idle_settings(), "model", "bayes_error"]
        return [*(name for name in super().idle_settings() if name != "genes"), "label", "groups", "gene_list"]

    def _on_new_samples(self, size: int, replicates: range) -> Part:
        test, errors = np.arange(size + _TEST_SAMPLES) >= size, []
        for seed in seeds(self.spec.seed, f"size {size}", replicates.stop)[replicates.start :]:
            samples = self.population.draw(len(test), generator(seed, "draw"))
            calls = calls_on(self.pipelines, samples, Plan.testing(test[None], seed))[0]
            errors.append((calls != samples.y)[:, test].mean(1))
        return {"errors": np.array(errors)}

    def finish(self, parts: list[Part]) -> Result:
        spec = self.spec
        if self.curves:
            genes, (plain, balanced) = gene_count(self.pipelines[0]), self.curves.errors(parts)
        else:  # the model's classes are equal in size
            genes = spec.genes
            plain = balanced = np.array([joined(parts[place], "errors").mean(0) for place in self.places])
        titles = [pipeline.title for pipeline in self.pipelines]
        summary = pd.DataFrame(
            {
                "classifier": np.tile(np.array(spec.classifiers, object), len(self.sizes)),
                "title": titles * len(self.sizes),
                "samples": self.sizes.repeat(len(titles)),
                "error": plain.ravel(),
                "balanced_error": balanced.ravel(),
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
        first, last = balanced[0], balanced[-1]
        answer = (
            f"With {self.sizes[0]} samples {titles[first.argmin()]} has the lowest balanced error ({first.min():.1%}); "
            f"with {self.sizes[-1]}, {titles[last.argmin()]} ({last.min():.1%})."
        )
        if self.curves is None:
            source = (
                f"a {spec.model} model with {genes} genes and Bayes error {spec.bayes_error:g}, and tested on new "
                "samples"
            )
        else:
            source = (
                f"these samples, with {genes_phrase(self.pipelines[0])} in each, and tested on the samples not drawn"
            )
        methods = f"At each size, {spec.replicates} learning sets were drawn from {source}."
        return self.result({"summary": summary, "bounds": bounds}, answer, methods)
