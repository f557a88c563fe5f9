"""Tell the samples and patients that trained a model from new ones, without keeping their ids or values."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from microdash.core.copies import equal_by_chance
from microdash.core.kernels.compiling import kernel
from microdash.core.pipeline import Values
from microdash.core.randomness import new_stream, uniform
from microdash.core.storable import Storable
from microdash.labels import folded

_BITS, _GENES = 256, 2000
_FEWEST_BITS_APART = 32  # between neighbours, for a closer sample to be no accident
_ALIKE = 0.25  # the mean correlation at which samples with the same ids are the same samples
_RUNNING_NUMBER = re.compile(r"[^\W\d_]{0,9}[\W_]?\d{1,3}")  # 7, s12, Sample_3: any lab may use these


def _digests(contents: Iterable[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(hashlib.sha256(content).digest()[:8] for content in contents), np.int64)


def _of_values(raw: np.ndarray) -> np.ndarray:
    return _digests(np.fmax(row, -np.inf).astype(np.float32).tobytes() for row in raw)


def _of_names(names: Iterable[str]) -> np.ndarray:
    return _digests(folded(name).encode() for name in names)


@kernel
def _directions(genes: int) -> np.ndarray:
    """Random, and the same in every release."""
    stream, directions = new_stream(np.int64(0)), np.empty((genes, _BITS))
    for gene in range(genes):
        for bit in range(_BITS):
            directions[gene, bit] = uniform(stream) - 0.5
    return directions


def _sides(values: Values, means: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far the samples, and the classes' means, lie along each direction."""
    columns = np.arange(0, values.shape[1], -(-values.shape[1] // _GENES))
    directions = _directions(len(columns)) * np.sqrt(weights[columns, None])
    return values.take(columns) @ directions, means[:, columns] @ directions


def _bits_apart(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The share of bits that differ is the angle between two samples, over 180 degrees."""
    signs = [2 * bits.astype(np.float32) - 1 for bits in (first, second)]
    return (_BITS - signs[0] @ signs[1].T) / 2


@dataclass(frozen=True)
class Roster(Storable):
    """Hashes, and for each sample a sketch: on which side of its class's mean it lies, along random directions."""

    kind = "roster"
    fingerprints: np.ndarray  # of the values as read; none if other samples could have the same
    ids: np.ndarray
    sketches: np.ndarray  # in the order of `ids`
    within_bits: float  # a sample that comes this close is a training sample; below 0 if genes are too few to tell
    patient_column: str | None
    patients: np.ndarray

    @classmethod
    def of(
        cls,
        raw: np.ndarray,
        values: Values,
        y: np.ndarray,
        groups: np.ndarray,
        centres: tuple[np.ndarray, np.ndarray],
        ids: Sequence[str],
        patients: tuple[str | None, Iterable[str]],
    ) -> Self:
        """`centres` are the classes' means and the genes' weights; `patients` a column's name and its cells."""
        own, of_means = _sides(values, *centres)
        sketches = own > of_means[y]
        to_nearest = np.where(groups[:, None] == groups, _BITS / 2, _bits_apart(sketches, sketches)).min(1)
        usual, hashed = float(np.median(to_nearest)), _of_names(ids)
        order = np.argsort(hashed)  # so that the order of the file tells nothing
        return cls(
            np.sort(_of_values(raw[:0] if equal_by_chance(raw) else raw)),
            hashed[order],
            np.packbits(sketches[order], axis=1),
            # Half as far as neighbours usually lie; and less where that is near, since fewer directions then matter.
            usual * (1.15 * usual / _BITS) if usual >= _FEWEST_BITS_APART else -1,
            patients[0],
            np.unique(_of_names(filter(None, patients[1]))),
        )

    def recognises(
        self, raw: np.ndarray, values: Values, centres: tuple[np.ndarray, np.ndarray], ids: Sequence[str]
    ) -> np.ndarray:
        """A mask of the samples that trained the model."""
        found = np.isin(_of_values(raw), self.fingerprints)
        if not len(self.ids):
            return found
        (own, of_means), sketches = _sides(values, *centres), np.unpackbits(self.sketches, axis=1)
        hashed = _of_names(ids)
        places = np.searchsorted(self.ids, hashed).clip(max=len(self.ids) - 1)
        same_id, nearest_class = self.ids[places] == hashed, ((own[:, None] - of_means) ** 2).sum(2).argmin(1)
        for mean in of_means:
            found |= _bits_apart(own > mean, sketches).min(1) <= self.within_bits
        # Running numbers are shared by chance, unless the samples behind them are alike too.
        likeness = np.cos(np.pi * ((own > of_means[nearest_class]) != sketches[places]).mean(1))
        is_distinctive = np.array([not _RUNNING_NUMBER.fullmatch(id) for id in ids])
        by_chance = 3 / np.sqrt(max(same_id.sum(), 1) * min(values.shape[1], _BITS))
        are_alike = same_id.any() and likeness[same_id].mean() > np.clip(by_chance, _ALIKE, 0.9)
        return found | (same_id & (is_distinctive | are_alike))

    def knows_patients(self, names: Sequence[str]) -> np.ndarray:
        return np.isin(_of_names(names), self.patients)
