"""Should the result be believed? Six questions, each with its own resampling."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.classifiers import CLASSIFIERS
from microdash.core.discrimination import areas
from microdash.core.metrics import balanced_error_of, pooled_errors
from microdash.core.pipeline import Plan, calls_on, evaluate, train
from microdash.core.pipeline.plans import shuffled
from microdash.core.randomness import seeds
from microdash.core.resampling import Design
from microdash.dataset import Dataset
from microdash.studies.cohort.batches import shuffled_labels
from microdash.studies.cohort.factors import association, factor_of
from microdash.studies.cohort.pipelines import genes_phrase, pipeline_for, with_genes
from microdash.studies.compare.candidates import CandidatesSpec, CandidatesStudy
from microdash.studies.compare.study import CompareSpec
from microdash.studies.framework.options import Rare
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import CLASSIFIER_CHOICES, AnyClassifier, ClassifierId
from microdash.studies.framework.study import Part, joined
from microdash.studies.learning_curves import LearningCurves, learning_sizes
from microdash.studies.verdict import answers, confounding
from microdash.studies.verdict.technical import technical_table

_SPLITS = 50  # for each of the side questions
_CALLS_A_SIZE = 2000  # of the learning curve; large learning sets leave few to test, and need more draws
_SHUFFLES, _SPLITS_A_SHUFFLE = 20, 5


class VerdictSpec(CandidatesSpec):
    classifier: Annotated[ClassifierId, CLASSIFIER_CHOICES] = Field(
        "dlda", title="Classifier for the tests", description="Named in advance; it uses the first gene count."
    )
    permutations: int = Field(
        999, ge=19, le=1_000_000, title="Permutations", description="Shuffles of the labels to test against."
    )
    permutation_splits: Annotated[int, Rare] = Field(
        10, ge=1, le=1000, title="Splits in each permutation", description="Their errors are pooled."
    )

    def chosen_classifiers(self, classes: int) -> tuple[AnyClassifier, ...]:
        return (*super().chosen_classifiers(classes), self.classifier)

    def comparison(self) -> CompareSpec | None:
        """The comparison that it holds, if that one's result has all that the verdict needs of it."""
        return (
            None if self.adjust else CompareSpec(**{name: getattr(self, name) for name in CandidatesSpec.model_fields})
        )


