import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import f_classif

from microdash.core.moments import class_moments
from microdash.core.pipeline import LearningSet, Values
from microdash.core.resampling import Design
from microdash.core.selection import CRITERIA
from microdash.core.selection.screening import ratio_ceilings
from microdash.core.selection.steps import BestGenes
from microdash.core.selection.sums_of_squares import ratio


def choose(criterion, x, y, count):
    return CRITERIA[criterion].choose(class_moments(x, y, y.max() + 1), count).tolist()


def by_f(x, y):
    return np.argsort(-f_classif(x, y)[0], kind="stable").tolist()


def in_turn(rankings, count):
    chosen = []
    for turn in range(count):
        chosen.append(next(gene for gene in rankings[turn % len(rankings)] if gene not in chosen))
    return chosen


def noise(seed, sizes, genes=1500):
    return np.random.default_rng(seed).normal(size=(sum(sizes), genes)), np.repeat(np.arange(len(sizes)), sizes)


@given(st.integers(0, 99), st.lists(st.integers(2, 9), min_size=2, max_size=6), st.sampled_from([0, 1e6]))
def test_bss_wss_ranks_like_the_anova_f_at_any_offset(seed, sizes, offset):
    x, y = noise(seed, sizes)
    assert choose("bss", x + offset, y, 20) == by_f(x, y)[:20]


def test_perfect_genes_come_first_constant_ones_last_and_ties_by_position():
    y = np.array([0, 0, 0, 1, 1, 1])
    usual = [1, 2, 3, 3, 5, 4]
    x = np.column_stack([np.full(6, 0.1), usual, [1, 2, 3, 1, 2, 3], usual, y * 0.3 + 0.1])
    for criterion in ("bss", "ovr"):
        assert choose(criterion, x, y, 5) == [4, 1, 3, 2, 0]
    assert choose("snr", x, y, 5)[-1] == 0


def test_the_smarter_rule_pools_the_two_largest_classes():
    x, y = noise(0, [9, 4, 12, 5])
    assert choose("smart", x, y, 11) == in_turn([by_f(x, y), by_f(x, np.where(y == 2, 0, y))], 11)


def test_one_versus_rest_takes_turns():
    x, y = noise(0, [9, 4, 12])
    assert choose("ovr", x, y, 10) == in_turn([by_f(x, y == k) for k in range(3)], 10)


def test_signal_to_noise_takes_half_from_each_end():
    x, y = noise(0, [9, 6])
    a, b = x[y == 0], x[y == 1]
    order = np.argsort((a.mean(0) - b.mean(0)) / (a.std(0, ddof=1) + b.std(0, ddof=1)))
    assert set(choose("snr", x, y, 10)) == {*order[:5], *order[-5:]}


@st.composite
def learning_sets(draw):
    """Splits, bootstraps and permutations of awkward values, as one batch."""
    sizes, seed = draw(st.lists(st.integers(3, 40), min_size=2, max_size=4)), draw(st.integers(0, 999))
    (x, y), rng = noise(seed, sizes, draw(st.integers(600, 1500))), np.random.default_rng(seed)
    x[:, ::7] += y[:, None] * draw(st.sampled_from([0, 1, 1000]))
    x[:, ::11], x[:, 5] = 3, y
    x[rng.integers(len(y)), ::13] *= draw(st.sampled_from([1, 1e5]))
    values, design = Values.of(x + draw(st.sampled_from([0, 1e6]))), Design(y, np.arange(len(y)))
    sets = []
    for own in (design, design.permuted(rng)):
        for times in [*~own.splits(4, 1 / 3, rng), *own.stratified_bootstrap(2, rng), *~own.splits(2, 0.7, rng, False)]:
            rows = np.arange(len(y)).repeat(times)
            sets.append(LearningSet.of(values, rows, own.y[rows], rows))
    return [learn for learn in sets if learn.classes > 1]


@given(learning_sets())
def test_no_ratio_is_above_its_ceiling(sets):
    for learn, ceilings in zip(sets, ratio_ceilings(sets, "standard"), strict=True):
        assert (ratio(*learn.moments()) <= ceilings).all()


@given(learning_sets(), st.sampled_from(list(CRITERIA)), st.integers(1, 60))
def test_screening_finds_the_genes_that_ranking_all_does(sets, id, count):
    sets = [learn for learn in sets if learn.classes <= CRITERIA[id].classes[-1]]
    for learn, chosen in zip(sets, BestGenes(count, id).train_each(sets), strict=True):
        assert chosen.columns.tolist() == CRITERIA[id].choose(learn.moments(), count).tolist()
