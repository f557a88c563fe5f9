"""Match sample ids that differ only as tools change them."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from os.path import commonprefix

Cut = Callable[[str], str]

FILE_ENDING = re.compile(r"(\.(gz|bam|sam|cram|cel|idat|rcc|sf|fastq|fq|txt|tsv|csv))+$")
# A suffix starts at punctuation or where letters meet digits. The "1" that "s11" and "s21" share is none.
SUFFIX_START = re.compile(r"(?<=.)(?=[\W_])|(?<=\d)(?=[^\W\d])|(?<=[^\W\d_])(?=\d)|(?<=[a-z])(?=[A-Z])")
TCGA = re.compile(r"(?i)(TCGA[-._]\w\w[-._]\w{4})(?:[-._](\d\d)[A-Z]?(?:[-._].*)?)?")
# Illumina's sample number with all that follows it; NanoString's date and cartridge, and its lane.
_ADDED_BY_MACHINES = (
    re.compile(r"_S\d+(_L\d{3}.*|_R[12].*|\..*)?$"),
    re.compile(r"^\d{8}_([^_]+_(?=.+_))?|_\d\d(\.RCC)?$"),
)
_ACCESSION = re.compile(r"(?<![a-z\d])(gsm|[sed]r[rxs]|sam[end][a-z]?)\d{3,}(?!\d)")
# Where an id may end and its sample's details begin: P1_S3, P1T, TCGA-AB-1234-01A.
_DETAILS = re.compile(r"(?=\.[^.])|(?<=\d)(?=[tn]\d?(?:\.|$))|(?<=\.\d\d)(?=[a-z](?:\.|$))")
_NORMAL = re.compile(
    r"(^|\.)(n|nt|nat|norm(al)?|adj(acent)?|healthy|benign|c|ctr?l|control|blood|non\.?tumou?r)\d*(\.|$)"
)


def match_ids(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """Our id to theirs: the equal ones, those that a change of spelling pairs, and those that go on from the other.

    Only in the last way can several of ours have the same partner, which is then their patient.
    """
    ours, theirs = ([name for name in dict.fromkeys(side) if name] for side in (ours, theirs))
    equal = {name: name for name in set(ours).intersection(theirs)}
    if len(equal) == min(len(ours), len(theirs)):
        return equal
    pairs = equal | _respelled(ours, theirs, equal)
    taken = set(pairs.values())
    ours, theirs = [name for name in ours if name not in pairs], [name for name in theirs if name not in taken]
    longer, shorter = _going_on(ours, theirs), _going_on(theirs, ours)
    uses = Counter(shorter.values())
    return {name: other for other, name in shorter.items() if uses[name] == 1} | longer | pairs


def is_normal_tissue(name: str, patient: str) -> bool:
    """By what its id has beyond its patient's. An archive's accession names a sample, never a patient."""
    if (barcode := TCGA.match(name)) and (listed := TCGA.match(patient)):
        return not listed[2] and (barcode[2] or "") >= "10"
    own, start = _key(name, False), _key(patient, False)
    return own.startswith(start) and not _accession(patient) and _NORMAL.search(own.removeprefix(start)) is not None


def names_normal_tissue(cell: str) -> bool:
    return len(cell) > 2 and _NORMAL.search(_key(cell, True)) is not None


def _respelled(ours: list[str], theirs: list[str], equal: dict[str, str]) -> dict[str, str]:
    """By the most fruitful change, one to one."""
    best: dict[str, str] = {}
    # Only one side loses a part: "p1_tumour" is not "p1_normal".
    cuts: list[tuple[Cut, Cut]] = [
        (str, str),
        *((cut, str) for cut in _cuts(ours)),
        *((str, cut) for cut in _cuts(theirs)),
    ]
    for key in (partial(_key, keep_path=True), partial(_key, keep_path=False), _accession):
        for our_cut, their_cut in cuts:
            left, right = _by_key(ours, our_cut, key), _by_key(theirs, their_cut, key)
            pairs = {
                left[own]: right[own]
                for own in left.keys() & right.keys()
                if left[own] not in equal and right[own] not in equal and not _signs_differ(left[own], right[own])
            }
            best = max(best, pairs, key=len)
            if len(best) + len(equal) == min(len(ours), len(theirs)):
                return best
    return best


def _cuts(names: list[str]) -> list[Cut]:
    """That take off an ending or a first word that all share, or what a machine has added."""
    ending, start = (commonprefix(own) for own in ([name[::-1] for name in names], names))  # noqa: RUF071
    lengths = range(1, min(len(ending), 80) + 1)
    kept = [slice(-n) for n in lengths if all(SUFFIX_START.match(name, len(name) - n) for name in names)]
    kept += [slice(mark.end(), None) for mark in re.finditer(r"[ _.:-]", start[:80])]
    added = [pattern for pattern in _ADDED_BY_MACHINES if all(map(pattern.search, names))]
    return [*map(itemgetter, kept), *(partial(pattern.sub, "") for pattern in added)]


def _by_key(names: list[str], cut: Cut, key: Callable[[str], str]) -> dict[str, str]:
    keys = [key(cut(name)) for name in names]
    uses = Counter(keys)
    return {own: name for own, name in zip(keys, names, strict=True) if own and uses[own] == 1}


def _key(name: str, keep_path: bool) -> str:
    name = name if keep_path else re.split(r"[/\\]", name)[-1]
    dotted = re.sub(r"[\W_]", ".", FILE_ENDING.sub("", name.casefold()))
    # Zeros go from the front of a number, but 1.05 is not 1.5.
    plain = re.sub(r"^x(?=[\d.])|(?<!\d)(?<!\d\.)0+(?=\d)", "", dotted)
    return re.sub(r"(?<=[a-z])\.(?=\d)", "", plain)


def _accession(name: str) -> str:
    found = _ACCESSION.search(name.casefold())
    return found[0] if found else ""


def _going_on(long: list[str], short: list[str]) -> dict[str, str]:
    """Each long id to the longest short one that it starts with, as a whole word."""
    starts, found = _by_key(short, str, partial(_key, keep_path=False)), {}
    for name in long:
        key = _key(name, False)
        ends = [mark.start() for mark in _DETAILS.finditer(key) if key[: mark.start()] in starts]
        # A number would match row numbers, and a word without one the name of a class.
        if ends and re.search(r"\d", key[: ends[-1]]) and not key[: ends[-1]].replace(".", "").isdecimal():
            found[name] = starts[key[: ends[-1]]]
    return found


def _signs_differ(one: str, other: str) -> bool:
    """R makes "CD4." of both "CD4+" and "CD4-", which does not make those two the same."""
    signs = [set(re.findall(r"[^\w\s./\\]", name)) for name in (one, other)]
    return not (signs[0] <= signs[1] or signs[1] <= signs[0])
