"""Whatever a study fits must depend on its learning set alone."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from microdash.core.classifiers import CLASSIFIERS
from microdash.core.pipeline import Step, loop
from microdash.core.pipeline.pipelines import Lockstep
from microdash.core.selection import CRITERIA
from microdash.studies.framework.running import work
from microdash.studies.framework.study import STUDIES
from tests.support.synthetic import dataset

PATIENTS, GENES = 12, 150
CHANGED = np.arange(2 * PATIENTS) < 8  # the samples of four patients, who are a batch and a fixed test set
FEW = {"genes": 4, "trees": 3}
EVERY = FEW | {"classifiers": list(CLASSIFIERS), "selection": [id for id in CRITERIA if 2 in CRITERIA[id].classes]}
TUNED = FEW | {"classifiers": "cpd,svm,pam", "d": "cv", "cost": "cv"}
# A study, its settings, and whether the values of CHANGED are held out too.
CASES = [
    ("compare", EVERY | {"splits": 6, "test_share": 0.5}, False),
    ("compare", TUNED | {"splits": 6, "test_share": 0.5}, False),
    ("compare", EVERY | {"split_column": "part", "splits": 1}, True),
    ("compare", TUNED | {"split_column": "part", "splits": 1}, True),
    ("compare", {"gene_list": "g1,g2,g3", "split_column": "part", "splits": 1}, True),
    ("compare", TUNED | {"adjust": "plate", "splits": 6, "test_share": 0.5}, False),
    ("compare", FEW | {"adjust": "plate", "leave_out": "part"}, True),
    ("signature", {"max_genes": 6, "leave_out": "part"}, True),
    ("verdict", FEW | {"splits": 4, "permutations": 19, "permutation_splits": 2}, False),
    ("verdict", FEW | {"splits": 2, "permutations": 19, "permutation_splits": 1}, True),
    ("estimate", FEW | {"classifier": "pam", "resamples": 10, "repeats": 1}, False),
    ("search", {"candidates": 20, "splits": 3}, False),
    ("signature", {"splits": 10, "max_genes": 6, "panel_only": True, "specificity": 0.8, "covariates": "part"}, False),
    ("learning", {"replicates": 12, "sizes": 12}, False),
]


def paired(x, swapped=()):
    """Each patient has both classes, so swapping a patient's two labels leaves every plan of splits as it was."""
    labels = np.array([["B", "A"] if patient in swapped else ["A", "B"] for patient in range(PATIENTS)]).ravel()
    columns = {"patient": np.arange(len(x)) // 2, "part": np.where(CHANGED, "test", "train")}
    columns["plate"] = columns["patient"] % 3
    return dataset(x, labels, **columns).with_setup(groups="patient", batches=["part"])


def fits(kind, chosen, data):
    """Every trial of the study, in order, and the kinds of step that it trained."""
    found, steps, trial, train = [], set(), loop.Trial, Lockstep._train
    with (
        mock.patch.object(loop, "Trial", lambda *parts: found.append(trial(*parts)) or found[-1]),
        mock.patch.object(Lockstep, "_train", lambda batch, own: steps.update(map(type, own)) or train(batch, own)),
    ):
        study = STUDIES[kind](STUDIES[kind].spec_type(**chosen), data)
        parts = work(study, jobs=1)
        if kind != "compare":  # which ends by training its winner, for a table that scores nothing
            study.finish(parts)
    return found, steps


def learned(trial):
    rule, x = trial.fitted.rule, trial.learn.x
    return trial.fitted.genes.tolist(), x.tobytes(), rule.tuned, rule.scores(x).tobytes()


def is_the_shortcut(kind, trial):
    """The verdict shows what choosing genes on all samples would claim, as the second of two pipelines."""
    return kind == "verdict" and trial.pipeline == 1


@pytest.mark.parametrize(("kind", "chosen", "holds_out"), CASES)
@settings(max_examples=2, phases=[Phase.generate])
@given(st.integers(0, 999), st.sampled_from(["logs", "linear", "counts"]))
def test_nothing_is_learned_from_test_samples(kind, chosen, holds_out, seed, scale):
    rng = np.random.default_rng(seed)
    logs = rng.normal(7, 1, (2, 2 * PATIENTS, GENES))
    logs[1] += rng.normal(0, 1, GENES)
    x, other = {"logs": logs, "linear": 2**logs, "counts": rng.poisson(2**logs).astype(float)}[scale]
    x[rng.random(x.shape) < 0.01], other[:, 10:40] = np.nan, np.nan
    changed = CHANGED if holds_out else np.arange(len(x)) < 2
    altered = paired(np.where(changed[:, None] & holds_out, other, x), swapped=np.flatnonzero(changed) // 2)
    if kind == "verdict":
        chosen = chosen | {"classifiers": "knn"}
    first, second = (fits(kind, chosen | {"seed": seed}, data)[0] for data in (paired(x), altered))
    unseen = [
        (one, two)
        for one, two in zip(first, second, strict=True)
        if not changed[one.learn.rows].any() and not is_the_shortcut(kind, one)
    ]
    if holds_out and kind == "verdict":  # random splits share one preparation; a left-out batch has its own
        unseen = [(one, two) for one, two in unseen if one.fitted.transforms[0] is not first[0].fitted.transforms[0]]
    assert unseen
    assert [place for place, (one, two) in enumerate(unseen) if learned(one) != learned(two)] == []


def test_the_same_check_catches_the_shortcut():
    x = np.random.default_rng(0).normal(size=(2 * PATIENTS, GENES))
    chosen = FEW | {"classifiers": "dlda", "splits": 2, "permutations": 19, "permutation_splits": 1}
    first, second = (fits("verdict", chosen, data)[0] for data in (paired(x), paired(x, swapped=[0])))
    pairs = zip(first, second, strict=True)
    assert any(learned(one) != learned(two) for one, two in pairs if one.learn.rows.min() >= 2)


def test_the_cases_cover_every_study_and_step():
    def own_leaves(kind):
        own = [child for child in kind.__subclasses__() if child.__module__.startswith("microdash.")]
        return {leaf for child in own for leaf in own_leaves(child)} or {kind}

    data = paired(np.random.default_rng(0).normal(size=(2 * PATIENTS, GENES)))
    assert {step for kind, chosen, _ in CASES for step in fits(kind, chosen, data)[1]} == own_leaves(Step)
    with_test_sets = {id for id, study in STUDIES.items() if "label" in study.spec_type.model_fields} - {
        "train",
        "genes",
        "quality",
        "validate",  # which test_validate.py checks
    }
    assert {kind for kind, _, _ in CASES} == with_test_sets
