"""The yardsticks: both papers' methods as a competent NumPy and scikit-learn user would write them."""

import numpy as np
import sklearn
from scipy.special import ndtr
from scipy.stats import chi
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import KFold, StratifiedShuffleSplit
from sklearn.tree import DecisionTreeClassifier

TREES = 50


def class_stats(x, y):
    parts = [x[y == k] for k in range(y.max() + 1)]
    means = np.array([part.mean(0) for part in parts])
    squares = np.array([((part - mean) ** 2).sum(0) for part, mean in zip(parts, means, strict=True)])
    return np.bincount(y), means, squares


def top_genes(x, y, count):
    sizes, means, squares = class_stats(x, y)
    ratio = sizes @ (means - x.mean(0)) ** 2 / np.maximum(squares.sum(0), 1e-300)
    return np.argsort(-ratio, kind="stable")[:count]


def flda(x, y, test, rng):
    equal = np.full(y.max() + 1, 1 / (y.max() + 1))
    return LinearDiscriminantAnalysis(priors=equal).fit(x, y).predict(test)


def floored(variance):
    return np.maximum(variance, 1e-7 * variance[variance > 0].min())


def dlda(x, y, test, rng):
    sizes, means, squares = class_stats(x, y)
    variance = floored(squares.sum(0) / (len(y) - len(sizes)))
    return ((test[:, None] - means) ** 2 / variance).sum(2).argmin(1)


def dqda(x, y, test, rng):
    sizes, means, squares = class_stats(x, y)
    variance = floored(squares / (sizes[:, None] - 1))
    return ((test[:, None] - means) ** 2 / variance + np.log(variance)).sum(2).argmin(1)


def knn(x, y, test, rng):
    def predictions_for_each_k(similarity):
        nearest = y[np.argsort(-similarity, axis=1, kind="stable")[:, : min(21, len(y) - 1)]]
        closer_wins_ties = 1 + 2.0 ** -np.arange(10, 10 + nearest.shape[1])
        return (np.eye(y.max() + 1)[nearest] * closer_wins_ties[:, None]).cumsum(1).argmax(2)

    correlation = np.corrcoef(np.vstack([x, test]))[:, : len(y)]
    np.fill_diagonal(correlation, -np.inf)
    best = (predictions_for_each_k(correlation[: len(y)]) != y[:, None]).sum(0).argmin()
    return predictions_for_each_k(correlation[len(y) :])[:, best]


def grow(x, y, rng, alpha=0.0):
    tree = DecisionTreeClassifier(ccp_alpha=alpha, random_state=int(rng.integers(2**31)))
    return tree.fit(np.ascontiguousarray(x, np.float32), y, check_input=False)


def apply(tree, x):
    return tree.predict(np.ascontiguousarray(x, np.float32), check_input=False)


def cart(x, y, test, rng):
    path = np.maximum(DecisionTreeClassifier(random_state=0).cost_complexity_pruning_path(x, y).ccp_alphas, 0)
    alphas = np.sqrt(path * np.append(path[1:], 4 * path[-1]))
    folds = list(KFold(10, shuffle=True, random_state=int(rng.integers(2**31))).split(x))
    errors = np.array(
        [sum((apply(grow(x[a], y[a], rng, alpha), x[b]) != y[b]).sum() for a, b in folds) for alpha in alphas]
    )
    return apply(grow(x, y, rng, alphas[np.flatnonzero(errors == errors.min())[-1]]), test)


def aggregate(perturb):
    def classify(x, y, test, rng):
        votes = np.zeros((len(test), y.max() + 1))
        draw = perturb(x, y, rng)
        for _ in range(TREES):
            votes[np.arange(len(test)), apply(grow(*draw(), rng), test)] += 1
        return votes.argmax(1)

    return classify


def bootstrap(x, y, rng):
    def draw():
        rows = rng.integers(len(y), size=len(y))
        return x[rows], y[rows]

    return draw


def convex(x, y, rng, d=0.75):
    def draw():
        first, second = rng.integers(len(y), size=(2, len(y)))
        v = rng.uniform(0, d, size=(len(y), 1))
        return (1 - v) * x[first] + v * x[second], y[first]

    return draw


