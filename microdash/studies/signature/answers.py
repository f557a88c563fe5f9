"""A signature in plain sentences, and its methods."""

import pandas as pd

from microdash.core.panels.choosing import METHODS
from microdash.errors import counted, in_words
from microdash.studies.prediction.model import Model


def finds_signal(tables: dict[str, pd.DataFrame]) -> bool:
    return bool(tables["summary"]["auc_low"].iloc[0] > 0.5)


def headline(
    tables: dict[str, pd.DataFrame],
    model: Model,
    covariates: tuple[str, ...],
    wanted: float | None,
    within_batches: bool,
) -> str:
    panel = f"A panel of {counted(len(model.genes), 'gene')}"
    task = f"finds '{model.positive}'" if len(model.classes) == 2 else f"tells the {len(model.classes)} classes apart"
    if "roc" not in tables:
        return (
            f"{panel} was fitted, and not tested. Noise alone would give a panel too, so run splits before you use it."
        )
    own = tables["summary"].iloc[0]
    auc = (
        f"an AUC of {own['auc']:.{3 if own['auc'] > 0.98 else 2}f} (95% interval {own['auc_low']:.2f} to "
        f"{own['auc_high']:.2f})"
    )
    error = f"a balanced error of {own['balanced_error']:.1%}"
    if not finds_signal(tables):
        text = f"No panel is shown to work: panels chosen this way have {auc}, which includes guessing"
        text += f", and {error} within batches" * within_batches + ". Do not use the one below."
    elif len(model.classes) == 2 and not within_batches:
        rates = (
            f"a {name} of {own[name]:.0%} ({own[f'{name}_low']:.0%} to {own[f'{name}_high']:.0%})"
            for name in ("sensitivity", "specificity")
        )
        text = f"{panel} {task} with {auc}, {' and '.join(rates)}"
        text += f", where {wanted:.0%} was wanted." if wanted else "."
    else:
        text = f"{panel} {task} with {auc} and {error}" + " within batches" * within_batches + "."
    return f"{text} {added_value(tables, covariates)}" if covariates else text


def added_value(tables: dict[str, pd.DataFrame], covariates: tuple[str, ...]) -> str:
    auc, (gain, low, high) = tables["summary"].set_index("inputs")["auc"], tables["gain"].iloc[0]
    verdict = "add to" if low > 0 else "are not shown to add to"
    return (
        f"The genes {verdict} {in_words(covariates, most=5)}: the AUC goes from {auc['clinical']:.2f} to "
        f"{auc['both']:.2f} with them (a gain of {gain:+.2f}; 95% interval {low:+.2f} to {high:+.2f})."
    )


def how_fitted(methods: tuple[str, ...], chosen: str, genes: int, samples: int) -> str:
    among = in_words([METHODS[id].title.lower() for id in methods], most=9)
    return (
        f"Panels of rising size were built by {among}, with classes weighted equally. Cross-validation within the "
        "learning samples calibrated each by Platt scaling, and chose the method and size by balanced Brier score, "
        f"with a price on each gene. On all {samples} samples it chose {chosen.lower()} with {counted(genes, 'gene')}."
    )


def how_tested(splits: int, seed: int, left_out: str | None, covariates: str) -> str:
    how = f"on {splits} stratified random learning sets (seed {seed}), and tested on the remaining fifth of the samples"
    how = f"without each '{left_out}' in turn, and tested on that" if left_out else how
    text = (
        f" That whole procedure, cut-off included, was repeated {how}. AUC is the mean over the test sets, of each "
        "class against the rest. Its interval is from DeLong's variance over independent samples, tripled for the "
        "overlap of the splits and the luck of the final rule, and its upper limit allows for that rule's larger "
        "learning set."
    )
    if covariates:
        text += (
            f" On the same splits, ridge logistic regression was trained on {covariates}, alone and with the panel's "
            "cross-validated score (Tibshirani and Efron 2002). Gaps took the learning set's mean."
        )
    return text
