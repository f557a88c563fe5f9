"""Files in, Dataset out."""

from microdash.io.options import ReadOptions, Source
from microdash.io.reader import read, read_sources

__all__ = ["ReadOptions", "Source", "read", "read_sources"]
