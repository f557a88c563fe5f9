"""How values as read become values to classify."""

from typing import Literal, Self

from pydantic import Field, model_validator

from microdash.settings import Settings

Scale = Literal["logs", "linear", "counts", "intensities"]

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
        None, ge=1, title="Least fold change", description="Keep genes with max/min above this."
    )
    min_range: float | None = Field(
        None, ge=0, title="Least range", description="Keep genes with max − min above this."
    )
    min_count: float | None = Field(
        None, ge=0, title="Least count", description="Keep genes that reach this, at median depth, in a few samples."
    )
    offset: float = Field(0, ge=0, title="Offset", description="Added before the logarithm.")
    base: float = Field(2, gt=1, title="Base of the logarithm")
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

    def on_scale(self, scale: str) -> Self:
        """The usual steps for another scale, in place of those that suited this one."""
        if scale == self.scale:
            return self
        shared = self.model_dump(include={"max_missing", "impute", "standardise"})
        return type(self)(scale=scale, **_USUAL_STEPS.get(scale, {}), **shared)

    @model_validator(mode="after")
    def _floor_is_below_ceiling(self) -> Self:
        if self.floor is not None and self.ceiling is not None and self.floor >= self.ceiling:
            raise ValueError(f"The floor ({self.floor:g}) must be below the ceiling ({self.ceiling:g}).")
        return self
