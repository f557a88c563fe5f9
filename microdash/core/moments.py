"""Class means and sums of squares: all that gene selection and the Gaussian rules need."""

from typing import NamedTuple

import numpy as np

from microdash.core.kernels.compiling import exact_kernel, kernel


class Moments(NamedTuple):
    sizes: np.ndarray  # classes
    means: np.ndarray  # classes x genes
    squares: np.ndarray  # classes x genes, about the class mean

    def pooled_variance(self) -> np.ndarray:
        return _pooled_variance(self.sizes, self.squares)

    def class_variances(self) -> np.ndarray:
        return self.squares / np.maximum(self.sizes - 1, 1)[:, None]

    def between_squares(self) -> np.ndarray:
        """BSS: the sum of squares of the class means about the overall mean."""
        offsets = self.means - self.means[0]  # exactly zero for a constant gene
        return self.sizes @ (offsets - self.sizes @ offsets / self.sizes.sum()) ** 2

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


def robust_spread(deviations: np.ndarray) -> float:
    """The standard deviation that their median size implies, if they are normal."""
    return 1.4826 * float(np.median(np.abs(deviations)))


def class_moments(x: np.ndarray, y: np.ndarray, classes: int, rows: np.ndarray | None = None) -> Moments:
    """Of `x[rows]`, whose labels are `y`, without copying it. Every class must be present."""
    return Moments(*moments_of_rows(x, np.arange(len(y)) if rows is None else rows, y, classes))


@exact_kernel
def moments_of_rows(x: np.ndarray, rows: np.ndarray, y: np.ndarray, classes: int) -> tuple[np.ndarray, ...]:
    genes = x.shape[1]
    sizes, means, squares = np.zeros(classes), np.zeros((classes, genes)), np.zeros((classes, genes))
    members = np.empty(len(rows) + 3, np.int64)
    for k in range(classes):
        count = 0
        for i in range(len(rows)):
            members[count] = rows[i]
            count += y[i] == k
        # Sums about one of the class's own samples keep precision, and give a constant gene exactly zero.
        anchor, mean, square = x[members[0]], means[k], squares[k]
        members[count : count + 3] = members[0]  # which adds nothing, and lets rows be taken four at a time
        for i in range(0, count, 4):
            first, second, third, fourth = x[members[i]], x[members[i + 1]], x[members[i + 2]], x[members[i + 3]]
            for g in range(genes):
                a, b, c, d = first[g] - anchor[g], second[g] - anchor[g], third[g] - anchor[g], fourth[g] - anchor[g]
                mean[g] += a + b + c + d
                square[g] += a * a + b * b + c * c + d * d
        sizes[k] = count
        share = 1 / sizes[k]
        for g in range(genes):
            square[g] = max(square[g] - mean[g] * mean[g] * share, 0.0)
            mean[g] = anchor[g] + mean[g] * share
    return sizes, means, squares


@kernel
def _pooled_variance(sizes: np.ndarray, squares: np.ndarray) -> np.ndarray:
    variances, freedom = np.zeros(squares.shape[1]), 0.0
    for k in range(len(sizes)):
        freedom += sizes[k] - 1
        for g in range(len(variances)):
            variances[g] += squares[k, g]
    for g in range(len(variances)):
        variances[g] /= max(freedom, 1)
    return variances
