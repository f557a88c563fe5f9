"""Made-up data sets, for tests and benchmarks."""

import numpy as np
import pandas as pd

import microdash as md
from microdash.core.pipeline import Plan, trials
from microdash.core.pipeline.tuning import pipeline
from microdash.core.selection.steps import BestGenes


def made_up(sizes=(15, 15), genes=200, shift=1.5, seed=0, **columns):
    """Log-like values in which five genes a class are raised by `shift`; 0 gives pure noise."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    x = np.random.default_rng(seed).normal(8, 1, (len(y), genes))
    for k in range(len(sizes)):
        x[y == k, 5 * k : 5 * k + 5] += shift
    return dataset(x, [chr(ord("A") + k) for k in y], **columns)


def counted_reads(seed, depths, genes, level=2.5, spread=2.0):
    """Overdispersed counts without any signal. The genes' mean logs have this level and spread."""
    means, rng = np.random.default_rng(genes).lognormal(level, spread, genes), np.random.default_rng(seed)
    return rng.poisson(np.outer(depths, means) * rng.gamma(8, 1 / 8, (len(depths), genes))).astype(float)


def dataset(x, labels, prefix="s", **columns):
    ids = [f"{prefix}{i}" for i in range(len(x))]
    expression = pd.DataFrame(x, ids, [f"g{j}" for j in range(x.shape[1])])
    return md.Dataset(expression, pd.DataFrame({"class": labels, **columns}, ids)).with_setup(label="class")


def write(data, folder, genes_in_rows=True):
    """The paths of a matrix and its sample sheet."""
    import polars as pl  # pandas takes a minute to write the largest

    table = data.expression.T if genes_in_rows else data.expression
    matrix, sheet = folder / "matrix.csv", folder / "samples.csv"
    frame = pl.from_numpy(table.to_numpy(), schema=list(table.columns), orient="row").fill_nan(None)
    frame.insert_column(0, pl.Series(table.index.name, list(table.index))).write_csv(matrix, float_precision=3)
    data.samples.to_csv(sheet)
    return matrix, sheet


def one_trial(classifier, samples, learned, genes=None, seed=0):
    """Trained on the mask `learned`, with the best `genes`, and applied to all samples."""
    plan = Plan(learned[None], np.ones((1, len(learned)), bool), np.array([[seed]]))
    return next(trials([pipeline([BestGenes(genes)] if genes else [], md.classifier(classifier))], samples, plan))
