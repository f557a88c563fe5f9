import numpy as np
import pytest

import microdash as md
from microdash.studies.cohort.columns import with_proposals
from microdash.studies.cohort.samples import cohort_of
from tests.support.synthetic import dataset, made_up, write


def triplicates(seed=0, jitter=0.5):
    """Noise in which each of 20 patients gave three similar samples."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(20, 500)).repeat(3, axis=0) + rng.normal(0, jitter, (60, 500))
    return dataset(x, np.repeat(["A", "B"], 30), patient=[f"p{i // 3}" for i in range(60)])


def error(data, **settings):
    return md.compare(data, classifiers="dlda", splits=20, **settings)["summary"]["mean_error"].iloc[0]


def test_similar_samples_of_a_patient_give_chance_only_when_kept_together():
    assert np.mean([error(triplicates(seed)) for seed in range(20)]) < 0.1
    assert np.mean([error(triplicates(seed), groups="patient") for seed in range(20)]) == pytest.approx(0.5, abs=0.06)


def test_every_study_keeps_patients_together():
    found = []
    for seed in range(12):
        data = triplicates(seed).with_setup(groups="patient")
        estimates = md.estimate(data, repeats=1, resamples=20, estimators="cv,loo,b0,holdout,bloo")["summary"]
        verdict = md.verdict(data, classifiers="dlda", splits=10, permutations=19)
        learning = md.simulate("learning", data, classifiers="dlda", genes=50, sizes=39, replicates=10)["summary"]
        search = md.search(data, candidates=50)["summary"]
        found.append(
            [
                *estimates["error"],
                *verdict["summary"][["tested_error", "balanced_error"]].iloc[0],
                *learning["error"],
                *search["error"],
            ]
        )
    assert np.mean(found, axis=0).min() > 0.38


def test_copies_stay_together_unasked():
    results = [md.compare(triplicates(seed, 0.01), classifiers="dlda", splits=20) for seed in range(10)]
    assert np.mean([result["summary"]["mean_error"] for result in results]) > 0.4
    assert "include copies" in results[0].notes[0]


def test_a_patient_column_in_a_file_applies_by_default(tmp_path):
    data = md.read(*write(triplicates(), tmp_path))
    assert (data.setup.label, data.setup.groups) == ("class", "patient")
    assert error(data) > 0.3 > 0.15 > error(data, groups=False)


@pytest.mark.parametrize(
    ("column", "role"),
    [
        *[(name, "groups") for name in ("Patient ID", "donor", "subjectID", "patientid", "mouse_no")],
        *[(name, "batches") for name in ("batch", "Hospital", "scan_date", "source")],
        *[(name, None) for name in ("patient age", "replicate", "source_name_ch1", "tumor site")],
    ],
)
def test_columns_are_proposed_by_name(column, role):
    setup = with_proposals(made_up(**{column: [str(i % 5) for i in range(30)]})).setup
    assert (setup.label, setup.groups == column, setup.batches == (column,)) == (
        "class",
        role == "groups",
        role == "batches",
    )


def test_nci60s_triplicates_are_the_most_similar_and_can_be_grouped():
    data = md.example("nci60")
    cohort = cohort_of(data, None)
    pairs = cohort.similar_pairs(cohort.groups(None)[0], 8)
    assert {"s35", "s36", "s37", "s49", "s50", "s51"} <= {*pairs["sample_1"], *pairs["sample_2"]}
    assert not pairs["together"].any()
    calls = md.compare(data.with_setup(together=[("s35", "s36"), ("s36", "s37")]), classifiers="dlda")["predictions"]
    assert set(calls[calls["sample"].isin(["s35", "s36", "s37"])].groupby("split").size()) == {3}


def test_a_fixed_split_that_parts_a_patient_is_refused():
    data = triplicates()
    data = dataset(
        data.values, data.column("class"), patient=data.column("patient"), part=["train", "train", "test"] * 20
    )
    with pytest.raises(md.InputError, match="same patient in the learning set"):
        md.compare(data, groups="patient", split_column="part")
