import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from microdash.core.resampling import Design

class_sizes = st.lists(st.integers(3, 30), min_size=2, max_size=8)


@st.composite
def grouped(draw):
    rng, units = np.random.default_rng(draw(st.integers(0, 999))), draw(st.integers(6, 20))
    groups = rng.permutation(np.repeat(np.arange(units) * 7, rng.integers(1, 4, units)))
    mixed = rng.random(len(groups)) < draw(st.sampled_from([0, 0.5]))
    return Design(np.where(mixed, rng.integers(2, size=len(groups)), groups % 2), groups)


def ungrouped(sizes):
    return Design(np.repeat(np.arange(len(sizes)), sizes), np.arange(sum(sizes)))


@given(class_sizes)
def test_stratified_splits_test_a_third_of_each_class(sizes):
    design = ungrouped(sizes)
    tested = design.splits(30, 1 / 3, np.random.default_rng(0)) @ np.eye(len(sizes))[design.y]
    assert (tested.sum(1) == round(sum(sizes) / 3)).all()
    assert (np.abs(tested - np.array(sizes) / 3) < 1.4).all()
    assert (tested >= 1).all()
    assert (sizes - tested >= 2).all()


def test_plain_splits_keep_the_size_but_not_the_proportions():
    design = ungrouped([5, 25])
    tested = design.splits(300, 1 / 3, np.random.default_rng(0), stratified=False)
    assert set(tested.sum(1)) == {10}
    assert {0, 4} <= set(tested[:, :5].sum(1))


@given(grouped())
def test_no_plan_parts_a_group(design):
    rng = np.random.default_rng(0)
    first = np.unique(design.unit, return_index=True)[1][design.unit]
    plans = [
        design.splits(5, 1 / 3, rng),
        design.splits(5, 1 / 3, rng, False),
        design.folds(4, rng, 2),
        design.leave_one_out(),
    ]
    for plan in plans:
        assert plan.any(1).all()
        assert not plan.all(1).any()
    for plan in [*plans, design.balanced_bootstrap(5, rng), design.stratified_bootstrap(5, rng)]:
        assert np.array_equal(plan, plan[:, first])


@given(class_sizes, st.integers(2, 12))
def test_folds_test_each_sample_once_and_spread_the_classes(sizes, count):
    design = ungrouped(sizes)
    folds = design.folds(count, np.random.default_rng(0))
    assert (folds.sum(0) == 1).all()
    assert (np.ptp(folds @ np.eye(len(sizes))[design.y], axis=0) <= 1).all()


def test_the_balanced_bootstrap_draws_every_sample_equally_often():
    drawn = ungrouped([7, 9]).balanced_bootstrap(100, np.random.default_rng(0))
    assert (set(drawn.sum(0)), set(drawn.sum(1))) == ({100}, {16})


def test_matched_pairs_swap_labels_within_the_patient():
    design, rng = Design(np.tile([0, 1], 10), np.arange(10).repeat(2)), np.random.default_rng(0)
    permuted = np.array([design.permuted(rng).y for _ in range(200)]).reshape(200, 10, 2)
    assert (permuted.sum(2) == 1).all()
    assert 0.45 < permuted[..., 0].mean() < 0.55


def test_replicates_swap_labels_as_a_whole():
    design, rng = Design(np.arange(2).repeat(12), np.arange(8).repeat(3)), np.random.default_rng(0)
    permuted = np.array([design.permuted(rng).y for _ in range(200)]).reshape(200, 8, 3)
    assert (np.ptp(permuted, axis=2) == 0).all()
    assert 0.4 < permuted[:, 0].mean() < 0.6
