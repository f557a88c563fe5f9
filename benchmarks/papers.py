"""The papers' own studies, beside their plain twins, warm: python -m benchmarks.papers"""

import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from math import comb
from pathlib import Path

import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import StratifiedShuffleSplit, permutation_test_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

import microdash as md
from benchmarks.clock import header, row, seconds, whole_process
from microdash.studies.cohort.samples import cohort_of
from microdash.studies.framework.warm_up import warm_up
from tests.support import plain
from tests.support.synthetic import dataset

wall = partial(seconds, clock=time.perf_counter)

_RANDOM_FOREST = """
suppressMessages(library(randomForest))
d <- read.csv(commandArgs(TRUE)[1], header = FALSE); n <- as.integer(commandArgs(TRUE)[2])
splits <- lapply(split(d, d[[1]]), function(s) list(x = as.matrix(s[1:n, -(1:2)]), y = factor(s[1:n, 2]),
                                                    test = as.matrix(s[-(1:n), -(1:2)])))
once <- function() system.time(for (s in splits) randomForest(s$x, s$y, xtest = s$test, ntree = 50, mtry = ncol(s$x)))
cat(min(replicate(3, sum(once()[1:2]))))
"""


def arrays(name):
    cohort = cohort_of(md.example(name), None)
    return cohort.values.standard, cohort.y


def afresh(study, data, **settings):
    """On a copy of the data set, so that preparation is timed too."""
    return lambda: study(data.with_setup(), **settings)


def comparison():
    header(
        "Nine classifiers, 150 splits",
        "Plain, CPU s",
        "microdash, CPU s",
        "Times less",
        "Two cores, s",
        "Gain",
        "Peak MB",
    )
    for name, genes in (("leukemia", 40), ("nci60", 30)):
        ours = partial(afresh, md.compare, md.example(name), genes=genes, classifiers=list(plain.METHODS))
        theirs, one = seconds(partial(plain.study, *arrays(name), genes, 150), 1), seconds(ours(jobs=1), 10)
        two = wall(ours(jobs=2), 10)
        _, peak = whole_process([sys.executable, "-m", "microdash", "compare", name, f"--genes={genes}"])
        row(name, theirs, one, theirs / one, two, wall(ours(jobs=1), 10) / two, peak)


def bagging():
    if not shutil.which("Rscript"):
        return print("\nBagging against randomForest needs R with that package.")
    x, y = arrays("nci60")
    tables = []
    for number, (learn, test) in enumerate(StratifiedShuffleSplit(150, test_size=20, random_state=0).split(x, y)):
        rows = np.append(learn, test)
        tables.append(
            np.column_stack([np.full(len(y), number), y[rows], x[rows][:, plain.top_genes(x[learn], y[learn], 30)]])
        )
    with tempfile.TemporaryDirectory() as scratch:
        np.savetxt(path := Path(scratch) / "splits.csv", np.vstack(tables), delimiter=",")
        theirs = float(
            subprocess.run(["Rscript", "-e", _RANDOM_FOREST, path, "41"], capture_output=True, check=True).stdout
        )
    estimator = md.classifier("bag")
    sets = [(table[:41, 2:].copy(), table[:41, 1].astype(int), table[41:, 2:].copy()) for table in tables]
    ours = seconds(lambda: [estimator.fit(learn, labels).predict(test) for learn, labels, test in sets])
    whole = seconds(afresh(md.compare, md.example("nci60"), genes=30, classifiers="bag", jobs=1))
    header("150 × 50 trees on NCI 60", "randomForest, CPU s", "microdash, CPU s", "Times less")
    row("fit and predict, one split at a time", theirs, ours, theirs / ours)
    return row("md.compare, which grows many splits in one call", theirs, whole, theirs / whole)


def pairs():
    header("All 6.4 million pairs", "Plain, million a CPU s", "microdash", "Times faster")
    x, y = arrays("leukemia")
    noise = np.random.default_rng(0).normal(size=x.shape)
    for name, values, data in (("leukemia", x, md.example("leukemia")), ("noise", noise, dataset(noise, y))):
        theirs = comb(600, 2) / seconds(partial(plain.best_pairs, values[:, :600], y), 2) / 1e6
        ours = comb(x.shape[1], 2) / seconds(afresh(md.search, data, splits=0, jobs=1)) / 1e6
        row(name, theirs, ours, ours / theirs)


def permutations():
    header("999 permutations × 10 splits, leukemia", "scikit-learn, CPU s", "microdash's whole verdict", "Times less")
    pipeline, splits = (
        make_pipeline(SelectKBest(k=40), GaussianNB()),
        StratifiedShuffleSplit(10, test_size=24, random_state=0),
    )
    theirs = seconds(lambda: permutation_test_score(pipeline, *arrays("leukemia"), cv=splits, n_permutations=999), 1)
    ours = seconds(afresh(md.verdict, md.example("leukemia"), genes=40, classifiers="dlda", jobs=1), 2)
    row("DLDA on 40 genes", theirs, ours, theirs / ours)


def simulations():
    header("At the paper's size", "Seconds, one thread")
    row("Figure 8", wall(lambda: md.simulate("deviation", replicates=1000, jobs=1), 1))
    row("Figure 9", wall(lambda: md.simulate("discrete", replicates=20_000, jobs=1), 1))


def imputation():
    header("20,000 × 200, 5% missing", "Seconds, whole process", "Peak MB")
    code = (
        "import numpy as np; from microdash.core.prepare import *; from microdash.core.pipeline import *; "
        " from threadpoolctl import threadpool_limits; "
        "threadpool_limits(1); rng = np.random.default_rng(0); x = rng.normal(size=(200, 20000)); "
        "x[rng.random(x.shape) < 0.05] = np.nan; Prepare().train_on_rows(Values.of(x), np.arange(200))"
    )
    row("Imputation, one thread", *whole_process([sys.executable, "-c", code]))


if __name__ == "__main__":
    warm_up()
    with threadpool_limits(1):
        for part in (comparison, bagging, pairs, permutations, simulations, imputation):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
