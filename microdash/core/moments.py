"""Class means and sums of squares: all that gene selection and the Gaussian rules need."""

from typing import NamedTuple

import numpy as np

from microdash.core.kernels.compiling import kernel


class Moments(NamedTuple):
    sizes: np.ndarray  # classes
    means: np.ndarray  # classes x genes
    squares: np.ndarray  # classes x genes, about the class mean

    def pooled_variance(self) -> np.ndarray:
        return self.squares.sum(0) / max(self.sizes.sum() - len(self.sizes), 1)

    def class_variances(self) -> np.ndarray:
        return self.squares / np.maximum(self.sizes - 1, 1)[:, None]

    def merged(self, members: np.ndarray) -> "Moments":
        """The classes that the mask `members` picks become one class, which comes last."""
        sizes, means = self.sizes[members], self.means[members]
        offsets = means - means[0]  # exactly zero for a constant gene
        shift = sizes @ offsets / sizes.sum()
        squares = self.squares[members].sum(0) + sizes @ (offsets - shift) ** 2
        return Moments(
            np.append(self.sizes[~members], sizes.sum()),
            np.vstack([self.means[~members], means[0] + shift]),
            np.vstack([self.squares[~members], squares]),
        )


def class_moments(x: np.ndarray, y: np.ndarray, classes: int, rows: np.ndarray | None = None) -> Moments:
    """Of `x[rows]`, whose labels are `y`, without copying it. Every class must be present."""
    return Moments(*_class_moments(x, np.arange(len(y)) if rows is None else rows, y, classes))


@kernel
def _class_moments(x: np.ndarray, rows: np.ndarray, y: np.ndarray, classes: int) -> tuple[np.ndarray, ...]:
    genes = x.shape[1]
    sizes, anchors = np.zeros(classes), np.zeros(classes, np.int64)
    means, squares = np.zeros((classes, genes)), np.zeros((classes, genes))
    for i in range(len(rows)):
        sizes[y[i]] += 1
        anchors[y[i]] = rows[i]
    for k in range(classes):
        # Sums about one of the class's own samples keep precision, and give a constant gene exactly zero.
        anchor, mean, square = x[anchors[k]], means[k], squares[k]
        for i in range(len(rows)):
            if y[i] == k:
                row = x[rows[i]]
                for g in range(genes):
                    offset = row[g] - anchor[g]
                    mean[g] += offset
                    square[g] += offset * offset
        share = 1 / sizes[k]
        for g in range(genes):
            square[g] = max(square[g] - mean[g] * mean[g] * share, 0.0)
            mean[g] = anchor[g] + mean[g] * share
    return sizes, means, squares
