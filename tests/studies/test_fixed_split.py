import numpy as np
import pytest

import microdash as md
from tests.support.synthetic import dataset, made_up


def compared(marks, labels=("A", "B") * 20, **settings):
    data = dataset(made_up((20, 20)).values, labels, part=np.repeat(marks, 10))
    return md.compare(data, split_column="part", **{"classifiers": "dlda", "splits": 12} | settings)


@pytest.mark.parametrize(
    ("marks", "settings", "learned"),
    [
        (["train", "train", "validation", "test"], {}, 20),
        (["Training", "unused", "", "Test"], {}, 10),
        (["discovery", "discovery", "excluded", "validation"], {}, 20),
        (["train", "test", "unused", "validation"], {"test_value": "Validation"}, 10),
        (["North", "South", "not used", "West"], {"test_value": "West"}, 20),
    ],
)
def test_only_what_is_marked_is_learned_and_tested(marks, settings, learned):
    result = compared(marks, **settings)
    assert result["predictions"]["sample"].tolist() == [f"s{i}" for i in range(30, 40)]
    assert f"learned from ({learned})" in result.notes[0]
    assert f"{30 - learned} samples played no part" in result.notes[0]


def test_two_possible_test_sets_are_a_question():
    with pytest.raises(md.InputError, match="'holdout', 'train', 'validation'"):
        compared(["train", "train", "validation", "holdout"])


def test_a_test_set_without_a_class_has_no_balanced_error():
    result = compared(["train"] * 3 + ["test"], ["A", "B"] * 15 + ["A"] * 10, classifiers="dlda,bag")
    assert result.answer.startswith("The test set has no B, so there is no balanced error.")
    assert result["summary"][["balanced_error", "reported_error"]].isna().all(axis=None)
    assert result.figures()


def test_it_stands_among_random_splits_of_its_size_and_claims_only_what_was_run():
    result = compared(["train", "train", "unused", "test"])
    errors = result["random_splits"]["error"]
    assert len(errors) == 12
    assert np.allclose(10 * errors, (10 * errors).round())
    assert f"its median is {errors.median():.1%}" in result.answer
    assert "McNemar" not in result.methods
