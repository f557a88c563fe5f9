"""The summary's six answers in plain sentences, each as soon as the results that it rests on are in."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from microdash.errors import counted, in_words, listing
from microdash.studies.compare.standings import SIGNIFICANT
from microdash.studies.framework.result import Result
from microdash.studies.signature.answers import finds_signal
from microdash.studies.verdict.answers import INSEPARABLE, caveats, uncorrected

Signal = Literal["inseparable", "none", "doubtful", "technical", "real"]
QUESTIONS = {
    "quality": "Are the data sound?",
    "difference": "Is there a real difference?",
    "error": "How well can a new sample be called?",
    "panel": "Which few genes do it?",
    "samples": "Which samples deserve a second look?",
    "next": "What next?",
}
_WORTH_HAVING = 0.03  # of balanced error, for twice the samples
_TOO_VAGUE = 0.2  # the width of the error's interval
_LONGEST_SYMBOL = 12


class Answer(NamedTuple):
    topic: str
    question: str
    answer: str
    warning: bool


class Findings:
    def __init__(self, parts: Mapping[str, Result], no_panel: str = "") -> None:
        """`parts` are the results so far. `no_panel` says why no signature will come."""
        self.parts, self.no_panel = parts, no_panel
        self.are_whole = "verdict" in parts and "compare" in parts and ("signature" in parts or bool(no_panel))

    def answers(self) -> list[Answer]:
        ready = {"quality": "quality" in self.parts, "error": "compare" in self.parts}
        ready["samples"] = ready["quality"] and ready["error"]
        return [
            Answer(topic, question, *getattr(self, f"_about_{topic}")())
            for topic, question in QUESTIONS.items()
            if ready.get(topic, self.are_whole)
        ]

    @cached_property
    def _best(self) -> pd.Series:
        return self.parts["compare"]["summary"].query("winner").iloc[0]

    @cached_property
    def _verdict(self) -> pd.Series:
        return self.parts["verdict"]["summary"].iloc[0]

    @property
    def _error(self) -> str:
        error, low, high = self._best[["reported_error", "reported_low", "reported_high"]]
        return f"{error:.1%} (95% interval {low:.0%} to {high:.0%})"

    @property
    def beats_guessing(self) -> bool:
        return bool(self._best["reported_high"] < self._best["chance_error"])

    @property
    def _panel_works(self) -> bool:
        return "roc" in self.parts.get("signature", {}) and finds_signal(self.parts["signature"].tables)

    @cached_property
    def signal(self) -> Signal:
        """Three tests give noise three chances, so two must agree."""
        if np.isnan(self._verdict["p_value"]):
            return "inseparable"
        passed = sum([bool(self._verdict["p_value"] <= SIGNIFICANT), self.beats_guessing, self._panel_works])
        if passed < 2:
            return "doubtful" if passed else "none"
        return "technical" if self._technical else "real"

    @property
    def _technical(self) -> str:
        """The ways in which the classes were measured differently, and that preparation cannot even out."""
        return in_words(uncorrected(self.parts["verdict"]["technical"]))

    @property
    def offers_panel(self) -> bool:
        return self.signal == "real" and self._panel_works

    @property
    def _panel(self) -> list[str]:
        return self.parts["signature"]["panel"]["gene"].unique().tolist() if self.offers_panel else []

    def figures(self) -> dict[str, Any]:
        verdict = self._verdict[
            ["p_value", "winner", "balanced_error", "interval_low", "interval_high", "chance_error"]
        ]
        auc = self.parts["signature"]["summary"]["auc"].iloc[0] if self.offers_panel else np.nan
        return {"signal": self.signal, **verdict.to_dict(), "panel_genes": len(self._panel), "panel_auc": auc}

    def headline(self) -> str:
        if self.signal != "real":
            return {
                "inseparable": "The class cannot be separated from the batch, so these data cannot show a difference.",
                "none": "No difference between the classes is shown, so there is no classifier or panel to offer.",
                "technical": f"The classes differ in {self._technical}, which may be all that tells them apart.",
                "doubtful": "The evidence is too weak to claim a difference between the classes, or to offer a panel.",
            }[self.signal]
        text = f"The classes differ, and a new sample can be called with a balanced error of {self._error}."
        if not self.beats_guessing:
            text = "The classes differ, but too little to call a new sample reliably."
        text += f" A panel of {counted(len(self._panel), 'gene')} is offered." * self.offers_panel
        return text + caveats(self.parts["verdict"].tables)

    def _about_quality(self) -> tuple[str, bool]:
        quality = self.parts["quality"]
        return quality.answer, bool(quality["samples"]["outlier"].any())

    def _about_difference(self) -> tuple[str, bool]:
        verdict, own = self.parts["verdict"], self._verdict
        if self.signal == "inseparable":
            return verdict.answer, True
        within = " within batches" * bool(own["within_batches"])
        test = f"against shuffled labels{within}, {own['tested_classifier']} has p = {own['p_value']:.2g}"
        if self.signal == "real" and own["p_value"] <= SIGNIFICANT:
            text = f"Yes: {test}."
        elif self.signal == "real":
            text = f"Probably, in a few genes: the best classifier and a small panel both beat guessing, though {test}."
        elif self.signal == "technical":
            text = f"It may be technical. The classes can be told apart, but they differ in {self._technical}."
        elif self.signal == "none":
            text = f"None is shown: {test}, and no classifier or panel beats guessing."
        else:
            text = (
                f"It is doubtful: {test}. Of that test, the best classifier and a small panel, only one beats chance."
            )
        batches = verdict["columns"].query("batch")["column"]
        if within:
            text += (
                f" The classes lie unevenly in the batches ({listing(batches, 3)}), and every figure allows for that."
            )
        elif len(batches):
            text += f" The batches ({listing(batches, 3)}) do not go with the class."
        elif self.signal == "real":
            text += " No column is marked as a batch, so a batch is not ruled out."
        doubts = caveats(verdict.tables) * (self.signal == "real")
        return text + doubts, self.signal != "real" or bool(doubts)

    def _about_error(self) -> tuple[str, bool]:
        best, count = self._best, len(self.parts["compare"]["summary"])
        if np.isnan(best["reported_error"]):
            return INSEPARABLE, True
        figure = self._error
        if not self.beats_guessing:
            return (
                f"No classifier is shown to beat guessing, which has a balanced error of {best['chance_error']:.0%}. "
                f"The best of {count} has {figure}, allowing for that choice."
            ), True
        if self.are_whole and self.signal != "real":
            doubt = f"it may go by {self._technical}" if self.signal == "technical" else "no other test bears that out"
            return f"The best of {count} classifiers has a balanced error of {figure}, but {doubt}.", True
        return (
            f"Expect a balanced error of {figure}, where guessing has {best['chance_error']:.0%}. {best['method']} did "
            f"best of {count} classifiers, and the figure allows for that choice."
        ), False

    def _about_panel(self) -> tuple[str, bool]:
        if self.signal == "technical":
            return f"No panel is offered, since its genes may only mirror {self._technical}.", False
        if self.signal != "real":
            return (
                INSEPARABLE if self.signal == "inseparable" else "No panel is offered: noise alone would give one too.",
                False,
            )
        if not self.offers_panel:
            return f"No panel is offered. {self.no_panel or 'None is shown to beat guessing on new samples.'}", False
        genes = self.parts["signature"]["panel"].drop_duplicates("gene")[["gene", "description"]].to_numpy()
        named = [f"{about} ({gene})" if 0 < len(about) <= _LONGEST_SYMBOL else gene for gene, about in genes]
        return f"{self.parts['signature'].answer} Its genes: {in_words(named, most=4)}.", False

    def _about_samples(self) -> tuple[str, bool]:
        hardest, poor = self.parts["compare"]["hardest"], self.parts["quality"]["samples"].query("outlier")["sample"]
        sentences = [f"Poorly measured: {listing(poor, 5)}."] * bool(len(poor))
        if not self.beats_guessing or (self.are_whole and self.signal != "real"):
            unknown = "Without a classifier that works, a missed sample means nothing."
            return " ".join([*sentences, unknown]), bool(sentences)
        suspects = hardest.query("possibly_mislabelled")
        for sample, own, other in suspects[["sample", "class", "mistaken_for"]].to_numpy()[:2]:
            sentences.append(f"Sample '{sample}' is labelled {own} and looks like {other}: check its label.")
        more = suspects["sample"][2:]
        sentences += [f"Check {listing(more, 4)} too."] * bool(len(more))
        is_serious = bool(sentences)
        missed = hardest.query("error_rate > 0.5 and not possibly_mislabelled")["sample"]
        if len(missed := missed[~missed.isin(poor)]):
            sentences.append(f"Usually called wrongly, as happens where classes overlap: {listing(missed, 4)}.")
        return " ".join(sentences) or "None: every sample is usually called correctly.", is_serious

    def _about_next(self) -> tuple[str, bool]:
        if self.signal == "inseparable":
            return (
                "Measure the classes together, in the same batches. More samples of this design will not help.",
                False,
            )
        if self.signal == "technical":
            return (
                "Give raw read counts, whose depth can be evened out, or exclude the poor samples. If you know the "
                "difference to be biology, Signature finds a panel."
            ), False
        if self.signal != "real":
            return (
                "More samples, if you have other reasons to expect a difference: a weak one can hide at this size. "
                "There is nothing yet to validate in another cohort."
            ), False
        curve = self.parts["verdict"]["forecast"]
        ahead = curve.iloc[-1]
        now = np.interp(ahead["samples"] / 2, curve["samples"], curve["balanced_error"])
        forecast = (
            f"With {ahead['samples']:,.0f} samples, the error of {self._verdict['tested_classifier']} would go from "
            f"{now:.0%} to about {ahead['balanced_error']:.0%} ({ahead['interval_low']:.0%} to "
            f"{ahead['interval_high']:.0%})."
        )
        if now - ahead["balanced_error"] >= _WORTH_HAVING or not self.beats_guessing:
            return f"More samples first, and then another cohort. {forecast}", False
        if self._best["reported_high"] - self._best["reported_low"] > _TOO_VAGUE:
            return f"More samples first, since so few leave the error vague; then another cohort. {forecast}", False
        return (
            "Another cohort: a result counts once it has held elsewhere, and more samples would gain little. "
            f"{forecast}",
            False,
        )
