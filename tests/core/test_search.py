from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from microdash.core.estimators import ESTIMATORS, Resampling
from microdash.core.moments import class_moments
from microdash.core.pipeline import Samples
from microdash.core.search import Search, best_of, members, shares_of_work
from microdash.studies.simulations.base import pipeline_of
from tests.support import plain


def searched(x, y, size, keep, bolstered=True, chunks=3):
    search = Search(x, y, class_moments(x, y, 2), bolstered)
    bound = search.bound(size, keep)
    found = [search.run(size, share, keep, bound) for share in shares_of_work(x.shape[1], size, chunks)]
    return best_of([part.sets for part in found], keep), sum(part.skipped for part in found)


def score(x, y, genes, estimator):
    return ESTIMATORS[estimator].estimate(Samples.of(x[:, genes], y), pipeline_of("flda"), Resampling(), 0)


def problem(seed, samples, genes, shift):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(samples) % 5 < 2).astype(np.int64)
    return (rng.normal(size=(samples, genes)) + shift * y[:, None] * rng.random(genes)) * rng.lognormal(size=genes), y


@given(st.integers(0, 999), st.integers(8, 60), st.integers(3, 120), st.sampled_from([0, 1, 4]), st.integers(1, 12))
def test_pruned_pairs_equal_brute_force(seed, samples, genes, shift, keep):
    x, y = problem(seed, samples, genes, shift)
    everything = np.concatenate([plain.pair_scores(x[:, a], x[:, a + 1 :], y) for a in range(genes - 1)])
    assert np.allclose(searched(x, y, 2, keep)[0][:, 0], np.sort(everything)[:keep], atol=1e-9)


@pytest.mark.parametrize("shift", [0, 2])
@pytest.mark.parametrize(("size", "estimator"), [(2, "resub"), (3, "resub"), (3, "bresub")])
def test_equals_the_general_estimators(size, estimator, shift):
    x, y = problem(0, 30, 20, shift)
    scores = {genes: score(x, y, genes, estimator) for genes in combinations(range(20), size)}
    sets, _ = searched(x, y, size, 8, bolstered=estimator == "bresub")
    assert np.allclose(sets[:, 0], sorted(scores.values())[:8])
    assert np.allclose(sets[:, 0], [scores[tuple(genes)] for genes in members(sets, size)])


@pytest.mark.parametrize(("size", "skipped"), [(2, 19 + 1), (3, 171 + 17)])
def test_constant_and_repeated_genes_are_skipped_and_counted(size, skipped):
    x, y = problem(0, 30, 20, 1)
    x[:, 3], x[:, 18] = 7, 2 * x[:, 5] + 1
    sets, counted = searched(x, y, size, 2000)
    assert counted == skipped
    assert len(sets) + counted == len(list(combinations(range(20), size)))


def test_the_result_does_not_depend_on_the_chunks():
    x, y = problem(1, 20, 90, 3)
    assert np.array_equal(*(searched(x, y, 2, 10, bolstered=False, chunks=chunks)[0] for chunks in (1, 40)))


def test_greedy_selection_adds_the_best_gene_at_each_step():
    x, y = problem(2, 30, 20, 1)
    held = []
    for step in Search(x, y, class_moments(x, y, 2), True).greedy(3):
        best, gene = min((score(x, y, [*held, gene], "bresub"), gene) for gene in range(20) if gene not in held)
        assert (step[0], step[-1]) == (pytest.approx(best), gene)
        held.append(gene)
    assert len(held) == 3
