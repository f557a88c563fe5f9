"""The Ct values of qPCR, in which lower is more and a gene may be below detection."""

import numpy as np
import pandas as pd

from microdash.errors import InputError, counted
from microdash.io.text.headings import Words
from microdash.recipe import LAST_CYCLE, could_be_cycles

CYCLE_HEADING = Words(r"(raw )?(c[tqpт]|crt)( values?)?( ?\(.*\))?")  # some machines write a Cyrillic т
NAMES_CYCLES = Words(r"(.*[ /-])?(ct|cq|cts|(rt-?)?qpcr)([ -].*)?")
_HOUSEKEEPING = Words(r"gapdh|actb|b2m|hprt1?|rplp0|gusb|tbp|ppia|ubc|ywhaz|18s( rrna)?|rn18s|u6|rnu(6b?|44|48)")


def below_detection(values: np.ndarray, is_undetected: np.ndarray) -> list[str]:
    """Writes the last cycle into those cells, and gives a note."""
    if not is_undetected.any():
        return []
    if not could_be_cycles(values):
        raise InputError(
            "Some cells say that a gene was not detected, but the numbers are no plain Ct values, so the limit of "
            "detection is unknown. Give the Ct values, or write that limit or NA in those cells."
        )
    values[is_undetected] = LAST_CYCLE
    return [f"{counted(int(is_undetected.sum()), 'value')} below detection became a Ct of {LAST_CYCLE}."]


def housekeeping_among(genes: pd.Index) -> list[str]:
    """Also where a name goes on with its assay, as in GAPDH-Hs99999905_m1."""
    found = [gene for gene in genes if gene in _HOUSEKEEPING or gene.rpartition("-")[0] in _HOUSEKEEPING]
    return found if len(found) < len(genes) else []
