"""A signature's rule, written out."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from microdash.core.classifiers.rules import LinearRule
from microdash.core.panels.pairs import PairsRule
from microdash.errors import InputError, in_words
from microdash.studies.cohort.samples import Cohort
from microdash.studies.prediction.model import Model

_STANDS_IN, _MOST_STAND_INS = 0.6, 3  # the least correlation


class Formula(NamedTuple):
    """Each class's log odds are its intercept plus its weights times the terms. Two classes need only one's."""

    terms: np.ndarray  # a row of one gene, or of the two genes of a pair, as columns of the model
    classes: list[int]
    weights: np.ndarray  # terms x classes
    intercepts: np.ndarray
    shifts: np.ndarray  # added to the log odds for the call, which goes to the highest

    @classmethod
    def of(cls, model: Model, positive: int) -> "Formula":
        rule, calibration = model.pipeline.rule, model.pipeline.calibration
        if not isinstance(rule, LinearRule) or calibration is None:
            raise InputError("Only a signature or another linear rule with probabilities can be written as a formula.")
        if model.preparation.is_on_ranks:
            raise InputError("A rule on ranks cannot be written as a formula. Save it as a model file.")
        weights = calibration.slope * rule.weights
        intercepts = calibration.slope * (rule.offsets - rule.centre @ rule.weights) + calibration.offsets
        parts = np.vstack([weights, intercepts, -calibration.offsets])
        classes = [positive] if len(model.classes) == 2 else list(range(len(model.classes)))
        parts = parts[:, classes] - (parts[:, [1 - positive]] if len(classes) == 1 else 0)
        terms = model.gene_columns.reshape(-1, 2 if isinstance(rule, PairsRule) else 1)
        return cls(terms, classes, parts[:-2], parts[-2], parts[-1])


def panel_table(model: Model, cohort: Cohort, positive: int, shares: np.ndarray | None) -> pd.DataFrame:
    """A row for each gene to measure and, with more than two classes, each class. `shares` is by position as read."""
    formula, kept, rows = Formula.of(model, positive), model.preparation.kept, []
    for term in np.argsort(-np.abs(formula.weights).max(1) * _spreads(cohort, kept[formula.terms]), kind="stable"):
        for place, column in enumerate(formula.terms[term]):
            role = "marker" if formula.terms.shape[1] == 1 else f"pair {term + 1}, {('first', 'second')[place]}"
            weights = zip(formula.classes, formula.weights[term] * (np.nan if place else 1), strict=True)
            rows += [(kept[column], role, model.classes[k], weight) for k, weight in weights]
    if model.panel_only and model.preparation.depth:
        rows += [(kept[column], "reference", "", np.nan) for column in model.preparation.depth.columns]
    table = pd.DataFrame(rows, columns=["position", "role", "class", "weight"])
    genes = table.pop("position").to_numpy()
    table = pd.concat([pd.DataFrame(cohort.gene_columns(genes)), table], axis="columns")
    is_marker = table["role"] != "reference"
    table["share_chosen"] = np.nan if shares is None else np.where(is_marker, shares[genes], np.nan)
    table["stand_ins"] = (
        "" if shares is None else np.where(is_marker, _stand_ins(cohort, genes, shares), "").astype(object)
    )
    return table


def _spreads(cohort: Cohort, terms: np.ndarray) -> np.ndarray | float:
    return cohort.values.take(cohort.values.columns_of(terms[:, 0])).std(0) if terms.shape[1] == 1 else 1.0


def _stand_ins(cohort: Cohort, genes: np.ndarray, shares: np.ndarray) -> list[str]:
    """The genes that go with each, and that other learning sets chose."""
    others = np.setdiff1d(np.intersect1d(np.flatnonzero(shares), cohort.values.genes), genes)
    others = others[np.argsort(-shares[others], kind="stable")]
    x = cohort.values.take(cohort.values.columns_of(np.append(genes, others)))
    x = (x - x.mean(0)) / (x.std(0) + 1e-300)
    names, r = cohort.gene_columns(others)["gene"], x[:, : len(genes)].T @ x[:, len(genes) :] / len(x)
    return [", ".join(names[np.abs(own) >= _STANDS_IN][:_MOST_STAND_INS]) for own in r]


def rule_table(model: Model, positive: int) -> pd.DataFrame:
    """From the values of one sample to its call, step by step."""
    formula, preparation = Formula.of(model, positive), model.preparation
    recipe, depth, steps = preparation.recipe, preparation.depth, []
    bounds = [
        f"{word} {bound:g}"
        for word, bound in (("at least", recipe.floor), ("at most", recipe.ceiling))
        if bound is not None
    ]
    steps.append(f"Take the {recipe.values_are}" + (f", and make each {' and '.join(bounds)}." if bounds else "."))
    steps += ["Change their signs."] * recipe.lower_is_more
    if depth:
        typical = depth.reference if recipe.scale == "logs" else np.exp(depth.reference)
        named = ", ".join(
            f"{model.gene_ids[gene]} {value:.5g}" for gene, value in zip(depth.columns[:9], typical, strict=False)
        )
        among = (
            f"the reference genes and their typical values ({named})"
            if len(typical) <= 9
            else f"{len(typical):,} genes and their typical values, which the workbook lists"
        )
        steps.append(
            f"{'Subtract the median difference' if recipe.scale == 'logs' else 'Divide by the median ratio'} between "
            f"{among}."
        )
        if depth.cap:
            steps.append(
                f"The model first thins the reads at random if that ratio is above {depth.cap:.3g}; the workbook does "
                "not."
            )
    elif recipe.normalisation == "total":
        steps.append(f"Divide by the total of {len(model.gene_ids):,} genes.")
    if recipe.scale != "logs":
        changes = [f"multiply by {preparation.unit:.6g}"] * (
            preparation.unit != 1 and recipe.normalisation != "none"
        ) + [f"add {preparation.offset:.6g}"] * bool(preparation.offset)
        steps.append(f"Then {in_words([*changes, f'take log{recipe.base:g}'])}.")
    if recipe.standardise:
        steps.append(
            f"Subtract the sample's mean, and divide by its standard deviation, over {len(model.gene_ids):,} genes."
        )
    term = (
        "each pair's weight if its first gene is the higher (half for a tie)"
        if formula.terms.shape[1] == 2
        else "each gene's weight times its value"
    )
    steps += [
        f"Score for {model.classes[k]} = {intercept:.6g} + {term}."
        for k, intercept in zip(formula.classes, formula.intercepts, strict=True)
    ]
    if len(formula.classes) == 1:
        name, cut = model.classes[positive], 0 - formula.shifts[0]
        steps.append(f"Probability of {name} = 1 / (1 + exp(−score)), where both classes are equally common.")
        steps.append(
            f"Cut-off: {name} is the best class above a score of {cut:.4g}, a probability of "
            f"{1 / (1 + np.exp(-cut)):.1%}."
        )
    else:
        steps.append(
            "Probability of a class = exp(its score) / the sum of that over all classes. The highest is the best class."
        )
    if model.threshold:
        steps.append(f"Make no call if the best class has a probability under {model.threshold:.0%}.")
    return pd.DataFrame({"step": np.arange(len(steps)) + 1, "what_to_do": steps})
