"""The base of all that a user can set."""

from collections.abc import Mapping
from typing import Annotated, Any, NoReturn, Self, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from microdash.errors import InputError

K = TypeVar("K")
V = TypeVar("V")
Names = Annotated[tuple[str, ...], BeforeValidator(lambda given: (given,) if isinstance(given, str) else given)]


class Settings(BaseModel):
    """Frozen, validated and JSON. A bad value raises `InputError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(self._message(error.errors()[0])) from None

    @classmethod
    def _message(cls, problem: Mapping[str, Any]) -> str:
        name = str(problem["loc"][0]) if problem["loc"] else ""
        if problem["type"] == "value_error":
            return str(problem["ctx"]["error"])
        if problem["type"] == "extra_forbidden":
            return f"There is no setting '{name}'. Choose from {', '.join(cls.model_fields)}."
        title = cls.model_fields[name].title or name
        return f"{title}: {problem['msg'].replace('Input should', 'must')} (got {problem['input']!r})."

    def changed(self, **values: Any) -> Self:
        return type(self)(**dict(self) | values)


class FrozenDict(dict[K, V]):
    """For the mappings inside frozen settings."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("These settings cannot be changed in place. `with_setup` gives a data set with others.")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


Frozen = AfterValidator(FrozenDict)
