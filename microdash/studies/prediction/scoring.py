"""How a model's calls compare with the labels of those samples that are a fair test of it."""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from microdash.core import metrics
from microdash.core.calibration import brier_losses, calibration_bins, equal_weights
from microdash.core.discrimination import Area, placements, roc_table
from microdash.core.resampling import Design
from microdash.dataset import Dataset
from microdash.errors import InputError, counted, listing
from microdash.studies.cohort.columns import patient_column
from microdash.studies.cohort.grouping import declared_groups
from microdash.studies.prediction.known_classes import KnownClasses
from microdash.studies.prediction.model import Model

_BINS = 5
_WORTH_MOVING = 0.04  # of balanced error


class Decisions(NamedTuple):
    """Each has a row for each call."""

    best: np.ndarray
    probabilities: np.ndarray  # at the prevalence; NaN for a model that has none
    logs: np.ndarray  # of the probabilities where the classes are equally common, or else the rule's evidence

    @classmethod
    def of(cls, model: Model, scores: np.ndarray, evidence: np.ndarray, prevalence: list[float] | None) -> "Decisions":
        if not (calibration := model.pipeline.calibration):
            if prevalence:
                raise InputError(
                    "This model is from before probabilities were calibrated. Train it again to give a prevalence."
                )
            return cls(scores.argmax(1), np.full(scores.shape, np.nan), scores)
        probabilities = calibration.probabilities(evidence, np.array(prevalence or 1.0))
        logs = calibration.slope * evidence + calibration.offsets
        logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
        return cls((probabilities if prevalence else scores).argmax(1), probabilities, logs)

    def rows(self, rows: np.ndarray) -> "Decisions":
        return Decisions(*(part[rows] for part in self))


