"""Bagging on made-up samples: draws from fitted normal distributions, and convex pseudo-data."""

from functools import cache
from statistics import NormalDist
from typing import Any, ClassVar, Literal

import numpy as np

from microdash.core.classifiers.base import ClassWeights
from microdash.core.classifiers.stacking import Stack, unstacked
from microdash.core.classifiers.voting import Ensemble
from microdash.core.kernels.compiling import kernel
from microdash.core.kernels.lanes import WIDE, WIDTH, aligned, load_wide, spread_wide, store
from microdash.core.moments import moments_of_rows
from microdash.core.pipeline.tuning import Tunable
from microdash.core.randomness import below, new_stream, random_bits, uniform
from microdash.core.trees.growing import grow, new_bench, place
from microdash.core.trees.nodes import Nodes, new_nodes


class ParametricBagging(Ensemble):
    """Trees on samples drawn from a normal distribution fitted to each class."""

    id, title, position = "mvn", "Parametric bagging", 80
    diagonal: ClassVar[bool] = False

    def grow(self, stack: Stack) -> list[Any]:
        return _draw_for_each(stack, self.diagonal, _normal_quantiles(), int(self.trees))


class DiagonalParametricBagging(ParametricBagging):
    """As parametric bagging, ignoring correlations between genes."""

    id, title, position, diagonal = "mvn_diagonal", "Parametric bagging, diagonal", 90, True


class ConvexPseudoData(Ensemble, Tunable):
    """Trees on random blends of two samples; d sets how far the blending goes."""

    id, title, position = "cpd", "Convex pseudo-data", 100
    tunes, grid = "d", (0.75, 0.5, 1.0, 0.25, 0.1)  # the nearest to the paper's choice first

    def __init__(
        self,
        d: float | Literal["cv"] = 0.75,
        trees: int = 50,
        random_state: int | None = None,
        class_weights: ClassWeights = "sizes",
    ) -> None:
        self.d, self.trees, self.random_state = d, trees, random_state
        self.class_weights = class_weights

    def grow(self, stack: Stack) -> list[Any]:
        return _blend_for_each(stack, float(self.d), int(self.trees))


@kernel
def _blend_for_each(stack: Stack, d: float, trees: int) -> list[Any]:
    return [_grow_on_blends(*unstacked(stack, s), d, trees) for s in range(len(stack.seeds))]


@kernel
def _grow_on_blends(
    x: np.ndarray, y: np.ndarray, classes: int, groups: np.ndarray, seed: int, d: float, trees: int
) -> Nodes:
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
    lower = np.fromiter(map(NormalDist().inv_cdf, ((np.arange(2**15) + 0.5) / 2**16).tolist()), np.float32)
    return np.concatenate([lower, -lower[::-1]])


@kernel
def _fill_with_normals(normals: np.ndarray, count: int, quantiles: np.ndarray, stream: np.ndarray) -> None:
    for start in range(0, count, 4):
        bits = random_bits(stream)
        for part in range(4):
            normals[start + part] = quantiles[(bits >> np.uint64(16 * part)) & np.uint64(0xFFFF)]


@kernel
def _cholesky(rows: np.ndarray) -> np.ndarray:
    """An upper triangle with the same cross-product as `rows`. A gene that others fully explain gets a row of 0s."""
    genes = rows.shape[1]
    factor = np.zeros((genes, genes))
    for j in range(genes):
        row, squares = factor[j, j:], 0.0
        for i in range(len(rows)):
            own, squares = rows[i, j:], squares + rows[i, j] ** 2
            for g in range(len(row)):
                row[g] += rows[i, j] * own[g]
        for i in range(j):
            own, weight = factor[i, j:], factor[i, j]
            for g in range(len(row)):
                row[g] -= weight * own[g]
        scale = 1 / np.sqrt(row[0]) if row[0] > 1e-12 * squares else 0.0
        for g in range(len(row)):
            row[g] *= scale
    return factor


@kernel
def _factors(x: np.ndarray, y: np.ndarray, classes: int, diagonal: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each class's mean, and rows such that normal numbers times those rows have its covariance, singular or not.

    Class k has the rows `starts[k]` up to `starts[k + 1]`. For a diagonal covariance that is one row of deviations.
    """
    samples, genes = x.shape
    sizes, means, squares = moments_of_rows(x, np.arange(samples), y, classes)
    factors, starts = np.empty((samples, genes)), np.zeros(classes + 1, np.int64)
    for k in range(classes):
        own, freedom, count = factors[starts[k] :], max(sizes[k] - 1, 1), 0
        if diagonal:
            for g in range(genes):
                own[0, g], count = np.sqrt(squares[k, g] / freedom), 1
        else:
            for i in range(samples):
                for g in range(genes if y[i] == k else 0):
                    own[count, g] = (x[i, g] - means[k, g]) / np.sqrt(freedom)
                count += y[i] == k
            if count > genes:  # fewer rows make each draw cheaper
                triangle, count = _cholesky(own[:count]), genes
                for j in range(genes):
                    for g in range(genes):
                        own[j, g] = triangle[j, g]
        starts[k + 1] = starts[k] + count
    return means, factors[: starts[classes]], starts


@kernel
def _draw_for_each(stack: Stack, diagonal: bool, quantiles: np.ndarray, trees: int) -> list[Any]:
    return [_grow_on_normal_draws(*unstacked(stack, s), diagonal, quantiles, trees) for s in range(len(stack.seeds))]


@kernel
def _grow_on_normal_draws(
    x: np.ndarray,
    y: np.ndarray,
    classes: int,
    groups: np.ndarray,
    seed: int,
    diagonal: bool,
    quantiles: np.ndarray,
    trees: int,
) -> Nodes:
    (samples, genes), (means, factors, starts) = x.shape, _factors(x, y, classes, diagonal)
    stream, nodes, bench = new_stream(seed), new_nodes(trees, samples), new_bench(samples, genes, classes, samples)
    draws, labels, rows = np.empty((samples, genes)), np.empty(samples, np.int64), np.empty(samples, np.int64)
    blocks = (genes + WIDE - 1) // WIDE
    factor_lanes = aligned(blocks, len(factors) * WIDE // WIDTH, np.float32).reshape(blocks, -1, WIDE)
    noise_lanes = aligned(blocks, np.int64(WIDE // WIDTH), np.float32).reshape(-1, WIDE)
    for j in range(len(factors)):
        for g in range(genes):
            factor_lanes[g // WIDE, j, g % WIDE] = factors[j, g]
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
                    total = spread_wide(np.float32(0))
                    for j in range(count):
                        total = total + load_wide(factor_lanes, (block, np.uint64(first + j))) * normals[np.uint64(j)]
                    store(noise_lanes, (block,), total)
            for g in range(genes):
                draws[i, g] = means[k, g] + noise[g]
        place(bench, draws, labels)
        grow(nodes, tree, bench, rows, stream, np.int64(1), genes)
    return nodes
