"""How a model's calls compare with the labels of those samples that are a fair test of it."""

import numpy as np
import pandas as pd

from microdash.core.metrics import pooled_errors, wilson_interval
from microdash.dataset import Dataset
from microdash.errors import counted, listing
from microdash.labels import find_label, relabelled
from microdash.studies.cohort.columns import patient_column
from microdash.studies.cohort.grouping import declared_groups
from microdash.studies.prediction.model import Model


def scored_against_labels(
    model: Model, data: Dataset, rows: np.ndarray, calls: pd.DataFrame
) -> tuple[dict[str, pd.DataFrame], str, list[str]]:
    """The summary table if any sample can be scored, a sentence, and notes. `calls` gains the samples' classes."""
    known = [column for column in (data.setup.groups, model.roster.patient_column) if column in data.samples]
    column = known[0] if known else patient_column(data)
    patients = data.column(column) if column else None
    fair, notes = ~calls["in_training"].to_numpy(), []
    if not fair.all():
        notes.append(f"{counted(int((~fair).sum()), 'sample')} trained this model, and cannot test it.")
    if patients is not None and (related := fair & model.roster.knows_patients(patients[rows].tolist())).any():
        fair &= ~related
        notes.append(
            f"Not scored, as their '{column}' also gave training samples: {listing(calls['sample'][related], 5)}. "
            "If those are other people, give them other ids."
        )
    if model.label not in data.samples:
        return {}, "", notes
    labels = relabelled(data.column(model.label).tolist(), model.relabel)[rows]
    meant = {label: find_label(label, model.classes) for label in set(labels) - {""}}
    y = np.array([model.classes.index(name) if (name := meant.get(label)) else -1 for label in labels])
    if meant:
        calls.insert(1, "class", [meant.get(label) or label for label in labels])
    if unknown := sorted(label for label, name in meant.items() if name is None):
        notes.append(f"The model does not know the classes {listing(unknown)}, so their samples are not scored.")
    if not (scored := fair & (y >= 0)).any():
        return {}, "", notes
    groups = declared_groups(data.samples.index.tolist(), data.setup.together, patients)[rows]
    best = pd.Index(model.classes).get_indexer(calls["best_class"])
    summary, sentence = _score(best[scored], y[scored], groups[scored], model.classes)
    return {"summary": summary}, sentence, notes


def _score(best: np.ndarray, y: np.ndarray, groups: np.ndarray, classes: list[str]) -> tuple[pd.DataFrame, str]:
    (error, balanced), wrong = pooled_errors(best[None], y), int((best != y).sum())
    sizes = np.unique(groups, return_counts=True)[1]
    low, high = wilson_interval(error, len(y) ** 2 / (sizes**2).sum())  # a patient's samples may all be wrong at once
    absent = [name for k, name in enumerate(classes) if k not in y]
    row = {"samples": len(y), "wrong": wrong, "error": error, "interval_low": low, "interval_high": high}
    sentence = (
        f" Against their labels, the best class is wrong for {wrong} of {len(y)}: {error:.1%} "
        f"(95% Wilson interval {low:.1%} to {high:.1%}"
        + (f", from {counted(len(sizes), 'patient')}" if len(sizes) < len(y) else "")
        + (
            f"; none is {listing(absent)}, so there is no balanced error)."
            if absent
            else f"; balanced error {balanced:.1%})."
        )
    )
    return pd.DataFrame([row | {"balanced_error": np.nan if absent else balanced}]), sentence
