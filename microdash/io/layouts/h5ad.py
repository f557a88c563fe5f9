"""AnnData files: the matrix X, with obs and var as annotation."""

import io
from typing import Any

import numpy as np
import pandas as pd

from microdash import limits
from microdash.errors import InputError, listing
from microdash.io.joining.matrix import Matrix, as_text
from microdash.io.text.decoding import check_size

SIGNATURE = b"\x89HDF"


def read(content: bytes) -> Matrix:
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError:
        raise InputError("Reading h5ad files needs anndata. Install microdash with its extra 'h5ad'.") from None
    try:
        with h5py.File(io.BytesIO(content)) as file:
            parts = [file[name] for name in ("X", "obs", "var")]
            limits.check_shape(*map(int, parts[0].attrs["shape"] if "shape" in parts[0].attrs else parts[0].shape))
            check_size(sum(map(_unpacked_size, parts)))
            stored, samples, genes = map(read_elem, parts)
            layers = list(file.get("layers", ()))
        if hasattr(stored, "toarray"):
            stored.check_format()  # indices out of range would write past the array
            stored = stored.toarray()
        matrix = Matrix("h5ad", np.ascontiguousarray(stored, dtype=float), _text(samples), _text(genes), None)
        if matrix.values.shape != (len(samples), len(genes)):
            raise InputError("Its matrix X does not have a row for each of obs and a column for each of var.")
    except InputError:
        raise
    except Exception:  # h5py and anndata raise all kinds for a damaged file
        raise InputError(
            "It cannot be read as an h5ad file with a matrix X. It may be cut off, or written by anndata before 0.7."
        ) from None
    if layers:
        matrix.notes.append(f"Read the matrix X, not the layers {listing(layers)}.")
    return matrix


def _unpacked_size(element: Any) -> int:
    return element.nbytes if hasattr(element, "nbytes") else sum(map(_unpacked_size, element.values()))


def _text(annotation: pd.DataFrame) -> pd.DataFrame:
    return as_text(annotation).set_axis(pd.Index(map(str, annotation.index), dtype=object))
