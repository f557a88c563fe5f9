"""Is the verdict calibrated on pure noise? python -m benchmarks.noise"""

import numpy as np

import microdash as md
from benchmarks.clock import header, row
from tests.support.synthetic import made_up


def summary(sizes, seed, **settings):
    return md.verdict(made_up(sizes, 1000, 0, seed), seed=seed, jobs=1, **settings)["summary"].iloc[0]


if __name__ == "__main__":
    header("On noise with 1,000 genes", "Measured")
    tests = [summary((16, 4), seed, classifiers="dlda", splits=10, permutations=99) for seed in range(1000)]
    row(
        "p ≤ 0.05, of 1,000 data sets with classes of 16 and 4",
        f"{np.mean([test['p_value'] <= 0.05 for test in tests]):.1%}",
    )
    for sizes in ((20, 20), (16, 4)):
        winners = [summary(sizes, seed, permutations=19) for seed in range(100)]
        naive, reported = (
            np.mean([winner[name] for winner in winners]) for name in ("uncorrected_error", "balanced_error")
        )
        covered = np.mean([winner["interval_low"] <= 0.5 <= winner["interval_high"] for winner in winners])
        row(
            f"Best of ten on 100 data sets of {sizes}: its own error, reported, intervals holding 50%",
            f"{naive:.1%}, {reported:.1%}, {covered:.0%}",
        )
