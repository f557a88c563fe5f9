"""Choose a panel on all samples, and test that whole procedure on samples that it did not see."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import AfterValidator, Field

from microdash.core.calibration import softmax
from microdash.core.discrimination import area_within, placements_within
from microdash.core.panels.choosing import METHODS, PanelChooser, Workings
from microdash.core.pipeline import Pipeline, Plan, Samples, Trial, Values, train, trials
from microdash.core.prepare.step import REFERENCES
from microdash.core.randomness import generator
from microdash.dataset import Dataset
from microdash.errors import InputError, SmallClassError, counted, in_words
from microdash.studies.cohort.batches import ABOUT_LEAVING_OUT, plan_leaving_out
from microdash.studies.cohort.classes import positive_among
from microdash.studies.cohort.samples import Cohort
from microdash.studies.framework.options import Choice, Choices, Column, Rare, Several
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import DataSpec, Name
from microdash.studies.framework.study import DataStudy, Part, joined
from microdash.studies.prediction.freezing import ABOUT_PANEL_ONLY, cohort_for_model, frozen
from microdash.studies.prediction.model import load_model
from microdash.studies.prediction.predict import ABOUT_THRESHOLD
from microdash.studies.prediction.prevalence import Prevalence, prevalences
from microdash.studies.signature import answers
from microdash.studies.signature.covariates import ClinicalRegression, covariate_matrix
from microdash.studies.signature.panel import panel_table, rule_table
from microdash.studies.signature.performance import Performance

TEST_SHARE = 0.2
_LEADING_FIGURES = ("auc", "auc_low", "auc_high", "balanced_error", "brier")
_FEWEST = 5  # independent samples a class: one to test, one for an inner fold, and three to learn from


def _known_method(id: str) -> str:
    if id not in METHODS:
        raise ValueError(f"There is no panel method '{id}'. Choose from {', '.join(METHODS)}.")
    return id


class SignatureSpec(DataSpec):
    positive: Name | None = Field(
        None, title="Positive class", description="That the test is to find. Default: the disease, or the smallest."
    )
    max_genes: int = Field(
        50, ge=1, le=500, title="Most genes", description="The size is chosen in each learning set, up to this."
    )
    panel_only: bool = Field(False, title="Panel only", description=ABOUT_PANEL_ONLY)
    covariates: Annotated[tuple[Name, ...], Several, Column] = Field(
        (), title="Covariates", description="Clinical columns. Do the genes add anything to them?"
    )
    specificity: float | None = Field(
        None,
        gt=0,
        lt=1,
        title="Wanted specificity",
        description="As 0.95. Default: the cut-off is a probability of one half.",
    )
    prevalence: Prevalence = Field(
        (),
        title="Prevalence",
        description="For the predictive values: the positive class's share, as 0.05. Default: as in the data.",
    )
    splits: Annotated[int, Rare] = Field(
        50, ge=0, le=10_000, title="Splits", description="Each tests the whole procedure. 0 only fits the panel."
    )
    methods: Annotated[
        tuple[Annotated[str, AfterValidator(_known_method)], ...],
        Several,
        Choices(lambda: [Choice(id, method.title) for id, method in METHODS.items()]),
        Rare,
    ] = Field(tuple(METHODS), min_length=1, title="Methods", description="Among which each learning set chooses.")
    leave_out: Annotated[str | None, Column, Rare] = Field(
        None, title="Leave one batch out", description=ABOUT_LEAVING_OUT
    )
    threshold: Annotated[float | None, Rare] = Field(
        None,
        ge=0,
        le=1,
        title="Least probability",
        description=f"{ABOUT_THRESHOLD} Default: 0.6, or 0 with a wanted specificity.",
    )

    def idle(self, classes: int) -> Iterator[str]:
        yield from () if self.splits else ("covariates", "prevalence", "leave_out")
        yield from ("splits",) if self.leave_out and self.splits else ()

    def memory(self, samples: int, genes: int, classes: int, threads: int) -> float:
        return super().memory(samples, genes, classes, threads) + self.splits * samples * classes * 100


class Signature(DataStudy[SignatureSpec]):
    id, title, position, spec_type = "signature", "Signature", 45, SignatureSpec

    def __init__(self, spec: SignatureSpec, *data: Dataset) -> None:
        super().__init__(spec, *data)
        cohort, self.plan = self.cohort, self._plan()
        self.design = self.samples.design
        self._check()
        self.positive = positive_among(cohort.classes, cohort.sizes, spec.positive)
        self.prevalence = prevalences(spec.prevalence, cohort.classes, cohort.classes[self.positive])
        self.clinical = covariate_matrix(cohort, spec.covariates) if spec.covariates else None
        most = spec.max_genes - REFERENCES * bool(spec.panel_only and cohort.preparation.depth)
        if most < (2 if spec.methods == ("pairs",) else 1):
            raise InputError(
                f"Most genes: must be at least {spec.max_genes - most + 1 + (spec.methods == ('pairs',))} with these "
                "settings."
            )
        wanted = None if spec.specificity is None else (self.positive, spec.specificity)
        self.trained = Pipeline((cohort.prepare,), PanelChooser(spec.methods, most, wanted))
        self.chunks.append(self._fit)
        self.tested = self.add_chunks(self._test, 0 if self.is_inseparable else len(self.plan), np.inf)

    def _plan(self) -> Plan:
        spec = self.spec
        if spec.leave_out and spec.splits:
            plan, note = plan_leaving_out(self.cohort, self.samples, spec.leave_out, spec.seed + 1)
            self.notes.append(note)
            self.allow_for_batches(plan.learned, plan.tested)
            return plan
        self.allow_for_batches()
        return Plan.testing(
            self.samples.design.splits(spec.splits, TEST_SHARE, generator(spec.seed, "splits")), spec.seed + 1
        )

    def cohort_in(self, data: Dataset) -> Cohort:
        return cohort_for_model(data, self.spec.label, self.spec.panel_only)

    def _check(self) -> None:
        spec, classes = self.spec, self.cohort.classes
        for k, name in enumerate(classes):
            if (units := len(set(self.design.unit[self.design.y == k]))) < _FEWEST:
                raise SmallClassError(
                    f"The class '{name}' has {counted(units, 'independent sample')}. Choosing a panel by inner folds "
                    f"and testing it takes {_FEWEST}. Drop or merge the class, or use Compare."
                )
        if spec.specificity and len(classes) > 2:
            raise InputError(f"A wanted specificity takes two classes, and '{self.cohort.label}' has {len(classes)}.")
        if 0 < spec.splits < 10:
            raise InputError("Splits: must be 10 or more, so that most samples are tested, or 0 to skip the testing.")

    def _fit(self) -> Part:
        spec, cohort = self.spec, self.cohort
        fitted = train(self.trained, self.samples, spec.seed, for_new_samples=True)
        choice: Workings = fitted.rule.workings
        methods = answers.how_fitted(
            spec.methods, choice.methods[choice.method].title, len(fitted.genes), len(cohort.y)
        )
        threshold = spec.threshold if spec.threshold is not None else 0.0 if spec.specificity else 0.6
        fitted = replace(fitted, calibration=choice.calibration)
        model = frozen(
            cohort,
            self.samples,
            fitted,
            spec.groups,
            self.id,
            methods,
            threshold=threshold,
            positive=cohort.classes[self.positive],
        )
        return {
            "model": np.frombuffer(model.to_bytes(), np.uint8),
            "method": np.array(choice.method),
            "sizes": np.array(choice.methods[0].sizes),
        }

    def _test(self, splits: range) -> Part:
        found: dict[str, list[Any]] = {}
        for trial in trials([self.trained], self.samples, self.plan[splits]):
            for name, array in self._measured(trial, self.plan[splits][trial.split : trial.split + 1]).items():
                found.setdefault(name, []).append(array)
        return {name: np.concatenate(arrays) for name, arrays in found.items()}

    def _measured(self, trial: Trial, plan: Plan) -> Part:
        """Arrays of calls have a row for each test sample, and then one for each kind of input."""
        choice: Workings = trial.fitted.rule.workings
        if trial.learn.classes < len(self.cohort.classes):  # its patients are all in the test set
            raise InputError(
                "A class lies in too few patients of each kind to be in every learning set. Drop or merge it."
            )
        y, logs = self.samples.y[trial.test], [trial.scores + choice.calibration.offsets]
        if self.clinical is not None:
            # The genes' score enters as it was on samples that the panel had not seen, or it would swamp the others.
            score = np.zeros((len(self.clinical), trial.learn.classes))
            score[trial.learn.rows], score[trial.test] = choice.held_out, logs[0]
            score -= score.mean(1, keepdims=True)
            for x in (self.clinical, np.hstack([self.clinical, score])):
                samples = Samples(Values.of(x), self.samples.y, self.samples.groups)
                logs.append(next(trials([Pipeline((), ClinicalRegression())], samples, plan)).scores)
        batches = None if self.design.batches is None else self.design.batches[trial.test]
        return {
            "samples": trial.test,
            "calls": np.column_stack([trial.calls, *(own.argmax(1) for own in logs[1:])]),
            "probabilities": np.stack([softmax(own) for own in logs], axis=1),
            "placements": np.stack([placements_within(own, y, batches) for own in logs], axis=1),
            "by_size": np.array([[area_within(own, y, batches) for own in choice.scores_by_size(trial.test)]]),
            "genes": np.unique(trial.fitted.genes),
            "choices": np.array([[choice.method, len(trial.fitted.genes)]]),
        }

    def finish(self, parts: list[Part]) -> Result:
        spec, cohort, content = self.spec, self.cohort, parts[0]["model"].tobytes()
        model, tests = load_model(content), parts[self.tested]
        tables, methods = {}, model.methods
        if tests:
            found = {name: joined(tests, name) for name in tests[0]}
            performance = Performance(found, self.design, cohort.classes, self.positive, self.prevalence)
            tables = performance.tables(parts[0]["sizes"], [METHODS[id].title for id in spec.methods])
            methods += answers.how_tested(len(self.plan), spec.seed, spec.leave_out, in_words(spec.covariates, most=20))
        elif self.is_inseparable:
            tables = {"summary": pd.DataFrame({"inputs": ["genes"]} | dict.fromkeys(_LEADING_FIGURES, np.nan))}
        shares = (
            np.bincount(joined(tests, "genes"), minlength=cohort.ungrouped.values.shape[1]) / len(self.plan)
            if tests
            else None
        )
        tables |= {"panel": panel_table(model, cohort, self.positive, shares), "rule": rule_table(model, self.positive)}
        self.notes.append(model.needs)
        result = self.result(
            tables,
            answers.headline(tables, model, spec.covariates, spec.specificity, self.design.batches is not None),
            methods,
        )
        result.model_file, result.data["positive"] = content, cohort.classes[self.positive]
        return result