def normal(x, y, rng):
    sizes, means, _ = class_stats(x, y)
    roots = [(x[y == k] - means[k]) / np.sqrt(size - 1) for k, size in enumerate(sizes)]

    def draw():
        counts = 1 + rng.multinomial(len(y) - len(sizes), sizes / len(y))
        parts = [
            mean + rng.standard_normal((n, len(root))) @ root
            for n, mean, root in zip(counts, means, roots, strict=True)
        ]
        return np.vstack(parts), np.repeat(np.arange(len(sizes)), counts)

    return draw


def boost(x, y, test, rng):
    n = len(y)
    chance = np.full(n, 1 / n)
    votes = np.zeros((len(test), y.max() + 1))
    for _ in range(TREES):
        rows = rng.choice(n, size=n, p=chance)
        tree = grow(x[rows], y[rows], rng)
        wrong = apply(tree, x) != y
        error = chance[wrong].sum()
        beta = (1 - error) / (error or 1 / (2 * n))
        votes[np.arange(len(test)), apply(tree, test)] += np.log(max(beta, 1))
        chance = chance * beta**wrong if 0 < error < 0.5 else np.ones(n)
        chance /= chance.sum()
    return votes.argmax(1)


METHODS = {
    "flda": flda,
    "dlda": dlda,
    "dqda": dqda,
    "knn": knn,
    "cart": cart,
    "bag": aggregate(bootstrap),
    "mvn": aggregate(normal),
    "cpd": aggregate(convex),
    "boost": boost,
}


def study(x, y, genes, splits, methods=tuple(METHODS), seed=0):
    """Each method's test errors on stratified 2:1 splits, with selection inside each."""
    rng = np.random.default_rng(seed)
    errors = {name: [] for name in methods}
    splitter = StratifiedShuffleSplit(splits, test_size=round(len(y) / 3), random_state=seed)
    with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
        for learn, test in splitter.split(x, y):
            chosen = x[:, top_genes(x[learn], y[learn], genes)]
            for name in methods:
                errors[name].append((METHODS[name](chosen[learn], y[learn], chosen[test], rng) != y[test]).mean())
    return errors


def pair_scores(a, others, y):
    """Bolstered error of gene `a` paired with each column of `others`; y holds 0 and 1."""
    saa = sab = sbb = 0.0
    widths = np.empty(others.shape)
    for k in (0, 1):
        ak, bk = a[y == k], others[y == k]
        ra, rb, freedom = ak - ak.mean(), bk - bk.mean(0), len(y) - 2
        saa, sab, sbb = saa + ra @ ra / freedom, sab + ra @ rb / freedom, sbb + (rb * rb).sum(0) / freedom
        squares = ((ak[:, None] - ak) ** 2)[:, :, None] + (bk[:, None] - bk) ** 2
        squares[np.arange(len(ak)), np.arange(len(ak))] = np.inf
        widths[y == k] = np.sqrt(squares.min(1)).mean(0) / chi.median(2)
    a0, a1, b0, b1 = a[y == 0].mean(), a[y == 1].mean(), others[y == 0].mean(0), others[y == 1].mean(0)
    wa, wb = sbb * (a1 - a0) - sab * (b1 - b0), saa * (b1 - b0) - sab * (a1 - a0)
    norm = np.maximum(np.hypot(wa, wb), 1e-300)
    distance = ((a[:, None] - (a0 + a1) / 2) * wa + (others - (b0 + b1) / 2) * wb) / norm
    return ndtr(-distance * (2 * y[:, None] - 1) / widths).mean(0)


def best_pairs(x, y, keep=10):
    if set(y) != {0, 1}:
        raise ValueError("the pair search takes two classes")
    found = []
    for i in range(x.shape[1] - 1):
        for start in range(i + 1, x.shape[1], 256):
            row = pair_scores(x[:, i], x[:, start : start + 256], y)
            found += [(float(row[j]), i, start + int(j)) for j in np.argsort(row)[:keep] if row[j] < 0.5]
        found = sorted(found)[:keep]
    return found
