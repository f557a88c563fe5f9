"""The study of Dudoit, Fridlyand and Speed."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from microdash.core.pipeline import Outcome
from microdash.dataset import Dataset
from microdash.errors import InputError, listing
from microdash.studies.cohort.samples import Cohort, class_column, labelled_rows
from microdash.studies.compare.candidates import CandidatesSpec, CandidatesStudy
from microdash.studies.compare.tables import comparison_tables
from microdash.studies.framework.options import Column, Rare
from microdash.studies.framework.result import Result
from microdash.studies.framework.study import Part, joined

_TEST_NAMES = {"test", "testing", "validation", "holdout", "hold-out", "independent"}


class CompareSpec(CandidatesSpec):
    split_column: Annotated[str | None, Column, Rare] = Field(
        None, title="Fixed split", description="A column that marks one test set, in place of random splits."
    )
    test_value: Annotated[str | None, Rare] = Field(
        None, title="Test samples are marked", description="Their value in that column. Default: 'test'."
    )

    def idle(self, classes: int) -> Iterator[str]:
        yield from super().idle(classes)
        yield from ("splits", "test_share", "stratified") if self.split_column else ("test_value",)


class Compare(CandidatesStudy[CompareSpec]):
    id, title, position, spec_type = "compare", "Comparison", 10, CompareSpec

    def cohort_in(self, data: Dataset) -> Cohort:
        if not self.spec.split_column:
            return super().cohort_in(data)
        label = class_column(data, self.spec.label)
        marks = data.column(self.spec.split_column)[labelled_rows(data, label)]
        self._fixed_split = learn, _ = self._sides(marks)
        return Cohort(data, label, held_out=~learn)

    def _sides(self, marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        folded = np.array([mark.casefold() for mark in marks])
        test = np.isin(folded, [self.spec.test_value.casefold()] if self.spec.test_value else list(_TEST_NAMES))
        learn = ~test & (marks != "")
        if not test.any() or not learn.any():
            raise InputError(
                f"Say which value of '{self.spec.split_column}' marks the test samples, and leave some to learn from: "
                f"{listing(sorted(set(marks) - {''}))}."
            )
        return learn, test

    def splits(self) -> tuple[np.ndarray, np.ndarray]:
        if not self.spec.split_column:
            return super().splits()
        (learn, test), groups = self._fixed_split, self.samples.groups
        if torn := np.flatnonzero(test & np.isin(groups, groups[learn])).tolist():
            raise InputError(
                f"The test samples {listing(self.cohort.ids[i] for i in torn)} have a copy or a sample of the same "
                "patient in the learning set, which would flatter the error. Move or exclude them."
            )
        return learn[None], test[None]

    def division(self) -> str:
        column = self.spec.split_column
        return f"The column '{column}' divided the samples" if column else super().division()

    def finish(self, parts: list[Part]) -> Result:
        standings, outcome = self.standings(parts), Outcome(*(joined(parts, name) for name in Outcome._fields))
        tables = comparison_tables(self.cohort, standings, outcome)
        return self.result(tables, standings.answer(), self.comparison_methods(), parts)
