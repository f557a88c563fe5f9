"""How trees are stored, and how a sample finds its leaf."""

from typing import NamedTuple

import numpy as np

from microdash.core.kernels.compiling import inner_kernel, kernel

LEAF = -1


class Nodes(NamedTuple):
    """The nodes of one or more trees. A child always comes after its parent."""

    gene: np.ndarray  # LEAF where there is no split
    threshold: np.ndarray  # values up to this go left
    left: np.ndarray  # the right child is left + 1
    label: np.ndarray  # the commonest class
    roots: np.ndarray  # of each tree; the last entry is the number of nodes


@kernel
def new_nodes(trees: int, samples: int) -> Nodes:
    """Room for trees whose learning sets have at most `samples` different samples."""
    room = trees * 2 * samples
    return Nodes(
        np.empty(room, np.int32),
        np.empty(room),
        np.empty(room, np.int32),
        np.empty(room, np.int32),
        np.zeros(trees + 1, np.int64),
    )


@kernel
def goes_right(value: float, threshold: float) -> bool:
    return bool(np.float32(value) > threshold)  # trees are grown in single precision


@inner_kernel
def find_leaves(nodes: Nodes, tree: int, x: np.ndarray, leaves: np.ndarray) -> None:
    gene, threshold, left, _, roots = nodes
    for i in range(len(x)):
        node = roots[tree]
        while gene[node] != LEAF:
            node = left[node] + goes_right(x[i, gene[node]], threshold[node])
        leaves[i] = node


def trimmed(nodes: Nodes) -> tuple[np.ndarray, ...]:
    """The arrays without their unused room."""
    used = nodes.roots[-1]
    return nodes.gene[:used], nodes.threshold[:used], nodes.left[:used], nodes.label[:used], nodes.roots
