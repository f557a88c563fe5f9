"""Smyth's (2004) moderated statistics: each gene's variance is drawn toward that of all genes."""

import math
from typing import NamedTuple

import numpy as np
import scipy


class Prior(NamedTuple):
    variance: float
    freedom: float  # infinite where the genes' variances differ no more than by chance

    @classmethod
    def of(cls, variances: np.ndarray, freedom: int) -> "Prior":
        """By the moments of the log variances, as limma has it. Constant genes say nothing about the others."""
        variances = variances[variances > 1e-12 * variances.mean()]
        if len(variances) < 2:
            return cls(float(variances.sum()) or 1.0, 0)
        special, half = scipy.special, freedom / 2
        logs = np.log(variances) - special.digamma(half) + math.log(half)
        excess = logs.var(ddof=1) - special.zeta(2, half)  # zeta(2, x) is the trigamma function
        if excess <= 1e-9:
            return cls(float(variances.mean()), math.inf)
        root = 0.5 + 1 / excess
        for _ in range(50):
            trigamma = special.zeta(2, root)
            root += (step := trigamma * (trigamma / excess - 1) / (2 * special.zeta(3, root)))
            if abs(step) < 1e-9 * root:
                break
        return cls(math.exp(logs.mean() + special.digamma(root) - math.log(root)), 2 * float(root))

    def moderated(self, variances: np.ndarray, freedom: int) -> np.ndarray:
        own = freedom / (freedom + self.freedom)
        return own * variances + max(1 - own, 1e-9) * self.variance


def false_discovery_rates(p_values: np.ndarray) -> np.ndarray:
    """Benjamini and Hochberg's."""
    order, rates = np.argsort(-p_values), np.empty(len(p_values))
    rates[order] = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return rates
