import numpy as np
import pytest

import microdash as md
from tests.support.synthetic import counted_reads, dataset, made_up


def flagged(data):
    return md.quality(data)["samples"].query("outlier").set_index("sample")["flaws"].to_dict()


@pytest.mark.parametrize("seed", range(5))
def test_sound_samples_and_a_small_distinct_class_are_not_flagged(seed):
    depths = np.random.default_rng(seed).lognormal(0, 0.4, 40)
    assert flagged(dataset(counted_reads(seed, depths, 800), ["A", "B"] * 20)) == {}
    assert flagged(made_up((30, 3), shift=8, seed=seed)) == {}


def test_each_kind_of_poor_sample_is_named_without_any_label():
    x = counted_reads(0, [0.02, 0, *[1] * 28], 800)
    x[2], x[3, :500] = np.random.default_rng(0).permutation(x[2]), np.nan
    found = flagged(md.Dataset(dataset(x, ["A"] * 30).expression))
    assert list(found) == ["s0", "s1", "s2", "s3"]
    assert all(flaw in own for flaw, own in zip(("depth", "depth", "unlike", "missing"), found.values(), strict=True))


def test_a_shallow_sample_is_called_poorly_measured_and_not_mislabelled():
    x = counted_reads(0, np.ones(40), 500, level=5, spread=0.5)
    x[19:, :30] *= 4
    for depth, mislabelled, flaw in ((1, True, ""), (0.08, False, "low depth")):
        x[19] = np.round(x[19] * depth)
        first = md.compare(dataset(x, np.repeat(["A", "B"], 20)), classifiers="dlda", genes=20)["hardest"].iloc[0]
        assert (first["sample"], first["possibly_mislabelled"], first["poorly_measured"][:9]) == (
            "s19",
            mislabelled,
            flaw,
        )


def test_excluding_the_outliers_brings_no_new_ones():
    data = dataset(counted_reads(0, np.geomspace(0.002, 5, 30), 800), ["A", "B"] * 15)
    shallow = [sample for sample, flaws in flagged(data).items() if "depth" in flaws]
    assert shallow
    assert not any("depth" in flaws for flaws in flagged(data.with_setup(exclude=shallow)).values())
