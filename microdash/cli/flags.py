"""Flags made from settings, and settings read back from flags."""

import argparse
from typing import Any

from microdash.settings import Settings
from microdash.studies.framework.options import options, splits_text


def add_flags(parser: argparse.ArgumentParser, title: str, settings: type[Settings], prefix: str = "") -> None:
    """Flags with a `prefix` repeat others, and are left out of the help."""
    group = parser.add_argument_group(title)
    for option in options(settings):
        how: dict[str, Any] = {"action": argparse.BooleanOptionalAction} if option.flag else {"metavar": "X"}
        if option.several:
            how = {
                "action": "append",
                "metavar": "X,Y" if splits_text(settings, option.name) else "X",
            }
        about = argparse.SUPPRESS if prefix else option.explanation().replace("%", "%%")
        group.add_argument(f"--{prefix}{option.name.replace('_', '-')}", help=about, **how)


def given_values(given: argparse.Namespace, settings: type[Settings]) -> dict[str, Any]:
    values = {name: getattr(given, name) for name in settings.model_fields if getattr(given, name) is not None}
    for name, value in values.items():
        if splits_text(settings, name) and len(value) == 1:
            values[name] = value[0]  # which the setting splits at commas
    return values
