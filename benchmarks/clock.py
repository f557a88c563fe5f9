"""Timing, and tables to paste into the docs."""

import subprocess
import sys
import time


def seconds(work, repeats=3, clock=time.process_time):
    """The best of a few runs; CPU time unless another clock is given."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def whole_process(command):
    """Wall seconds and peak megabytes. A small launcher runs it, since a child starts with its parent's peak."""
    launcher = "import resource as r, subprocess as s, sys, time; t = time.time(); "
    launcher += "s.run(sys.argv[1:], stdout=s.DEVNULL, check=True); "
    launcher += "print(time.time() - t, r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss / 1024)"
    printed = subprocess.run([sys.executable, "-c", launcher, *map(str, command)], capture_output=True, text=True)
    assert printed.returncode == 0, printed.stderr
    return tuple(map(float, printed.stdout.split()))


def _shown(cell):
    return format(cell, ".3g" if cell < 999 else ",.0f") if isinstance(cell, float) else str(cell)


def row(*cells):
    print("|", " | ".join(map(_shown, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")
