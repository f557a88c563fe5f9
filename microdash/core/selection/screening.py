"""Rank all genes roughly, for many learning sets at once, so that only a few need an exact look.

One pass over the matrix in single precision gives each gene a ceiling on its BSS/WSS in each learning set. Rounding
can only raise a ceiling, so the exact ranking that follows never misses a gene.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from microdash.core.kernels.compiling import kernel
from microdash.core.kernels.lanes import WIDTH, aligned, in_all, lined_up, load, spread, store, where
from microdash.core.pipeline import LearningSet, Stage
from microdash.core.turns import out_of_turn
from microdash.core.wide import Wide

_ROUNDING = 2.0**-21  # of the sum of squares, for each sample summed: more than single precision can lose
_ROWS_AT_ONCE = 4  # so that no sum waits for its own last addition
# What a line's samples are: a set's own; those that its pool has beyond the line before; or those that it lacks.
_HELD, _REST_OF_POOL, _LACKED = range(3)


class _Sums(NamedTuple):
    """Which samples to add up, line by line. Sets with the same labels form a pool."""

    rows: np.ndarray
    runs: np.ndarray  # where in `rows` each class of each line starts
    sizes: np.ndarray  # of the learning set's classes, for each line
    roles: np.ndarray  # of each line


def ratio_ceilings(sets: Sequence[LearningSet], stage: Stage) -> np.ndarray:
    """A row for each learning set, and a column for each gene. The sets must share their values."""
    values = sets[0].values
    blocks = Wide.of(values, stage).blocks
    sums = _plan_sums(
        np.concatenate([learn.rows for learn in sets]),
        np.concatenate([learn.y for learn in sets]),
        np.cumsum([0, *(len(learn.rows) for learn in sets)]),
        values.shape[0],
    )
    ceilings = lined_up((len(sets), len(blocks), WIDTH), np.float32)
    with out_of_turn():
        _fill_ceilings(blocks, sums, ceilings)
    return ceilings.reshape(len(sets), -1)[:, : values.shape[1]]


def highest(ceilings: np.ndarray, count: int) -> tuple[np.ndarray, float]:
    """The positions of all ceilings from some bar up, which are `count` or a few more; and that bar."""
    # Each group's highest is a different gene, and there are far fewer groups than genes to rank.
    maxima = _group_maxima(ceilings, min(-(-8 * count // 64) * 64, len(ceilings)))
    maxima.partition(-count)
    return _at_least(ceilings, maxima[-count]), float(maxima[-count])


@kernel
def _group_maxima(values: np.ndarray, groups: int) -> np.ndarray:
    maxima = np.zeros(groups, np.float32)
    for start in range(0, len(values), groups):
        row = values[start : start + groups]
        for group in range(len(row)):
            maxima[group] = row[group] if row[group] > maxima[group] else maxima[group]
    return maxima


@kernel
def _at_least(values: np.ndarray, bar: float) -> np.ndarray:
    # Stretches are noted without a branch, and most hold none.
    starts, noted = np.empty(len(values) // WIDTH + 1, np.int64), 0
    whole = values[: len(values) // WIDTH * WIDTH].reshape(-1, WIDTH)
    for stretch in range(len(whole)):
        starts[noted] = stretch * WIDTH
        noted += not in_all(load(whole, (stretch,)) < bar)
    starts[noted] = whole.size
    found, count = np.empty((noted + 1) * WIDTH, np.int64), 0
    for start in starts[: noted + 1]:
        for i in range(start, min(start + WIDTH, len(values))):
            found[count] = i
            count += values[np.uint64(i)] >= bar
    return found[:count]


@kernel
def _agreeing(rows: np.ndarray, y: np.ndarray, starts: np.ndarray, first: int, pool: np.ndarray) -> int:
    """Fill `pool` with the label of each sample that some set holds, from set `first` on; -1 for the others.

    It stops at a set that gives a sample another label, and returns that set's number.
    """
    pool[:] = -1
    for s in range(first, len(starts) - 1):
        for i in range(starts[s], starts[s + 1]):
            if pool[rows[i]] >= 0 and pool[rows[i]] != y[i]:
                return s
        for i in range(starts[s], starts[s + 1]):
            pool[rows[i]] = y[i]
    return len(starts) - 1


@kernel
def _add_line(sums: _Sums, line: int, pool: np.ndarray, times: np.ndarray) -> None:
    """List each sample so many `times`, class by class."""
    classes = sums.sizes.shape[1]
    runs = sums.runs[line * classes :]
    for k in range(classes):
        end = runs[k]
        for row in range(len(pool)):
            for _ in range(times[row] * (pool[row] == k)):
                sums.rows[end] = row
                end += 1
        while end % _ROWS_AT_ONCE:
            sums.rows[end] = len(pool)  # the row of zeros
            end += 1
        runs[k + 1] = end


@kernel
def _plan_sums(rows: np.ndarray, y: np.ndarray, starts: np.ndarray, samples: int) -> _Sums:
    """Set s has `rows[starts[s]:starts[s + 1]]`. Most sets lack few samples of their pool, and are summed as those."""
    sets, classes = len(starts) - 1, y.max() + 1
    sums = _Sums(
        np.empty(2 * (len(rows) + sets * classes * _ROWS_AT_ONCE), np.uint16),
        np.zeros(2 * sets * classes + 1, np.int64),
        np.zeros((2 * sets, classes), np.float32),
        np.zeros(2 * sets, np.int64),
    )
    pool, times = np.empty(samples, np.int64), np.empty(samples, np.int64)
    line, first = np.int64(0), np.int64(0)
    while first < sets:
        stop, pooled = _agreeing(rows, y, starts, first, pool), 0
        for row in range(samples):
            pooled += pool[row] >= 0
        has_pool = False
        for s in range(first, stop):
            times[:], repeats = 0, False
            for i in range(starts[s], starts[s + 1]):
                repeats |= times[rows[i]] > 0
                times[rows[i]] += 1
                sums.sizes[line, y[i]] += 1
            lacks_few = not repeats and pooled < 2 * (starts[s + 1] - starts[s])
            if not (has_pool and lacks_few):
                _add_line(sums, line, pool, times)
                line += 1
            if lacks_few and (has_pool or s + 1 < stop):
                for row in range(samples):
                    times[row] = 1 - times[row]
                _add_line(sums, line, pool, times)
                sums.roles[line], line, has_pool = _LACKED if has_pool else _REST_OF_POOL, line + 1, True
        first = stop
    return _Sums(sums.rows[: sums.runs[line * classes]], sums.runs, sums.sizes[:line], sums.roles[:line])


@kernel
def _fill_ceilings(blocks: np.ndarray, sums: _Sums, ceilings: np.ndarray) -> None:
    rows, runs = sums.rows.reshape(-1, _ROWS_AT_ONCE), sums.runs // _ROWS_AT_ONCE
    sizes, roles = sums.sizes, sums.roles
    lines, classes = sizes.shape
    shares, overall = np.zeros((lines, classes), np.float32), np.zeros(lines, np.float32)  # reciprocals of sizes
    for line in range(lines):
        for k in range(classes):
            shares[line, k] = 1 / sizes[line, k] if sizes[line, k] else 0
        overall[line] = 1 / sizes[line].sum()
    rounding = np.float32((blocks.shape[1] + 4) * _ROUNDING)
    kept = aligned(np.int64(2), classes + 1, np.float32)  # each class's sum, then the sum of all squares
    before, pool = kept[0], kept[1]
    for place in range(len(blocks)):
        block, s = blocks[place], 0
        for line in range(lines):
            role = roles[line]
            total = explained = first = second = third = fourth = spread(np.float32(0))  # the last four sum squares
            for k in range(classes):
                own = more = spread(np.float32(0))
                run = np.uint64(line * classes + k)
                i, end = np.uint64(runs[run]), np.uint64(runs[run + np.uint64(1)])
                while i < end:
                    a, b = load(block, (rows[i, 0],)), load(block, (rows[i, 1],))
                    own, more, first, second = own + a, more + b, first + a * a, second + b * b
                    a, b = load(block, (rows[i, 2],)), load(block, (rows[i, 3],))
                    own, more, third, fourth = own + a, more + b, third + a * a, fourth + b * b
                    i += np.uint64(1)
                own = own + more
                if role == _LACKED:
                    own = load(pool, (k,)) - own
                elif role == _HELD:
                    store(before, (k,), own)
                else:
                    store(pool, (k,), load(before, (k,)) + own)
                total, explained = total + own, explained + own * own * shares[line, k]
            summed = squares = (first + second) + (third + fourth)
            if role == _LACKED:
                summed = load(pool, (classes,))
                squares = summed - squares
            elif role == _HELD:
                store(before, (classes,), squares)
            else:
                store(pool, (classes,), load(before, (classes,)) + squares)
                continue
            between, within, slack = explained - total * total * overall[line], squares - explained, summed * rounding
            unbounded = where(slack == 0, slack, np.inf)  # without any slack, the gene is constant
            store(ceilings, (s, place), where(slack < within, (between + slack) / (within - slack), unbounded))
            s += 1
