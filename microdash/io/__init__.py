"""Files in, Dataset out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from microdash.io.options import ReadOptions, Source

if TYPE_CHECKING:
    from microdash.io.reader import read, read_sources

__all__ = ["ReadOptions", "Source", "read", "read_sources"]


def __getattr__(name: str) -> Any:
    # Flags and controls are built from the options, which must not wait for pandas and polars to load.
    if name in __all__:
        return getattr(import_module("microdash.io.reader"), name)
    raise AttributeError(f"module 'microdash.io' has no attribute '{name}'")
