"""Sequencing depth, and how much material a sample had, must never become a biomarker."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import microdash as md
from microdash.core.prepare import propose_recipe
from microdash.core.prepare.depth import Depth
from microdash.studies.cohort.samples import cohort_of
from tests.support.synthetic import counted_reads, dataset

R = Path(__file__).parents[1] / "fixtures" / "r"
LABELS = np.array(["case", "control"] * 20)
IS_CASE = LABELS == "case"


def error(x, labels=LABELS, classifiers="dlda,bag", **settings):
    result = md.compare(dataset(x, labels), classifiers=classifiers, splits=15, **settings)
    return result["summary"]["balanced_error"].to_numpy()


def with_cell(x, value):
    x[3, 7] = value
    return x


def half_the_reads(x):
    x[IS_CASE, :3] = x[IS_CASE].sum(1, keepdims=True) / 3 // 1
    return x


def deeper(seed, ratio, genes, **settings):
    return counted_reads(seed, np.where(IS_CASE, ratio, 1), genes, **settings)


NULLS = {
    "a panel without zeros": lambda seed: deeper(seed, 2, 40, level=6, spread=0.5),
    "a tenth of the depth": lambda seed: deeper(seed, 0.1, 3000),
    "estimated counts": lambda seed: deeper(seed, 4, 3000) * np.where(np.arange(3000) % 2, 0.93, 1),
    "no whole count at all": lambda seed: deeper(seed, 5, 3000) * np.linspace(0.9, 0.999, 3000),
    "one negative cell": lambda seed: with_cell(deeper(seed, 3, 500), -1),
    "one missing cell": lambda seed: with_cell(deeper(seed, 3, 500), np.nan),
    "logs of a panel": lambda seed: np.log2(deeper(seed, 2, 300, level=6, spread=0.7) + 1),
    "a panel of intensities": lambda seed: deeper(seed, 2, 300, level=6, spread=0.7) * 1.37 + 0.5,
}


@pytest.mark.parametrize("kind", NULLS)
def test_depth_alone_gives_chance_error(kind):
    assert np.mean([error(NULLS[kind](seed)) for seed in range(8)], axis=0).min() > 0.41


def test_a_few_abundant_transcripts_do_not_shift_the_others():
    others = [f"g{j}" for j in range(10, 60)]
    errors = [error(half_the_reads(deeper(seed, 1, 600, level=5, spread=1)), gene_list=others) for seed in range(8)]
    assert np.mean(errors) > 0.41


def test_a_small_class_that_is_far_shallower_is_not_found_by_that():
    labels = np.array(["a"] * 75 + ["rare"] * 5)
    errors = [error(counted_reads(seed, np.where(labels == "a", 1, 0.1), 3000), labels) for seed in range(6)]
    assert np.mean(errors, axis=0).min() > 0.41


def test_markers_survive_thinning_and_only_unequal_classes_are_thinned():
    x = deeper(0, 0.2, 2000, level=4)
    x[IS_CASE, :40] *= 3
    assert error(x, classifiers="dlda")[0] < 0.05
    assert "thinned" in md.compare(dataset(x, LABELS), splits=2).basis
    assert "thinned" not in md.compare(dataset(x, np.repeat(["a", "b"], 20)), splits=2).basis


@pytest.mark.parametrize("genes", [3, 10])
def test_a_handful_of_markers_that_rise_together_is_signal(genes):
    assert error(with_cell(deeper(0, 8, 12, level=5, spread=0.5), 0)[:, :genes]).max() < 0.1


def test_the_markers_of_a_tiny_class_pass_the_filter():
    x = counted_reads(0, np.ones(150), 500)
    x[:, :5] = np.where(np.arange(150) < 3, 300, 0)[:, None]
    assert {"g0", "g4"} <= set(cohort_of(dataset(x, ["rare"] * 3 + ["usual"] * 147), None).gene_ids)


def test_size_factors_equal_those_of_deseq2():
    counts = pd.read_csv(R / "counts.tsv", sep="\t", index_col=0).T.to_numpy(float)
    expected = pd.read_csv(R / "size_factors.tsv", sep="\t")["size_factor"].to_numpy()
    depth = Depth.of(counts)
    assert depth.size_factors(counts) == pytest.approx(expected, rel=1e-9)
    assert depth.size_factors(counts[2:3]) == pytest.approx(expected[2:3], rel=1e-9)


@pytest.mark.parametrize(("reads", "chance"), [(3, 0.4), (40, 0.9), (2000, 0.004), (5000, 0.3)])
def test_thinning_is_binomial(reads, chance):
    counts = np.full((2, 40_000), float(reads), order="F")
    counts[1, 0] += 1
    Depth(np.arange(2), np.zeros(2), cap=chance).thin(counts, np.ones(2), np.arange(40_000))
    points = binom.ppf([0.1, 0.3, 0.5, 0.9], reads, chance)
    assert (counts[0, :, None] <= points).mean(0) == pytest.approx(binom.cdf(points, reads, chance), abs=0.01)
    assert abs(np.corrcoef(counts)[0, 1]) < 0.03


def test_a_thinning_model_calls_a_sample_as_it_would_alone():
    model, new = md.train(dataset(deeper(0, 5, 800), LABELS)), pd.DataFrame(deeper(1, 5, 800)[:4]).add_prefix("g")
    alone = [md.predict(model, md.Dataset(new[i : i + 1]))["calls"]["vote"].iloc[0] for i in range(4)]
    assert model.preparation.depth.cap
    assert md.predict(model, md.Dataset(new))["calls"]["vote"].tolist() == pytest.approx(alone)


@pytest.mark.parametrize(
    ("draw", "scale"),
    [
        (lambda rng: rng.integers(3, size=(40, 3000)), "logs"),
        (lambda rng: rng.integers(5, size=(40, 30)), "logs"),
        (lambda rng: rng.normal(8, 2, (40, 300)), "logs"),
        (lambda rng: rng.normal(25, 3, (40, 30)).round(), "logs"),
        (lambda rng: np.log2(counted_reads(0, np.ones(40), 2000) + 1), "logs"),
        (lambda rng: counted_reads(0, np.ones(40), 2000), "counts"),
        (lambda rng: counted_reads(0, np.ones(40), 300, level=6, spread=0.5), "counts"),
        (lambda rng: counted_reads(0, np.ones(40), 2000, level=5) / 37.3, "linear"),
        (lambda rng: rng.dirichlet(rng.lognormal(0, 1.5, 300) + 0.5, 40), "linear"),
    ],
)
@pytest.mark.parametrize("cell", [None, 0, -3, 0.5, 850, np.nan])
def test_no_single_cell_changes_the_scale(draw, scale, cell):
    x = draw(np.random.default_rng(0)).astype(float)
    recipe = propose_recipe(x if cell is None else with_cell(x, cell))
    assert recipe.scale == scale
    assert scale != "linear" or recipe.offset < np.nanmedian(x)


def test_a_counters_layout_settles_that_the_values_are_counts(tmp_path):
    head = "Geneid\tChr\tStart\tEnd\tStrand\tLength\ta.bam\tb.bam\n"
    (tmp_path / "counts.txt").write_text(head + "".join(f"g{j}\t1\t1\t9\t+\t9\t{j % 4}\t{j % 4}\n" for j in range(30)))
    data = md.read(tmp_path / "counts.txt")
    assert propose_recipe(data.values, data.reading.hints).scale == "counts" != propose_recipe(data.values).scale


def test_the_verdict_checks_depth_detection_and_gaps():
    quick = {"classifiers": "dlda", "splits": 5, "permutations": 19}
    technical = md.verdict(dataset(deeper(0, 4, 1000), LABELS), **quick)["technical"].groupby("measure").first()
    assert technical["differs"].to_dict() == {"depth": True, "detected": True, "missing": False}
    assert technical["corrected"][["depth", "detected"]].all()
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 300)) + 2 * np.outer(IS_CASE, np.arange(300) < 20)
    x[IS_CASE[:, None] & (rng.random(x.shape) < 0.1)] = np.nan
    assert "also differ in share missing" in md.verdict(dataset(x, LABELS), **quick).answer


def test_least_fold_change_on_logs_is_a_difference():
    x = np.tile([[10, 0.1, -3], [12.5, 0.9, -2.5]], (3, 1)) + np.arange(6)[:, None] / 100
    data = dataset(x, ["a", "b"] * 3).with_setup(recipe=md.Recipe(min_fold=4, standardise=False))
    assert cohort_of(data, None).gene_ids.tolist() == ["g0"]


def test_a_model_of_counts_needs_only_its_own_genes_and_those_that_set_the_depth():
    x = counted_reads(0, np.ones(30), 600, level=1.0)
    x[:15, :10] *= 6
    data = dataset(x, ["A"] * 15 + ["B"] * 15)
    model = md.train(data, genes=5)
    scaling = [model.gene_ids[column] for column in model.scaling_columns]
    assert f"by {len(scaling)} genes" in model.needs
    assert len(scaling) < len(model.gene_ids)
    fewer = md.predict(model, md.Dataset(data.expression[sorted({*scaling, *model.genes})]))
    assert fewer["calls"]["probability"].tolist() == pytest.approx(md.predict(model, data)["calls"]["probability"])
    assert not any("lack" in note for note in fewer.notes)
