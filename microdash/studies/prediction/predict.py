"""What does a frozen model call new samples? Each is prepared and called on its own."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.familiarity import FALSE_ALARMS
from microdash.core.pipeline import Values
from microdash.core.pipeline.values import all_missing
from microdash.dataset import Dataset
from microdash.errors import InputError, counted, listing, of_class
from microdash.studies.framework.commands import command_line
from microdash.studies.framework.options import as_arguments
from microdash.studies.framework.result import Result
from microdash.studies.prediction import new_values
from microdash.studies.prediction.absent_genes import Gaps
from microdash.studies.prediction.known_classes import KnownClasses, KnownClassesSettings
from microdash.studies.prediction.model import MODEL_FILE, Model
from microdash.studies.prediction.prevalence import ABOUT_PREVALENCE, Prevalence, prevalences
from microdash.studies.prediction.scoring import Decisions, fair_test, score_sentences, score_tables

NO_CALL = "no call"
ABOUT_THRESHOLD = "A sample whose best class is less probable has no call."
_MOST_MISSING = 0.3


class PredictSpec(KnownClassesSettings):
    threshold: float | None = Field(
        None,
        ge=0,
        le=1,
        title="Least probability",
        description=f"{ABOUT_THRESHOLD} Default: the one that the model was trained with.",
    )
    prevalence: Prevalence = Field((), title="Prevalence", description=ABOUT_PREVALENCE)


class Prediction(NamedTuple):
    tables: dict[str, pd.DataFrame]
    answer: str
    notes: list[str]
    decisions: Decisions


def predict(model: Model, data: Dataset, spec: PredictSpec) -> Result:
    if not isinstance(model, Model) or not isinstance(data, Dataset):
        raise InputError("Prediction takes a model from md.train or md.load_model, then a data set.")
    threshold = model.threshold if spec.threshold is None else spec.threshold
    prevalence = prevalences(spec.prevalence, model.classes, model.positive_class) or model.prevalence
    known = KnownClasses.of(data, model.label, model.classes, model.relabel, spec)
    tables, answer, notes, _ = call_samples(model, data, known, threshold, prevalence)
    values = "ranks within each sample" if model.preparation.is_on_ranks else model.preparation.recipe.values_are
    facts = {"name": data.name, "label": model.label, "classes": dict.fromkeys(model.classes), "values": values}
    facts |= {"called": data.name, "positive": model.positive_class}
    source = [*(data.reading.arguments or ["MATRIX"]), *(f"--exclude={id}" for id in data.setup.exclude)]
    command = command_line(["microdash", "predict", MODEL_FILE, *source, *as_arguments(spec)])
    settings = spec.model_dump(mode="json") | {"threshold": threshold}
    return Result("predict", tables, answer, model.methods, settings, command, facts, notes)


def rows_to_call(data: Dataset, rows: np.ndarray | None = None) -> np.ndarray:
    rows = np.arange(len(data.values)) if rows is None else rows
    rows = rows[~data.samples.index[rows].isin(data.setup.exclude)]
    if not len(rows):
        raise InputError("Every sample to predict is excluded.")
    return rows


def call_samples(
    model: Model,
    data: Dataset,
    known: KnownClasses,
    threshold: float,
    prevalence: list[float] | None,
    rows: np.ndarray | None = None,
    internal: pd.Series | None = None,
) -> Prediction:
    """`internal` is how the model did in its own cohort, to set the new figures against."""
    rows = rows_to_call(data, rows)
    ids, (raw, in_file, about_matches) = data.samples.index[rows].tolist(), new_values.values_for(model, data, rows)
    is_measured, preparation, fitted = ~all_missing(raw), model.preparation, model.pipeline
    if (is_empty := all_missing(raw, axis=1)).any():
        raise InputError(f"The samples {listing(np.array(ids)[is_empty])} have no values. Exclude them.")
    if not preparation.is_on_ranks:
        new_values.check_range(model, raw, is_measured)
    gaps = Gaps(model, raw, in_file)
    notes, lacks_too_much = [about_matches, gaps.checked(), _about_probabilities(model, prevalence)], gaps.unreliable()
    values, measured = preparation.apply(Values(raw, preparation.kept, ids=ids)), (~np.isnan(raw)).sum(1)
    in_training = model.roster.recognises(raw, values, model.familiarity.centres, ids)
    del raw, gaps

    scores = fitted.rule.scores(fitted.inputs(values, start=1))
    decisions = Decisions.of(model, scores, fitted.rule.evidence(scores), prevalence)
    shares, best, classes = fitted.rule.shares(scores).clip(0, 1), decisions.best, np.array(model.classes, object)
    distances, missing, other_scale = model.familiarity.distances(values), 1 - measured / in_file.sum(), ""
    # Filled values sit near the means, so a sample that is mostly gaps would look ordinary.
    unlike = lacks_too_much | (missing > max(preparation.recipe.max_missing, _MOST_MISSING))
    if not preparation.is_on_ranks:  # on another platform, every sample is far from all that the model has seen
        new_values.check_shift(shift := model.familiarity.shift(values, is_measured))
        other_scale = new_values.shifted(shift)
        unlike |= (distances > model.familiarity.limit) | bool(other_scale)
        unlike |= model.novelty.flags(values, best, measured / len(is_measured)) if model.novelty else False
    vote, probability = (own[np.arange(len(best)), best] for own in (shares, decisions.probabilities))
    is_called = ((probability if fitted.calibration else vote) >= threshold - 1e-9) & ~unlike
    calls = {"sample": ids, **({"class": known.names[rows]} if known.column else {})}
    calls |= {"call": np.where(is_called, classes[best], NO_CALL), "probability": probability, "vote": vote}
    calls |= {"best_class": classes[best], "distance": distances, "unlike_training": unlike}
    calls |= {"share_missing": missing, "in_training": in_training}
    votes = {"sample": np.array(ids, object).repeat(len(classes)), "class": np.tile(classes, len(ids))}
    votes |= {"vote": shares.ravel(), "probability": decisions.probabilities.ravel()}
    tables = {"calls": pd.DataFrame(calls), "votes": pd.DataFrame(votes)}

    scored, groups, about_scores = fair_test(model, data, known, rows, in_training)
    sentences = [_about_calls(tables["calls"], other_scale), known.problem]
    if scored.any():
        tables |= score_tables(model, decisions.rows(scored), known.y[rows][scored], groups[scored])
        sentences.insert(bool(other_scale), score_sentences(model, tables, internal))
    if unlike.any() and model.novelty and not (other_scale or preparation.is_on_ranks):
        notes.append(
            f"About {FALSE_ALARMS:.0%} of ordinary samples are flagged as unlike the training "
            "data. Many more point to another kind of sample, or to another lab; for that, validate by ranks."
        )
    answer = " ".join(filter(None, sentences))
    return Prediction(tables, answer, list(filter(None, [*notes, *known.notes, *about_scores])), decisions)


def _about_calls(calls: pd.DataFrame, other_scale: str) -> str:
    if other_scale:
        return (
            f"{'The sample gets no' if len(calls) == 1 else f'None of the {len(calls):,} samples gets a'} call, since "
            f"the values are on another scale or from another kind of sample: {other_scale}. To bridge scales, "
            "validate by ranks with both data sets at hand."
        )
    counts = ", ".join(of_class(count, name) for name, count in Counter(calls["call"]).most_common())
    text, unlike = f"{counted(len(calls), 'sample')}: {counts}.", calls["sample"][calls["unlike_training"]]
    if len(unlike):
        text += f" Unlike the training data, and so without a call: {listing(unlike, 5)}."
    return text


def _about_probabilities(model: Model, prevalence: list[float] | None) -> str:
    if not model.pipeline.calibration:
        return "This model has votes and no probabilities, so the threshold is on its vote. Train it again for those."
    if not prevalence:
        return "Probabilities take all classes as equally common. Give a prevalence where they are not."
    shares = ", ".join(f"{100 * share:.3g}% {name}" for name, share in zip(model.classes, prevalence, strict=True))
    return f"Probabilities and calls are for a population of {shares}."
