"""What does a frozen model call new samples? Each is prepared and called on its own."""

import shlex

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.familiarity import ValueRange
from microdash.core.pipeline import Values
from microdash.dataset import Dataset
from microdash.errors import InputError, counted, listing
from microdash.recipe import SCALES
from microdash.settings import Settings
from microdash.studies.framework.options import as_arguments
from microdash.studies.framework.result import Result
from microdash.studies.prediction.model import MODEL_FILE, Model
from microdash.studies.prediction.prevalence import ABOUT_PREVALENCE, Prevalence, prevalences
from microdash.studies.prediction.scoring import scored_against_labels

NO_CALL = "no call"
ABOUT_THRESHOLD = "A sample whose best class is less probable has no call."
_MOST_MISSING = 0.1
_MOST_REMOTE = 6


class PredictSpec(Settings):
    threshold: float | None = Field(
        None,
        ge=0,
        le=1,
        title="Least probability",
        description=f"{ABOUT_THRESHOLD} Default: the one that the model was trained with.",
    )
    prevalence: Prevalence = Field((), title="Prevalence", description=ABOUT_PREVALENCE)


def predict(model: Model, data: Dataset, spec: PredictSpec) -> Result:
    if not isinstance(model, Model) or not isinstance(data, Dataset):
        raise InputError("Prediction takes a model from md.train or md.load_model, then a data set.")
    threshold = model.threshold if spec.threshold is None else spec.threshold
    tables, answer, notes = call_samples(
        model, data, threshold, prevalences(spec.prevalence, model.classes, model.positive) or model.prevalence
    )
    facts = {"name": data.name, "label": model.label, "classes": dict.fromkeys(model.classes)}
    facts["values"] = SCALES[model.preparation.recipe.scale]
    return Result(
        "predict",
        tables,
        answer,
        model.methods,
        spec.model_dump(mode="json") | {"threshold": threshold},
        predict_command(data, threshold, spec.prevalence),
        facts,
        notes,
    )


def predict_command(data: Dataset, threshold: float, prevalence: tuple[float, ...] = ()) -> str:
    source = data.reading.arguments or ["MATRIX"]
    return shlex.join(
        [
            "microdash",
            "predict",
            MODEL_FILE,
            *source,
            *as_arguments(PredictSpec(threshold=threshold, prevalence=prevalence)),
        ]
    )


def call_samples(
    model: Model, data: Dataset, threshold: float, prevalence: list[float] | None, rows: np.ndarray | None = None
) -> tuple[dict[str, pd.DataFrame], str, list[str]]:
    """Tables, the answer and notes."""
    rows = np.arange(len(data.values)) if rows is None else rows
    rows = rows[~data.samples.index[rows].isin(data.setup.exclude)]
    if not len(rows):
        raise InputError("Every sample to predict is excluded.")
    ids, (columns, notes) = data.samples.index[rows].tolist(), _match_genes(model, data)
    raw = data.values[np.ix_(rows, columns)]
    raw[:, columns < 0] = np.nan
    recipe, fitted = model.preparation.recipe, model.pipeline
    missing = np.isnan(raw[:, columns >= 0]).mean(1)
    if (missing == 1).any():
        raise InputError(f"The samples {listing(np.array(ids)[missing == 1])} have no values. Exclude them.")
    # The range was taken over all of the model's genes, so it says nothing of a small part of them.
    is_comparable = (columns >= 0).mean() >= 1 - _MOST_MISSING
    if is_comparable and (difference := model.value_range.difference(ValueRange.of(raw), recipe.scale)):
        raise InputError(
            f"The new data are on another scale: {difference}. Give values processed as the training data were."
        )

    values = model.preparation.apply(Values(raw, model.preparation.kept, ids=ids))
    if not is_comparable and (far := model.familiarity.remoteness(values, columns >= 0)) > _MOST_REMOTE:
        raise InputError(
            f"The new data are on another scale: their genes lie {far:,.0f} times as far from the training means as "
            "is usual. Give values processed as the training data were."
        )
    in_training = model.roster.recognises(raw, values, model.familiarity.centres, ids)
    del raw
    scores = fitted.rule.scores(fitted.inputs(values, start=1))
    shares, best, classes = fitted.rule.shares(scores).clip(0, 1), scores.argmax(1), np.array(model.classes, object)
    votes, distances, probabilities = shares.max(1), model.familiarity.distances(values), np.full(shares.shape, np.nan)
    if fitted.calibration:
        probabilities = fitted.calibration.probabilities(fitted.rule.evidence(scores), np.array(prevalence or 1.0))
        best = probabilities.argmax(1) if prevalence else best
    elif prevalence:
        raise InputError(
            "This model is from before probabilities were calibrated. Train it again to give a prevalence."
        )
    notes.append(_about_probabilities(model, prevalence))
    votes, probability = (own[np.arange(len(best)), best] for own in (shares, probabilities))
    calls = pd.DataFrame(
        {
            "sample": ids,
            "call": np.where(
                (probability if fitted.calibration else votes) >= threshold - 1e-9, classes[best], NO_CALL
            ),
            "probability": probability,
            "vote": votes,
            "best_class": classes[best],
            "distance": distances,
            # Filled values sit near the means, so a sample that is mostly gaps would look ordinary.
            "unlike_training": (distances > model.familiarity.limit) | (missing > max(recipe.max_missing, 0.3)),
            "share_missing": missing,
            "in_training": in_training,
        }
    )
    tables = {
        "calls": calls,
        "votes": pd.DataFrame(
            {
                "sample": calls["sample"].to_numpy().repeat(len(classes)),
                "class": np.tile(classes, len(ids)),
                "vote": shares.ravel(),
                "probability": probabilities.ravel(),
            }
        ),
    }
    answer = (
        f"{counted(len(ids), 'sample')}: "
        f"{', '.join(f'{n} {name}' for name, n in calls['call'].value_counts().items())}."
    )
    if unlike := int(calls["unlike_training"].sum()):
        answer += f" {unlike} {'is' if unlike == 1 else 'are'} unlike the training data; treat those calls with care."
    summary, sentence, about_scores = scored_against_labels(model, data, rows, calls)
    return tables | summary, answer + sentence, notes + about_scores


