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


def in_batches(seed=0, signal=0, share=0.8, samples=40, genes=200):
    """Two batches that differ in every gene. `share` of each class lies in a batch of its own."""
    rng, is_tumour = np.random.default_rng(seed), np.arange(samples) >= samples // 2
    batch = (np.arange(samples) % (samples // 2) < share * samples / 2) == is_tumour
    x = rng.normal(8, 1, (samples, genes)) + np.outer(batch, rng.normal(0, 1.5, genes))
    x[is_tumour, :10] += signal
    return dataset(x, np.where(is_tumour, "tumor", "normal"), batch=np.where(batch, "b1", "b2"))


def cohort(platform, sizes=(30, 30), genes=300, seed=0, names=("normal", "tumor")):
    """One disease as three platforms see it. Only a gene table's symbols link their ids."""
    biology, rng = np.random.default_rng(genes), np.random.default_rng([seed, len(platform)])
    abundance, effect = biology.normal(8, 1.5, genes), np.resize([1.5, -1.5], genes) * (np.arange(genes) < 60)
    y, rows = np.repeat(np.arange(2), sizes), np.arange(genes)
    x = rng.normal(0, 0.7, (len(y), genes)) + np.outer(y - 0.5, effect)
    if platform == "array":  # with a second probe for some genes
        rows = np.append(rows, rows[:20])
        x = (x + abundance + biology.normal(0, 0.7, genes))[:, rows] + rng.normal(0, 0.2, (len(y), len(rows)))
    elif platform == "ratios":
        x = 0.3 * x
    else:
        x = rng.poisson(2 ** (x + abundance) * rng.lognormal(0, 0.3, (len(y), 1))).astype(float)
    ids, probes = [f"{platform}_sample_{seed}_{i}" for i in range(len(y))], [f"{platform}{j}" for j in range(len(rows))]
    table = pd.DataFrame({"symbol": [f"GENE{j}" for j in rows]}, probes)
    sheet = pd.DataFrame({"class": np.array(names)[y]}, ids)
    return md.Dataset(pd.DataFrame(x, ids, probes), sheet, table, name=platform).with_setup(label="class")
