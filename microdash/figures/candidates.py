"""Which of a comparison's candidates a figure shows."""

import pandas as pd

from microdash.figures.blocks import Choose, Focus, chosen
from microdash.figures.theme import colour
from microdash.studies.framework.result import Result

_MOST_LINES = 12


def winner(result: Result) -> str:
    summary = result["summary"]
    return summary.loc[summary["winner"], "method"].iloc[0]


def has_listed_genes(candidates: pd.DataFrame) -> bool:
    return bool((candidates["selection"] == "list").all())


def method_choice(result: Result, focus: Focus, default: str | None = None) -> Choose:
    return chosen(focus, "method", "Classifier", result["summary"]["method"].tolist(), default or winner(result))


def leading_methods(result: Result) -> list[tuple[str, str]]:
    """Titles and colours of the methods that get a line each: the best, when a sweep has too many."""
    best = result["summary"].sort_values(["balanced_error", "mean_error"]).head(_MOST_LINES).sort_index()
    return [(title, colour(place)) for place, title in enumerate(best["method"])]
