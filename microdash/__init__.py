"""Classify samples from gene expression when samples are few."""

# ruff: noqa: F403, F405
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from microdash.api import *
    from microdash.gene_selector import GeneSelector

__version__ = "0.2.0"
__all__ = [
    "Dataset",
    "GeneSelector",
    "InputError",
    "Model",
    "Recipe",
    "Result",
    "analyse",
    "classifier",
    "compare",
    "estimate",
    "example",
    "load_model",
    "load_result",
    "predict",
    "quality",
    "rank_genes",
    "read",
    "search",
    "signature",
    "simulate",
    "train",
    "validate",
    "verdict",
]


def __getattr__(name: str) -> Any:
    # The numerical libraries load on first use, so that `microdash --help` answers at once.
    if name in __all__:
        return getattr(import_module("microdash.gene_selector" if name == "GeneSelector" else "microdash.api"), name)
    raise AttributeError(f"module 'microdash' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
