"""Against committed output of glmnet, limma, pROC and sva, from tests/fixtures/r/statistics.R."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import microdash as md
from microdash.core.discrimination import Area, area, placements
from microdash.core.moments import class_moments
from microdash.core.panels import lasso
from microdash.core.pipeline import Samples, Values
from microdash.core.prepare.combat import AdjustBatches
from microdash.core.resampling import Design
from microdash.core.selection import CRITERIA


def from_r(name):
    return pd.read_csv(Path(__file__).parents[1] / "fixtures" / "r" / f"{name}.tsv", sep="\t")


TABLE = from_r("expression")
X, Y = TABLE.filter(regex="^g").to_numpy().copy(), TABLE["two"].to_numpy()


@pytest.mark.parametrize("alpha", [1, 0.5])
@pytest.mark.parametrize("working_set", [5, 250])
def test_the_path_is_glmnets(alpha, working_set, monkeypatch):
    monkeypatch.setattr(lasso, "_ADDED_AT_ONCE", working_set)
    terms = ["(Intercept)", *(f"g{j + 1}" for j in range(400))]
    expected = from_r("glmnet").query("alpha == @alpha").pivot(index="penalty", columns="term", values="weight")
    expected = expected.reindex(columns=terms).fillna(0).sort_index(ascending=False)
    regression = lasso.Regression(Samples.of(X, Y).learning_set(np.arange(36)), 1, alpha, tolerance=1e-13)
    columns, weights, intercepts = regression.solve(expected.index.to_numpy(), 400)
    found = np.zeros(expected.shape)
    found[:, 0], found[:, 1 + columns] = intercepts, weights
    assert regression.first_penalty == pytest.approx(expected.index[-1] / 0.05, rel=1e-5)
    assert found == pytest.approx(expected.to_numpy(), abs=2e-4)


def ranked(label, batches=(), **settings):
    data = md.Dataset(TABLE.filter(regex="^g"), TABLE.iloc[:, :5])
    data = data.with_setup(recipe=md.Recipe(standardise=False), batches=batches)
    return md.rank_genes(data, label, **settings)["genes"].set_index("gene").loc[TABLE.columns[5:]]


def test_moderated_statistics_are_limmas():
    expected = from_r("limma")
    found = [
        *ranked("two")[["log_fold_change", "statistic", "p_value", "fdr"]].to_numpy().T,
        *ranked("side", groups="patient")[["statistic", "p_value"]].to_numpy().T,
        ranked("two", ["batch"])["statistic"],
        *ranked("three")[["statistic", "p_value"]].to_numpy().T,
    ]
    assert np.transpose(found) == pytest.approx(expected.to_numpy(), rel=1e-5, abs=1e-9)
    assert CRITERIA["modt"].choose(class_moments(X, Y, 2), 30).tolist() == expected["p"].argsort()[:30].tolist()


def test_the_area_and_its_variance_are_those_of_proc():
    expected, scores = from_r("proc"), [np.column_stack([np.zeros(36), np.ceil(4 * X[:, gene])]) for gene in (0, 1)]
    first, second = areas = [Area.of(placements(own, Y), Design(Y, np.arange(36))) for own in scores]
    assert [own.value for own in areas] == pytest.approx(expected["auc"].tolist())
    assert [area(own, Y) for own in scores] == pytest.approx(expected["auc"].tolist())
    assert [(own.influences**2).sum() for own in areas] == pytest.approx(expected["variance"].tolist())
    z = (first.value - second.value) / np.linalg.norm(first.influences - second.influences)
    assert z == pytest.approx(expected["z"][0])


def test_batch_adjustment_is_svas():
    batch = TABLE["batch"].to_numpy()
    x = X[:, :60] * (1 + batch[:, None]) + np.outer(batch, np.linspace(-1, 1, 60))
    adjustment = AdjustBatches(tuple(batch)).train(Samples.of(x, Y).learning_set(np.arange(36)))
    # sva sets each sample's class effect aside while it rescales, which takes that sample's label.
    of_class = np.outer(Y - Y.mean(), np.linalg.lstsq(np.column_stack([Y, batch, 1 - batch]), x)[0][0])
    found = adjustment.apply(Values.of(x - of_class)).matrix + of_class
    assert found == pytest.approx(from_r("combat").to_numpy(), abs=1e-3)
