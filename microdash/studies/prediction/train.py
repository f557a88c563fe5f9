"""Freeze a classifier on all labelled samples, and apply it to those without a label or to another data set."""

import numpy as np
import pandas as pd

from microdash.core.familiarity import Familiarity, ValueRange, fingerprints
from microdash.core.prepare.imputation import shortlist_donors
from microdash.dataset import Dataset
from microdash.errors import counted
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import OneMethodSpec
from microdash.studies.framework.study import DataStudy, Part, genes_phrase
from microdash.studies.prediction.model import HOLDS_SAMPLES, Model
from microdash.studies.prediction.predict import PredictSpec, call_samples, predict_command


class TrainSpec(PredictSpec, OneMethodSpec):
    pass


class Train(DataStudy[TrainSpec]):
    """One fit, so there are no chunks to share out."""

    id, title, position, spec_type = "train", "Prediction", 50, TrainSpec

    def __init__(self, spec: TrainSpec, *data: Dataset) -> None:
        super().__init__(spec, *data)
        self.fitting, self.source, self.target = self.only_method(spec), data[0], data[-1]

    def model(self) -> Model:
        cohort, learner = self.cohort, self.data.learner()
        fitted, _ = learner.fit(self.fitting, self.spec.seed)
        donors = shortlist_donors(cohort.values.logged, cohort.preparation.means, fitted.genes)
        raw = self.source.values[np.ix_(cohort.rows, cohort.preparation.kept)]
        return Model(
            self.spec.classifier,
            cohort.label,
            cohort.classes,
            cohort.setup.relabel.get(cohort.label, {}),
            cohort.gene_ids.tolist(),
            cohort.preparation,
            donors,
            fitted,
            Familiarity.of(cohort.values.standard, cohort.y, learner.moments()),
            ValueRange.of(raw),
            np.sort(fingerprints(raw)),
            f"{self.fitting.classifier.title} was trained on all {len(cohort.y)} labelled samples, with "
            f"{genes_phrase(self.fitting)}, and frozen with its preparation.",
        )

    def finish(self, parts: list[Part]) -> Result:
        model, genes = self.model(), self.cohort.gene_ids
        chosen = model.fitted.genes
        tables = {
            "genes": pd.DataFrame(
                {"gene": genes[chosen], "description": self.cohort.descriptions[chosen].astype(object)}
            )
        }
        answer = (
            f"{self.fitting.classifier.title} is trained on {len(self.cohort.y)} samples and "
            f"{counted(len(chosen), 'gene')}."
        )
        self.notes += filter(None, [model.fitted.rule.note, HOLDS_SAMPLES * model.fitted.rule.holds_samples])
        own = self.target is self.source
        rows = np.flatnonzero(self.source.column(model.label) == "") if own else None
        if rows is None or len(rows):
            called, answer, notes = call_samples(model, self.target, self.spec.threshold, rows)
            tables, self.notes = called | tables, self.notes + notes
        result = self.result(tables, answer, model.methods)
        result.model = model.to_bytes()
        if not own:
            result.command += f" && {predict_command(self.target, self.spec)}"
        return result