class Verdict(CandidatesStudy[VerdictSpec]):
    id, title, position, spec_type = "verdict", "Verdict", 20, VerdictSpec

    def __init__(self, spec: VerdictSpec, *data: Dataset, comparison: Result | None = None) -> None:
        """`comparison` is the result of `spec.comparison()` on the same data, which then is not done twice."""
        self.comparison, self.compares = comparison, comparison is None
        super().__init__(spec, *data)
        self.design = self.samples.design
        self.tested = self.adjusted(
            self.pipeline(spec.build(spec.classifier, d=spec.d[0]), spec.genes[0], spec.selection[0], spec.gene_list)
        )
        others = [
            name
            for name in self.cohort.annotation
            if name not in (self.cohort.label, spec.groups or self.cohort.setup.groups)
        ]
        found = {name: factor_of(self.cohort, name) for name in others}
        self.factors = list(filter(None, found.values()))
        self.unchecked = [name for name in self.cohort.batches if not found.get(name)]
        self.batches = [factor for factor in self.factors if factor.is_batch]
        each = self.seconds([self.tested])
        self.places = {
            "permutations": self.add_chunks(self._permute, 1 + spec.permutations, each * spec.permutation_splits),
            "columns": self.add_chunks(self._predict_columns, len(self.factors), each * _SPLITS),
            "batches": self.add_chunks(self._leave_batches_out, len(self.batches), np.inf),
            "shortcut": self.add_chunks(self._shortcut, 1 + _SHUFFLES, 2 * each * _SPLITS_A_SHUFFLE),
        }
        sizes = learning_sizes(self.design)
        draws = (_CALLS_A_SIZE // (len(self.design.y) - sizes)).clip(25, 400)
        self.curve = LearningCurves(self, [self.tested], self.samples, sizes, draws, spec.stratified)

    def _labels(self, purpose: str, replicates: range) -> list[tuple[Design, int]]:
        """Replicate 0 has the true labels, and the others shuffled ones. Each comes with its seed."""
        drawn = seeds(self.spec.seed, purpose, replicates.stop)
        return [(shuffled(self.design, drawn[i]) if i else self.design, drawn[i]) for i in replicates]

    def _splits(self, design: Design, count: int, seed: int) -> Plan:
        return Plan.random_splits(design, count, seed, self.spec.test_share, self.spec.stratified)

    def _permute(self, replicates: range) -> Part:
        labels = self._labels("permutations", replicates)
        plans = [self._splits(design, self.spec.permutation_splits, seed) for design, seed in labels]
        if self.design.batches is not None:
            return {
                "errors": np.array(
                    [self._within_batches(design, plan) for (design, _), plan in zip(labels, plans, strict=True)]
                )
            }
        calls = np.split(calls_on([self.tested], self.samples, Plan.joined(plans))[:, 0], len(labels))
        return {
            "errors": np.array(
                [(balanced_error_of(own, design), 0) for own, (design, _) in zip(calls, labels, strict=True)]
            )
        }

    def _within_batches(self, design: Design, plan: Plan) -> tuple[float, float]:
        """The balanced error, and the AUC to break its ties: a rule that goes by the batch always has the same."""
        outcome = evaluate([self.tested], self.samples, plan)
        auc = np.nan_to_num(areas(outcome.scores, outcome.calls >= 0, design), nan=0.5).mean()
        return balanced_error_of(outcome.calls[:, 0], design), auc

    def _predict_columns(self, columns: range) -> Part:
        dlda = pipeline_for(self.cohort, CLASSIFIERS["dlda"](), self.spec.genes[0])
        errors = [
            confounding.predictability(self.factors[i], self.samples, dlda, _SPLITS, self.spec.seed) for i in columns
        ]
        return {"errors": np.array(errors)}

    def _leave_batches_out(self, columns: range) -> Part:
        factor = self.batches[columns.start]
        return {"calls": confounding.leave_batches_out(factor, self.samples, self.tested, self.spec.seed)}

    def _comparisons_plan(self) -> Plan:
        return replace(
            self.plan, seeds=np.array(seeds(self.spec.seed, self.tested.classifier.id, len(self.plan)))[:, None]
        )

    def _shortcut(self, replicates: range) -> Part:
        errors = []
        for design, seed in self._labels("shortcut", replicates):
            chosen_first = with_genes(self.tested, train(self.tested, replace(self.samples, y=design.y), seed).genes)
            # The true labels get the comparison's own splits, so that the honest figure is the same in both places.
            plan = self._comparisons_plan() if design is self.design else self._splits(design, _SPLITS_A_SHUFFLE, seed)
            calls = calls_on([self.tested, chosen_first], self.samples, plan)
            errors.append([balanced_error_of(calls[:, place], design) for place in range(2)])
        return {"errors": np.array(errors)}

    def finish(self, parts: list[Part]) -> Result:
        if self.comparison is None:
            standings = self.standings(parts)
            candidates, about_adjusting = pd.DataFrame(standings.summary()), standings.about_adjusting()
        else:
            candidates, about_adjusting = self.comparison["summary"], ""
        best = candidates[candidates["winner"]].iloc[0]
        found = {name: parts[place] for name, place in self.places.items()}
        (observed, *null), ties = joined(found["permutations"], "errors").T
        as_good = np.array(null) + 1e-7 * (ties[0] - ties[1:]) <= observed + 1e-12
        shortcut, (plain, balanced) = joined(found["shortcut"], "errors"), self.curve.errors(parts)
        restating = confounding.restating_gene(self.cohort)
        permuted = shuffled_labels(self.cohort, self.samples.groups)
        ahead = np.unique(np.linspace(self.curve.sizes[0], 2 * len(self.design.y), 25).round().astype(int))
        forecast, gain = self.curve.forecast(parts, ahead)
        summary = {
            "winner": best["method"],
            "candidates": len(candidates),
            "balanced_error": best["reported_error"],
            "interval_low": best["reported_low"],
            "interval_high": best["reported_high"],
            "uncorrected_error": best["balanced_error"],
            "error": best["mean_error"],
            "chance_error": self.design.guessing,
            "p_value": (1 + as_good.sum()) / (1 + len(null)),
            "tested_classifier": self.tested.title,
            "tested_error": observed,
            "gain_low": gain.low,
            "gain_high": gain.high,
            "restating_gene": "" if restating is None else self.cohort.gene_ids[restating],
        }
        if self.is_inseparable:
            summary |= dict.fromkeys(
                ("balanced_error", "interval_low", "interval_high", "uncorrected_error", "p_value"), np.nan
            )
        summary["within_batches"] = self.design.batches is not None
        tables = {
            "summary": pd.DataFrame([summary]),
            "candidates": candidates,
            "permutations": pd.DataFrame({"balanced_error": null}),
            "columns": self._columns(found["columns"], found["batches"], permuted),
            "technical": technical_table(self.cohort, permuted),
            "batches": self._batches(found["batches"]),
            "shortcut": pd.DataFrame([shortcut[0], shortcut[1:].mean(0)], columns=["honest_error", "shortcut_error"]),
            "learning": pd.DataFrame(
                {"samples": self.curve.sizes, "error": plain[:, 0], "balanced_error": balanced[:, 0]}
            ),
            "forecast": pd.DataFrame(forecast)
            .set_axis(["balanced_error", "interval_low", "interval_high"], axis=1)
            .assign(samples=ahead),
            "similar": self.cohort.similar_pairs(self.samples.groups),
        }
        tables["shortcut"].insert(0, "labels", ["true", "shuffled"])
        tables["answers"] = answers.answers(
            tables, self.spec.permutation_splits, len(self.plan), self.has_fixed_genes, self.unchecked
        )
        return self.result(tables, answers.headline(tables) + about_adjusting, self._methods(), parts)

    def _columns(self, predicted: list[Part], left_out: list[Part], permuted: list[np.ndarray]) -> pd.DataFrame:
        calls = {factor.name: part["calls"][None] for factor, part in zip(self.batches, left_out, strict=True)}
        rows: list[dict[str, Any]] = []
        for factor, errors in zip(self.factors, (row for part in predicted for row in part["errors"]), strict=True):
            row: dict[str, Any] = {"column": factor.name, "levels": len(factor.levels), "batch": factor.is_batch}
            row |= association(factor, self.samples.y, permuted)
            row["role"] = confounding.role(factor, self.cohort, row)
            row["flagged"] = row["role"] in ("confounded", "suspect")
            row |= dict(zip(("error", "balanced_error", "chance_error"), errors, strict=True))
            tested = factor.is_batch and (calls[factor.name] >= 0).any()
            row["left_out_error"] = pooled_errors(calls[factor.name], self.samples.y)[1] if tested else np.nan
            rows.append(row)
        return pd.DataFrame(rows, columns=_COLUMNS).astype({"batch": bool, "flagged": bool, "nested": bool})

    def _batches(self, left_out: list[Part]) -> pd.DataFrame:
        rows, y = [], self.samples.y
        for factor, part in zip(self.batches, left_out, strict=True):
            for level, name in enumerate(factor.levels):
                calls, labels = part["calls"][factor.codes == level], y[factor.codes == level]
                possible = bool((calls >= 0).any())
                for k, class_name in enumerate(self.cohort.classes):
                    wrong = float((calls[labels == k] != k).sum()) if possible else np.nan
                    rows.append((factor.name, name, class_name, int((labels == k).sum()), possible, wrong))
        columns = ["column", "batch", "class", "samples", "can_be_left_out", "wrong"]
        return pd.DataFrame(rows, columns=columns).astype({"can_be_left_out": bool})

    def _methods(self) -> str:
        spec = self.spec
        return (
            f"{self.comparison_methods()} Significance was tested on the balanced error of {self.tested.title} with "
            f"{genes_phrase(self.tested)}, over {spec.permutation_splits} splits, against {spec.permutations} "
            f"permutations of the labels{' within batches' * (self.design.batches is not None)}; each permutation "
            "drew its own splits and repeated gene selection and tuning. Other annotation was related to the class "
            f"by Cramér's V with a permutation test, and predicted from expression by diagonal LDA over {_SPLITS} "
            "splits. Depth, genes detected and the share missing were related to the class by a Kruskal-Wallis "
            "permutation test. The learning curve was carried to twice the samples by a saturating curve, with a "
            "bootstrap of the samples."
        )


_COLUMNS = ["column", "levels", "batch", "association", "p_value", "nested", "role", "flagged"]
_COLUMNS += ["error", "balanced_error", "chance_error", "left_out_error"]
