"""From a fitted pipeline to a model that can meet new samples."""

from dataclasses import replace
from typing import Any

import numpy as np

from microdash.core.familiarity import Familiarity, Novelty
from microdash.core.pipeline import FittedPipeline, LearningSet, Samples, Values
from microdash.core.pipeline.steps import ChosenGenes
from microdash.core.recognition import Roster
from microdash.core.value_range import ValueRange
from microdash.dataset import Dataset
from microdash.studies.cohort.classes import class_column
from microdash.studies.cohort.samples import Cohort, cohort_of
from microdash.studies.framework.spec import NO_GROUPS
from microdash.studies.prediction.model import Model

ABOUT_PANEL_ONLY = "The rule needs no gene but those that it lists, which then include its reference genes."


def cohort_for_model(data: Dataset, label: str | None, panel_only: bool) -> Cohort:
    return Cohort(data, class_column(data, label), on_references=True) if panel_only else cohort_of(data, label)


def frozen(
    cohort: Cohort,
    samples: Samples,
    fitted: FittedPipeline,
    groups: str | None,
    classifier: str,
    methods: str,
    **calling: Any,
) -> Model:
    """`fitted` was trained on all of the cohort's samples. `calling` are the model's threshold, and so on."""
    preparation, values = cohort.preparation, cohort.values
    if cohort.prepare.on_references:
        preparation, last = preparation.limited_to(fitted.genes), fitted.transforms[-1]
        assert isinstance(last, ChosenGenes)
        chosen = replace(last, columns=np.searchsorted(preparation.kept, fitted.genes))
        fitted = replace(fitted, transforms=(preparation, chosen))
        values = Values(values.take(values.columns_of(preparation.kept)), preparation.kept)
    raw, everyone = samples.values.matrix, np.arange(len(cohort.y))
    raw = raw if len(preparation.kept) == raw.shape[1] else raw[:, preparation.kept]
    moments = LearningSet.of(values, everyone, cohort.y, everyone).wide_moments()
    familiarity = Familiarity.of(values, cohort.y, moments)
    column = None if groups == NO_GROUPS else groups or cohort.setup.groups
    patients = column, cohort.column(column) if column else ()
    return Model(
        classifier=classifier,
        label=cohort.label,
        classes=cohort.classes,
        relabel=dict(cohort.setup.relabel.get(cohort.label, {})),
        gene_ids=cohort.gene_columns(preparation.kept)["gene"].tolist(),
        pipeline=fitted,
        familiarity=familiarity,
        value_range=ValueRange.of(raw),
        roster=Roster.of(raw, values, cohort.y, samples.groups, familiarity.centres, cohort.ids, patients),
        novelty=Novelty.of(values, cohort.y, samples.groups, moments),
        methods=methods,
        panel_only=cohort.prepare.on_references,
        **calling,
    )
