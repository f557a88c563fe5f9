"""How alike samples are."""

import numpy as np
import scipy

from microdash.core.kernels.compiling import kernel
from microdash.core.kernels.nearest import find_nearest
from microdash.core.pipeline import Values

_CORRELATIONS_AT_ONCE = 1 << 22


def _centred(values: Values, on_rows: np.ndarray | None) -> np.ndarray:
    """In single precision, less the genes' means over these rows, or else less the overall level."""
    centred, level = np.empty(values.shape, np.float32), values.take(np.arange(1)).mean()
    for columns, x in values.blocks():
        centred[:, columns] = x - (level if on_rows is None else x[on_rows].mean(0))
    return centred


def _unit_rows(values: Values, centre_on: np.ndarray | None) -> np.ndarray:
    """Rows whose products are correlations."""
    rows = _centred(values, centre_on)
    rows -= rows.mean(1, keepdims=True)
    rows /= np.sqrt(np.vecdot(rows, rows))[:, None] + 1e-15
    return rows


def correlations(values: Values) -> np.ndarray:
    """Of every sample with every other."""
    rows = _unit_rows(values, None)
    return (rows @ rows.T).clip(-1, 1)


def most_correlated(values: Values, count: int, centre_on: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
    """For each sample, the positions of the `count` others that are most like it, and its correlations with them.

    Centring genes on some rows removes what all samples share, and leaves what sets replicates apart.
    """
    rows = _unit_rows(values, centre_on)
    shape = len(rows), min(count, len(rows) - 1)
    nearest, r, step = np.zeros(shape, np.int64), np.empty(shape), _CORRELATIONS_AT_ONCE // len(rows)
    for start in range(0, len(rows), step):
        _find_others(rows[start : start + step] @ rows.T, start, nearest, r)
    return nearest, r.clip(-1, 1)


@kernel
def _find_others(block: np.ndarray, start: int, nearest: np.ndarray, r: np.ndarray) -> None:
    for i in range(len(block)):
        block[i, start + i] = -np.inf
        find_nearest(block[i], nearest[start + i], r[start + i])


def clustering_order(r: np.ndarray) -> np.ndarray:
    hierarchy = scipy.cluster.hierarchy
    return hierarchy.leaves_list(hierarchy.linkage(scipy.spatial.distance.squareform(1 - r, checks=False), "average"))


def linked_groups(samples: int, links: np.ndarray) -> np.ndarray:
    """Group numbers such that the two samples in each row of `links` share one."""
    if not len(links):  # which also spares loading the library
        return np.arange(samples)
    graph = scipy.sparse.coo_array((np.ones(len(links)), tuple(links.T)), shape=(samples, samples))
    return scipy.sparse.csgraph.connected_components(graph, directed=False)[1].astype(np.int64)


def principal_components(values: Values, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The samples' coordinates, and each component's share of the variance."""
    centred = _centred(values, np.arange(values.shape[0]))
    variances, vectors = np.linalg.eigh(centred @ centred.T)
    variances, vectors = variances[::-1].clip(0), vectors[:, ::-1][:, :count]
    signs = np.sign(vectors[np.abs(vectors).argmax(0), np.arange(vectors.shape[1])])  # the same picture everywhere
    return vectors * signs * np.sqrt(variances[:count]), variances[:count] / (variances.sum() or 1)
