"""What it costs a model that a file lacks some of its genes."""

import numpy as np

from microdash.core.pipeline import Values
from microdash.errors import InputError, counted, listing
from microdash.studies.prediction.model import Model

_SIMULATED = 120
_MOST_CHANGE = 0.5


def about_absent_genes(model: Model, raw: np.ndarray) -> str:
    """A note, or an error if the calls would be unreliable. `raw` has a column for each of the model's genes."""
    absent, preparation = np.isnan(np.fmax.reduce(raw)), model.preparation
    matters = np.full(len(absent), preparation.recipe.standardise or preparation.recipe.normalisation != "none")
    matters[model.gene_columns] = True
    if not (absent & matters).any():
        return ""
    own = [gene for gene, column in zip(model.genes, model.gene_columns, strict=False) if absent[column]]
    others = int((absent & matters).sum()) - len(set(own))
    lacking = [f"{len(own)} of the rule's {counted(len(model.gene_columns), 'gene')} ({listing(own, 5)})"] * bool(own)
    lacking += [f"{others:,} of the {len(absent):,} that samples are scaled by"] * bool(others)
    has_no_reference = preparation.depth and absent[preparation.depth.columns].all()
    if (
        has_no_reference
        or len(own) == len(model.gene_columns)
        or (change := _change(model, raw, absent)) > _MOST_CHANGE
    ):
        raise InputError(
            f"The new data lack {' and '.join(lacking)}, and without them the calls would be unreliable. Validate with "
            "both data sets at hand, which trains on the genes that they share"
            + (", or train a model for the panel only." if others and not model.panel_only else ".")
        )
    return (
        f"The new data lack {' and '.join(lacking)}. They were filled in, which changes a sample's evidence by "
        f"{f'about {change:.0%}' if change >= 0.01 else 'under 1%'}."
    )


def _change(model: Model, raw: np.ndarray, absent: np.ndarray) -> float:
    """In the evidence for made-up samples of each class, as a share of it, when the same genes are taken from them."""
    preparation, fitted, familiarity, rng = (
        model.preparation,
        model.pipeline,
        model.familiarity,
        np.random.default_rng(0),
    )
    recipe, new = preparation.recipe, preparation.apply(Values(raw[:_SIMULATED], preparation.kept))
    logs = np.resize(familiarity.means, (_SIMULATED, len(absent)))
    logs += familiarity.spreads * rng.standard_normal(logs.shape)
    if new.scales is not None:  # standardising takes out the level of the real samples, if it has the genes to
        levels = np.median((new.matrix - preparation.means)[:, ~absent], axis=1)
        logs = logs * np.median(new.scales) + preparation.means.mean() + np.resize(levels, _SIMULATED)[:, None]
    if preparation.profile is not None:
        logs += preparation.profile * np.sqrt(len(absent))
    x = logs if recipe.scale == "logs" else (recipe.base**logs - preparation.offset).clip(1e-9)
    evidence = []
    for own in (x, np.where(absent, np.nan, x)):
        found = fitted.rule.evidence(fitted.rule.scores(fitted.inputs(Values(own, preparation.kept))))
        evidence.append(found - found.mean(1, keepdims=True))
    return float(np.linalg.norm(evidence[1] - evidence[0]) / (np.linalg.norm(evidence[0]) + 1e-300))
