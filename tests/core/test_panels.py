from itertools import combinations

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import microdash as md
from microdash.core.calibration import Calibration, equal_weights
from microdash.core.panels.forward import _add_genes
from microdash.core.panels.lasso import _survey
from microdash.core.panels.pairs import Pairs
from microdash.core.pipeline import Samples, Values
from microdash.core.wide import Wide, rough_moments
from tests.support.synthetic import made_up


@pytest.mark.parametrize("classes", [2, 4])
def test_forward_selection_equals_its_obvious_twin(classes):
    rng = np.random.default_rng(0)
    residuals, apart = rng.normal(size=(20, 30)) + rng.normal(size=(20, 1)), rng.normal(size=(30, classes))
    residuals /= np.linalg.norm(residuals, axis=0)
    r, held = (residuals.T @ residuals + np.eye(30)) / 2, []

    def weights(genes):
        return np.linalg.solve(r[np.ix_(genes, genes)], apart[genes])

    for _ in range(6):
        held.append(
            max(set(range(30)) - set(held), key=lambda gene: (weights([*held, gene]) * apart[[*held, gene]]).sum())
        )
    order, found = _add_genes(residuals, apart.copy(), np.array([2, 6]))
    assert order.tolist() == held
    assert found[0, :2] == pytest.approx(weights(held[:2]))
    assert found[1] == pytest.approx(weights(held))


def test_the_first_pair_is_the_one_whose_order_changes_most():
    x, y = made_up((25, 20), 30, 1).values, np.repeat([0, 1], (25, 20))

    def change(a, b):
        return abs((x[y == 0, a] > x[y == 0, b]).mean() - (x[y == 1, a] > x[y == 1, b]).mean())

    columns = Pairs((2, 10)).train(Samples.of(x, y).learning_set(np.arange(45))).columns
    assert change(*columns[:2]) == pytest.approx(max(change(a, b) for a, b in combinations(range(30), 2)))
    assert len(set(columns)) == 10


def test_platt_scaling_is_logistic_regression_with_equal_classes():
    rng = np.random.default_rng(0)
    y = (rng.random(4000) < 0.2).astype(int)
    score = 7 * (y + rng.normal(size=4000)) - 9
    twin = LogisticRegression().fit(score[:, None], y, 1e12 * equal_weights(y))
    evidence = np.column_stack([np.zeros(4000), score])
    found = Calibration.of(evidence, y, with_offsets=True).probabilities(evidence)
    assert found == pytest.approx(twin.predict_proba(score[:, None]), abs=0.003)


def test_few_perfect_scores_give_no_certainty_and_useless_ones_a_half():
    y = np.arange(10) % 2
    evidence = np.column_stack([np.zeros(10), 2.0 * y - 1])
    assert Calibration.of(evidence, y).probabilities(evidence).max() == pytest.approx(11 / 12, abs=0.001)
    assert Calibration.of(evidence, 1 - y).probabilities(evidence).max() == pytest.approx(0.5, abs=0.001)


@pytest.mark.parametrize("id", ["forest", "bag", "cart", "boost", "cpd", "mvn", "knn", "3nn"])
def test_equal_class_weights_find_more_of_a_rare_class(id):
    learn, new = (made_up(sizes, 10, 0.7, seed) for seed, sizes in enumerate([(180, 20), (300, 300)]))
    recalls = [
        (
            md.classifier(id, class_weights=weights).fit(learn.values, learn.column("class")).predict(new.values[300:])
            == "B"
        ).mean()
        for weights in ("sizes", "equal")
    ]
    assert recalls[1] > recalls[0]
    assert md.classifier(id).class_weights == ("equal" if id == "forest" else "sizes")
    assert id != "forest" or recalls[1] > 0.6


@pytest.mark.parametrize("steps", [1, 4, 11])
def test_the_check_of_all_genes_equals_its_obvious_twin(steps):
    rng = np.random.default_rng(steps)
    wide, rows = Wide.of(Values.of(rng.normal(5, 3, (30, 37)))), rng.integers(30, size=22)
    x = wide.blocks.transpose(1, 0, 2).reshape(31, -1)[rows, :37]
    residuals, scales = rng.normal(size=(steps, 22)) * np.linspace(0.01, 0.4, steps)[:, None], rng.random(37)
    pulls = np.abs(residuals @ x) * scales
    sound, highest = _survey(wide.blocks, rows, residuals, wide.in_lanes(scales))
    assert sound == np.append(pulls.max(1) > 1, True).argmax()
    assert highest[:37] == pytest.approx(pulls.max(0), abs=1e-5)


def test_rough_moments_are_the_exact_ones_in_each_genes_own_unit():
    data = made_up((7, 9, 5), 37)
    learn = Samples.of(data.values + 1e6, np.repeat([2, 0, 1], (7, 9, 5))).learning_set(np.r_[1:20, 3])
    rough, exact, units = rough_moments(learn), learn.moments(), Wide.of(learn.values).units
    assert (rough.means - rough.means[0]) * units == pytest.approx(exact.means - exact.means[0], abs=1e-5)
    assert rough.squares * units**2 == pytest.approx(exact.squares, rel=1e-4)
