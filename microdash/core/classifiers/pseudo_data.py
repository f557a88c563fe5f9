"""Bagging on made-up samples: draws from fitted normal distributions, and convex pseudo-data."""

from functools import cache
from typing import ClassVar, Literal

import numpy as np
from scipy.special import ndtri

from microdash.core.classifiers.base import LearningSet
from microdash.core.classifiers.voting import Ensemble, ForestRule
from microdash.core.kernels.compiling import kernel
from microdash.core.kernels.lanes import WIDTH, aligned, load, spread, store
from microdash.core.randomness import below, new_stream, random_bits, uniform
from microdash.core.trees.growing import grow, new_bench, place
from microdash.core.trees.nodes import Nodes, new_nodes

D_CANDIDATES = (0.1, 0.25, 0.5, 0.75, 1.0)


class ParametricBagging(Ensemble):
    """Trees on samples drawn from a normal distribution fitted to each class."""

    id, title, position = "mvn", "Parametric bagging", 80
    diagonal: ClassVar[bool] = False

    def train(self, learn: LearningSet) -> ForestRule:
        moments = learn.moments()
        if self.diagonal:
            factors = list(np.sqrt(moments.class_variances())[:, None])
        else:
            # z @ factor has the class's covariance, singular or not. QR leaves no more rows than there are genes.
            centred = (learn.x - moments.means[learn.y]) / np.sqrt(np.maximum(moments.sizes - 1, 1))[learn.y, None]
            factors = [centred[learn.y == k] for k in range(learn.classes)]
            factors = [np.linalg.qr(rows, "r") if len(rows) > 1.5 * rows.shape[1] else rows for rows in factors]
        starts = np.cumsum([0, *map(len, factors)])
        arguments = moments.means, np.concatenate(factors), starts, self.diagonal, _normal_quantiles()
        return ForestRule.of(_grow_on_normal_draws(learn.y, *arguments, int(self.trees), learn.seed), learn)


class DiagonalParametricBagging(ParametricBagging):
    """As parametric bagging, ignoring correlations between genes."""

    id, title, position, diagonal = "mvn_diagonal", "Parametric bagging, diagonal", 90, True


class ConvexPseudoData(Ensemble):
    """Trees on random blends of two samples; d sets how far the blending goes."""

    id, title, position = "cpd", "Convex pseudo-data", 100

    def __init__(self, d: float | Literal["cv"] = 0.75, trees: int = 50, random_state: int | None = None) -> None:
        self.d, self.trees, self.random_state = d, trees, random_state

    def train(self, learn: LearningSet) -> ForestRule:
        if self.d != "cv":
            return self._train(learn, float(self.d))
        errors = learn.tuning_errors(
            lambda inner, x: np.array([self._train(inner, d).scores(x).argmax(1) for d in D_CANDIDATES])
        )
        # Among equals, the one nearest to the paper's choice.
        _, _, d = min((error, abs(d - 0.75), d) for error, d in zip(errors, D_CANDIDATES, strict=False))
        rule = self._train(learn, d)
        rule.tuned["d"] = d
        return rule

    def _train(self, learn: LearningSet, d: float) -> ForestRule:
        return ForestRule.of(_grow_on_blends(learn.x, learn.y, learn.classes, d, int(self.trees), learn.seed), learn)


@kernel
def _grow_on_blends(x: np.ndarray, y: np.ndarray, classes: int, d: float, trees: int, seed: int) -> Nodes:
    samples, genes = x.shape
    stream, nodes, bench = new_stream(seed), new_nodes(trees, samples), new_bench(samples, genes, classes, samples)
    blends, labels, rows = np.empty((samples, genes)), np.empty(samples, np.int64), np.empty(samples, np.int64)
    for tree in range(trees):
        for i in range(samples):
            first, second, v = below(stream, samples), below(stream, samples), d * uniform(stream)
            rows[i], labels[i] = i, y[first]
            for g in range(genes):
                blends[i, g] = x[first, g] + v * (x[second, g] - x[first, g])
        place(bench, blends, labels)
        grow(nodes, tree, bench, rows, stream, np.int64(1), genes)
    return nodes


@cache
def _normal_quantiles() -> np.ndarray:
    """Looking up 16 random bits here is several times faster than any exact normal generator."""
    return ndtri((np.arange(2**16) + 0.5) / 2**16).astype(np.float32)


@kernel
def _fill_with_normals(normals: np.ndarray, count: int, quantiles: np.ndarray, stream: np.ndarray) -> None:
    for start in range(0, count, 4):
        bits = random_bits(stream)
        for part in range(4):
            normals[start + part] = quantiles[(bits >> np.uint64(16 * part)) & np.uint64(0xFFFF)]


@kernel
def _grow_on_normal_draws(
    y: np.ndarray,
    means: np.ndarray,
    factors: np.ndarray,
    starts: np.ndarray,
    diagonal: bool,
    quantiles: np.ndarray,
    trees: int,
    seed: int,
) -> Nodes:
    """Class k's factor is `factors[starts[k]:starts[k + 1]]`; a diagonal one is a single row of deviations."""
    samples, (classes, genes) = len(y), means.shape
    stream, nodes, bench = new_stream(seed), new_nodes(trees, samples), new_bench(samples, genes, classes, samples)
    draws, labels, rows = np.empty((samples, genes)), np.empty(samples, np.int64), np.empty(samples, np.int64)
    blocks = bench.keys.shape[1]
    factor_lanes, noise_lanes = aligned(len(factors), blocks, np.float32), aligned(np.int64(1), blocks, np.float32)
    for j in range(len(factors)):
        for g in range(genes):
            factor_lanes[j, g // WIDTH, g % WIDTH] = factors[j, g]
    noise, normals = noise_lanes.reshape(-1), np.empty(max(len(factors), genes) + 4, np.float32)
    for tree in range(trees):
        for i in range(samples):
            k = i if i < classes else y[below(stream, samples)]  # every class is drawn at least once
            rows[i], labels[i] = i, k
            first, count = starts[k], starts[k + 1] - starts[k]
            _fill_with_normals(normals, genes if diagonal else count, quantiles, stream)
            if diagonal:
                for g in range(genes):
                    noise[g] = normals[g] * factors[k, g]
            else:
                for block in range(blocks):
                    total = spread(np.float32(0))
                    for j in range(count):
                        total = total + load(factor_lanes, (first + j, block)) * normals[np.uint64(j)]
                    store(noise_lanes, (0, block), total)
            for g in range(genes):
                draws[i, g] = means[k, g] + noise[g]
        place(bench, draws, labels)
        grow(nodes, tree, bench, rows, stream, np.int64(1), genes)
    return nodes
