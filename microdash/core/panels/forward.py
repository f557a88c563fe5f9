"""Forward selection for LDA: each step adds the gene that tells most beyond those already in the panel."""

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.moments import class_moments
from microdash.core.panels.paths import PanelMethod, Path, shortlist
from microdash.core.pipeline import LearningSet
from microdash.core.pipeline.steps import OnGenes

CANDIDATES = 200
_TRUST = 0.5  # in the correlations, which few samples measure badly


class Forward(PanelMethod):
    id, title = "forward", "Forward selection"

    def train(self, learn: LearningSet) -> OnGenes:
        columns, prior = shortlist(learn, max(CANDIDATES, self.sizes[-1]))
        x = learn.values.take(columns)[learn.rows]
        moments, freedom = class_moments(x, learn.y, learn.classes), max(len(x) - learn.classes, 1)
        deviations = np.sqrt(prior.moderated(moments.pooled_variance(), freedom))
        residuals = (x - moments.means[learn.y]) / np.sqrt(moments.squares.sum(0) + 1e-300)
        centre = moments.means.mean(0)
        sizes = np.minimum(self.sizes, len(columns))
        order, weights = _add_genes(residuals, ((moments.means - centre) / deviations).T.copy(), sizes)
        weights /= deviations[order, None]
        offsets = -0.5 * (weights * (moments.means - centre).T[order]).sum(1)
        return OnGenes(columns[order], Path(centre[order], weights, offsets))


@kernel
def _add_genes(residuals: np.ndarray, apart: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The genes in the order added, and LDA's weights at each size. Each step adds a row to a Cholesky factor.

    `apart` has each gene's class means in standard deviations, and becomes what the panel leaves unexplained of them.
    """
    (genes, classes), most = apart.shape, sizes[-1]
    order, factor, unexplained = np.empty(most, np.int64), np.zeros((most, genes)), np.ones(genes)
    whitened, weights = np.empty((most, classes)), np.zeros((len(sizes), most, classes))
    for step in range(most):
        best, most_gained = 0, -1.0
        for g in range(genes):
            gain = 0.0
            for k in range(classes):
                gain += apart[g, k] ** 2
            if unexplained[g] > 0 and gain / unexplained[g] > most_gained:
                best, most_gained = g, gain / unexplained[g]
        order[step], row, length = best, factor[step], np.sqrt(unexplained[best])
        for i in range(len(residuals)):
            own = _TRUST * residuals[i, best]
            for g in range(genes):
                row[g] += own * residuals[i, g]
        for earlier in range(step):
            own = factor[earlier, best]
            for g in range(genes):
                row[g] -= own * factor[earlier, g]
        for k in range(classes):
            whitened[step, k] = apart[best, k] / length
        for g in range(genes):
            row[g] /= length
            unexplained[g] -= row[g] ** 2
            for k in range(classes):
                apart[g, k] -= row[g] * whitened[step, k]
        row[best], unexplained[best] = length, -1
    for place in range(len(sizes)):
        for step in range(sizes[place] - 1, -1, -1):
            for k in range(classes):
                rest = whitened[step, k]
                for later in range(step + 1, sizes[place]):
                    rest -= factor[step, order[later]] * weights[place, later, k]
                weights[place, step, k] = rest / factor[step, order[step]]
    return order, weights
