"""Match sample ids that differ only as tools change them."""

import re
from collections import Counter
from collections.abc import Sequence
from os.path import commonprefix

FILE_ENDING = re.compile(r"(\.(gz|bam|sam|cram|cel|idat|fastq|fq|txt|tsv|csv))+$")
# A suffix starts at punctuation or where letters meet digits. The "1" that "s11" and "s21" share is none.
SUFFIX_START = re.compile(r"(?<=.)(?=[\W_])|(?<=\d)(?=[^\W\d])|(?<=[^\W\d_])(?=\d)|(?<=[a-z])(?=[A-Z])")


def match_ids(ours: Sequence[str], theirs: Sequence[str]) -> dict[str, str]:
    """Our id to theirs: the equal ones, and those that the most fruitful change of spelling pairs one to one."""
    ours, theirs = ([name for name in dict.fromkeys(side) if name] for side in (ours, theirs))
    equal = {name: name for name in set(ours).intersection(theirs)}
    if len(equal) == min(len(ours), len(theirs)):
        return equal
    # Only one side loses a suffix: "p1_tumour" is not "p1_normal".
    cuts = [(0, 0), *((cut, 0) for cut in _suffix_lengths(ours)), *((0, cut) for cut in _suffix_lengths(theirs))]
    best: dict[str, str] = {}
    for keep_path in (True, False):
        for our_cut, their_cut in cuts:
            left, right = _by_key(ours, our_cut, keep_path), _by_key(theirs, their_cut, keep_path)
            pairs = {
                left[key]: right[key]
                for key in left.keys() & right.keys()
                if left[key] not in equal and right[key] not in equal and not _signs_differ(left[key], right[key])
            }
            best = max(best, pairs, key=len)
    return equal | best


def _suffix_lengths(names: list[str]) -> list[int]:
    shared = len(commonprefix([name[::-1] for name in names]))  # noqa: RUF071
    return [
        length
        for length in range(1, min(shared, 80) + 1)
        if all(SUFFIX_START.match(name, len(name) - length) for name in names)
    ]


def _by_key(names: list[str], cut: int, keep_path: bool) -> dict[str, str]:
    keys = [_key(name[: len(name) - cut], keep_path) for name in names]
    uses = Counter(keys)
    return {key: name for key, name in zip(keys, names, strict=True) if key and uses[key] == 1}


def _key(name: str, keep_path: bool) -> str:
    name = name if keep_path else re.split(r"[/\\]", name)[-1]
    dotted = re.sub(r"[\W_]", ".", FILE_ENDING.sub("", name.casefold()))
    return re.sub(r"^x(?=[\d.])", "", dotted)


def _signs_differ(one: str, other: str) -> bool:
    """R makes "CD4." of both "CD4+" and "CD4-", which does not make those two the same."""
    signs = [set(re.findall(r"[^\w\s./\\]", name)) for name in (one, other)]
    return not (signs[0] <= signs[1] or signs[1] <= signs[0])
