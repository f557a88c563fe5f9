"""Freeze a classifier on all labelled samples, and apply it to those without a label or to another data set."""

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.familiarity import Familiarity, ValueRange
from microdash.core.pipeline import train
from microdash.core.recognition import Roster
from microdash.dataset import Dataset
from microdash.errors import counted
from microdash.studies.cohort.pipelines import genes_phrase
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import NO_GROUPS, OneClassifierSpec
from microdash.studies.framework.study import DataStudy, Part
from microdash.studies.prediction.model import HOLDS_SAMPLES, Model, load_model
from microdash.studies.prediction.predict import ABOUT_THRESHOLD, call_samples, predict_command


class TrainSpec(OneClassifierSpec):
    threshold: float = Field(0.6, ge=0, le=1, title="Least vote", description=f"{ABOUT_THRESHOLD} The model keeps it.")


class Train(DataStudy[TrainSpec]):
    id, title, position, spec_type = "train", "Prediction", 50, TrainSpec

    def __init__(self, spec: TrainSpec, *data: Dataset) -> None:
        super().__init__(spec, *data)
        self.trained, self.source, self.target = self.only_pipeline(spec), data[0], data[-1]
        self.chunks.append(self._train)

    def checks_gene_list(self) -> bool:
        return False  # it reports no error for these samples

    def _train(self) -> Part:
        cohort = self.cohort
        raw = self.samples.values.matrix
        raw = raw if len(cohort.gene_ids) == raw.shape[1] else raw[:, cohort.preparation.kept]
        familiarity = Familiarity.of(cohort.values, cohort.y, cohort.learning_set().wide_moments())
        column = None if self.spec.groups == NO_GROUPS else self.spec.groups or cohort.setup.groups
        patients = column, cohort.column(column) if column else ()
        model = Model(
            self.spec.classifier,
            cohort.label,
            cohort.classes,
            dict(cohort.setup.relabel.get(cohort.label, {})),
            cohort.gene_ids.tolist(),
            train(self.trained, self.samples, self.spec.seed, for_new_samples=True),
            self.spec.threshold,
            familiarity,
            ValueRange.of(raw),
            Roster.of(raw, cohort.values, cohort.y, self.samples.groups, familiarity.centres, cohort.ids, patients),
            f"{self.trained.title} was trained on all {len(cohort.y)} labelled samples, with "
            f"{genes_phrase(self.trained)}, and frozen with its preparation.",
        )
        return {"model": np.frombuffer(model.to_bytes(), np.uint8)}

    def model(self, parts: list[Part]) -> Model:
        return load_model(parts[0]["model"].tobytes())

    def finish(self, parts: list[Part]) -> Result:
        model = self.model(parts)
        genes, rule = model.pipeline.genes, model.pipeline.rule
        tables = {"genes": pd.DataFrame(self.cohort.gene_columns(genes))}
        answer = f"{self.trained.title} is trained on {len(self.cohort.y)} samples and {counted(len(genes), 'gene')}."
        self.notes += [rule.note, HOLDS_SAMPLES * rule.holds_samples]
        own = self.target is self.source
        rows = np.flatnonzero(self.source.column(model.label) == "") if own else None
        if rows is None or len(rows):
            called, answer, notes = call_samples(model, self.target, model.threshold, rows)
            tables, self.notes = called | tables, self.notes + notes
        result = self.result(tables, answer, model.methods)
        result.model_file = model.to_bytes()
        if not own:
            result.command += f" && {predict_command(self.target, model.threshold)}"
        return result
