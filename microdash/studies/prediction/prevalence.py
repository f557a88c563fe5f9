"""How common each class is where a test will be used."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from microdash.errors import InputError, listing
from microdash.studies.framework.options import InOrder


def _as_share(given: Any) -> Any:
    number = given.strip().removesuffix("%") if isinstance(given, str) else None
    return (
        float(number) / 100 if number and number != given.strip() and number.replace(".", "", 1).isdecimal() else given
    )


Share = Annotated[float, BeforeValidator(_as_share), Field(gt=0, lt=1)]
Prevalence = Annotated[tuple[Share, ...], InOrder]
ABOUT_PREVALENCE = (
    "Where the test will be used: the positive class's share, as 0.05, or each class's, in alphabetical order. "
    "Default: all alike."
)


def prevalences(given: tuple[float, ...], classes: list[str], positive: str) -> list[float] | None:
    """Of each class."""
    if not given:
        return None
    if len(given) == 1 and len(classes) == 2:
        return [given[0] if name == positive else 1 - given[0] for name in classes]
    if len(given) != len(classes) or abs(sum(given) - 1) > 0.02:
        raise InputError(f"Prevalence: give a share for each of {listing(classes, 50)}, in that order, which sum to 1.")
    return [share / sum(given) for share in given]
