"""Settings as users meet them. The command line and the pages build their controls from these descriptions."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from pydantic import BeforeValidator

from microdash.errors import Settings


@dataclass(frozen=True)
class Choice:
    value: str
    title: str
    help: str = ""
    group: str = ""


@dataclass(frozen=True)
class Choices:
    """Marks a field whose values come from a registry."""

    list: Callable[[], list[Choice]]


class Rare:
    """Marks a field that pages fold away."""


class Column:
    """Marks a field that names an annotation column."""


def _as_items(value: Any) -> Any:
    if isinstance(value, str):
        # Names can hold commas, so a list with line breaks is split at those alone.
        value = [
            item.strip() for item in re.split("[\n\t]" if "\n" in value.strip() else "[,;\t]", value) if item.strip()
        ]
    return tuple(dict.fromkeys(value)) if hasattr(value, "__iter__") else (value,)


Several = BeforeValidator(_as_items)  # takes one value, a list, or text such as "10, 50"


@dataclass(frozen=True)
class Option:
    name: str
    title: str
    help: str
    default: Any
    choices: list[Choice]
    several: bool
    names: bool  # free text, which may hold commas
    flag: bool
    rare: bool
    column: bool


def options(settings: type[Settings]) -> list[Option]:
    described = []
    for name, field in settings.model_fields.items():
        parts = list(_parts(field.annotation))
        listed = next((mark.list() for mark in field.metadata if isinstance(mark, Choices)), [])
        if not {int, float, str} & set(parts):
            listed = [Choice(part, part.replace("_", " ")) for part in parts if isinstance(part, str)]
        described.append(
            Option(
                name,
                field.title or name,
                field.description or "",
                field.default,
                listed,
                several=get_origin(field.annotation) is tuple,
                names=str in parts,
                flag=field.annotation is bool,
                rare=Rare in field.metadata,
                column=Column in field.metadata,
            )
        )
    return described


def _parts(annotation: Any) -> Iterator[Any]:
    """The plain types and literal values inside an annotation."""
    if get_origin(annotation) is Literal:
        yield from get_args(annotation)
    elif get_args(annotation):
        for argument in get_args(annotation):
            yield from _parts(argument)
    elif isinstance(annotation, type):
        yield annotation


def as_arguments(settings: Settings) -> list[str]:
    """Command-line flags for the values that differ from the defaults."""
    arguments = []
    for name, value in settings.model_dump(exclude_defaults=True).items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, bool):
            arguments.append(flag if value else f"--no-{flag[2:]}")
            continue
        items = [str(item) for item in value] if isinstance(value, tuple) else [str(value)]
        splits_at_commas = Several in type(settings).model_fields[name].metadata
        if splits_at_commas and not any(re.search("[,;]", item) for item in items):
            items = [",".join(items)]
        arguments += [f"{flag}={item}" for item in items]
    return arguments
