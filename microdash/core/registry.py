"""Tables of classifiers, selection criteria and error estimators that fill themselves from their folders."""

import pkgutil
from collections.abc import Iterator, Mapping
from functools import cached_property
from importlib import import_module
from typing import Protocol, TypeVar

from microdash.errors import InputError


class Registered(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def position(self) -> int:
        """Where it stands in menus and tables."""


T = TypeVar("T", bound=Registered)


class Registry(Mapping[str, T]):
    def __init__(self, noun: str, package: str) -> None:
        self._noun, self._package = noun, package
        self._added: list[T] = []

    def add(self, entry: T) -> None:
        self._added.append(entry)

    def checked(self, name: str) -> str:
        if not isinstance(name, str) or name not in self:
            raise InputError(f"There is no {self._noun} '{name}'. Choose from {', '.join(self)}.")
        return name

    @cached_property
    def _entries(self) -> dict[str, T]:
        for module in pkgutil.walk_packages(import_module(self._package).__path__, f"{self._package}."):
            import_module(module.name)
        return {entry.id: entry for entry in sorted(self._added, key=lambda entry: entry.position)}

    def __getitem__(self, name: str) -> T:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
