"""The Python interface. Each function's settings are the fields of a spec, which `help()` lists."""

import os
import warnings
from collections.abc import Sequence
from typing import Any

import pandas as pd

from microdash import io
from microdash.core.classifiers import CLASSIFIERS, Classifier
from microdash.dataset import Dataset as Dataset
from microdash.errors import InputError as InputError
from microdash.io.examples import example as example
from microdash.recipe import Recipe as Recipe
from microdash.studies.cohort.loading import read_ready
from microdash.studies.compare.study import CompareSpec
from microdash.studies.estimate import EstimateSpec
from microdash.studies.framework.options import described, takes
from microdash.studies.framework.result import Result as Result
from microdash.studies.framework.result import load_result as load_result
from microdash.studies.framework.running import Running, run, work
from microdash.studies.framework.spec import OneClassifierSpec, Spec
from microdash.studies.framework.study import STUDIES
from microdash.studies.gene_table import GeneTableSpec
from microdash.studies.prediction import predict as prediction
from microdash.studies.prediction.model import Model as Model
from microdash.studies.prediction.model import load_model as load_model
from microdash.studies.prediction.train import Train, TrainSpec
from microdash.studies.prediction.validate import ValidateSpec
from microdash.studies.quality import QualitySpec
from microdash.studies.search import SearchSpec
from microdash.studies.signature.study import SignatureSpec
from microdash.studies.simulations.base import simulations
from microdash.studies.summary import parts as summaries
from microdash.studies.verdict.study import VerdictSpec

File = str | os.PathLike[str]


@takes(io.ReadOptions)
def read(
    matrix: File | Sequence[File], samples: File | pd.DataFrame | None = None, genes: File | None = None, **options: Any
) -> Dataset:
    """Read a matrix, or files of one sample each: a list, a folder or an archive.

    A sample sheet and a gene table are joined to it by id."""
    return read_ready(matrix, samples, genes, **options)


def _study(kind: str, /, *data: Dataset, jobs: Any = None, scheduler: Any = None, **settings: Any) -> Result:
    study, where = STUDIES[kind], Running(jobs=jobs, scheduler=scheduler)
    return run(study(study.spec_type(**settings), *data), where.jobs, where.scheduler)


@takes(summaries.SummarySpec, Running)
def analyse(data: Dataset, label: str | None = None, jobs: int | None = None, **settings: Any) -> Result:
    """The whole answer, in six plain questions: `analyse(data, "class")["answers"]`.

    `result.parts` has the quality, comparison, verdict and signature behind it, and `result.model` the panel, if any.
    """
    where = Running(jobs=jobs, scheduler=settings.pop("scheduler", None))
    spec = summaries.SummarySpec(label=label, **settings)
    return summaries.analyse(spec, data, lambda study: run(study, where.jobs, where.scheduler))


@takes(QualitySpec)
def quality(data: Dataset, label: str | None = None, **settings: Any) -> Result:
    """Each sample's depth, gaps and likeness to the others, with outliers named: `quality(data)["samples"]`."""
    return _study("quality", data, label=label, **settings)


@takes(CompareSpec, Running)
def compare(data: Dataset, label: str | None = None, **settings: Any) -> Result:
    """Compare classifiers on shared splits: `compare(data, "class", genes=40, classifiers=["dlda", "knn"])`.

    `classifiers` may also hold instances of any scikit-learn classifier. They too get genes chosen inside each split.
    """
    return _study("compare", data, label=label, **settings)


@takes(EstimateSpec, Running)
def estimate(data: Dataset, label: str | None = None, **settings: Any) -> Result:
    """Estimate one classifier's error: `estimate(data, "class", estimators=["loo", "b632plus"])`."""
    return _study("estimate", data, label=label, **settings)


@takes(SearchSpec, Running)
def search(data: Dataset, label: str | None = None, **settings: Any) -> Result:
    """Try every pair or triple of genes: `search(data, "class", size=3, candidates=200)`."""
    return _study("search", data, label=label, **settings)


@takes(VerdictSpec, Running)
def verdict(data: Dataset, label: str | None = None, **settings: Any) -> Result:
    """Ask whether the result can be believed: `verdict(data, "class", groups="patient")`."""
    return _study("verdict", data, label=label, **settings)


@takes(SignatureSpec, Running)
def signature(data: Dataset, label: str | None = None, **settings: Any) -> Result:
    """Find a small panel and test it: `signature(data, "class", max_genes=20, covariates=["age"])`.

    `result.model` calls new samples with `predict`, and `result.model.save_workbook(path)` writes its formulas.
    """
    return _study("signature", data, label=label, **settings)


@takes(GeneTableSpec)
def rank_genes(data: Dataset, label: str | None = None, **settings: Any) -> Result:
    """Every gene's fold change, moderated t or F, p and FDR: `rank_genes(data, "class")["genes"]`."""
    return _study("genes", data, label=label, **settings)


@takes(TrainSpec, Running)
def train(data: Dataset, label: str | None = None, jobs: int | None = None, **settings: Any) -> Model:
    """Freeze a classifier with its preparation and genes: `train(data, "class", classifier="dlda", genes=40)`."""
    where = Running(jobs=jobs, scheduler=settings.pop("scheduler", None))
    study = Train(TrainSpec(label=label, **settings), data)
    if note := study.idle_note():  # a model has no notes to carry it
        warnings.warn(note, stacklevel=2)
    return study.model(work(study, where.jobs, where.scheduler))


@takes(prediction.PredictSpec)
def predict(model: Model, data: Dataset, **settings: Any) -> Result:
    """Call each sample of `data` with a model from `train` or `load_model`."""
    return prediction.predict(model, data, prediction.PredictSpec(**settings))


@takes(ValidateSpec, Running)
def validate(learn: Dataset, new: Dataset, label: str | None = None, **settings: Any) -> Result:
    """Train on one cohort and call another, also across platforms: `validate(learn, new, "class")["summary"]`.

    Genes are matched by id or through the gene tables. The new cohort's labels, if it has any, only score the calls.
    """
    return _study("validate", learn, new, label=label, **settings)


@takes(Spec, Running)
def simulate(name: str, data: Dataset | None = None, **settings: Any) -> Result:
    """Run a simulation from Braga-Neto (2006): `simulate("peaking", samples=20)`. Only "learning" takes data."""
    if not isinstance(name, str) or name not in simulations():
        raise InputError(f"There is no simulation '{name}'. Choose from {', '.join(simulations())}.")
    if data is not None and "label" not in STUDIES[name].spec_type.model_fields:
        raise InputError(f"The simulation '{name}' draws its own data.")
    return _study(name, *([] if data is None else [data]), **settings)


simulate.__doc__ = "\n\n".join(
    [
        simulate.__doc__ or "",
        *(f'Settings of "{id}":\n{described(study.spec_type, ["seed"])}' for id, study in simulations().items()),
    ]
)


def classifier(id: str, **parameters: Any) -> Classifier:
    """One of microdash's classifiers as a scikit-learn estimator: `classifier("knn", k=3)`."""
    built = CLASSIFIERS[CLASSIFIERS.checked(id)]().set_params(**parameters)
    settings = {name: value for name, value in parameters.items() if name in OneClassifierSpec.model_fields}
    checked = OneClassifierSpec(**settings)
    return built.set_params(**{name: getattr(checked, name) for name in settings})


classifier.__doc__ = f"{classifier.__doc__}\n\n" + "\n".join(
    f"{id}({', '.join(f'{name}={value!r}' for name, value in kind().get_params().items())})\n    {kind.help()}"
    for id, kind in CLASSIFIERS.items()
)
