"""Stated limits, well above real needs. Input past one is refused before the work starts."""

from microdash.errors import InputError

MAX_BYTES = 2 * 1024**3  # of one data set's files, unpacked
MAX_VALUES = 250_000_000
MAX_SAMPLES = 5_000
MAX_CLASSES = 50
MIN_CLASS_SIZE = 3


def check_shape(samples: int, genes: int) -> None:
    if samples > MAX_SAMPLES:
        raise InputError(
            f"The matrix has {samples:,} samples or more, and the limit is {MAX_SAMPLES:,}. "
            "If those are genes, change the orientation."
        )
    if samples * genes > MAX_VALUES:
        raise InputError(f"The matrix has {samples * genes:,} values or more, and the limit is {MAX_VALUES:,}.")
