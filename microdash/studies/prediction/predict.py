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
from microdash.studies.framework.result import Result
from microdash.studies.prediction.model import MODEL_FILE, Model
from microdash.studies.prediction.scoring import scored_against_labels

NO_CALL = "no call"
ABOUT_THRESHOLD = "A sample whose best class gets less has no call."
_MOST_MISSING = 0.1


class PredictSpec(Settings):
    threshold: float | None = Field(
        None,
        ge=0,
        le=1,
        title="Least vote",
        description=f"{ABOUT_THRESHOLD} Default: the one that the model was trained with.",
    )


def predict(model: Model, data: Dataset, spec: PredictSpec) -> Result:
    if not isinstance(model, Model) or not isinstance(data, Dataset):
        raise InputError("Prediction takes a model from md.train or md.load_model, then a data set.")
    threshold = model.threshold if spec.threshold is None else spec.threshold
    tables, answer, notes = call_samples(model, data, threshold)
    facts = {"name": data.name, "label": model.label, "classes": dict.fromkeys(model.classes)}
    facts["values"] = SCALES[model.preparation.recipe.scale]
    return Result(
        "predict",
        tables,
        answer,
        model.methods,
        {"threshold": threshold},
        predict_command(data, threshold),
        facts,
        notes,
    )


def predict_command(data: Dataset, threshold: float) -> str:
    source = data.reading.arguments or ["MATRIX"]
    return shlex.join(["microdash", "predict", MODEL_FILE, *source, f"--threshold={threshold}"])


def call_samples(
    model: Model, data: Dataset, threshold: float, rows: np.ndarray | None = None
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
    missing = np.isnan(raw).mean(1)
    if (missing == 1).any():
        raise InputError(f"The samples {listing(np.array(ids)[missing == 1])} have no values. Exclude them.")
    if difference := model.value_range.difference(ValueRange.of(raw), recipe.scale):
        raise InputError(
            f"The new data are on another scale: {difference}. Give values processed as the training data were."
        )

    values = model.preparation.apply(Values(raw, model.preparation.kept, ids=ids))
    in_training = model.roster.recognises(raw, values, model.familiarity.centres, ids)
    del raw
    scores = fitted.rule.scores(fitted.inputs(values, start=1))
    shares, best, classes = fitted.rule.shares(scores).clip(0, 1), scores.argmax(1), np.array(model.classes, object)
    votes, distances = shares.max(1), model.familiarity.distances(values)
    calls = pd.DataFrame(
        {
            "sample": ids,
            "call": np.where(votes >= threshold - 1e-9, classes[best], NO_CALL),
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
    if lacking := [model.gene_ids[gene] for gene in model.gene_columns if absent[gene]]:
        raise InputError(
            f"The new data lack {len(lacking)} of the model's {len(model.genes)} genes: {listing(lacking)}. "
            f"Genes match by id, and the new ids look like {listing(offered[:3])}."
        )
    if absent.mean() > _MOST_MISSING:
        raise InputError(
            f"The new data lack {absent.sum():,} of the {len(wanted):,} genes that the model prepares samples with "
            f"({listing(wanted[absent], 3)}). At most a tenth may be missing."
        )
    return columns, [f"{counted(int(absent.sum()), 'absent gene')} took the training mean."] * bool(absent.any())


def _with_occurrence(ids: pd.Index) -> pd.MultiIndex:
    return pd.MultiIndex.from_arrays([ids, ids.to_series().groupby(level=0).cumcount()])
