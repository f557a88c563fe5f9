"""A signature: how good it is, its genes, and its rule."""

import pandas as pd

from microdash.figures import curves, theme
from microdash.figures.blocks import Block, Focus, Plot, Table, Text, View
from microdash.figures.tables import with_interval
from microdash.figures.theme import ACCENT, WARNING, dots, figure, line, named, percent, titled
from microdash.studies.framework.result import Result

_INPUTS = {"genes": "Genes", "clinical": "Clinical", "both": "Both"}
_MOST_BARS = 40


def _rates(rows: pd.DataFrame) -> dict[str, object]:
    rates = {name: with_interval(rows, name, ".0%") for name in ("sensitivity", "specificity")}
    return rates | dict(rows[["positive_predictive_value", "negative_predictive_value"]].items())


def _performance(result: Result, focus: Focus) -> list[Block]:
    if "roc" not in result:
        return [Text("This panel was not tested." + " Set Splits to 50, and run again." * (not result.spec["splits"]))]
    summary, positive, own = result["summary"], result.data["positive"], result["summary"].iloc[0]
    two = len(result.data["classes"]) == 2
    rocs = {_INPUTS[str(name)]: rows for name, rows in result["roc"].groupby("inputs", sort=False)}
    cut_off = dots([1 - own["specificity"]], [own["sensitivity"]], "At the cut-off", WARNING, ["At the cut-off"], 10)
    bins, precision = result["calibration"], result["precision"]
    recalls = line(precision["recall"], precision["precision"], "", ACCENT, mode="lines", showlegend=False)
    by_chance = line([0, 1], [own["prevalence"]] * 2, "", theme.MUTED, "dot", mode="lines", showlegend=False)
    table = {"inputs": summary["inputs"].map(_INPUTS), "auc": with_interval(summary, "auc", ".3f")}
    table |= dict(summary[["balanced_error", "brier"]].items()) | (_rates(summary) if two else {})
    about = (
        f"On samples that the choice of genes, size and cut-off did not see, with 95% intervals. Predictive values are "
        f"for a prevalence of {own['prevalence']:.1%} {positive}. Every sample counts as called, however weakly."
    )
    blocks: list[Block] = [
        Plot(
            "roc",
            f"ROC for {positive}",
            curves.roc(rocs, [cut_off]),
            "Test samples of all splits, with a 95% band for the genes.",
            True,
        ),
        Plot(
            "calibration",
            "Do the probabilities come true?",
            curves.calibration(bins, positive if two else "a class"),
            curves.ABOUT_CALIBRATION,
            True,
        ),
        Table("summary", "Performance", pd.DataFrame(table), about),
    ]
    if not two:
        by_class = pd.DataFrame({"class": result["classes"]["class"], **_rates(result["classes"])})
        blocks.append(Table("classes", "Each class against the rest", by_class))
    about = f"As the cut-off falls, at a prevalence of {own['prevalence']:.1%}, which is the dotted line of guessing."
    plot = curves.square([by_chance, recalls], f"Recall: the share of {positive} found", "Precision", diagonal=False)
    return [*blocks, Plot("precision", "Precision and recall", plot, about)]


def _panel(result: Result, focus: Focus) -> list[Block]:
    panel, blocks = result["panel"], []
    markers = panel[panel["role"] != "reference"].drop_duplicates(["gene", "role"])
    if "sizes" in result:
        sizes, chosen = result["sizes"], result["choices"]["genes"]
        curve = line(sizes["genes"], sizes["auc"], "", ACCENT, hoverinfo="x+y")
        axes = {
            "xaxis": titled("Most genes", type="log", tickvals=[1, 2, 5, 10, 20, 50, 100, 200, 500]),
            "yaxis": titled("AUC"),
        }
        methods = ", ".join(
            f"{name.lower()} {share:.0%}"
            for name, share in result["choices"]["method"].value_counts(normalize=True).items()
        )
        about = (
            f"On test samples. The learning sets chose {chosen.min()} to {chosen.max()} genes, with a median of "
            f"{chosen.median():g}, by {methods}. The highest point is partly luck."
        )
        blocks.append(Plot("sizes", "AUC against the size of the panel", figure([curve], 320, **axes), about, True))
        shown = markers.head(_MOST_BARS)
        bars = theme.bars(shown["share_chosen"].to_numpy(), "", ACCENT, hoverinfo="x")
        axes = {
            "xaxis": percent("Learning sets that chose it", range=[0, 1.02]),
            "yaxis": named(shown["gene"], 22, reverse=True),
        }
        about = "A gene that is seldom chosen is no worse for that if others can stand in for it."
        blocks.append(
            Plot(
                "chosen",
                "How often each gene was chosen",
                figure([bars], max(320, 70 + 16 * len(shown)), **axes),
                about,
                True,
            )
        )
    idle = ["class"] * (len(result.data["classes"]) == 2) + ["role"] * bool(panel["role"].eq("marker").all())
    table = panel.drop(columns=idle + ["share_chosen", "stand_ins"] * ("sizes" not in result))
    about = (
        "Weights apply to prepared values, as the Rule tab describes. The CSV and the workbook have all their digits."
    )
    return [*blocks, Table("panel", "The panel, weightiest first", table, about)]


def _rule(result: Result, focus: Focus) -> list[Block]:
    about = "The weights are in the panel's table. The workbook has all of this as live formulas."
    return [Table("rule", "From a sample's values to its call", result["rule"], about)]


VIEWS = [View("performance", "Performance", _performance), View("panel", "Panel", _panel), View("rule", "Rule", _rule)]
