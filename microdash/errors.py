"""The one error that users see, and the wording that its messages share."""

from collections.abc import Iterable
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError


class InputError(ValueError):
    """Bad input, with a message that names the cause and what to do about it."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names and count the rest."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith(("s", "ch")) else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def duration(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 1.5 * length:
            return f"about {counted(round(seconds / length), unit)}"
    return f"about {counted(max(round(seconds), 1), 'second')}"


class Settings(BaseModel):
    """Frozen, validated and JSON. `checked` is the door for values that a user typed."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0]) if problem["loc"] else ""
            if problem["type"] == "value_error":
                message = str(problem["ctx"]["error"])
            elif problem["type"] == "extra_forbidden":
                message = f"There is no setting '{name}'. Choose from {', '.join(cls.model_fields)}."
            else:
                title = cls.model_fields[name].title or name
                message = f"{title}: {problem['msg'].replace('Input should', 'must')} (got {problem['input']!r})."
            raise InputError(message) from None

    def changed(self, **values: Any) -> Self:
        return self.checked(**self.model_dump() | values)