def fair_test(
    model: Model, data: Dataset, known: KnownClasses, rows: np.ndarray, in_training: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """Of `rows`: a mask of those to score, and their groups; and notes."""
    named = [column for column in (data.setup.groups, model.roster.patient_column) if column in data.samples]
    column = named[0] if named else patient_column(data)
    patients, fair, notes = data.column(column) if column else None, ~in_training, []
    if not fair.all():
        notes.append(f"{counted(int((~fair).sum()), 'sample')} trained this model, and cannot test it.")
    if patients is not None and (related := fair & model.roster.knows_patients(patients[rows].tolist())).any():
        fair &= ~related
        notes.append(
            f"Not scored, as their '{column}' also gave training samples: "
            f"{listing(data.samples.index[rows][related], 5)}. If those are other people, give them other ids."
        )
    groups = declared_groups(data.samples.index.tolist(), data.setup.together, patients)[rows]
    return fair & (known.y[rows] >= 0), groups, notes


def score_tables(
    model: Model, decisions: Decisions, y: np.ndarray, groups: np.ndarray, inflation: float = 1
) -> dict[str, pd.DataFrame]:
    """Cross-validation gives a sample several rows, all in its group, and `inflation` for the overlap of its folds."""
    classes, positive, wrong = model.classes, model.classes.index(model.positive_class), decisions.best != y
    recalls = np.array([_rate(~wrong[y == k], groups[y == k]) for k in range(len(classes))])
    lower, higher = np.sqrt(((recalls[:, 1:] - recalls[:, :1]) ** 2).sum(0)) / len(classes)  # Newcombe's way
    balanced = 1 - recalls[:, 0].mean()
    row: dict[str, float] = {"samples": len(y), "patients": len(set(groups.tolist())), "wrong": int(wrong.sum())}
    row |= _named("balanced_error", "balanced", np.clip([balanced, balanced - higher, balanced + lower], 0, 1))
    row |= _named("error", "interval", _rate(wrong, groups))
    is_positive, is_called = y == positive, decisions.best == positive
    for name, side in (("sensitivity", is_positive), ("specificity", ~is_positive)):
        row |= _named(name, name, _rate((is_called == is_positive)[side], groups[side]))
    counts = np.bincount(y * len(classes) + decisions.best, minlength=len(classes) ** 2)
    tables = {
        "confusion": pd.DataFrame(
            {"class": np.repeat(classes, len(classes)), "call": classes * len(classes), "count": counts}
        )
    }
    row |= _named("auc", "auc", (np.nan,) * 3) | {"brier": np.nan}
    if not np.isnan(balanced):
        design = Design(y, groups)
        row |= _named("auc", "auc", Area.of(placements(decisions.logs, y), design).interval(design, inflation))
        if len(classes) == 2:
            odds = decisions.logs[:, positive] - decisions.logs[:, 1 - positive]
            tables["roc"] = pd.DataFrame(roc_table(odds, np.arange(len(y)), is_positive, design, inflation))
        if model.pipeline.calibration:
            probabilities, weights = np.exp(decisions.logs), equal_weights(y)
            row["brier"] = weights @ brier_losses(probabilities, y)
            tables["calibration"] = pd.DataFrame(calibration_bins(probabilities, y, weights, groups, positive, _BINS))
    return {"summary": pd.DataFrame([row]), **tables}


def _named(name: str, stem: str, interval: Iterable[float]) -> dict[str, float]:
    return dict(zip((name, f"{stem}_low", f"{stem}_high"), interval, strict=True))


def _rate(hits: np.ndarray, groups: np.ndarray) -> tuple[float, float, float]:
    if not len(hits):
        return (np.nan,) * 3
    # A patient's samples may all be wrong at once.
    return hits.mean(), *metrics.wilson_interval(hits.mean(), metrics.independent_size(np.ones(len(hits)), groups))


def score_sentences(model: Model, tables: dict[str, pd.DataFrame], internal: pd.Series | None) -> str:
    own, sizes = tables["summary"].iloc[0], tables["confusion"].groupby("class")["count"].sum()
    patients = f", from {counted(int(own['patients']), 'patient')}" * bool(own["patients"] < own["samples"])
    mistakes = f"the best class is wrong for {own['wrong']:,.0f} of {own['samples']:,.0f}"
    if (sizes == 0).any():
        return (
            f"Against their labels, {mistakes}: {own['error']:.1%} (95% interval {own['interval_low']:.0%} to "
            f"{own['interval_high']:.0%}{patients}). None is {listing(sizes.index[sizes == 0])}, so there is no "
            "balanced error."
        )
    text = (
        f"The balanced error is {own['balanced_error']:.1%} (95% interval {own['balanced_low']:.0%} to "
        f"{own['balanced_high']:.0%}{patients})"
    )
    if internal is not None:
        text += f", against {internal['balanced_error']:.1%} within the learning cohort"
    text += f": {mistakes}. The AUC is {own['auc']:.2f} ({own['auc_low']:.2f} to {own['auc_high']:.2f})"
    if len(sizes) == 2:
        text += (
            f", with {own['sensitivity']:.0%} sensitivity and {own['specificity']:.0%} specificity for "
            f"'{model.positive_class}'"
        )
    if own["auc_low"] <= 0.5:
        return f"{text}. That cannot be told from guessing."
    return f"{text}.{_about_the_cut_off(model, own, tables['roc'], internal) if 'roc' in tables else ''}"


def _about_the_cut_off(model: Model, own: pd.Series, roc: pd.DataFrame, internal: pd.Series | None) -> str:
    # The best point of a curve is partly luck, so the error that goes with the AUC of normal scores must agree.
    smooth = NormalDist().cdf(-NormalDist().inv_cdf(min(own["auc"], 0.9999)) / math.sqrt(2))
    best = max(smooth, 1 - (roc["sensitivity"] + roc["specificity"]).max() / 2)
    is_too_high = own["sensitivity_high"] < own["specificity_low"]
    if best + _WORTH_MOVING > own["balanced_error"] or not (
        is_too_high or own["specificity_high"] < own["sensitivity_low"]
    ):
        return ""
    holds = internal is None or own["auc_high"] >= internal["auc_low"]
    lead = (
        "The ranking holds, and only the cut-off is off"
        if holds
        else "The ranking is weaker here, and the cut-off is off too"
    )
    return (
        f" {lead}: too {'few' if is_too_high else 'many'} samples are called '{model.positive_class}'. One set for "
        f"these samples would give about {best:.0%}, and would need a test of its own."
    )
