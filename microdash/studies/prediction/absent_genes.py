"""What it costs a model that a file, or one sample, lacks some of its genes."""

from functools import cached_property

import numpy as np

from microdash.core.pipeline import Values
from microdash.core.pipeline.values import all_missing
from microdash.errors import InputError, counted, listing
from microdash.studies.prediction.model import Model

_SIMULATED = 100
_MOST_LOST, _MOST_TURNED = 0.5, 0.25  # of the evidence, and of the calls


class Gaps:
    """Their cost is measured on made-up samples of each class, from which the same genes are taken."""

    def __init__(self, model: Model, raw: np.ndarray, in_file: np.ndarray) -> None:
        """`raw` has a column for each of the model's genes, and `in_file` is a mask of those that the file lists."""
        self.model, self.raw, self.absent = model, raw, ~in_file
        self.empty = all_missing(raw)  # absent, or listed without a value

    def checked(self) -> str:
        """A note on the genes that no sample has; or an error, if the file's calls would all be unreliable."""
        model, preparation = self.model, self.model.preparation
        own = [gene for gene, column in zip(model.genes, model.gene_columns, strict=False) if self.empty[column]]
        others = int(self.empty[np.setdiff1d(model.scaling_columns, model.gene_columns)].sum())
        if not own and not others:
            return ""
        used = counted(len(model.gene_columns), "gene")
        lacking = [f"{len(own)} of the rule's {used} ({listing(own, 5)})"] if own else []
        lacking += [f"{others:,} of the {len(model.scaling_columns):,} that samples are scaled by"] * bool(others)
        has_no_reference = preparation.depth and self.empty[preparation.depth.columns].all()
        if has_no_reference or (self.absent.any() and self._is_too_much(self.absent)):
            raise InputError(
                f"The new data lack {' and '.join(lacking)}, and without them the calls would be unreliable. Validate "
                "with both data sets at hand, which trains on the genes that they share"
                + (", or train a model for the panel only." if others and not model.panel_only else ".")
            )
        weakening, turned = (f"about {share:.0%}" if share >= 0.01 else "under 1%" for share in self._cost(self.empty))
        return (
            f"The new data lack {' and '.join(lacking)}. They were filled in, which costs {weakening} of the "
            f"evidence and turns {turned} of the calls."
        )

    def unreliable(self) -> np.ndarray:
        """A mask of the samples whose own gaps take most of the rule's evidence."""
        columns = self.model.gene_columns
        patterns, of_sample = np.unique(
            np.isnan(self.raw[:, columns]) & ~self.absent[columns], axis=0, return_inverse=True
        )
        lost = (self.absent | np.isin(np.arange(len(self.absent)), columns[pattern]) for pattern in patterns)
        found = [
            pattern.any() and (own.all() or self._is_too_much(own)) for pattern, own in zip(patterns, lost, strict=True)
        ]
        return np.array(found)[of_sample]

    @cached_property
    def _made_up(self) -> tuple[np.ndarray, np.ndarray]:
        """Values as read, and their evidence."""
        preparation, familiarity = self.model.preparation, self.model.familiarity
        logs = np.resize(familiarity.means, (_SIMULATED, len(self.empty)))
        logs += familiarity.spreads * np.random.default_rng(0).standard_normal(logs.shape)
        if preparation.profile is not None:
            logs += preparation.profile * np.sqrt(len(self.empty))
        elif preparation.recipe.standardise:  # which takes out the real samples' level, as far as it has the genes to
            new = preparation.apply(Values(self.raw[:_SIMULATED], preparation.kept))
            levels = np.median((new.matrix - preparation.means)[:, ~self.empty], axis=1)
            logs = (
                logs * np.median(new.matrix.std(1)) + preparation.means.mean() + np.resize(levels, _SIMULATED)[:, None]
            )
        recipe = preparation.recipe
        x = recipe.sign * logs if recipe.scale == "logs" else (recipe.base**logs - preparation.offset).clip(1e-9)
        return x, self._evidence(x)

    def _evidence(self, x: np.ndarray) -> np.ndarray:
        fitted = self.model.pipeline
        found = fitted.rule.evidence(fitted.rule.scores(fitted.inputs(Values(x, self.model.preparation.kept))))
        return found - found.mean(1, keepdims=True)

    def _cost(self, lost: np.ndarray) -> tuple[float, float]:
        """The share of the evidence that is lost, and of the calls that turn."""
        x, whole = self._made_up
        left = self._evidence(np.where(lost, np.nan, x))
        weakening = 1 - np.vdot(left, whole) / (np.vdot(whole, whole) + 1e-300)
        return float(weakening), float((left.argmax(1) != whole.argmax(1)).mean())

    def _is_too_much(self, lost: np.ndarray) -> bool:
        weakening, turned = self._cost(lost)
        return weakening > _MOST_LOST or turned > _MOST_TURNED
