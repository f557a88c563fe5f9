"""The study of Dudoit, Fridlyand and Speed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from microdash.core.pipeline import Outcome, Plan, calls_on
from microdash.core.randomness import generator
from microdash.core.resampling import Design
from microdash.dataset import Dataset
from microdash.errors import InputError, listing
from microdash.studies.cohort.batches import ABOUT_LEAVING_OUT, plan_leaving_out
from microdash.studies.cohort.classes import class_column, labelled_rows
from microdash.studies.cohort.samples import Cohort
from microdash.studies.compare.batch_tables import batch_tables
from microdash.studies.compare.candidates import CandidatesSpec, CandidatesStudy
from microdash.studies.compare.fixed_split import sides
from microdash.studies.compare.tables import comparison_tables, random_splits_table
from microdash.studies.framework.options import Column, Rare
from microdash.studies.framework.result import Result
from microdash.studies.framework.study import Part, joined


class CompareSpec(CandidatesSpec):
    split_column: Annotated[str | None, Column, Rare] = Field(
        None, title="Fixed split", description="A column that marks one test set, in place of random splits."
    )
    test_value: Annotated[str | None, Rare] = Field(
        None, title="Test samples are marked", description="Their value in that column. Default: 'test'."
    )

    leave_out: Annotated[str | None, Column, Rare] = Field(
        None, title="Leave one batch out", description=ABOUT_LEAVING_OUT
    )

    @model_validator(mode="after")
    def _has_one_plan(self) -> Self:
        if self.split_column and self.leave_out:
            raise ValueError("Choose a fixed split or leaving one batch out, not both.")
        return self

    def idle(self, classes: int) -> Iterator[str]:
        yield from super().idle(classes)
        yield from ("test_share",) if self.split_column else ("test_value",)
        yield from ("splits", "test_share", "stratified") if self.leave_out else ()


class Compare(CandidatesStudy[CompareSpec]):
    id, title, position, spec_type = "compare", "Comparison", 10, CompareSpec

    def __init__(self, spec: CompareSpec, *data: Dataset) -> None:
        super().__init__(spec, *data)
        if spec.split_column:
            self._add_random_splits()

    def cohort_in(self, data: Dataset) -> Cohort:
        if not self.spec.split_column:
            return super().cohort_in(data)
        label = class_column(data, self.spec.label)
        marks = data.column(self.spec.split_column)[labelled_rows(data, label)]
        self._learn, self._test, self._about_split = sides(self.spec.split_column, marks, self.spec.test_value)
        return Cohort(data, label, held_out=~self._learn)

    def splits(self) -> Plan:
        if self.spec.leave_out:
            plan, note = plan_leaving_out(self.cohort, self.samples, self.spec.leave_out, self.spec.seed)
            self.notes.append(note)
        elif self.spec.split_column:
            plan = self._fixed_split()
        else:
            return super().splits()
        self.allow_for_batches(plan.learned, plan.tested)
        return plan

    def _fixed_split(self) -> Plan:
        learn, test, groups = self._learn, self._test, self.samples.groups
        if torn := np.flatnonzero(test & np.isin(groups, groups[learn])).tolist():
            raise InputError(
                f"The test samples {listing(self.cohort.ids[i] for i in torn)} have a copy or a sample of the same "
                "patient in the learning set, which would flatter the error. Move or exclude them."
            )
        self.notes.append(self._about_split)
        if lacking := [name for k, name in enumerate(self.cohort.classes) if k not in self.samples.y[learn]]:
            self.notes.append(f"The learning set has no {listing(lacking)}, so that is never called.")
        return Plan(learn[None], test[None], np.array([[self.spec.seed]]))

    def _add_random_splits(self) -> None:
        """Of the same sizes, to show whether the fixed split is a lucky one (Dudoit et al., section 6.4)."""
        spec, used = self.spec, self._learn | self._test
        design, tested = (
            Design(self.samples.y[used], self.samples.groups[used]),
            np.zeros((spec.splits, len(used)), bool),
        )
        rng = generator(spec.seed, "splits")
        tested[:, used] = design.splits(spec.splits, self._test.sum() / used.sum(), rng, spec.stratified)
        plan = replace(Plan.testing(tested, spec.seed), learned=used & ~tested)
        self.at_random = self.add_chunks(self._call, len(plan), self.seconds(self.candidates), plan)

    def _call(self, plan: Plan, splits: range) -> Part:
        return {"calls": calls_on(self.candidates, self.samples, plan[splits])}

    def division(self) -> str:
        if self.spec.leave_out:
            return f"Each '{self.spec.leave_out}' was left out in turn, which divided the samples"
        column = self.spec.split_column
        return f"The column '{column}' divided the samples" if column else super().division()

    def finish(self, parts: list[Part]) -> Result:
        outcome = Outcome(*(joined(parts[self.compared], name) for name in Outcome._fields))
        standings, methods = self.standings(parts), self.comparison_methods()
        tables, answer = comparison_tables(self.cohort, standings, outcome), standings.answer(self.cohort.classes)
        answer += standings.about_adjusting()
        tables |= batch_tables(self.cohort, standings, self.spec.leave_out, self.spec.adjust, self.adjusting)
        if self.spec.split_column:
            tables["random_splits"] = table = random_splits_table(standings, joined(parts[self.at_random], "calls"))
            winner, own = self.candidates[standings.winner].title, standings.errors[0, standings.winner]
            errors = table.loc[table["method"] == winner, "error"]
            answer += (
                f" The plain error of {winner} is {own:.1%} on this split. Over {len(errors):,} random splits of the "
                f"same size its median is {errors.median():.1%}, and {(errors <= own + 1e-12).mean():.0%} do as well."
            )
            methods += f" For comparison, the same samples were divided {len(errors):,} times at random."
        return self.result(tables, answer, methods, parts)
