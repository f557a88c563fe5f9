"""The one error that users see, and the wording that its messages share."""

from collections import Counter
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input, with a message that names the cause and what to do about it."""


class SmallClassError(InputError):
    """A class has too few samples. Dropping or merging it mends that."""


class NoClassesError(InputError):
    """No column holds classes. A sample sheet mends that."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names and count the rest."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def in_words(names: Iterable[object], last: str = "and", most: int = 3) -> str:
    """A, B and C; or A, B and 5 more."""
    words = list(map(str, names))
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    parted_by = "; " if any("," in word for word in words) else ", "
    return f"{parted_by.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith(("s", "ch")) else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def of_class(number: int, name: str) -> str:
    """14 AML; but 14 of class 1, where the name could pass for part of the number."""
    return f"{number:,} {name}" if name[:1].isalpha() else f"{number:,} of class {name}"


def numbered(names: Iterable[str]) -> list[str]:
    """Number the repeats: class, class (2)."""
    seen: Counter[str] = Counter()
    found = []
    for name in names:
        seen[name] += 1
        found.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return found


def duration(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 1.5 * length:
            return f"about {counted(round(seconds / length), unit)}"
    return f"about {counted(max(round(seconds), 1), 'second')}"
