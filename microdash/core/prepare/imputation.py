"""Fill a missing value from the genes that correlate best with its gene."""

from collections.abc import Iterator

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.kernels.nearest import find_nearest

DONORS = 5
_SHORTLIST = 30  # nearly always holds enough donors that are observed in the sample
_BLOCK = 256


def impute(x: np.ndarray, means: np.ndarray, method: str) -> None:
    """In place. Only observed values are ever used, so the order of the genes does not matter."""
    missing = np.isnan(x)
    if method != "mean":
        baselines = means if method == "deviation" else np.zeros_like(means)
        for genes, correlations in _correlations(x, means, np.flatnonzero(missing.any(0))):
            _fill(x, missing, baselines, genes, correlations)
    np.copyto(x, means, where=np.isnan(x))


def shortlist_donors(x: np.ndarray, means: np.ndarray, genes: np.ndarray) -> np.ndarray:
    """The closest genes of each of `genes`, for a frozen model to carry."""
    count = min(_SHORTLIST, x.shape[1] - 1)
    return np.vstack([np.argsort(-block, axis=1)[:, :count] for _, block in _correlations(x, means, genes)])


def impute_from_shortlist(x: np.ndarray, means: np.ndarray, method: str, genes: np.ndarray, donors: np.ndarray) -> None:
    """As `impute`, sample by sample. Genes without a shortlist get their mean."""
    missing = np.isnan(x)
    if method != "mean":
        baselines = means if method == "deviation" else np.zeros_like(means)
        for sample, position in np.argwhere(missing[:, genes]):
            gene = genes[position]
            x[sample, gene], _ = _from_donors(x, missing, baselines, sample, gene, donors[position])
    np.copyto(x, means, where=np.isnan(x))


def _correlations(x: np.ndarray, means: np.ndarray, genes: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of `genes`, with their correlations to all genes over the samples that both observed."""
    observed = ~np.isnan(x)
    centred = np.subtract(x, means, out=np.zeros(x.shape, np.float32), where=observed, casting="same_kind")
    seen, squared = observed.astype(np.float32), centred**2
    for start in range(0, len(genes), _BLOCK):
        block = genes[start : start + _BLOCK]
        own = np.vstack([seen[:, block].T, centred[:, block].T, squared[:, block].T])
        size = len(block)
        yield block, _pearson(block, own @ seen, own[: 2 * size] @ centred, own[:size] @ squared)


@kernel
def _pearson(genes: np.ndarray, with_seen: np.ndarray, with_values: np.ndarray, with_squares: np.ndarray) -> np.ndarray:
    size = len(genes)
    correlations = np.empty(with_squares.shape)
    for i in range(size):
        shared, own_sum, own_squares = with_seen[i], with_seen[size + i], with_seen[2 * size + i]
        other_sum, products, other_squares = with_values[i], with_values[size + i], with_squares[i]
        for g in range(len(shared)):
            own = shared[g] * own_squares[g] - own_sum[g] * own_sum[g]
            other = shared[g] * other_squares[g] - other_sum[g] * other_sum[g]
            r = (shared[g] * products[g] - own_sum[g] * other_sum[g]) / np.sqrt(own * other)
            varies = (own > 1e-4 * own_squares[g]) & (other > 1e-4 * other_squares[g])
            correlations[i, g] = r if varies & (shared[g] >= 3) else -np.inf
        correlations[i, genes[i]] = -np.inf
    return correlations


@kernel
def _from_donors(
    x: np.ndarray, missing: np.ndarray, baselines: np.ndarray, sample: int, gene: int, donors: np.ndarray
) -> tuple[float, int]:
    """The value, or NaN, and the number of donors behind it."""
    total, used = 0.0, 0
    for donor in donors:
        if used < DONORS and not missing[sample, donor]:
            total, used = total + x[sample, donor] - baselines[donor], used + 1
    return baselines[gene] + total / used, used


@kernel
def _ranked(correlations: np.ndarray, count: int) -> np.ndarray:
    donors, values = np.zeros(count, np.int64), np.empty(count)
    find_nearest(correlations, donors, values)
    while count and values[count - 1] == -np.inf:
        count -= 1
    return donors[:count]


@kernel
def _fill(
    x: np.ndarray, missing: np.ndarray, baselines: np.ndarray, genes: np.ndarray, correlations: np.ndarray
) -> None:
    observed_here, count = np.empty(x.shape[1]), min(_SHORTLIST, x.shape[1])
    for i in range(len(genes)):
        shortlist = _ranked(correlations[i], count)
        for sample in range(len(x)):
            if missing[sample, genes[i]]:
                value, used = _from_donors(x, missing, baselines, sample, genes[i], shortlist)
                if used < DONORS:
                    for g in range(len(observed_here)):
                        observed_here[g] = -np.inf if missing[sample, g] else correlations[i, g]
                    value, _ = _from_donors(x, missing, baselines, sample, genes[i], _ranked(observed_here, count))
                x[sample, genes[i]] = value
