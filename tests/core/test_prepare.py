import numpy as np
import pandas as pd
import pytest

import microdash as md
from microdash.core.pipeline import Values
from microdash.core.prepare import Prepare, propose_recipe
from microdash.studies.cohort.samples import cohort_of


def prepared(x, **recipe):
    values = Values.of(np.array(x, float), [f"s{i}" for i in range(len(x))])
    return Prepare(md.Recipe(**{"standardise": False} | recipe)).train_on_rows(values, np.arange(len(x)))


def test_the_filter_needs_both_fold_change_and_range():
    genes = [[-50, 700], [100, 550], [1000, 4000], [3000, 90000], [3300, 90000]]
    recipe = md.Recipe().on_scale("intensities").changed(standardise=False)
    preparation, values = prepared(np.transpose(genes), **recipe.model_dump())
    assert preparation.kept.tolist() == [0, 3]
    assert np.allclose(10**values.standard, [[100, 3000], [700, 16000]])


def test_samples_are_standardised_and_the_way_back_is_kept():
    x = np.random.default_rng(0).lognormal(size=(4, 30))
    values = prepared(x, scale="linear", standardise=True)[1]
    assert np.allclose(values.standard.mean(1), 0)
    assert np.allclose(values.standard.std(1, ddof=1), 1)
    assert np.allclose(values.take(np.arange(30), "unlogged"), x)


def test_counts_lose_rare_genes_and_their_depth():
    profile = np.array([1000, 5000, 2, 300])
    preparation, values = prepared(np.outer([1, 2, 5, 10], profile), scale="counts", min_count=10)
    assert preparation.kept.tolist() == [0, 1, 3]
    assert np.allclose(values.standard, np.log2(profile[[0, 1, 3]] / 6300 * 1e6 + preparation.offset))


@pytest.mark.parametrize(
    ("draw", "scale", "offset"),
    [
        (lambda rng: rng.lognormal(0, 1, 4000) / 10, "linear", 0),
        (lambda rng: rng.normal(8, 2, 4000), "logs", 0),
        (lambda rng: rng.normal(0, 1, 4000), "logs", 0),
        (lambda rng: np.append(rng.normal(0, 3, 3999), 70), "logs", 0),
        (lambda rng: rng.negative_binomial(1, 0.01, 4000), "counts", 0),
        (lambda rng: rng.lognormal(6, 1.5, 4000) - 150, "intensities", 0),
        (lambda rng: np.append(rng.lognormal(3, 2, 3999), 0), "linear", 1),
        (lambda rng: rng.uniform(100, 900, 4000), "linear", 0),
    ],
)
def test_the_scale_is_recognised(draw, scale, offset):
    x = draw(np.random.default_rng(0)).reshape(4, -1).astype(float)
    x[0, 0] = np.nan
    recipe = propose_recipe(x)
    assert (recipe.scale, recipe.offset, recipe.standardise) == (scale, offset, scale != "counts")
    assert not propose_recipe(x.reshape(8, -1)).standardise


@pytest.mark.parametrize("method", ["deviation", "donors"])
def test_imputation_equals_its_obvious_twin(method):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(25, 3)) @ rng.normal(size=(3, 300)) + rng.normal(5, 1, (25, 300))
    x[rng.random(x.shape) < 0.05] = np.nan
    x[0, 20:] = np.nan  # so few donors that the shortlist runs out
    r, expected = pd.DataFrame(x).corr().to_numpy(), x.copy()
    baselines = np.nanmean(x, axis=0) * (method == "deviation")
    for sample, gene in np.argwhere(np.isnan(x)):
        donors = [other for other in np.argsort(-r[gene]) if not np.isnan(x[sample, other])][:5]
        expected[sample, gene] = baselines[gene] + (x[sample] - baselines)[donors].mean()
    assert np.allclose(prepared(x, impute=method, max_missing=1)[1].standard, expected)


def test_sparse_genes_go_before_imputation():
    x = np.random.default_rng(0).normal(size=(10, 8))
    x[:3, 1] = x[:2, 2] = np.nan
    assert prepared(x)[0].kept.tolist() == [0, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize("name", ["leukemia", "geuvadis"])
def test_default_imputation_beats_the_genes_mean(name):
    truth = cohort_of(md.example(name), None).values.matrix[:, :3000]
    hidden = np.random.default_rng(0).random(truth.shape) < 0.05
    errors = {
        method: np.sqrt(
            ((prepared(np.where(hidden, np.nan, truth), impute=method)[1].standard - truth)[hidden] ** 2).mean()
        )
        for method in ("deviation", "mean")
    }
    assert errors["deviation"] < 0.9 * errors["mean"]


@pytest.mark.parametrize(
    ("x", "recipe", "cause"),
    [
        ([[1, -2], [3, 4]], {"scale": "linear"}, "'s0' have values of 0 or less"),
        ([[1, 2], [3, 4]], {"min_range": 9}, "No gene is left"),
        ([[0, 0], [3, 4]], {"scale": "counts"}, "'s0' have no reads"),
        ([[1, 2], [np.nan, np.nan]], {}, "'s1' have no values"),
    ],
)
def test_refusals_name_the_cause(x, recipe, cause):
    with pytest.raises(md.InputError, match=cause):
        prepared(x, **recipe)
