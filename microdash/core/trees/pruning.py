"""Cost-complexity pruning, with the misclassification count as the cost."""

import numpy as np

from microdash.core.kernels.compiling import inner_kernel, kernel
from microdash.core.trees.nodes import LEAF, Nodes, goes_right


@kernel
def count_classes(nodes: Nodes, x: np.ndarray, y: np.ndarray, rows: np.ndarray, classes: int) -> np.ndarray:
    """How many of `rows` pass through each node of a single tree: a row for each node, a column for each class."""
    counts = np.zeros((nodes.roots[1], classes))
    for row in rows:
        node = 0
        counts[0, y[row]] += 1
        while nodes.gene[node] != LEAF:
            node = nodes.left[node] + goes_right(x[row, nodes.gene[node]], nodes.threshold[node])
            counts[node, y[row]] += 1
    return counts


@kernel
def weakest_links(nodes: Nodes, counts: np.ndarray) -> np.ndarray:
    """For each node of a single tree, the price of a leaf (in error rate) from which it is no longer split."""
    size = len(counts)
    own_errors, errors, leaves = np.zeros(size), np.zeros(size), np.zeros(size)
    price, gain = np.zeros(size), np.zeros(size)
    for node in range(size):
        for k in range(counts.shape[1]):
            own_errors[node] += counts[node, k] * (k != nodes.label[node])
        price[node] = 0.0 if nodes.gene[node] == LEAF else np.inf
    samples = own_errors[0] + counts[0, nodes.label[0]]
    while price[0] == np.inf:
        weakest = np.inf
        for node in range(size - 1, -1, -1):
            errors[node], leaves[node] = own_errors[node], 1
            if price[node] == np.inf:
                left = nodes.left[node]
                errors[node], leaves[node] = errors[left] + errors[left + 1], leaves[left] + leaves[left + 1]
                gain[node] = (own_errors[node] - errors[node]) / (leaves[node] - 1)
                weakest = min(weakest, gain[node])
        for node in range(size):
            if price[node] == np.inf and gain[node] <= weakest + 1e-9:
                price[node] = weakest / samples
            if nodes.gene[node] != LEAF:
                for child in range(nodes.left[node], nodes.left[node] + 2):
                    price[child] = min(price[child], price[node])
    return price


@kernel
def trial_prices(price: np.ndarray) -> np.ndarray:
    """One price for each tree of the pruning sequence, rising: the geometric middle of its range."""
    trials, count, current = np.empty(len(price) + 1), 0, 0.0
    while current < np.inf:
        following = np.inf
        for value in price:
            if current < value < following:
                following = value
        trials[count] = np.sqrt(current * following) if following < np.inf else np.inf
        count, current = count + 1, following
    return trials[:count]


@inner_kernel
def pruned_call(nodes: Nodes, price: np.ndarray, trial: float, sample: np.ndarray) -> int:
    node = 0
    while price[node] > trial:
        node = nodes.left[node] + goes_right(sample[nodes.gene[node]], nodes.threshold[node])
    return nodes.label[node]
