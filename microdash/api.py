"""The Python interface. Settings are the fields of each study's spec; docs/reference.md lists them."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from microdash import io
from microdash.core.classifiers import CLASSIFIERS, Classifier
from microdash.core.selection.transformer import GeneSelector as GeneSelector
from microdash.dataset import Dataset
from microdash.errors import InputError
from microdash.io.examples import example as example
from microdash.recipe import Recipe as Recipe
from microdash.studies.cohort.loading import ready
from microdash.studies.framework.result import Result
from microdash.studies.framework.result import load_result as load_result
from microdash.studies.framework.running import run
from microdash.studies.framework.study import STUDIES
from microdash.studies.prediction import predict as prediction
from microdash.studies.prediction.model import Model
from microdash.studies.prediction.model import load_model as load_model
from microdash.studies.prediction.train import Train, TrainSpec
from microdash.studies.simulations.base import simulations

File = str | os.PathLike[str]


def read(
    matrix: File | Sequence[File], samples: File | pd.DataFrame | None = None, genes: File | None = None, **options: Any
) -> Dataset:
    """Read a matrix, or one file for each sample, and join a sample sheet by id."""
    data = io.read(matrix, samples, genes, **options)
    files = [matrix] if isinstance(matrix, str | os.PathLike) else matrix
    sheet, table = (Path(file).name if isinstance(file, str | os.PathLike) else None for file in (samples, genes))
    return ready(data, [Path(file).name for file in files], sheet, table, io.ReadOptions.checked(**options))


def _study(kind: str, *data: Dataset, jobs: int | None = None, scheduler: str | None = None, **settings: Any) -> Result:
    study = STUDIES[kind]
    return run(study(study.spec_type.checked(**settings), *data), jobs, scheduler)


def compare(data: Dataset, label: str | None = None, **settings: Any) -> Result:
    """Compare classifiers on shared splits: `compare(data, "class", genes=40, classifiers=["dlda", "knn"])`."""
    return _study("compare", data, label=label, **settings)


def estimate(data: Dataset, label: str | None = None, **settings: Any) -> Result:
    """Estimate one classifier's error: `estimate(data, "class", estimators=["loo", "b632plus"])`."""
    return _study("estimate", data, label=label, **settings)


def search(data: Dataset, label: str | None = None, **settings: Any) -> Result:
    """Try every pair or triple of genes: `search(data, "class", size=3, candidates=200)`."""
    return _study("search", data, label=label, **settings)


def verdict(data: Dataset, label: str | None = None, **settings: Any) -> Result:
    """Ask whether the result can be believed: `verdict(data, "class", groups="patient")`."""
    return _study("verdict", data, label=label, **settings)


def train(data: Dataset, label: str | None = None, jobs: int | None = None, **settings: Any) -> Model:
    """Freeze a classifier with its preparation and genes: `train(data, "class", classifier="dlda", genes=40)`."""
    return Train(TrainSpec.checked(label=label, **settings), data).model()


def predict(model: Model, data: Dataset, **settings: Any) -> Result:
    """Call each sample of `data`. `threshold` is the least vote for a call."""
    return prediction.predict(model, data, prediction.PredictSpec.checked(**settings))


def simulate(name: str, data: Dataset | None = None, **settings: Any) -> Result:
    """Run stability, peaking, learning, deviation or discrete. Only learning takes data."""
    if name not in simulations():
        raise InputError(f"There is no simulation '{name}'. Choose from {', '.join(simulations())}.")
    if data is not None and "label" not in STUDIES[name].spec_type.model_fields:
        raise InputError(f"The simulation '{name}' draws its own data.")
    return _study(name, *([] if data is None else [data]), **settings)


def classifier(id: str, **parameters: Any) -> Classifier:
    """A scikit-learn estimator: `classifier("knn", k=3)`."""
    return CLASSIFIERS[CLASSIFIERS.checked(id)](**parameters)
