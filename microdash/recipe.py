"""How values as read become values to classify."""

from typing import Literal, Self

from pydantic import Field, model_validator

from microdash.settings import Settings

Scale = Literal["logs", "linear", "counts", "intensities"]

SCALES = {"logs": "logarithms", "linear": "linear values", "counts": "read counts", "intensities": "array intensities"}
_USUAL_STEPS = {
    "counts": {"min_count": 10},
    "intensities": {"floor": 100, "ceiling": 16000, "min_fold": 5, "min_range": 500, "base": 10},
}


class Recipe(Settings):
    """The scale decides the logarithm, so values that are already logs cannot be logged again."""

    scale: Scale = Field("logs", title="Values are", description="Logs are left as they are; the rest are logged.")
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
        return self.normalise or ("ratios" if self.scale == "counts" else "none")

    def on_scale(self, scale: str) -> Self:
        """The usual steps for another scale, in place of those that suited this one."""
        if scale == self.scale:
            return self
        shared = self.model_dump(include={"max_missing", "impute", "standardise"})
        return type(self)(scale=scale, **_USUAL_STEPS.get(scale, {}), **shared)

    @model_validator(mode="after")
    def _steps_fit_together(self) -> Self:
        if self.floor is not None and self.ceiling is not None and self.floor >= self.ceiling:
            raise ValueError(f"The floor ({self.floor:g}) must be below the ceiling ({self.ceiling:g}).")
        if self.scale == "logs" and self.normalise == "total":
            raise ValueError("Logarithms have no total to normalise by. Choose ratios.")
        return self
