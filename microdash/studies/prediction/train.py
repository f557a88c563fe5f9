"""Freeze a classifier on all labelled samples, and apply it to those without a label or to another data set."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.pipeline import train
from microdash.core.pipeline.calibrating import calibrated
from microdash.dataset import Dataset
from microdash.errors import counted
from microdash.labels import positive_class
from microdash.studies.cohort.pipelines import genes_phrase
from microdash.studies.cohort.samples import Cohort
from microdash.studies.framework.options import Rare
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import OneClassifierSpec
from microdash.studies.framework.study import DataStudy, Part
from microdash.studies.prediction.freezing import ABOUT_PANEL_ONLY, cohort_for_model, frozen
from microdash.studies.prediction.model import HOLDS_SAMPLES, Model, load_model
from microdash.studies.prediction.predict import ABOUT_THRESHOLD, call_samples, predict_command
from microdash.studies.prediction.prevalence import ABOUT_PREVALENCE, Prevalence, prevalences


class TrainSpec(OneClassifierSpec):
    threshold: float = Field(
        0.6, ge=0, le=1, title="Least probability", description=f"{ABOUT_THRESHOLD} The model keeps it."
    )
    prevalence: Prevalence = Field((), title="Prevalence", description=ABOUT_PREVALENCE)
    panel_only: Annotated[bool, Rare] = Field(False, title="Panel only", description=ABOUT_PANEL_ONLY)


class Train(DataStudy[TrainSpec]):
    id, title, position, spec_type = "train", "Prediction", 50, TrainSpec

    def __init__(self, spec: TrainSpec, *data: Dataset) -> None:
        super().__init__(spec, *data)
        self.trained, self.source, self.target = self.only_pipeline(spec), data[0], data[-1]
        self.positive = positive_class(dict(zip(self.cohort.classes, self.cohort.sizes, strict=True)))
        self.prevalence = prevalences(spec.prevalence, self.cohort.classes, self.positive)
        self.chunks.append(self._train)

    def cohort_in(self, data: Dataset) -> Cohort:
        return cohort_for_model(data, self.spec.label, self.spec.panel_only)

    def checks_gene_list(self) -> bool:
        return False  # it reports no error for these samples

    def _train(self) -> Part:
        spec, cohort = self.spec, self.cohort
        fitted = train(self.trained, self.samples, spec.seed, for_new_samples=True)
        choice = fitted.rule.workings  # a rule that was chosen by inner folds is calibrated by them too
        fitted = (
            replace(fitted, calibration=choice.calibration)
            if choice
            else calibrated(fitted, self.trained, self.samples, spec.seed)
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

    def finish(self, parts: list[Part]) -> Result:
        model = self.model(parts)
        genes, rule = model.pipeline.genes, model.pipeline.rule
        tables = {"genes": pd.DataFrame(self.cohort.gene_columns(genes))}
        answer = f"{self.trained.title} is trained on {len(self.cohort.y)} samples and {counted(len(genes), 'gene')}."
        self.notes += [rule.note, model.needs, HOLDS_SAMPLES * rule.holds_samples]
        own = self.target is self.source
        rows = np.flatnonzero(self.source.column(model.label) == "") if own else None
        if rows is None or len(rows):
            called, answer, notes = call_samples(model, self.target, model.threshold, model.prevalence, rows)
            tables, self.notes = called | tables, self.notes + notes
        result = self.result(tables, answer, model.methods)
        result.model_file = model.to_bytes()
        if not own:
            result.command += f" && {predict_command(self.target, model.threshold)}"
        return result