def _about_probabilities(model: Model, prevalence: list[float] | None) -> str:
    if not model.pipeline.calibration:
        return "This model has votes and no probabilities, so the threshold is on its vote. Train it again for those."
    if not prevalence:
        return "Probabilities take all classes as equally common. Give a prevalence where they are not."
    shares = ", ".join(f"{100 * share:.3g}% {name}" for name, share in zip(model.classes, prevalence, strict=True))
    return f"Probabilities and calls are for a population of {shares}."


def _match_genes(model: Model, data: Dataset) -> tuple[np.ndarray, list[str]]:
    """For each prepared gene, its column in the new data, or -1."""
    wanted, offered = pd.Index(model.gene_ids), data.genes.index
    kept = model.preparation.kept
    if kept[-1] < len(offered) and offered[kept].equals(wanted):
        return kept, []  # the same layout, in which even repeated ids are unambiguous
    repeated = set(wanted[wanted.duplicated()]) | set(offered[offered.duplicated()])
    if unclear := [gene for gene in model.genes if gene in repeated]:
        raise InputError(
            f"The model's genes {listing(unclear)} have repeated ids. List the genes in the training file's order."
        )
    columns = _with_occurrence(offered).get_indexer(_with_occurrence(wanted))
    absent = columns < 0
    if lacking := [
        model.gene_ids[gene]
        for gene in (range(len(absent)) if model.panel_only else model.gene_columns)
        if absent[gene]
    ]:
        raise InputError(
            f"The new data lack {len(lacking)} of the model's {len(model.genes)} genes: {listing(lacking)}. "
            f"Genes match by id, and the new ids look like {listing(offered[:3])}."
        )
    recipe = model.preparation.recipe
    if not recipe.standardise and recipe.normalisation == "none":
        return columns, []  # the other genes play no part in the call
    if absent.mean() > _MOST_MISSING:
        raise InputError(
            f"The new data lack {absent.sum():,} of the {len(wanted):,} genes that the model prepares samples with "
            f"({listing(wanted[absent], 3)}). At most a tenth may be missing; a model trained for the panel only "
            "needs none of them."
        )
    return columns, [f"{counted(int(absent.sum()), 'absent gene')} took the training mean."] * bool(absent.any())


def _with_occurrence(ids: pd.Index) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays([ids, ids.to_series().groupby(level=0).cumcount()])
