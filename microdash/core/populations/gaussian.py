"""Two equally likely classes, each a mixture of spherical normal distributions with unit variance."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from microdash.core.estimators.bolstering import cloud_losses
from microdash.core.pipeline import FittedPipeline, Samples
from microdash.errors import InputError

_TEST_SAMPLES = 4000


@dataclass(frozen=True)
class Population:
    centres: np.ndarray  # classes x components x genes

    @classmethod
    def with_bayes_error(cls, shape: Literal["gaussian", "mixture"], genes: int, error: float) -> "Population":
        corner = np.ones(genes)
        if shape == "gaussian":
            return cls(scipy.special.ndtri(error) / np.sqrt(genes) * np.array([[corner], [-corner]]))
        if genes < 2:
            raise InputError("The mixture model needs at least 2 genes.")

        def bayes_error(delta: float) -> float:
            # The best rule asks whether the odd genes' sum and the even genes' sum have the same sign.
            odd, even = scipy.special.ndtr(-delta * np.sqrt([(genes + 1) // 2, genes // 2]))
            return odd * (1 - even) + even * (1 - odd)

        other = (-1.0) ** np.arange(genes)
        return cls(
            scipy.optimize.brentq(lambda delta: bayes_error(delta) - error, 0, 10)
            * np.array([[corner, -corner], [other, -other]])
        )

    def draw(self, samples: int, rng: np.random.Generator) -> Samples:
        """Half from each class."""
        y = np.arange(samples) % 2
        x = self.centres[y, rng.integers(self.centres.shape[1], size=samples)]
        return Samples.of(x + rng.standard_normal(x.shape), y)

    def true_error(self, fitted: FittedPipeline, rng: np.random.Generator) -> float:
        if fitted.rule.hyperplane() is None:
            test = self.draw(_TEST_SAMPLES, rng)
            return float((fitted.calls(fitted.inputs(test.values)) != test.y).mean())
        # Each component is a cloud of width 1.
        centres = self.centres[..., fitted.genes].reshape(-1, len(fitted.genes))
        y = np.arange(2).repeat(self.centres.shape[1])
        return float(cloud_losses(fitted, centres, y, np.ones(len(y)), 0).mean())


def vc_bound(dimension: int, samples: np.ndarray) -> np.ndarray:
    """Vapnik and Chervonenkis's bound on the expected design error."""
    return 8 * np.sqrt((dimension * np.log(samples) + 4) / (2 * samples))
