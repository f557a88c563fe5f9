"""Samples that cannot be prepared."""

from collections.abc import Sequence

import numpy as np

from microdash.errors import InputError, listing


def refuse(faulty: np.ndarray, ids: Sequence[str], fault: str, remedy: str = "Exclude them.") -> None:
    if faulty.any():
        names = (ids[i] if ids else i + 1 for i in np.flatnonzero(faulty).tolist())
        raise InputError(f"The samples {listing(names)} {fault}. {remedy}")
