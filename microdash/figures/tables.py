"""Tables for showing: their headers and number formats, their columns as arrays, and safe CSV."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

# These formats mean the same to Python and to the browser's d3.
PERCENT, COUNT, NUMBER = ".1%", ",.0f", ".3g"

_HEADERS = {
    "method": "Classifier",
    "method_1": "Classifier",
    "method_2": "Against",
    "title": "Method",
    "mean_error": "Error",
    "error_rate": "Error",
    "p_against_winner": "p against the best",
    "p_value": "p",
    "bss_wss": "BSS/WSS",
    "share_chosen": "Chosen in splits",
    "share_weak": "Weak calls",
    "auc": "AUC",
    "auc_low": "AUC from",
    "auc_high": "AUC to",
    "brier": "Brier score",
    "fdr": "FDR",
    "log_fold_change": "Fold, log2",
    "stand_ins": "Genes that stand in for it",
    "rms": "RMS",
    "vc_dimension": "VC dimension",
    "deviation_bound": "SD at most",
    "association": "Cramér's V",
    "left_out_error": "Error, batch left out",
    "chance_error": "Guessing",
    "together": "Kept together",
    **{f"rank_{i}": f"Rank {i} alone" for i in (1, 2, 3)},
}
_SHARES = (
    "error",
    "share",
    "recall",
    "vote",
    "interval",
    "change",
    "difference",
    "deviation_bound",
    "probability",
    "sensitivity",
    "specificity",
    "predictive",
    "precision",
)


def wide(table: pd.DataFrame, values: str, **keys: Iterable[object]) -> np.ndarray:
    """A tidy table's column as an array with an axis for each key, in the order given; NaN where it has no row."""
    axes = [pd.Index(list(own)) for own in keys.values()]
    places = np.array([axis.get_indexer(table[name]) for axis, name in zip(axes, keys, strict=True)])
    array, wanted = np.full([len(axis) for axis in axes], np.nan), (places >= 0).all(0)
    array[tuple(places[:, wanted])] = table[values].to_numpy()[wanted]
    return array


def with_interval(rows: pd.DataFrame, name: str, form: str, stem: str = "") -> list[str]:
    """A column as text, with its limits `stem`_low and `stem`_high."""
    ends = rows[[name, f"{stem or name}_low", f"{stem or name}_high"]].to_numpy()
    return ["" if np.isnan(value) else f"{value:{form}} ({low:{form}} to {high:{form}})" for value, low, high in ends]


def header(column: str) -> str:
    """A name with a colon in it comes from the user's file."""
    if ":" in column:
        return column.removeprefix(":")
    return _HEADERS.get(column) or column.replace("_", " ").capitalize()


def number_format(column: pd.Series) -> str | None:
    if column.dtype.kind in "iu":
        return COUNT
    if column.dtype.kind != "f":
        return None
    return (
        PERCENT
        if column.name != "log_fold_change" and any(word in str(column.name).lower() for word in _SHARES)
        else NUMBER
    )


def _number(value: float, spec: str) -> str:
    return format(value, COUNT if spec == NUMBER and 999 < abs(value) < 1e12 else spec)


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    def cells(column: pd.Series) -> list[str]:
        if column.dtype.kind == "b":
            return ["yes" if value else "" for value in column]
        spec = number_format(column)
        return ["" if pd.isna(value) else _number(value, spec) if spec else str(value) for value in column]

    text = pd.DataFrame({position: cells(column) for position, (_, column) in enumerate(frame.items())})
    return text.set_axis([header(str(name)) for name in frame], axis="columns")


def _defused(text: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{text}" if isinstance(text, str) and text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_csv(frame: pd.DataFrame) -> bytes:
    safe = frame.assign(**{name: column.map(_defused) for name, column in frame.items() if column.dtype.kind == "O"})
    safe.columns = [_defused(str(name).removeprefix(":")) for name in frame]
    return safe.to_csv(index=False).encode("utf-8-sig")  # the mark tells Excel that this is UTF-8
