"""A user's choices, carried over to a data set that was read again."""

from contextlib import suppress
from typing import Any

from microdash.dataset import Dataset
from microdash.errors import InputError
from microdash.studies.cohort.columns import with_proposals


def choices_in(data: Dataset) -> dict[str, Any]:
    """The parts of its setup that differ from what an import proposes, as JSON."""
    blank = {
        name: field.get_default(call_default_factory=True) for name, field in type(data.setup).model_fields.items()
    }
    proposed, own = (
        with_proposals(data.with_setup(**blank)).setup.model_dump(mode="json"),
        data.setup.model_dump(mode="json"),
    )
    return {name: value for name, value in own.items() if value != proposed[name]}


def with_choices(data: Dataset, choices: dict[str, Any]) -> tuple[Dataset, dict[str, Any]]:
    """As many of them as fit the data; and those that do not wholly fit, which a later reading may suit again."""
    unfit = {}
    for name in sorted(choices, key=lambda name: name != "horizon"):  # which makes a column for the others
        try:
            data = data.with_setup(**{name: choices[name]})
        except InputError:
            unfit[name] = choices[name]
            data = _with_what_fits(data, name, choices[name])
    return data, unfit


def _with_what_fits(data: Dataset, name: str, choice: Any) -> Dataset:
    for item in choice if isinstance(choice, list) else ():
        with suppress(InputError):
            data = data.with_setup(**{name: list(dict.fromkeys([*getattr(data.setup, name), _hashable(item)]))})
    for column, merges in choice.items() if name == "relabel" else ():
        for old, new in merges.items():
            with suppress(InputError):
                kept = data.setup.relabel
                data = data.with_setup(relabel=kept | {column: kept.get(column, {}) | {old: new}})
    return data


def _hashable(item: Any) -> Any:
    return tuple(item) if isinstance(item, list) else item
