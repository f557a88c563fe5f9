"""What do the different error estimators say about one classifier?"""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Field

from microdash.core.classifiers.rules import LinearRule
from microdash.core.estimators import ESTIMATORS, Estimator, Evidence, Resampling, Scheme, by_scheme, measure
from microdash.core.pipeline import train
from microdash.dataset import Dataset
from microdash.studies.cohort.pipelines import genes_phrase
from microdash.studies.framework.options import Choice, Choices, Rare, Several
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import OneClassifierSpec
from microdash.studies.framework.study import DataStudy, Part, joined

_SAMPLES_A_WEIGHT = 10
ESTIMATOR_CHOICES = Choices(lambda: [Choice(e.id, e.title, e.help) for e in ESTIMATORS.values()])
EstimatorId = Annotated[str, AfterValidator(ESTIMATORS.checked)]


class EstimateSpec(OneClassifierSpec):
    estimators: Annotated[tuple[EstimatorId, ...], Several, ESTIMATOR_CHOICES] = Field(
        (), title="Estimators", description="Default: all."
    )
    folds: Annotated[int, Rare] = Field(10, ge=2, title="Folds", description="Of cross-validation.")
    repeats: Annotated[int, Rare] = Field(10, ge=1, le=1000, title="Repeats", description="Of cross-validation.")
    resamples: Annotated[int, Rare] = Field(
        100, ge=10, le=100_000, title="Bootstrap resamples", description="Each is a learning set."
    )
    test_share: Annotated[float, Rare] = Field(
        1 / 3, gt=0, lt=1, title="Hold-out share", description="Of the samples, in the one test set."
    )

    def chosen_estimators(self) -> list[Estimator]:
        return [ESTIMATORS[id] for id in self.estimators or ESTIMATORS]

    def memory(self, samples: int, genes: int, classes: int, threads: int) -> float:
        cells = {
            "bootstrap": 40 * self.resamples,
            "cv": 20 * min(self.folds, samples) * self.repeats,
            "loo": 2 * samples,
        }
        plans = samples * sum(cells.get(scheme, 0) for scheme in by_scheme(self.chosen_estimators()))
        return super().memory(samples, genes, classes, threads) + plans

    def idle(self, classes: int) -> Iterator[str]:
        yield from super().idle(classes)
        used = by_scheme(self.chosen_estimators())
        read_by = {"folds": "cv", "repeats": "cv", "resamples": "bootstrap", "test_share": "holdout"}
        yield from (name for name, scheme in read_by.items() if scheme not in used)


class Estimate(DataStudy[EstimateSpec]):
    id, title, position, spec_type = "estimate", "Error estimators", 30, EstimateSpec

    def __init__(self, spec: EstimateSpec, *data: Dataset) -> None:
        super().__init__(spec, *data)
        self.allow_for_batches()
        self.trained, self.estimators = self.only_pipeline(spec), spec.chosen_estimators()
        self.probes, self.design = by_scheme(self.estimators), self.samples.design
        resampling = Resampling(spec.folds, spec.repeats, spec.resamples, spec.test_share)
        self.plans = {scheme: resampling.plan(scheme, self.design, spec.seed) for scheme in self.probes}
        each, self.takes_turns = self.seconds([self.trained]), self.has_small_fits([self.trained])
        self.places = {
            scheme: self.add_chunks(self._measure, len(plan), each, scheme) for scheme, plan in self.plans.items()
        }

    def _measure(self, scheme: Scheme, splits: range) -> Part:
        return measure(self.samples, self.trained, self.probes[scheme], self.plans[scheme][splits])

    def finish(self, parts: list[Part]) -> Result:
        y, weights = self.samples.y, self.design.weights
        probes = [probe for probes in self.probes.values() for probe in probes]
        measured = {probe.name: joined(parts[self.places[probe.scheme]], probe.name) for probe in probes}
        plain = Evidence(y, np.full(len(y), 1 / len(y)), measured)
        balanced = Evidence(y, weights / np.bincount(y, weights)[y] / len(self.cohort.classes), measured)
        # Equation 2 of Braga-Neto: the variance given the learning set is at most 1 / 4m, for m independent tests.
        held_out = len(set(self.samples.groups[self.plans["holdout"].tested[0]])) if "holdout" in self.plans else np.nan
        fitted = train(self.trained, self.samples, self.spec.seed)
        is_simple = isinstance(fitted.rule, LinearRule) and self.design.units >= _SAMPLES_A_WEIGHT * (
            len(fitted.genes) + 1
        )
        cannot_overfit = is_simple and self.has_fixed_genes
        summary = pd.DataFrame(
            {
                "estimator": estimator.id,
                "title": estimator.title,
                "error": estimator.formula(plain),
                "balanced_error": np.nan if self.is_inseparable else estimator.formula(balanced),
                "valid": cannot_overfit or not estimator.optimistic,
                "deviation_bound": 0.5 / np.sqrt(held_out) if estimator.id == "holdout" else np.nan,
            }
            for estimator in self.estimators
        )
        valid = summary.loc[summary["valid"], "estimator"]
        summary["report"] = summary["estimator"] == min(valid, key=lambda id: ESTIMATORS[id].position, default="")
        self.notes.append(fitted.rule.note)
        return self.result({"summary": summary}, self._answer(summary), self._methods())

    def _answer(self, summary: pd.DataFrame) -> str:
        if not summary["report"].any():
            return (
                "Each of these estimators also scores the samples that chose the genes or trained the rule, so none is "
                "the error to report. Add cross-validation."
            )
        lead, within = summary[summary["report"]].iloc[0], " within batches" * (self.design.batches is not None)
        return (
            f"{lead['title']} is the one to report. It gives {self.trained.title} on "
            f"{genes_phrase(self.trained)} a balanced error of {lead['balanced_error']:.1%}{within} (plain "
            f"error {lead['error']:.1%}); guessing has {self.design.guessing:.0%}."
        )

    def _methods(self) -> str:
        spec = self.spec
        text = (
            f"The error of {self.trained.title} on {genes_phrase(self.trained)} was estimated as in "
            f"Braga-Neto (2006), with seed {spec.seed}, by: {', '.join(e.title for e in self.estimators)}."
        )
        if "cv" in self.plans:
            text += (
                f" Cross-validation had {min(spec.folds, self.design.units)} stratified folds and {spec.repeats} "
                "repeats."
            )
        if "bootstrap" in self.plans:
            text += f" The bootstrap was balanced, with {spec.resamples} resamples."
        return text + (
            "" if self.has_fixed_genes else " Estimators that resample chose the genes again in each learning set."
        )
