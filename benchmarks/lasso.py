"""The cross-validated lasso beside cv.glmnet, on the same folds and penalties: python -m benchmarks.lasso

It needs R with glmnet. Whole signatures are timed too.
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import microdash as md
from benchmarks.clock import header, row, seconds, whole_process
from microdash.core.calibration import equal_weights
from microdash.core.panels.lasso import Regression
from microdash.core.pipeline import Samples
from microdash.studies.cohort.samples import cohort_of
from microdash.studies.framework.warm_up import warm_up
from tests.support.synthetic import made_up, write

_GLMNET = """
suppressMessages(library(glmnet)); a <- commandArgs(TRUE); n <- as.integer(a[2])
d <- matrix(readBin(a[1], "double", file.size(a[1]) / 8), n); x <- d[, -(1:3)]
once <- function() cv.glmnet(x, d[, 1], weights = d[, 2], foldid = d[, 3] + 1, family = "binomial")
fit <- once(); cat(min(replicate(3, sum(system.time(once())[1:2]))), "\\n", fit$lambda, "\\n", fit$cvm)
"""


def deviances(x, y, folds, penalties):
    """As cv.glmnet: the path on all samples and in each fold, and the test deviance at each penalty."""
    samples, losses = Samples.of(x, y), np.zeros((len(y), len(penalties)))
    Regression(samples.learning_set(np.arange(len(y))), 1).solve(penalties, x.shape[1])
    for fold in range(folds.max() + 1):
        test = folds == fold
        columns, weights, intercepts = Regression(samples.learning_set(np.flatnonzero(~test)), 1).solve(
            penalties, x.shape[1]
        )
        odds = (x[test][:, columns] @ weights.T + intercepts)[:, np.arange(len(penalties)).clip(max=len(weights) - 1)]
        losses[test] = 2 * np.logaddexp(0, odds * (1 - 2 * y[test, None]))
    return equal_weights(y) @ losses


def against_glmnet():
    header("10 folds, 100 penalties", "cv.glmnet, CPU s", "microdash, CPU s", "Times less", "Largest gap in deviance")
    cases = {
        "leukemia, 72 × 3,571": md.example("leukemia"),
        "70 × 3,500": made_up((35, 35), 3500, 1),
        "200 × 20,000": made_up((100, 100), 20_000, 0.7),
    }
    for title, data in cases.items():
        cohort = cohort_of(data, None)
        x, y, folds = cohort.values.standard, cohort.y, np.argsort(np.argsort(cohort.y, kind="stable")) % 10
        with tempfile.TemporaryDirectory() as scratch:
            np.column_stack([y, equal_weights(y), folds, x]).T.tofile(path := Path(scratch) / "data")
            printed = subprocess.run(
                ["Rscript", "-e", _GLMNET, path, str(len(y))], capture_output=True, text=True, check=True
            ).stdout
        (theirs,), penalties, expected = (np.array(line.split(), float) for line in printed.splitlines())
        ours = seconds(partial(deviances, x, y, folds, penalties))
        row(
            title,
            float(theirs),
            ours,
            float(theirs / ours),
            float(np.abs(deviances(x, y, folds, penalties) - expected).max()),
        )


def signatures():
    header("Default signature, two cores", "In Python, s", "Whole command, s", "Peak MB")
    with tempfile.TemporaryDirectory() as scratch:
        large = made_up((100, 100), 20_000, 0.7)
        matrix, sheet = write(large, Path(scratch))
        for title, data, source in (
            ("leukemia", md.example("leukemia"), ["leukemia"]),
            ("200 × 20,000", large, [matrix, "--samples", sheet]),
        ):
            inside = seconds(lambda data=data: md.signature(data.with_setup()), 3, time.perf_counter)
            row(title, inside, *whole_process([sys.executable, "-m", "microdash", "signature", *source]))


if __name__ == "__main__":
    warm_up()
    with threadpool_limits(1):
        against_glmnet()
    signatures()
