"""How alike samples are."""

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

COPY_CORRELATION = 0.99
COPY_GENES = 50  # over fewer genes, unrelated samples reach that correlation too


def correlations(x: np.ndarray, centre_genes: bool = False) -> np.ndarray:
    """Samples by samples. Centring genes removes what all samples share, and leaves what sets replicates apart."""
    centred = np.empty(x.shape, np.float32)
    np.subtract(x, x.mean(0) if centre_genes else x.mean(1, keepdims=True), out=centred, casting="same_kind")
    centred -= centred.mean(1, keepdims=True)
    products = centred @ centred.T
    lengths = np.sqrt(products.diagonal()) + 1e-15
    return (products / lengths / lengths[:, None]).clip(-1, 1)


def clustering_order(r: np.ndarray) -> np.ndarray:
    return leaves_list(linkage(squareform(1 - r, checks=False), "average"))


def linked_groups(samples: int, links: np.ndarray) -> np.ndarray:
    """Group numbers such that the two samples in each row of `links` share one."""
    graph = coo_array((np.ones(len(links)), tuple(links.T)), shape=(samples, samples))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def principal_components(x: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The samples' coordinates, and each component's share of the variance."""
    centred = (x - x.mean(0)).astype(np.float32)
    variances, vectors = np.linalg.eigh(centred @ centred.T)
    variances, vectors = variances[::-1].clip(0), vectors[:, ::-1][:, :count]
    signs = np.sign(vectors[np.abs(vectors).argmax(0), np.arange(vectors.shape[1])])  # the same picture everywhere
    return vectors * signs * np.sqrt(variances[:count]), variances[:count] / (variances.sum() or 1)
