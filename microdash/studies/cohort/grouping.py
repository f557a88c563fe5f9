"""Which samples of a data set are not independent of each other, by what its user has said."""

import numpy as np

from microdash.core.similarity import linked_groups


def declared_groups(
    samples: list[str], together: tuple[tuple[str, str], ...], patients: np.ndarray | None
) -> np.ndarray:
    """A number for each of all samples, so that a chain of replicates holds though its middle is left out."""
    position = {sample: i for i, sample in enumerate(samples)}
    links = [(position[a], position[b]) for a, b in together]
    first: dict[str, int] = {}
    links += [(first.setdefault(name, i), i) for i, name in enumerate([] if patients is None else patients) if name]
    return linked_groups(len(samples), np.array([link for link in links if link[0] != link[1]]).reshape(-1, 2))


def with_copies(groups: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Numbered from 0, in the order of each group's first sample."""
    _, first, codes = np.unique(groups, return_index=True, return_inverse=True)
    links = np.vstack([np.column_stack([np.arange(len(groups)), first[codes]]), copies])
    return linked_groups(len(groups), links[links[:, 0] != links[:, 1]])
