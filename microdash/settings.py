"""The base of all that a user can set."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, NoReturn, Self, TypeVar, get_args, get_origin

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from microdash.errors import InputError

K = TypeVar("K")
V = TypeVar("V")
Names = Annotated[tuple[str, ...], BeforeValidator(lambda given: (given,) if isinstance(given, str) else given)]
_IN_OUR_WORDS = dict.fromkeys(("int_parsing", "int_from_float", "int_type"), "must be a whole number")
_IN_OUR_WORDS |= dict.fromkeys(("float_parsing", "float_type", "finite_number"), "must be a number")
_IN_OUR_WORDS |= dict.fromkeys(("bool_parsing", "bool_type"), "must be yes or no") | {"missing": "is needed"}


def parts_of(annotation: Any) -> Iterator[Any]:
    """The plain types and literal values inside an annotation."""
    if get_origin(annotation) is Literal:
        yield from get_args(annotation)
    elif get_args(annotation):
        for argument in get_args(annotation):
            yield from parts_of(argument)
    elif isinstance(annotation, type):
        yield annotation


def _read_numbers(text: str, annotation: Any) -> str:
    """With thousands marks, a decimal comma or a percent sign; and a list also with spaces between its numbers."""
    parts = set(parts_of(annotation))
    if str in parts or not {int, float} & parts:
        return text
    text = re.sub(r"(\d+(?:\.\d+)?) ?%", lambda found: str(float(found[1]) / 100), text.strip())
    text = re.sub(r"(?<![\d.,])0,(?=[1-9]|0\d)", "0.", text) if float in parts else text
    if get_origin(annotation) is tuple:  # in which 10,200 is two numbers, and 1,000 can only be one
        return ",".join(re.split(r"[\s,;]+", re.sub(r"(?<=\d)[, ](?=0\d\d\b)", "", text)))
    if re.fullmatch(r"[1-9]\d{0,2}([,\s']\d{3})+(\.\d+)?", text):
        return re.sub(r"[^\d.]", "", text)
    return text.replace(",", ".") if re.fullmatch(r"-?\d+,\d\d?", text) else text


class Settings(BaseModel):
    """Frozen, validated and JSON. A bad value raises `InputError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise InputError(self._message(error.errors()[0])) from None

    @model_validator(mode="before")
    @classmethod
    def _numbers_as_typed(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        typed = [name for name, value in values.items() if isinstance(value, str) and name in cls.model_fields]
        return values | {name: _read_numbers(values[name], cls.model_fields[name].annotation) for name in typed}

    @classmethod
    def _message(cls, problem: Mapping[str, Any]) -> str:
        name = str(problem["loc"][0]) if problem["loc"] else ""
        if problem["type"] == "value_error":
            return str(problem["ctx"]["error"])
        if problem["type"] == "extra_forbidden":
            return f"There is no setting '{name}'. Choose from {', '.join(cls.model_fields)}."
        title = cls.model_fields[name].title or name
        fault = _IN_OUR_WORDS.get(problem["type"]) or problem["msg"].replace("Input should", "must")
        return f"{title}: {fault} (got {problem['input']!r})."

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
