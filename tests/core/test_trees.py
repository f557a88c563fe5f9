import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier

import microdash as md
from microdash.core.classifiers.voting import ForestRule
from microdash.core.kernels.lanes import WIDTH
from microdash.core.randomness import new_stream
from microdash.core.trees.growing import grow, new_bench, place
from microdash.core.trees.nodes import LEAF, new_nodes, trimmed
from microdash.core.trees.pruning import count_classes, weakest_links
from microdash.core.trees.sorting import RUN, sort_lanes


def grown(x, y, min_leaf=1, seed=0):
    nodes, bench = new_nodes(1, len(y)), new_bench(*x.shape, y.max() + 1, len(y))
    place(bench, x, y)
    grow(nodes, 0, bench, np.arange(len(y)), new_stream(seed), min_leaf, x.shape[1])
    return nodes


def impurity(y, left):
    return sum(len(side) - (np.bincount(side) ** 2).sum() / len(side) for side in (y[left], y[~left]))


def splits(nodes, x, node=0, rows=None):
    """Each node's rows, and which of them go left; None for a leaf."""
    rows = np.arange(len(x)) if rows is None else rows
    left = None if nodes.gene[node] == LEAF else x[rows, nodes.gene[node]].astype(np.float32) <= nodes.threshold[node]
    yield rows, left
    if left is not None:
        yield from splits(nodes, x, nodes.left[node], rows[left])
        yield from splits(nodes, x, nodes.left[node] + 1, rows[~left])


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@given(
    st.integers(2, 150),
    st.integers(1, 40),
    st.integers(2, 20),
    st.sampled_from([0, 1, 3]),
    st.integers(1, 6),
    st.integers(0, 99),
)
def test_every_split_is_as_good_as_scikit_learns(samples, genes, classes, decimals, min_leaf, seed):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(samples, genes)).round(decimals), rng.integers(classes, size=samples)
    for rows, left in splits(grown(x, y, min_leaf), x):
        stump = DecisionTreeClassifier(max_depth=1, min_samples_leaf=min_leaf).fit(x[rows], y[rows])
        assert (left is None) == (stump.tree_.node_count == 1)
        if left is not None:
            assert min(left.sum(), (~left).sum()) >= min_leaf
            assert impurity(y[rows], left) == pytest.approx(impurity(y[rows], stump.apply(x[rows]) == 1), abs=1e-4)


@given(st.integers(30, 200), st.integers(17, 60), st.integers(1, 24), st.sampled_from([0, 3]), st.integers(0, 99))
def test_a_rare_class_gets_its_best_split_though_few_genes_are_sorted(samples, genes, rare, decimals, seed):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(samples, genes)).round(decimals), (rng.permutation(samples) < rare).astype(np.int64)
    stump = DecisionTreeClassifier(max_depth=1).fit(x, y)
    _, left = next(splits(grown(x, y), x))
    assert impurity(y, left) == pytest.approx(impurity(y, stump.apply(x) == 1), abs=1e-4)


def test_lanes_sort_as_columns_do():
    for size in range(1, 300):
        keys = np.random.default_rng(size).integers(-99, 99, (size + RUN, WIDTH), np.int32)
        expected = np.sort(keys[:size], axis=0)
        sort_lanes(keys, size)
        assert np.array_equal(keys[:size], expected)


def test_same_calls_as_scikit_learn_where_no_splits_tie():
    compared = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        x, new = rng.normal(size=(2, 300, 3))
        y = (x[:, 0] + x[:, 1] * x[:, 2] + rng.normal(size=300) > 0).astype(np.int64)
        ours = {
            ForestRule(*trimmed(grown(x, y, 25, tie)), np.ones(1), np.zeros(2), np.zeros(3))
            .scores(new)
            .argmax(1)
            .tobytes()
            for tie in range(60)
        }
        if len(ours) == 1:
            compared += 1
            assert ours == {
                DecisionTreeClassifier(min_samples_leaf=25, random_state=0).fit(x, y).predict(new).tobytes()
            }
    assert compared >= 20


def test_tied_genes_are_drawn_evenly():
    x, y = np.arange(6.0)[:, None].repeat(20, axis=1), np.arange(2).repeat(3)
    assert np.bincount([grown(x, y, seed=seed).gene[0] for seed in range(1000)], minlength=20).min() > 25


@given(st.integers(0, 99), st.floats(0, 0.2))
def test_pruning_finds_the_cheapest_subtree(seed, price):
    rng = np.random.default_rng(seed)
    x, y = rng.normal(size=(40, 3)), rng.integers(3, size=40)
    nodes = grown(x, y)
    counts = count_classes(nodes, x, y, np.arange(40), 3)
    cut_from = weakest_links(nodes, counts)

    def cost(node, by_kernel):
        as_leaf = (counts[node].sum() - counts[node].max()) / 40 + price
        if nodes.gene[node] == LEAF or (by_kernel and cut_from[node] <= price):
            return as_leaf
        split = cost(nodes.left[node], by_kernel) + cost(nodes.left[node] + 1, by_kernel)
        return split if by_kernel else min(split, as_leaf)

    assert cost(0, by_kernel=True) == pytest.approx(cost(0, by_kernel=False))


def test_cart_prunes_noise_away_and_keeps_signal():
    x = np.random.default_rng(0).normal(size=(200, 4))
    y = (x[:, 2] > 0) ^ (np.arange(200) % 20 == 0)
    rule = md.classifier("cart", random_state=0).fit(x, y).rule_
    assert (rule.tuned["leaves"], rule.gene[0]) == (2, 2)
