"""The verdict in plain sentences."""

from typing import Any

import numpy as np
import pandas as pd

from microdash.core.metrics import INTERVAL_METHOD
from microdash.errors import counted, in_words, listing
from microdash.studies.compare.standings import SIGNIFICANT
from microdash.studies.verdict.technical import MEASURES

Tables = dict[str, pd.DataFrame]
INSEPARABLE = "That cannot be said, since the class cannot be separated from the batch."
_WORTH_HAVING = 0.01  # of balanced error


def headline(tables: Tables) -> str:
    summary = tables["summary"].iloc[0]
    figure = f"{summary['balanced_error']:.1%}" + " within batches" * bool(summary["within_batches"])
    to_report = f"The balanced error to report is {figure}; guessing has {summary['chance_error']:.0%}."
    if summary["p_value"] > SIGNIFICANT:
        return (
            f"No evidence that {summary['tested_classifier']} does better than chance (p = {summary['p_value']:.2g}). "
            f"{to_report}"
        )
    text = f"Better than chance (p = {summary['p_value']:.2g}), and the balanced error to report is {figure}."
    if summary["within_batches"] and summary["tested_error"] > summary["chance_error"] - _WORTH_HAVING:
        text = (
            f"Within batches, the scores go with the class (p = {summary['p_value']:.2g}), but the calls follow the "
            f"batch. {to_report}"
        )
    return text + caveats(tables)


def caveats(tables: Tables) -> str:
    """What else may explain a difference, as sentences to add."""
    summary, columns, text = tables["summary"].iloc[0], tables["columns"], ""
    if (flagged := columns[columns["role"] == "suspect"]).size:
        tie = "cannot be separated from" if flagged["nested"].any() else "goes with"
        text += f" But the class {tie} a column that may be a batch ({listing(flagged['column'])})."
    if left := uncorrected(tables["technical"]):
        text += f" But the classes also differ in {in_words(left)}."
    if summary["restating_gene"]:
        text += f" One feature, {summary['restating_gene']}, gives the class away on its own."
    return text


def answers(tables: Tables, few_splits: int, splits: int, fixed_genes: bool, unchecked: list[str]) -> pd.DataFrame:
    summary = tables["summary"].iloc[0]
    rows = [
        ("chance", "Better than chance?", *_chance(summary, tables["permutations"], few_splits)),
        ("error", "What error should I report?", *_error(summary, splits)),
        ("batch", "Is it the batch?", *_batch(summary, tables["columns"], tables["batches"], unchecked)),
        ("technical", "Is it depth, or missing values?", *_technical(tables["technical"])),
        (
            "shortcut",
            "What would the shortcut have claimed?",
            _shortcut(tables["shortcut"], summary, fixed_genes),
            False,
        ),
        ("learning", "Would more samples help?", _learning(tables["learning"], tables["forecast"], summary), False),
    ]
    if pd.isna(summary["balanced_error"]):
        rows = [row if row[0] in ("batch", "technical") else (*row[:2], INSEPARABLE, True) for row in rows]
    return pd.DataFrame(rows, columns=["topic", "question", "answer", "warning"])


def _chance(summary: Any, null: pd.DataFrame, splits: int) -> tuple[str, bool]:
    significant, as_good = (
        summary["p_value"] <= SIGNIFICANT,
        round(np.nan_to_num(summary["p_value"]) * (1 + len(null))) - 1,
    )
    within = " within batches" * bool(summary["within_batches"])
    return (
        f"{'Yes' if significant else 'Not shown'}. {summary['tested_classifier']} has a balanced error of "
        f"{summary['tested_error']:.1%} on your labels, and {as_good or 'none'} of {len(null):,} shuffles of "
        f"them{within} did as well (p = {summary['p_value']:.2g}). That figure is rough, and not the one to report: "
        f"like each shuffle's, it comes from only {counted(splits, 'split')}."
    ), not significant


def _error(summary: Any, splits: int) -> tuple[str, bool]:
    text = (
        f"A balanced error of {summary['balanced_error']:.1%}, with a 95% interval of {summary['interval_low']:.0%} to "
        f"{summary['interval_high']:.0%}. "
    )
    if summary["candidates"] > 1:
        text += (
            f"{summary['winner']} scored {summary['uncorrected_error']:.1%} (plain error {summary['error']:.1%}) over "
            f"{counted(splits, 'split')}, but it was the best of {summary['candidates']} tries, and some of that is "
            "luck. "
        )
    return f"{text}Method: {INTERVAL_METHOD}.", bool(summary["interval_high"] >= summary["chance_error"])


