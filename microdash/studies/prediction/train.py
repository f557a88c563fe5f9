"""Freeze a classifier on all labelled samples, and apply it to those without a label."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, TypeVar

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.pipeline import Pipeline, train
from microdash.core.pipeline.calibrating import HeldOut, calibrated, held_out
from microdash.dataset import Dataset
from microdash.errors import counted
from microdash.studies.cohort.classes import positive_among
from microdash.studies.cohort.pipelines import genes_phrase
from microdash.studies.cohort.samples import Cohort
from microdash.studies.framework.options import Rare
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import Name, OneClassifierSpec
from microdash.studies.framework.study import DataStudy, Part
from microdash.studies.prediction.freezing import ABOUT_PANEL_ONLY, cohort_for_model, frozen
from microdash.studies.prediction.known_classes import KnownClasses
from microdash.studies.prediction.model import HOLDS_SAMPLES, Model, load_model
from microdash.studies.prediction.predict import ABOUT_THRESHOLD, call_samples
from microdash.studies.prediction.prevalence import ABOUT_PREVALENCE, Prevalence, prevalences


class TrainSpec(OneClassifierSpec):
    threshold: float = Field(
        0.6, ge=0, le=1, title="Least probability", description=f"{ABOUT_THRESHOLD} The model keeps it."
    )
    prevalence: Prevalence = Field((), title="Prevalence", description=ABOUT_PREVALENCE)
    positive: Annotated[Name | None, Rare] = Field(
        None, title="Positive class", description="That the test is to find. Default: the disease, or the smallest."
    )
    panel_only: Annotated[bool, Rare] = Field(False, title="Panel only", description=ABOUT_PANEL_ONLY)


T = TypeVar("T", bound=TrainSpec)


class TrainingStudy(DataStudy[T]):
    """Its first chunk gives a model."""

    def __init__(self, spec: T, *data: Dataset) -> None:
        super().__init__(spec, *data)
        self.trained, classes = self.pipeline_to_train(), self.cohort.classes
        self.positive = classes[positive_among(classes, self.cohort.sizes, spec.positive)]
        self.prevalence = prevalences(spec.prevalence, classes, self.positive)
        self.chunks.append(self.train_model)

    def cohort_in(self, data: Dataset) -> Cohort:
        return cohort_for_model(data, self.spec.label, self.spec.panel_only)

    def pipeline_to_train(self) -> Pipeline:
        return self.only_pipeline(self.spec)

    def checks_gene_list(self) -> bool:
        return False  # the model is trained on the list itself

    @cached_property
    def cross_validated(self) -> HeldOut:
        return held_out(self.trained, self.samples, self.spec.seed)

    def train_model(self) -> Part:
        spec, cohort = self.spec, self.cohort
        fitted = train(self.trained, self.samples, spec.seed, for_new_samples=True)
        choice = fitted.rule.workings  # a rule that was chosen by inner folds is calibrated by them too
        fitted = (
            replace(fitted, calibration=choice.calibration)
            if choice
            else calibrated(fitted, self.cross_validated, cohort.y)
        )
        methods = (
            f"{self.trained.title} was trained on all {len(cohort.y)} labelled samples, with "
            f"{genes_phrase(self.trained)}, and frozen with its preparation. Its probabilities come from Platt "
            "scaling of cross-validated scores, with classes weighted equally."
        )
        calling = {"threshold": spec.threshold, "positive": self.positive, "prevalence": self.prevalence}
        model = frozen(cohort, self.samples, fitted, spec.groups, spec.classifier, methods, **calling)
        return {"model": np.frombuffer(model.to_bytes(), np.uint8)}

    def model(self, parts: list[Part]) -> Model:
        return load_model(parts[0]["model"].tobytes())

    def notes_on(self, model: Model) -> list[str]:
        rule = model.pipeline.rule
        return [rule.note, model.needs, HOLDS_SAMPLES * rule.holds_samples]


class Train(TrainingStudy[TrainSpec]):
    id, title, position, spec_type = "train", "Prediction", 50, TrainSpec

    def __init__(self, spec: TrainSpec, *data: Dataset) -> None:
        super().__init__(spec, *data)
        self.data = data[0]

    def finish(self, parts: list[Part]) -> Result:
        model, data = self.model(parts), self.data
        tables = {"genes": pd.DataFrame(self.cohort.gene_columns(model.pipeline.genes))}
        answer = (
            f"{self.trained.title} is trained on {len(self.cohort.y)} samples and "
            f"{counted(len(model.pipeline.genes), 'gene')}."
        )
        self.notes += self.notes_on(model)
        if len(rows := np.flatnonzero((data.column(model.label) == "") & ~data.samples.index.isin(data.setup.exclude))):
            called, answer, notes, _ = call_samples(
                model, data, KnownClasses.none(data), model.threshold, model.prevalence, rows
            )
            tables, self.notes = called | tables, self.notes + notes
        result = self.result(tables, answer, model.methods)
        result.model_file = parts[0]["model"].tobytes()
        return result
