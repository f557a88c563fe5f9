"""Seeds for replicates, and random numbers inside kernels."""

import zlib
from typing import Any

import numpy as np

from microdash.core.kernels.compiling import kernel


def _sequence(seed: int, purpose: str) -> np.random.SeedSequence:
    return np.random.SeedSequence([seed, zlib.crc32(purpose.encode())])


def seeds(seed: int, purpose: str, count: int) -> list[int]:
    """One seed for each replicate. They depend on nothing else in the study, nor on how its work is shared out."""
    return _sequence(seed, purpose).generate_state(count).tolist()


def generator(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng(_sequence(seed, purpose))


@kernel
def new_stream(seed: int) -> np.ndarray:
    """The state of a SplitMix64 generator, which costs nothing to start."""
    return np.full(1, seed, np.uint64)


@kernel
def random_bits(stream: np.ndarray) -> Any:
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel
def uniform(stream: np.ndarray) -> Any:
    return np.int64(random_bits(stream) >> np.uint64(11)) * 2.0**-53


@kernel
def below(stream: np.ndarray, limit: int) -> Any:
    return np.int64(random_bits(stream) >> np.uint64(33)) * limit >> 31


@kernel
def shuffle(stream: np.ndarray, items: np.ndarray) -> None:
    for last in range(len(items) - 1, 0, -1):
        other = below(stream, last + 1)
        items[last], items[other] = items[other], items[last]