def _batch(summary: Any, columns: pd.DataFrame, batches: pd.DataFrame, unchecked: list[str]) -> tuple[str, bool]:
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
            sentences.append(f"'{row.column}' is not shown to go with the class (p = {row.p_value:.2g}).")
        if pd.notna(row.left_out_error):
            sentences.append(
                f"Tested on one '{row.column}' at a time, unseen, the balanced error is {row.left_out_error:.1%}."
            )
        if len(stuck := batches.loc[(batches["column"] == row.column) & ~batches["can_be_left_out"], "batch"].unique()):
            sentences.append(f"{listing(stuck)} cannot be left out: too little of a class would remain to learn from.")
    if summary["within_batches"]:
        sentences.append("So the other answers here are taken within batches, where knowing the batch is no help.")
    for row in columns[columns["role"] == "suspect"].itertuples():
        sentences.append(
            f"'{row.column}' follows the class {'exactly' if row.nested else 'closely'} (V = {row.association:.2f}). "
            "If it says how or where the samples were handled, the classifier may have learned only that. If it is "
            "biology, all is well."
        )
    if unchecked:
        sentences.append(
            f"{listing(unchecked)} is marked as a batch, but does not sort these samples into groups to check."
        )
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


def _shortcut(shortcut: pd.DataFrame, summary: Any, fixed_genes: bool) -> str:
    if fixed_genes:
        return "The same: the genes came from your list. That holds only if the list was made without these samples."
    true, shuffled = shortcut.set_index("labels").loc[["true", "shuffled"]].itertuples()
    return (
        f"Choosing genes on all samples first would have claimed {true.shortcut_error:.1%} for "
        f"{summary['tested_classifier']}, which on the same splits honestly has {true.honest_error:.1%}."
        f" On shuffled labels, with nothing to find, it claims {shuffled.shortcut_error:.1%} "
        f"against {shuffled.honest_error:.1%}."
    )


def uncorrected(technical: pd.DataFrame) -> list[str]:
    return [MEASURES[name] for name in technical.query("differs and not corrected")["measure"].unique()]


def _technical(technical: pd.DataFrame) -> tuple[str, bool]:
    sentences = []
    for measure, rows in technical[technical["differs"]].groupby("measure", sort=False):
        low, high = (rows.loc[place] for place in (rows["median"].idxmin(), rows["median"].idxmax()))
        shown = ".1%" if measure == "missing" else ",.0f" if abs(high["median"]) >= 100 else ".3g"
        outcome = (
            "Preparation evens that out." if low["corrected"] else "A classifier can learn that in place of biology."
        )
        sentences.append(
            f"The classes differ in {MEASURES[str(measure)]} (p = {low['p_value']:.2g}): its median is "
            f"{low['median']:{shown}} in {low['class']} and {high['median']:{shown}} in {high['class']}. {outcome}"
        )
    clean = "Neither depth, genes detected nor the share missing differs between the classes enough to matter."
    return " ".join(sentences) or clean, bool(uncorrected(technical))


def _learning(curve: pd.DataFrame, forecast: pd.DataFrame, summary: Any) -> str:
    last, ahead = curve.iloc[-1], forecast.iloc[-1]
    text = (
        f"With twice the samples ({ahead['samples']:,.0f}), expect a balanced error of about "
        f"{ahead['balanced_error']:.0%} from {summary['tested_classifier']} (95% interval {ahead['interval_low']:.0%} "
        f"to {ahead['interval_high']:.0%}). It has {last['balanced_error']:.1%} when it learns from "
        f"{last['samples']:,.0f}. "
    )
    if summary["p_value"] > SIGNIFICANT:
        return f"{text}That cannot yet be told from chance, and a signal too weak to show may still be there."
    if summary["gain_high"] < _WORTH_HAVING:
        return f"{text}More samples would narrow the interval, and hardly lower the error."
    return (
        f"{text}Doubling would lower it by {100 * summary['gain_low']:.0f} to {100 * summary['gain_high']:.0f} points."
    )
