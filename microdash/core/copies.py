"""Samples that are the same sample twice: far closer to each other than either is to anything else."""

import numpy as np
import scipy

from microdash.core.pipeline import Values

MOST_COPIES = 8  # of one sample. More that are nearly alike are a clean class or subtype.
FEWEST_TO_CORRELATE = 20  # genes
_CLOSER = 0.25  # a copy's distance, as a share of the distance to ordinary neighbours
_SAME = 3e-3  # the distance that single precision can leave between equal samples
_BY_CHANCE = 0.01  # of one false pair in a data set


def equal_by_chance(x: np.ndarray) -> bool:
    """Whether unrelated samples could have the very same values, as in a panel of a few rounded or coded ones."""
    distinct = np.unique(x[:, :: max(x.shape[1] // 50, 1)], axis=0)  # copies would count as chance themselves
    pairs, chance = max(len(distinct) * (len(distinct) - 1) / 2, 1), 1.0
    for gene in distinct.T:
        sizes = np.unique(gene, return_counts=True)[1]
        chance *= min((sizes @ (sizes - 1) / 2 + 1) / pairs, 1)
        if chance * pairs < _BY_CHANCE:
            return False
    return True


def nearest_by_distance(values: Values, count: int) -> tuple[np.ndarray, np.ndarray]:
    """For panels too small to correlate: each sample's nearest others, and their distances, on standardised genes."""
    x = values.standard
    x, count = (x - x.mean(0)) / np.where(x.std(0) > 0, x.std(0), 1), min(count, len(x) - 1)
    distances, nearest = scipy.spatial.KDTree(x).query(x, count + 1)
    # Among equal samples, a sample need not come first in its own list.
    others = np.argsort(nearest == np.arange(len(x))[:, None], axis=1, kind="stable")[:, :count]
    return np.take_along_axis(nearest, others, 1), np.take_along_axis(distances, others, 1)


def copies_among(nearest: np.ndarray, distances: np.ndarray, y: np.ndarray, genes: int) -> np.ndarray:
    """Pairs of positions, from each sample's nearest others."""
    samples = np.arange(len(y))
    ordinary = distances[samples, np.minimum(np.bincount(y)[y] - 1, MOST_COPIES) - 1]
    # With few genes, neighbours come that close by chance.
    closer = min(_CLOSER, (_BY_CHANCE / (MOST_COPIES * len(y))) ** (1 / genes))
    same = _SAME if genes >= FEWEST_TO_CORRELATE else 0
    own, place = (distances <= np.maximum(closer * np.minimum(ordinary[:, None], ordinary[nearest]), same)).nonzero()
    return np.column_stack([own, nearest[own, place]])
