"""Every method at three sizes, with 2 and 8 classes, beside the plain way: python -m benchmarks.wide

Each cell is microdash's CPU time on one thread and, in brackets, how many times longer the plain way takes.
"""

import tempfile
import time
import warnings
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import discriminant_analysis, ensemble, linear_model, neighbors, neural_network, svm, tree
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from threadpoolctl import threadpool_limits

import microdash as md
from benchmarks.clock import header, row, seconds
from microdash.core.classifiers import CLASSIFIERS
from microdash.core.estimators import ESTIMATORS, Resampling
from microdash.core.pipeline import Samples, Values, train
from microdash.core.pipeline.tuning import pipeline as pipeline_with
from microdash.core.prepare import Prepare
from microdash.core.selection import CRITERIA
from microdash.core.selection.steps import BestGenes
from microdash.figures.report import report
from microdash.studies.cohort.samples import cohort_of
from microdash.studies.framework.warm_up import warm_up
from microdash.studies.simulations.base import simulations
from tests.support import plain
from tests.support.synthetic import made_up, write

SIZES = [(60, 2000), (200, 20_000), (1000, 60_000)]
TWINS = {
    "flda": discriminant_analysis.LinearDiscriminantAnalysis(),
    "dlda": GaussianNB(),
    "dqda": GaussianNB(),
    "nmc": neighbors.NearestCentroid(),
    "qda": discriminant_analysis.QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=0.5),
    "1nn": neighbors.KNeighborsClassifier(1),
    "3nn": neighbors.KNeighborsClassifier(3),
    "cart_stopped": tree.DecisionTreeClassifier(min_samples_leaf=6),
    "nnet": make_pipeline(StandardScaler(), neural_network.MLPClassifier([4], "tanh", solver="lbfgs", max_iter=100)),
    "pam": GridSearchCV(neighbors.NearestCentroid(), {"shrink_threshold": np.linspace(0.01, 3, 20)}, cv=4),
    "svm": make_pipeline(StandardScaler(), svm.LinearSVC(dual=False)),
    "logistic": make_pipeline(StandardScaler(), linear_model.LogisticRegression(max_iter=1000)),
    "forest": ensemble.RandomForestClassifier(200),
}


def cpu(work):
    """Quick work is repeated, and the best time kept."""
    first = seconds(work, 1)
    return first if first > 0.5 else min(first, seconds(work, int(np.clip(0.2 / (first + 1e-5), 1, 20))))


def _own_calls(classifier, learn, test):
    return train(pipeline_with((), classifier), learn, 0).calls(test)


def _twin_calls(estimator, learn, test):
    return estimator.fit(learn.values.matrix, learn.y).predict(test)


def features(data, files):
    """Names, microdash's way, and the plain way or None."""
    cohort = cohort_of(data, None)
    x, y, rng = cohort.values.standard, cohort.y, np.random.default_rng(0)
    yield "Import", partial(md.read, *files), partial(pd.read_csv, files[0], index_col=0)
    yield (
        "Preparation",
        lambda: Prepare(md.Recipe(scale="linear")).train_on_rows(Values.of(data.values), np.arange(len(y))),
        lambda: scale(np.log2(data.values), axis=1),
    )

    learn, labelled = np.flatnonzero(np.arange(len(y)) % 3), Samples(cohort.values, y, np.arange(len(y)) % 10)
    for id, criterion in CRITERIA.items():
        if y.max() + 1 in criterion.classes:
            yield (
                f"Selection, {id}",
                lambda id=id: BestGenes(50, id).train(labelled.learning_set(learn)),
                lambda: SelectKBest(k=50).fit(x[learn], y[learn]),
            )

    chosen = x.take(plain.top_genes(x[learn], y[learn], 50), axis=1)
    own, test = Samples.of(chosen[learn], y[learn]), chosen[::3].copy()
    for id, kind in CLASSIFIERS.items():
        theirs = partial(plain.METHODS[id], chosen[learn], own.y, test, rng) if id in plain.METHODS else None
        if y.max() == 1 or not kind.two_classes_only:
            twin = partial(_twin_calls, TWINS[id], own, test) if id in TWINS else theirs
            yield f"Classifier, {id}", partial(_own_calls, kind(), own, test), twin

    # Ten learning sets for each estimator that takes many: ten folds, ten resamples, or ten groups to leave out.
    pipeline, method = (
        make_pipeline(SelectKBest(k=50), GaussianNB()),
        pipeline_with([BestGenes(50)], md.classifier("dlda")),
    )
    folds = [
        (np.flatnonzero(labelled.groups != group), np.flatnonzero(labelled.groups == group)) for group in range(10)
    ]
    once, ten_times = (lambda: pipeline.fit(x, y).predict(x)), partial(cross_val_predict, pipeline, x, y, cv=folds)
    for id, estimator in ESTIMATORS.items():
        many = any(probe.scheme not in ("all", "holdout") for probe in estimator.probes)
        theirs = None if id in ("bloo", "bresub", "sresub") else ten_times if many else once  # no library bolsters
        yield f"Estimator, {id}", partial(estimator.estimate, labelled, method, Resampling(10, 1, 10), 0), theirs

    best = x[:, plain.top_genes(x, (y == 0).astype(int), 100)]
    yield (
        "Pairs of 100 genes",
        partial(md.search, data, candidates=100, splits=0, jobs=1),
        partial(plain.best_pairs, best, (y == 0).astype(int)),
    )
    yield "Comparison, 15 splits", partial(md.compare, data, splits=15, jobs=1), None
    yield (
        "Verdict, 19 permutations",
        partial(md.verdict, data, classifiers="dlda", splits=15, permutations=19, jobs=1),
        None,
    )
    yield "Train", partial(md.train, data), None
    yield "Predict", partial(md.predict, md.train(data), data), None
    yield "Report", partial(report, md.compare(data, splits=15)), None


def main():
    cells, titles = defaultdict(dict), []
    for (samples, genes), classes in ((size, classes) for size in SIZES for classes in (2, 8)):
        titles.append(title := f"{samples:,} × {genes:,}, {classes} classes")
        data, baselines = made_up(np.bincount(np.arange(samples) % classes), genes, seed=samples + classes), {}
        with tempfile.TemporaryDirectory() as scratch:
            files = write(data, Path(scratch))
            for name, ours, theirs in features(data, files):
                took = cpu(ours)
                if theirs and theirs not in baselines:
                    baselines[theirs] = cpu(theirs)
                cells[name][title] = (f"{took:.2g} s" if took >= 0.1 else f"{1000 * took:.2g} ms") + (
                    f" ({baselines[theirs] / took:,.1f})" if theirs else ""
                )
    header("", *titles)
    for name, by_size in cells.items():
        row(name, *(by_size.get(title, "") for title in titles))
    header("Simulation, default settings", "Seconds")
    for name in simulations():
        row(name, seconds(partial(md.simulate, name), 1, time.perf_counter))
    header("Comparison of 60 samples", "CPU s")
    for genes, splits in ((2000, 150), (20_000, 150), (2000, 1500)):
        row(
            f"{genes:,} genes, {splits:,} splits",
            cpu(partial(md.compare, made_up((30, 30), genes), splits=splits, jobs=1)),
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # scikit-learn's twins complain of few samples
    warm_up()
    with threadpool_limits(1):
        main()
