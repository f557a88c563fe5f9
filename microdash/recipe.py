"""How values as read become values to classify."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from microdash.settings import Names, Settings

Scale = Literal["logs", "linear", "counts", "intensities"]

SCALES = {"logs": "logarithms", "linear": "linear values", "counts": "read counts", "intensities": "array intensities"}
POSITIVE_CONTROLS = "positive controls"  # an annotation column, with the geometric mean of their counts
LAST_CYCLE = 40  # of a qPCR run; what has not shown by then is below detection
_USUAL_STEPS = {
    "counts": {"min_count": 10},
    "intensities": {"floor": 100, "ceiling": 16000, "min_fold": 5, "min_range": 500, "base": 10},
}

# The settings that mean something on some scales only.
_ONLY_FOR: dict[str, tuple[str, ...]] = dict.fromkeys(("min_count", "min_samples", "equalise"), ("counts",))
_ONLY_FOR |= {"offset": ("linear", "counts", "intensities"), "lower_is_more": ("logs",)}


def idle_on(scale: str) -> list[str]:
    return [name for name, scales in _ONLY_FOR.items() if scale not in scales]


def could_be_cycles(values: np.ndarray) -> bool:
    """So could the logs of protein intensities, so this alone is no proof."""
    seen = values[(values != LAST_CYCLE) & ~np.isnan(values)]
    return not len(seen) or bool(15 < np.median(seen) < 45 and np.quantile(seen, 0.02) > 3)


class Hints(Settings):
    """What a file says about its values, beyond the values themselves."""

    counts: bool = False
    cycles: bool = False  # of qPCR
    references: tuple[str, ...] = ()  # housekeeping genes
    background: float = 0  # the count that negative controls reach


class Recipe(Settings):
    """The scale decides the logarithm, so values that are already logs cannot be logged again."""

    scale: Scale = Field("logs", title="Values are", description="Logs are left as they are; the rest are logged.")
    lower_is_more: bool = Field(False, title="Lower is more", description="As with the Ct values of qPCR.")
    floor: float | None = Field(None, title="Floor", description="Raise smaller values to this.")
    ceiling: float | None = Field(None, title="Ceiling", description="Lower larger values to this.")
    min_fold: float | None = Field(
        None,
        ge=1,
        title="Least fold change",
        description="Keep genes whose highest value is this many times their lowest.",
    )
    min_range: float | None = Field(
        None, ge=0, title="Least range", description="Keep genes with max − min above this."
    )
    min_count: float | None = Field(
        None, ge=0, title="Least count", description="Keep genes that reach this, at median depth, in a few samples."
    )
    min_samples: int = Field(3, ge=1, title="Samples with that count", description="How many a few are.")
    normalise: Literal["ratios", "total", "none"] | None = Field(
        None,
        title="Normalise depth by",
        description="ratios: each sample's median ratio to a typical one; total: its sum. Default: ratios for counts.",
    )
    references: Names = Field(
        (), title="Reference genes", description="Housekeeping genes that the ratios are taken over. Default: all."
    )
    equalise: bool = Field(
        True, title="Equalise depth", description="Where the classes differ in depth, thin the deeper samples' reads."
    )
    offset: float = Field(0, ge=0, title="Offset", description="Added before the logarithm.")
    base: float = Field(2, gt=1, title="Base of the logarithm", description="That is taken, or that logs have.")
    max_missing: float = Field(
        0.2, ge=0, le=1, title="Most missing", description="Drop genes with a larger share of missing values."
    )
    impute: Literal["deviation", "donors", "mean"] = Field(
        "deviation",
        title="Fill missing values with",
        description="deviation: the gene's mean plus the deviation of its 5 nearest genes; "
        "donors: their plain mean, for log ratios only; mean: the gene's mean.",
    )
    standardise: bool = Field(True, title="Standardise each sample", description="To mean 0 and variance 1.")

    @property
    def normalisation(self) -> str:
        return self.normalise or ("ratios" if self.scale == "counts" or self.references else "none")

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_more else 1

    @property
    def values_are(self) -> str:
        return "Ct values" if self.lower_is_more else SCALES[self.scale]

    def on_scale(self, scale: str) -> Self:
        """The usual steps for another scale, in place of those that suited this one."""
        if scale == self.scale:
            return self
        shared = self.model_dump(include={"max_missing", "impute", "standardise", "references"})
        return type(self)(scale=scale, **_USUAL_STEPS.get(scale, {}), **shared)

    @model_validator(mode="after")
    def _steps_fit_together(self) -> Self:
        if self.floor is not None and self.ceiling is not None and self.floor >= self.ceiling:
            raise ValueError(f"The floor ({self.floor:g}) must be below the ceiling ({self.ceiling:g}).")
        if self.scale == "logs" and self.normalise == "total":
            raise ValueError("Logarithms have no total to normalise by. Choose ratios.")
        if self.references and self.normalisation != "ratios":
            raise ValueError("Reference genes serve to normalise by ratios. Choose ratios, or list none.")
        fields = type(self).model_fields
        if idle := [name for name in idle_on(self.scale) if getattr(self, name) != fields[name].default]:
            raise ValueError(f"{fields[idle[0]].title} ({idle[0]}) does not apply to {SCALES[self.scale]}.")
        return self
