"""Which spellings in an annotation column mean the same, and which mean nothing."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from microdash.limits import MIN_CLASS_SIZE

NULL = "null"  # a database's word for nothing, and a geneticist's for a knockout
NO_LABEL = frozenset({"", "na", "n/a", "#n/a", "nan", NULL, "<na>", "?"})
# As TCGA, cBioPortal and the GDC write it, without the spaces.
NO_LABEL |= {f"[{words}]" for words in ("notavailable", "notapplicable", "notevaluated", "unknown", "discrepancy")}
NO_LABEL |= {"[pending]", "[completed]", "'--", "--", "notreported", "notavailable"}
_ALLELES = re.compile(r"(?:([a-z])\1){1,4}|([a-z]+)/\2")  # aa, aabb, ob/ob
_GENOTYPE = re.compile(r"wt|wild.*|het.*|hom.*|ko|mut.*|flox.*")
_NUMBER = re.compile(r"[-+]?\d+(\.\d*)?")
_UNAFFECTED = re.compile(
    r"\b(normal|controls?|ctrl|ctl|healthy|hc|benign|neg|negative|no|non|not|none|false|good|wt|wild|wildtype|"
    r"unaffected|untreated|mock|vehicle|placebo|sham|dmso|adjacent|baseline|absent|alive|censored|low|free)\b"
    r"|^non|^[n0]$|-$"
)
_AFFECTED = re.compile(r"\b(tumou?r|cancer|carcinoma|case|disease|patient|pos|positive|yes|true|poor)\b|^[t1]$|\+$")


def cell_text(cell: object) -> str:
    """pandas turns a column of whole numbers into floats as soon as one is missing."""
    return str(cell).removesuffix(".0") if isinstance(cell, float | np.floating) else str(cell)


def folded(label: str) -> str:
    """What two spellings of one label have in common."""
    text = "".join(label.split()).casefold()
    return re.sub(r"(?<=\d)\.0$", "", text) if _NUMBER.fullmatch(text) else text


def spellings(labels: Iterable[str]) -> dict[str, str]:
    """For each label as written, the category that it stands for: its commonest spelling, or "" for none."""
    sizes, variants = Counter(labels), defaultdict(list)
    for label, _ in sizes.most_common():
        variants[folded(label)].append(label)
    found: dict[str, str] = {}
    for key, own in variants.items():
        tidy = [" ".join(label.split()) for label in own]
        if key in NO_LABEL and not (
            key == NULL and _null_is_a_class(tidy[0], sum(map(sizes.__getitem__, own)), variants)
        ):
            tidy = [""] * len(own)
        elif len(own) > 1 and not _case_has_meaning(key, tidy):
            tidy = tidy[:1] * len(own)
        found |= zip(own, tidy, strict=True)
    return found


def _null_is_a_class(spelling: str, size: int, keys: Collection[str]) -> bool:
    others = [key for key in keys if key not in NO_LABEL]
    if any(map(_GENOTYPE.fullmatch, others)):
        return True
    return size >= MIN_CLASS_SIZE and not spelling.isupper() and not all(map(_NUMBER.fullmatch, others))


def _case_has_meaning(key: str, variants: list[str]) -> bool:
    """As between alleles: AA, Aa and aa, or Ab and aB. Nobody types those by accident."""
    is_odd = len(key) == 2 and any(variant[0].islower() and variant[-1].isupper() for variant in variants)
    return is_odd or bool(_ALLELES.fullmatch(key))


def unify_spellings(labels: Sequence[str]) -> np.ndarray:
    return np.array(list(map(spellings(labels).__getitem__, labels)), dtype=object)


def find_label(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that a user means by `name`."""
    alike = [other for other in names if folded(other) == folded(name)]
    if name in alike:
        return name
    return alike[0] if len(alike) == 1 and not _ALLELES.fullmatch(folded(name)) else None


def relabelled(labels: Sequence[str], merges: dict[str, str]) -> np.ndarray:
    """`merges` goes from old class to new."""
    new = {label: merges[old] for label in set(labels) if (old := find_label(label, merges)) is not None}
    return unify_spellings([new.get(label, label) for label in labels])


def positive_class(sizes: dict[str, int]) -> str:
    """The class that a test is meant to find: the disease, as far as the names tell, or else the smallest."""

    def unlikeliness(name: str) -> tuple[bool, bool, int]:
        words = name.casefold().replace("_", " ")
        return bool(_UNAFFECTED.search(words)), not _AFFECTED.search(words), sizes[name]

    return min(sizes, key=unlikeliness)
