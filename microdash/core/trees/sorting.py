"""Sort the rows of an array in every lane at once, by a network of comparisons that does not depend on the values.

The network is bitonic. Writing rows back costs more than comparing them, so it makes several comparisons on rows
that it holds in registers.
"""

from typing import Any

import numpy as np

from microdash.core.kernels.compiling import inner_kernel
from microdash.core.kernels.lanes import greater, lesser, load, spread, store

Rows = tuple[int, int, int, int]
Four = tuple[Any, Any, Any, Any]

RUN = 8  # rows that are held at once; an array needs as many spare ones after its last


@inner_kernel
def _ordered(a: Any, b: Any) -> tuple[Any, Any]:
    return lesser(a, b), greater(a, b)


@inner_kernel
def _loaded(keys: np.ndarray, rows: Rows) -> Four:
    return load(keys, (rows[0],)), load(keys, (rows[1],)), load(keys, (rows[2],)), load(keys, (rows[3],))


@inner_kernel
def _four_from(first: int) -> Rows:
    return first, first + 1, first + 2, first + 3


@inner_kernel
def _sorted(a: Any, b: Any, c: Any, d: Any) -> Four:
    (a, b), (c, d) = _ordered(a, b), _ordered(c, d)
    (a, c), (b, d) = _ordered(a, c), _ordered(b, d)
    b, c = _ordered(b, c)
    return a, b, c, d


@inner_kernel
def _merge_four(keys: np.ndarray, rows: Rows, a: Any, b: Any, c: Any, d: Any) -> None:
    """Two stages of a bitonic merge, written to `rows`."""
    (a, c), (b, d) = _ordered(a, c), _ordered(b, d)
    (a, b), (c, d) = _ordered(a, b), _ordered(c, d)
    store(keys, (rows[0],), a)
    store(keys, (rows[1],), b)
    store(keys, (rows[2],), c)
    store(keys, (rows[3],), d)


@inner_kernel
def _merge_run(keys: np.ndarray, first: int, low: Four, high: Four) -> None:
    """Three stages of a bitonic merge, written to eight rows from `first` on."""
    (a, e), (b, f) = _ordered(low[0], high[0]), _ordered(low[1], high[1])
    (c, g), (d, h) = _ordered(low[2], high[2]), _ordered(low[3], high[3])
    _merge_four(keys, _four_from(first), a, b, c, d)
    _merge_four(keys, _four_from(first + 4), e, f, g, h)


@inner_kernel
def _exchange(keys: np.ndarray, i: int, j: int) -> None:
    low, high = _ordered(load(keys, (i,)), load(keys, (j,)))
    store(keys, (i,), low)
    store(keys, (j,), high)


@inner_kernel
def sort_lanes(keys: np.ndarray, size: int) -> None:
    """The first `size` rows. Later ones count as larger than any key, so comparisons with them can be left out."""
    end = (size + RUN - 1) // RUN * RUN
    for i in range(size, end + 1):
        store(keys, (i,), spread(np.int32(2**31 - 1)))
    for i in range(0, end, RUN):
        a, b, c, d = _sorted(*_loaded(keys, _four_from(i + 4)))
        _merge_run(keys, i, _sorted(*_loaded(keys, _four_from(i))), (d, c, b, a))
    half = RUN
    while half < size:  # runs of this length are sorted, and are merged in pairs
        for middle in range(half, size, 2 * half):
            for offset in range(min(half, size - middle)):
                _exchange(keys, middle - 1 - offset, middle + offset)
        merged = min(end, (size + half - 1) // (2 * half) * 2 * half)  # a last run without a partner is in order
        distance = half // 2
        while distance >= RUN:
            step = distance // 2 if distance > RUN else distance
            for first in range(0, merged - step, 2 * distance):
                for i in range(first, min(first + step, end - step)):
                    if step == distance:
                        _exchange(keys, i, i + step)
                    else:
                        rows = i, i + step, min(i + 2 * step, end), min(i + 3 * step, end)
                        _merge_four(keys, rows, *_loaded(keys, rows))
            distance = step // 2
        for i in range(0, merged, RUN):
            _merge_run(keys, i, _loaded(keys, _four_from(i)), _loaded(keys, _four_from(i + 4)))
        half *= 2
