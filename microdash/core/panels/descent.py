"""Coordinate descent for penalised logistic regression (Friedman, Hastie and Tibshirani 2010)."""

import numpy as np

from microdash.core.kernels.compiling import inner_kernel, kernel

_PARTED = 0.001  # the share of the deviance that is left when a smaller penalty has nothing more to give
_MOST_ROUNDS, _MOST_SWEEPS = 100, 2000


@kernel
def descend(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    penalties: np.ndarray,
    l1_share: float,
    last_two: np.ndarray,
    most_genes: int,
    tolerance: float,
) -> tuple[np.ndarray, np.ndarray]:
    """`x` has a row for each standardised gene. A solution is the intercept and then the genes' weights.

    Returns a solution and its weighted residuals for each penalty, up to the first that has too many genes.
    """
    genes, samples = x.shape
    solutions, residuals = np.empty((len(penalties), genes + 1)), np.empty((len(penalties), samples))
    before, beta = last_two[0].copy(), last_two[1].copy()
    active, curvatures, bends = np.empty(genes, np.int64), np.empty(samples), np.empty(genes)
    for step in range(len(penalties)):
        l1, l2, residual = penalties[step] * l1_share, penalties[step] * (1 - l1_share), residuals[step]
        for j in range(genes + 1):  # the path is smooth, so its last step is a good guess at the next
            guess = 2 * beta[j] - before[j]
            before[j], beta[j] = beta[j], guess if guess * beta[j] > 0 else 0.0 if j else beta[j]
        is_settled, loss = False, 1.0
        for _ in range(_MOST_ROUNDS):
            loss, count, entered = _linearise(x, y, weights, beta, residual, curvatures), 0, False
            for j in range(genes):
                enters = beta[j + 1] == 0 and abs(_dot(x[j], residual)) > l1 * (1 + 1e-5)
                active[count], count, entered = j, count + (enters or beta[j + 1] != 0), entered or enters
            if is_settled and not entered:
                break
            is_settled = _sweep(x, active[:count], beta, residual, curvatures, bends, l1, l2, tolerance)
        if loss < _PARTED * np.log(2):
            return solutions[:step], residuals[:step]
        held = 0
        for j in range(genes + 1):
            solutions[step, j], held = beta[j], held + (j > 0 and beta[j] != 0)
        if held > most_genes:
            return solutions[: step + 1], residuals[: step + 1]
    return solutions, residuals


@inner_kernel
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@inner_kernel
def _linearise(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, beta: np.ndarray, residual: np.ndarray, curvatures: np.ndarray
) -> float:
    """Fill in the quadratic that stands in for the log loss near `beta`, and return that loss."""
    for i in range(len(y)):
        residual[i] = beta[0]
    for j in range(len(x)):
        own = beta[j + 1]
        for i in range(len(y) if own else 0):
            residual[i] += own * x[j, i]
    loss = 0.0
    for i in range(len(y)):
        chance = 1 / (1 + np.exp(-residual[i]))
        residual[i], curvatures[i] = weights[i] * (y[i] - chance), weights[i] * max(chance * (1 - chance), 1e-5)
        loss -= weights[i] * np.log(1 - abs(y[i] - chance) + 1e-12)
    return loss


@inner_kernel
def _sweep(
    x: np.ndarray,
    active: np.ndarray,
    beta: np.ndarray,
    residual: np.ndarray,
    curvatures: np.ndarray,
    bends: np.ndarray,
    l1: float,
    l2: float,
    tolerance: float,
) -> bool:
    """Minimise the quadratic over the active genes. True if the first sweep already changed next to nothing."""
    samples, total, first_gain = len(residual), 0.0, 0.0
    for i in range(samples):
        total += curvatures[i]
    for j in active:
        bend = 0.0
        for i in range(samples):
            bend += curvatures[i] * x[j, i] * x[j, i]
        bends[j] = bend
    for sweep in range(_MOST_SWEEPS):
        shift = 0.0
        for i in range(samples):
            shift += residual[i] / total
        for i in range(samples):
            residual[i] -= shift * curvatures[i]
        beta[0], gain = beta[0] + shift, total * shift * shift
        for j in active:
            pull = _dot(x[j], residual) + bends[j] * beta[j + 1]
            change = np.sign(pull) * max(abs(pull) - l1, 0.0) / (bends[j] + l2) - beta[j + 1]
            if change:
                beta[j + 1], gain = beta[j + 1] + change, max(gain, bends[j] * change * change)
                for i in range(samples):
                    residual[i] -= change * curvatures[i] * x[j, i]
        first_gain = gain if sweep == 0 else first_gain
        if gain < tolerance:
            break
    return first_gain < 100 * tolerance
