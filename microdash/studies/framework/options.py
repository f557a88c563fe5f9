"""Settings as users meet them. Flags, controls and `help()` are all built from these descriptions."""

import inspect
import re
import textwrap
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, TypeVar, get_origin

from pydantic import WrapValidator

from microdash.settings import Settings, parts_of

F = TypeVar("F", bound=Callable[..., Any])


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


def _as_items(value: Any, validate: Callable[[Any], Any]) -> Any:
    if isinstance(value, str):
        # Names can hold commas, so a list with line breaks is split at those alone.
        value = [
            item.strip() for item in re.split("[\n\t]" if "\n" in value.strip() else "[,;\t]", value) if item.strip()
        ]
    is_list = hasattr(value, "__iter__") and not hasattr(value, "fit")  # a forest iterates over its trees
    return validate(tuple(value) if is_list else () if value is None else (value,))


# Both take one value, a list, or text such as "10, 50". The second keeps repeats.
Several = WrapValidator(lambda value, validate: tuple(dict.fromkeys(_as_items(value, validate))))
InOrder = WrapValidator(_as_items)


def splits_text(settings: type[Settings], name: str) -> bool:
    return any(mark in (Several, InOrder) for mark in settings.model_fields[name].metadata)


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

    def explanation(self) -> str:
        """What it means, its choices and its default, for `--help` and `help()`."""
        repeats = self.title.lower() == self.name.replace("_", " ") or self.help.lower().startswith(self.title.lower())
        text = self.help if repeats and self.help else f"{self.title}. {self.help}".strip()
        if self.choices:
            text += f" {'Any' if self.several else 'One'} of: {', '.join(choice.value for choice in self.choices)}."
        if self.default not in (None, ()):
            default = ",".join(map(str, self.default)) if self.several else self.default
            text += f" Default: {default:.3g}." if isinstance(default, float) else f" Default: {default}."
        return text


def options(settings: type[Settings]) -> list[Option]:
    described = []
    for name, field in settings.model_fields.items():
        parts = list(parts_of(field.annotation))
        listed = next((mark.list() for mark in field.metadata if isinstance(mark, Choices)), [])
        if not listed and not {int, float, str} & set(parts):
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


def as_arguments(settings: Settings) -> list[str]:
    """Command-line flags for the values that differ from the defaults."""
    arguments = []
    for name, value in settings.model_dump(exclude_defaults=True).items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, bool):
            arguments.append(flag if value else f"--no-{flag[2:]}")
            continue
        items = [str(item) for item in value] if isinstance(value, tuple) else [str(value)]
        if splits_text(type(settings), name) and not any(re.search("[,;]", item) for item in items):
            items = [",".join(items)]
        elif splits_text(type(settings), name) and len(items) == 1:
            items *= 2  # a flag that is given once is split at its commas
        arguments += [f"{flag}={item}" for item in items]
    return arguments


def described(settings: type[Settings], leave_out: Collection[str] = ()) -> str:
    """Each setting with its meaning and default, for a docstring."""
    shown = [option for option in options(settings) if option.name not in leave_out]
    return "\n".join(
        f"{option.name}\n{textwrap.fill(option.explanation(), 100, initial_indent='    ', subsequent_indent='    ')}"
        for option in shown
    )


def takes(*kinds: type[Settings]) -> Callable[[F], F]:
    """Spell out a function's `**settings` in its signature and docstring, for `help()` and tab completion."""

    def spell_out(function: F) -> F:
        signature = inspect.signature(function)
        *named, rest = signature.parameters.values()
        defaults = {name: field.default for kind in kinds for name, field in kind.model_fields.items()}
        named += [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, default in defaults.items()
            if name not in signature.parameters
        ]
        function.__signature__ = signature.replace(parameters=[*named, rest])  # type: ignore[attr-defined]
        function.__doc__ = "\n".join([f"{inspect.getdoc(function)}\n\nSettings\n--------", *map(described, kinds)])
        return function

    return spell_out
