"""AnnData files: X, raw or a layer, with obs and var as annotation."""

import io
from typing import Any

import numpy as np
import pandas as pd

from microdash import limits
from microdash.errors import InputError, listing
from microdash.io.joining.matrix import Matrix, as_text
from microdash.io.text.decoding import check_size

SIGNATURE = b"\x89HDF"


def read(content: bytes, chosen: str | None) -> Matrix:
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError:
        raise InputError("Reading h5ad files needs anndata. Install microdash with its extra 'h5ad'.") from None
    try:
        with h5py.File(io.BytesIO(content)) as file:
            places = {"X": ("X", "var"), "raw": ("raw/X", "raw/var")}
            places |= {name: (f"layers/{name}", "var") for name in file.get("layers", ()) if name not in places}
            layers = [name for name, (values, _) in places.items() if values in file and _is_matrix(file[values])]
            if (layer := chosen or layers[0]) not in layers:
                raise InputError(f"It has no layer '{layer}'. Choose from {listing(layers)}.")
            parts = [file[name] for name in (places[layer][0], "obs", places[layer][1])]
            limits.check_shape(*map(int, parts[0].attrs["shape"] if "shape" in parts[0].attrs else parts[0].shape))
            check_size(sum(map(_unpacked_size, parts)))
            stored, samples, genes = map(read_elem, parts)
        if hasattr(stored, "toarray"):
            stored.check_format()  # indices out of range would write past the array
            stored = stored.toarray()
        matrix = Matrix("h5ad", np.ascontiguousarray(stored, dtype=float), _text(samples), _text(genes), None)
        if matrix.values.shape != (len(samples), len(genes)):
            raise InputError("Its matrix does not have a row for each of obs and a column for each of var.")
    except InputError:
        raise
    except Exception:  # h5py and anndata raise all kinds for a damaged file
        raise InputError(
            "It cannot be read as an h5ad file with a matrix X. It may be cut off, or written by anndata before 0.7."
        ) from None
    if others := [name for name in layers if name != layer]:
        matrix.notes.append(f"Read '{layer}'. To read another of its matrices, set the layer: {listing(others)}.")
    return matrix


def _is_matrix(element: Any) -> bool:
    return len(element.attrs.get("shape", getattr(element, "shape", None) or ())) == 2


def _unpacked_size(element: Any) -> int:
    return element.nbytes if hasattr(element, "nbytes") else sum(map(_unpacked_size, element.values()))


def _text(annotation: pd.DataFrame) -> pd.DataFrame:
    return as_text(annotation).set_axis(pd.Index(map(str, annotation.index), dtype=object))
