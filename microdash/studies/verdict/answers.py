"""The verdict in plain sentences."""

from typing import Any

import pandas as pd

from microdash.core.metrics import INTERVAL_METHOD
from microdash.errors import listing
from microdash.studies.compare.standings import SIGNIFICANT

Tables = dict[str, pd.DataFrame]
_STILL_FALLING = 0.01


def headline(tables: Tables) -> str:
    summary, columns = tables["summary"].iloc[0], tables["columns"]
    if summary["p_value"] > SIGNIFICANT:
        return (
            f"No evidence that {summary['tested_classifier']} does better than chance (p = {summary['p_value']:.2g}). "
            f"The balanced error to report is {summary['balanced_error']:.1%}; guessing has "
            f"{summary['chance_error']:.0%}."
        )
    text = (
        f"Better than chance (p = {summary['p_value']:.2g}), with a balanced error of {summary['balanced_error']:.1%} "
        "to report."
    )
    if (flagged := columns[columns["flagged"]]).size:
        tie = "cannot be separated from" if flagged["nested"].any() else "goes with"
        text += f" But the class {tie} the batch ({listing(flagged['column'])})."
    if summary["restating_gene"]:
        text += f" One feature, {summary['restating_gene']}, gives the class away on its own."
    return text


def answers(tables: Tables, fixed_genes: bool) -> pd.DataFrame:
    summary = tables["summary"].iloc[0]
    rows = [
        ("chance", "Better than chance?", *_chance(summary, tables["permutations"])),
        ("error", "What error should I report?", *_error(summary)),
        ("batch", "Is it the batch?", *_batch(summary, tables["columns"], tables["batches"])),
        ("shortcut", "What would the shortcut have claimed?", _shortcut(tables["shortcut"], fixed_genes), False),
        ("learning", "Would more samples help?", _learning(tables["learning"], summary), False),
    ]
    return pd.DataFrame(rows, columns=["topic", "question", "answer", "warning"])


def _chance(summary: Any, null: pd.DataFrame) -> tuple[str, bool]:
    significant, as_good = summary["p_value"] <= SIGNIFICANT, round(summary["p_value"] * (1 + len(null))) - 1
    return (
        f"{'Yes' if significant else 'Not shown'}. {summary['tested_classifier']} has a balanced error of "
        f"{summary['tested_error']:.1%} on your labels, and {as_good or 'none'} of {len(null):,} shuffles of them did "
        f"as well (p = {summary['p_value']:.2g})."
    ), not significant


def _error(summary: Any) -> tuple[str, bool]:
    text = (
        f"A balanced error of {summary['balanced_error']:.1%}, with a 95% interval of {summary['interval_low']:.0%} to "
        f"{summary['interval_high']:.0%}. "
    )
    if summary["candidates"] > 1:
        text += (
            f"{summary['winner']} scored {summary['uncorrected_error']:.1%} (plain error {summary['error']:.1%}), but "
            f"it was the best of {summary['candidates']} tries, and some of that is luck. "
        )
    return f"{text}Method: {INTERVAL_METHOD}.", bool(summary["interval_high"] >= summary["chance_error"])


def _batch(summary: Any, columns: pd.DataFrame, batches: pd.DataFrame) -> tuple[str, bool]:
    sentences = []
    for row in columns[columns["batch"]].itertuples():
        if row.flagged and row.nested:
            sentences.append(
                f"Batch and class cannot be separated: each '{row.column}' holds one class only, so no analysis of "
                "these data can tell which of the two the classifier has learned."
            )
        elif row.flagged:
            sentences.append(
                f"It may be: '{row.column}' goes with the class (V = {row.association:.2f}, p = {row.p_value:.2g})."
            )
        else:
            sentences.append(f"There is no sign that '{row.column}' goes with the class (p = {row.p_value:.2g}).")
        if pd.notna(row.left_out_error):
            sentences.append(
                f"Tested on one '{row.column}' at a time, unseen, the balanced error is {row.left_out_error:.1%}."
            )
        if len(stuck := batches.loc[(batches["column"] == row.column) & ~batches["can_be_left_out"], "batch"].unique()):
            sentences.append(f"{listing(stuck)} cannot be left out: too little of a class would remain to learn from.")
    if not sentences:
        sentences.append(
            "Unknown: no column is marked as a batch. Mark one, such as hospital, plate or date, if you have it."
        )
    if summary["restating_gene"]:
        sentences.append(
            f"{summary['restating_gene']} alone separates the classes without overlap. If it merely restates the "
            "label, set it aside and run again."
        )
    return " ".join(sentences), bool(columns["flagged"].any() or summary["restating_gene"])


def _shortcut(shortcut: pd.DataFrame, fixed_genes: bool) -> str:
    if fixed_genes:
        return "The same: the genes came from your list. That holds only if the list was made without these samples."
    true, shuffled = shortcut.set_index("labels").loc[["true", "shuffled"]].itertuples()
    return (
        f"Choosing genes on all samples first would have claimed {true.shortcut_error:.1%}, where the honest figure is "
        f"{true.honest_error:.1%}. On shuffled labels, with nothing to find, it claims {shuffled.shortcut_error:.1%} "
        f"against {shuffled.honest_error:.1%}."
    )


def _learning(curve: pd.DataFrame, summary: Any) -> str:
    middle, last = curve.iloc[(len(curve) - 1) // 2], curve.iloc[-1]
    course = (
        f"from {middle['balanced_error']:.1%} with {middle['samples']:.0f} learning samples to "
        f"{last['balanced_error']:.1%} with {last['samples']:.0f}"
    )
    if summary["p_value"] > SIGNIFICANT:
        return f"There is no telling while the error cannot be told from chance. It goes {course}."
    if middle["balanced_error"] - last["balanced_error"] > _STILL_FALLING:
        return f"Probably: the balanced error is still falling, {course}."
    return f"They would narrow the interval, but the balanced error has levelled off: it goes {course}."
