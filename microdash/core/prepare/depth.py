"""Take out of each sample what comes from how deeply it was sequenced, or how much material it had."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from microdash.core.kernels.compiling import inner_kernel, kernel
from microdash.core.randomness import random_bits, uniform
from microdash.core.storable import Storable
from microdash.limits import MIN_CLASS_SIZE

_TOLERATED = 1.25  # up to this ratio of depths, scaling is enough
_FEWEST_REFERENCES = 50
_SEEDING_GENES = 4
_COUNTED_ONE_BY_ONE = 24


def totals_of(counts: np.ndarray) -> np.ndarray:
    totals = counts.sum(1)
    return counts.sum(1, where=~np.isnan(counts)) if np.isnan(totals).any() else totals


@dataclass(frozen=True)
class Depth(Storable):
    """The median of ratios of Anders and Huber, against a frozen typical sample, so that it applies to one new one."""

    kind = "depth"
    columns: np.ndarray  # of the reference genes, the most abundant first
    reference: np.ndarray  # their mean logs
    cap: float | None = None  # the size factor that deeper samples are thinned to

    @classmethod
    def of_logs(cls, logs: np.ndarray) -> Self:
        return cls(np.arange(logs.shape[1]), np.nanmean(logs, axis=0))

    @classmethod
    def of(cls, x: np.ndarray) -> Self:
        """The reference genes are those that every sample detects or, where such are few, the best detected."""
        undetected = (x <= 0).sum(0)
        columns, floor = np.flatnonzero(undetected == 0), 0.0
        if len(columns) < (fewest := min(_FEWEST_REFERENCES, -(-x.shape[1] // 2))):
            columns = np.lexsort((-np.nansum(x, axis=0), undetected))[:fewest]
            floor = x[:, columns].min(where=x[:, columns] > 0, initial=2) / 2
        logs = np.log(np.maximum(x[:, columns], floor))
        reference = logs.mean(0) if not np.isnan(logs.sum()) else np.nanmean(logs, axis=0)
        order = np.argsort(-reference, kind="stable")
        return cls(columns[order], reference[order])

    def levels(self, logs: np.ndarray) -> np.ndarray:
        """From the logs of the reference genes, which it overwrites."""
        logs -= self.reference
        return np.array([np.median(own) if len(own := row[~np.isnan(row)]) else np.nan for row in logs])

    def size_factors(self, x: np.ndarray) -> np.ndarray:
        own = np.ascontiguousarray(x[:, self.columns])
        # A sample that misses most reference genes has a median of nothing, and still a total.
        by_total = totals_of(own) / (~np.isnan(own) @ np.exp(self.reference) + 1e-300)
        with np.errstate(divide="ignore", invalid="ignore"):
            factors = np.exp(self.levels(np.log(own, out=own)))
        return np.where(factors > 0, factors, by_total)

    def capped(self, factors: np.ndarray) -> Self:
        """The shallow samples may be a small class, but a failed library or two must not set the depth of all."""
        shallow = np.sort(factors)[min(max(MIN_CLASS_SIZE - 1, len(factors) // 50), len(factors) // 4)]
        cap = max(shallow, np.quantile(factors, 0.1) / 5)
        return replace(self, cap=float(cap)) if factors.max() > cap > 0 else self

    def thin(self, counts: np.ndarray, factors: np.ndarray, genes: np.ndarray) -> np.ndarray:
        """In place, each read of a deep sample is kept or dropped by lot. Returns the size factors after that.

        The lots come from the sample's own counts, so it is thinned alike alone, in any file, and every time.
        """
        if self.cap is None:
            return factors
        own = np.nan_to_num(counts[:, self.columns[:_SEEDING_GENES]]).round().astype(np.uint64)
        seeds = own @ np.uint64(1_000_003) ** np.arange(1, own.shape[1] + 1, dtype=np.uint64)
        _thin(counts.T, self.cap / np.maximum(factors, self.cap), seeds, genes)
        return np.minimum(factors, self.cap)


def differs_by_class(log_factors: np.ndarray, y: np.ndarray) -> bool:
    """Whether a classifier could learn the depth. Scaling equalises means, but shallow counts stay noisier."""
    sizes = np.bincount(y)
    means, freedom = np.bincount(y, log_factors) / sizes, len(sizes) - 1
    if means.max() - means.min() <= math.log(_TOLERATED):
        return False
    between, within = sizes @ (means - log_factors.mean()) ** 2, ((log_factors - means[y]) ** 2).sum()
    # Wilson and Hilferty's 99th percentile of chi-square. It errs toward thinning when samples are few.
    chance = freedom * (1 - 2 / (9 * freedom) + 2.326 * math.sqrt(2 / (9 * freedom))) ** 3
    return bool(between * (len(y) - len(sizes)) >= chance * within)


@kernel
def _thin(by_gene: np.ndarray, chances: np.ndarray, seeds: np.ndarray, genes: np.ndarray) -> None:
    stream = np.empty(1, np.uint64)
    for g in range(len(by_gene)):
        stream[0] = genes[g]
        salt = random_bits(stream)
        for i in range(len(chances)):
            if chances[i] < 1 and by_gene[g, i] > 0:
                stream[0] = salt ^ seeds[i]
                stream[0] = random_bits(stream)
                by_gene[g, i] = _kept_reads(by_gene[g, i], chances[i], stream)


@inner_kernel
def _kept_reads(count: float, chance: float, stream: np.ndarray) -> Any:
    """A binomial draw: exact while few reads are kept or few are dropped, and beyond that a rounded normal."""
    reads, rarer = math.floor(count), min(chance, 1 - chance)
    fraction = (count - reads) * (uniform(stream) < chance)  # of an estimated count
    if reads * rarer > _COUNTED_ONE_BY_ONE:
        normal = math.sqrt(-2 * math.log(1 - uniform(stream))) * math.cos(2 * math.pi * uniform(stream))
        kept = np.rint(reads * chance + normal * math.sqrt(reads * chance * (1 - chance)))
        return min(max(kept, 0.0), reads) + fraction
    lot, mass, odds, drawn = uniform(stream), math.exp(reads * math.log1p(-rarer)), rarer / (1 - rarer), 0
    while lot > mass > 0 and drawn < reads:
        lot, mass, drawn = lot - mass, mass * odds * (reads - drawn) / (drawn + 1), drawn + 1
    return (drawn if chance <= 0.5 else reads - drawn) + fraction
