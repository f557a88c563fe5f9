"""Time `microdash.read` beside `pandas.read_csv` on a large matrix, in both orientations, with and without NA cells.

    python benchmarks/reading.py [--genes 60000] [--samples 1000] [--repeats 3]

Each read runs in a fresh process, so that its peak memory is its own. Imports are not timed.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from microdash.io import read


def write_matrix(path: Path, rows: list[str], columns: list[str], missing: float) -> None:
    random = np.random.default_rng(0)
    spellings = np.array([f"{value / 1000:.3f}" for value in range(10_000)], dtype=object)
    with path.open("w") as file:
        print("id", *columns, sep="\t", file=file)
        for row in rows:
            cells = spellings[random.integers(len(spellings), size=len(columns))]
            cells[random.random(len(columns)) < missing] = "NA"
            print(row, "\t".join(cells), sep="\t", file=file)


def read_with_pandas(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", index_col=0)


def measure(reader: Callable[[Path], object], path: Path) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    start = time.perf_counter()
    reader(path)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e9 if sys.platform == "darwin" else 1e6)


def in_fresh_process(*arguments: Any) -> tuple[float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(measure, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--genes", type=int, default=60_000)
    parser.add_argument("--samples", type=int, default=1_000)
    parser.add_argument("--repeats", type=int, default=3, help="the fastest of them is reported")
    size = parser.parse_args()
    genes, samples = [f"g{n}" for n in range(size.genes)], [f"s{n}" for n in range(size.samples)]
    print("genes in  missing    MB  microdash s  pandas s  ratio  microdash GB  pandas GB")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "matrix.tsv"
        for side, rows, columns in (("rows", genes, samples), ("columns", samples, genes)):
            for missing in (0, 0.05):
                write_matrix(path, rows, columns, missing)
                runs = [
                    [in_fresh_process(reader, path) for reader in (read, read_with_pandas)] for _ in range(size.repeats)
                ]
                (ours, theirs), (our_peak, their_peak) = np.min(runs, axis=0)[:, 0], np.max(runs, axis=0)[:, 1]
                print(
                    f"{side:8}  {missing:7.0%}  {path.stat().st_size / 1e6:4.0f}  {ours:11.2f}  {theirs:8.2f}  "
                    f"{ours / theirs:5.2f}  {our_peak:12.2f}  {their_peak:9.2f}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
