"""The labels that new samples bring along. They only ever score the calls."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from microdash.dataset import Dataset
from microdash.errors import InputError, listing
from microdash.labels import find_label, relabelled
from microdash.settings import Settings
from microdash.studies.framework.options import Several

UNSCORED = "none"
_ANSWERS = {"yes", "no", "y", "n", "true", "false", "positive", "negative", "pos", "neg", "+", "-", "high", "low"}


class KnownClassesSettings(Settings):
    new_label: str | None = Field(
        None,
        title="Their class column",
        description="Of the new samples, to score the calls. Default: named as in training. 'none': no scoring.",
    )
    same_classes: Annotated[tuple[str, ...], Several] = Field(
        (), title="Same classes", description="Where the new samples have other names for them, as ER+=positive."
    )


class KnownClasses(NamedTuple):
    column: str | None
    names: np.ndarray  # of each sample's class; the model's name for it where it has one
    y: np.ndarray  # -1 for a class that the model does not know, or none
    notes: list[str]
    problem: str = ""  # names on both sides that have no partner

    @classmethod
    def none(cls, data: Dataset, *notes: str) -> "KnownClasses":
        return cls(None, np.full(len(data.values), "", object), np.full(len(data.values), -1), list(notes))

    @classmethod
    def of(
        cls, data: Dataset, label: str, classes: list[str], merges: dict[str, str], settings: KnownClassesSettings
    ) -> "KnownClasses":
        """`label`, `classes` and `merges` are the model's."""
        if settings.new_label == UNSCORED:
            return cls.none(data)
        column = settings.new_label or find_label(label, data.samples) or _own_column(data, classes, settings)
        if column is None:
            unscored = (
                f"The new samples have no column '{label}'. To score the calls, name their class column (new_label)."
            )
            return cls.none(data, *[unscored] * bool(data.setup.label))
        cells = data.column(column).tolist()
        labels = relabelled(relabelled(cells, _pairs(settings, cells, classes)).tolist(), merges)
        used = set(labels[~data.samples.index.isin(data.setup.exclude)]) - {""}
        if not used:
            return cls.none(data)
        meant = {name: find_label(name, classes) for name in used}
        y = np.array([classes.index(own) if (own := meant.get(name)) else -1 for name in labels])
        unknown, unmatched = (
            sorted(name for name in used if not meant[name]),
            sorted(set(classes) - set(meant.values())),
        )
        notes = [f"The calls were scored against the new samples' column '{column}'."] * (column != label)
        problem = ""
        if unknown and unmatched:
            problem = (
                f"In '{column}', the new samples have {listing(unknown)} where the model has {listing(unmatched)}. "
                f"If they mean the same, say so under Same classes (same_classes), as '{unknown[0]}={unmatched[0]}'."
            )
        elif unknown:
            notes.append(f"The model does not know the classes {listing(unknown)}, so their samples are not scored.")
        return cls(column, np.array([meant.get(name) or name for name in labels], object), y, notes, problem)


def _own_column(data: Dataset, classes: list[str], settings: KnownClassesSettings) -> str | None:
    """The data set's class column, unless it is about something else. Yes and no can answer any question."""
    if not data.setup.label or settings.same_classes:
        return data.setup.label
    is_telling = any(name.casefold() not in _ANSWERS and not name.isdecimal() for name in classes)
    return (
        data.setup.label
        if is_telling and any(find_label(name, classes) for name in set(data.column(data.setup.label)))
        else None
    )


def _pairs(settings: KnownClassesSettings, cells: list[str], classes: list[str]) -> dict[str, str]:
    theirs = sorted(set(cells) - {""})
    pairs: dict[str, str] = {}
    for given in settings.same_classes:
        # A name may hold an equals sign itself, as in >=5 years.
        sides = [(given[:at].strip(), given[at + 1 :].strip()) for at, sign in enumerate(given) if sign == "="]
        found = [
            (find_label(old, theirs), find_label(new, classes)) for old, new in sides + [side[::-1] for side in sides]
        ]
        if not (usable := [(old, new) for old, new in found if old and new]):
            raise InputError(
                f"Same classes: '{given}' must pair one of the new samples' classes ({listing(theirs)}) with one of "
                f"the model's ({listing(classes)}), by an equals sign."
            )
        pairs |= dict(usable[:1])
    return pairs
