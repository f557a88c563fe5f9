"""Top-scoring pairs (Geman et al. 2004, Tan et al. 2005): all that counts is which of two genes is higher."""

from dataclasses import dataclass

import numpy as np

from microdash.core.classifiers.rules import LinearRule
from microdash.core.kernels.compiling import kernel
from microdash.core.panels.paths import PanelMethod, Path, shortlist
from microdash.core.pipeline import LearningSet
from microdash.core.pipeline.steps import OnGenes

CANDIDATES = 100


def _orders(x: np.ndarray) -> np.ndarray:
    """Genes stand in pairs. 1 where the first is higher, 0 where the second is, and a half for a tie."""
    return (np.sign(x[:, ::2] - x[:, 1::2]) + 1) / 2


@dataclass
class PairsRule(LinearRule):
    """Linear in the orders of its pairs."""

    kind = "pairs"

    def scores(self, x: np.ndarray) -> np.ndarray:
        return super().scores(_orders(x))

    def hyperplane(self) -> None:
        return None


@dataclass
class _PairsPath(Path):
    def features(self, x: np.ndarray) -> np.ndarray:
        return _orders(x)

    def at(self, place: int, slope: float, shifts: np.ndarray) -> OnGenes:
        linear = super().at(place, slope, shifts)
        return OnGenes((2 * linear.columns[:, None] + (0, 1)).ravel(), PairsRule(**vars(linear.rule)))


class Pairs(PanelMethod):
    id, title = "pairs", "Top-scoring pairs"
    handicap = 2  # its scores take few values, so it often looks perfect on a few samples by luck

    def train(self, learn: LearningSet) -> OnGenes:
        columns, _ = shortlist(learn, max(CANDIDATES, self.sizes[-1]))
        columns = np.resize(columns, max(len(columns), 2))  # a single gene ties with itself
        x, members = learn.values.take(columns)[learn.rows], np.eye(learn.classes)[learn.y].T
        members /= members.sum(1, keepdims=True)
        contrasts = (members - members.mean(0))[: 1 if learn.classes == 2 else None]
        pairs = _best_pairs(
            x.T.astype(np.float32, order="C"),
            contrasts.astype(np.float32),
            contrasts @ x,
            max(min(self.sizes[-1], len(columns)) // 2, 1),
        )
        # Each class's share of each order is its centroid, and the nearest centroid is called.
        rates = (members @ _orders(x[:, pairs])).T
        centre = rates.mean(1)
        weights = (rates - centre[:, None]) * (np.arange(len(rates)) < np.array(self.sizes)[:, None] // 2)[..., None]
        return OnGenes(columns[pairs], _PairsPath(centre, weights, -0.5 * (weights**2).sum(1)))


@kernel
def _best_pairs(by_gene: np.ndarray, contrasts: np.ndarray, steps: np.ndarray, count: int) -> np.ndarray:
    """Pairs that share no gene, one after the other. The classes take turns, each against the rest."""
    genes = len(by_gene)
    scores = np.zeros((len(contrasts), genes, genes))
    for k in range(len(contrasts)):
        tie_break = 1e-4 / (np.abs(steps[k]).max() + 1e-300)  # by how far the two genes move apart
        for a in range(genes):
            for b in range(a):
                total = np.float32(0)
                for i in range(by_gene.shape[1]):
                    step = by_gene[a, i] - by_gene[b, i]
                    total += contrasts[k, i] * (np.float32(step > 0) - np.float32(step < 0))
                scores[k, a, b] = 1 + abs(total) + tie_break * abs(steps[k, a] - steps[k, b])
    pairs = np.empty(2 * count, np.int64)
    for turn in range(count):
        a, b = divmod(scores[turn % len(scores)].argmax(), genes)
        pairs[2 * turn], pairs[2 * turn + 1] = a, b
        scores[:, a], scores[:, b], scores[:, :, a], scores[:, :, b] = 0, 0, 0, 0
    return pairs
