"""Which samples a column of the sample sheet marks for learning, and which for testing."""

import re

import numpy as np

from microdash.errors import InputError, counted, listing
from microdash.labels import find_label

_LEARN = re.compile(r"train|learn|discover|deriv|develop|^dev$|calibrat")
_PLAINLY_TEST = re.compile(r"^test(ing)?( ?set)?$")
_TEST = re.compile(r"test|valid|^val$|hold|held|independent|external|replicat|verif|eval|tun(e|ing)")
_NEITHER = re.compile(
    r"unus|not.?used|exclu|drop|remov|skip|ignor|discard|omit|fail|none|other|reserve|spare|^qc|^[-x.]$"
)


def sides(column: str, marks: np.ndarray, test_value: str | None) -> tuple[np.ndarray, np.ndarray, str]:
    """Masks of the learning and the test set, and a note that says how the marks were taken."""
    values = sorted(set(marks) - {""})

    def like(pattern: re.Pattern[str]) -> list[str]:
        return [value for value in values if pattern.search(value.casefold())]

    if test_value:
        tested = [found] if (found := find_label(test_value, values)) else []
    else:
        tested = like(_PLAINLY_TEST) or like(_TEST)
    others = [value for value in values if value not in tested]
    # Without a name for the learning set, as in a column of hospitals, it is whatever is not set apart.
    learned = [value for value in like(_LEARN) if value in others]
    learned = learned or [value for value in others if value not in like(_NEITHER) + like(_TEST) * (len(others) > 1)]
    if len(tested) != 1 or not learned:
        raise InputError(
            f"Say which value of '{column}' marks the test samples, and leave some to learn from: {listing(values)}."
        )
    learn, test = np.isin(marks, learned), marks == tested[0]
    note = (
        f"By '{column}', {listing(learned)} was learned from ({learn.sum():,}) and {listing(tested)} tested "
        f"({test.sum():,})."
    )
    if (unused := ~learn & ~test).any():
        which = listing(mark or "blank" for mark in sorted(set(marks[unused])))
        note += f" {counted(int(unused.sum()), 'sample')} played no part: {which}."
    return learn, test, note
