"""Should the result be believed? Five questions, each with its own resampling."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.classifiers import CLASSIFIERS
from microdash.core.metrics import pooled_errors
from microdash.core.randomness import generator, seeds
from microdash.core.training import Labelled, Method
from microdash.dataset import Dataset
from microdash.studies.compare.study import CandidatesSpec, Compare, CompareSpec
from microdash.studies.compare.tables import SIGNIFICANT
from microdash.studies.framework.options import Rare
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import CLASSIFIER_CHOICES, ClassifierId
from microdash.studies.framework.study import DataStudy, Part, genes_phrase, joined
from microdash.studies.simulations.learning import learning_sizes
from microdash.studies.verdict import answers, confounding

_SPLITS = 50  # for each of the side questions
_SHUFFLES, _SPLITS_A_SHUFFLE = 20, 5
_ASSOCIATION_PERMUTATIONS = 999


class VerdictSpec(CandidatesSpec):
    classifier: Annotated[ClassifierId, CLASSIFIER_CHOICES] = Field(
        "dlda", title="Classifier for the tests", description="Named in advance; it uses the first gene count."
    )
    permutations: int = Field(999, ge=19, le=1_000_000, title="Permutations")
    permutation_splits: Annotated[int, Rare] = Field(10, ge=1, le=1000, title="Splits in each permutation")


class Verdict(DataStudy[VerdictSpec]):
    id, title, position, spec_type = "verdict", "Verdict", 20, VerdictSpec

    def __init__(self, spec: VerdictSpec, *data: Dataset) -> None:
        super().__init__(spec, *data)
        self.comparison = Compare(CompareSpec(**spec.model_dump(include=set(CandidatesSpec.model_fields))), *data)
        self.chunks += self.comparison.chunks
        self.fitting = self.method(
            spec.build(spec.classifier, d=spec.d[0]), spec.genes[0], spec.selection[0], spec.gene_list
        )
        self.factors = confounding.factors(
            self.cohort, skip={self.cohort.label, spec.groups or self.cohort.setup.groups}
        )
        self.batches = [factor for factor in self.factors if factor.is_batch]
        self.sizes = learning_sizes(self.design)
        each = self.seconds([self.fitting])
        self.places = {
            "permutations": self.plan(self._permute, 1 + spec.permutations, each * spec.permutation_splits),
            "columns": self.plan(self._predict_columns, len(self.factors), each * _SPLITS),
            "batches": self.plan(self._leave_batches_out, len(self.batches), 1),
            "shortcut": self.plan(self._shortcut, 1 + _SHUFFLES, 2 * each * _SPLITS_A_SHUFFLE),
            "learning": self.plan(self._learn, len(self.sizes), each * _SPLITS),
        }

    def _labels(self, purpose: str, replicates: range) -> list[tuple[Labelled, int]]:
        """Replicate 0 has the true labels, and the others shuffled ones."""
        drawn = seeds(self.spec.seed, purpose, replicates.stop)
        return [(self.data.shuffled(drawn[i]) if i else self.data, drawn[i]) for i in replicates]

    def _permute(self, replicates: range) -> Part:
        splits, test_share = self.spec.permutation_splits, self.spec.test_share
        labels = self._labels("permutations", replicates)
        return {
            "errors": np.array([data.split_errors(self.fitting, splits, seed, test_share) for data, seed in labels])
        }

    def _predict_columns(self, columns: range) -> Part:
        method = Method(CLASSIFIERS["dlda"](), min(self.spec.genes[0], len(self.cohort.gene_ids)))
        errors = [
            confounding.predictability(self.factors[i], self.data, method, _SPLITS, self.spec.seed) for i in columns
        ]
        return {"errors": np.array(errors)}

    def _leave_batches_out(self, columns: range) -> Part:
        return {
            "calls": confounding.leave_batches_out(self.batches[columns.start], self.data, self.fitting, self.spec.seed)
        }

    def _shortcut(self, replicates: range) -> Part:
        errors = []
        for data, seed in self._labels("shortcut", replicates):
            chosen_first = replace(self.fitting, genes=tuple(data.learner().fit(self.fitting, seed)[0].genes.tolist()))
            splits = _SPLITS if data is self.data else _SPLITS_A_SHUFFLE
            errors.append([data.split_errors(method, splits, seed)[1] for method in (self.fitting, chosen_first)])
        return {"errors": np.array(errors)}

    def _learn(self, sizes: range) -> Part:
        shares = 1 - self.sizes[sizes] / len(self.data.y)
        return {
            "errors": np.array([self.data.split_errors(self.fitting, 2 * _SPLITS, self.spec.seed, s) for s in shares])
        }

    def finish(self, parts: list[Part]) -> Result:
        outcomes = self.comparison.outcomes(parts[: len(self.comparison.chunks)])
        found = {name: parts[place] for name, place in self.places.items()}
        observed, *null = joined(found["permutations"], "errors")[:, 1]
        shortcut, learning = joined(found["shortcut"], "errors"), joined(found["learning"], "errors")
        restating = confounding.restating_gene(self.data, self.data.learner().choose(20, "bss"))
        summary = {
            "winner": outcomes.candidates[outcomes.winner].title,
            "candidates": len(outcomes.candidates),
            "balanced_error": outcomes.reported.error,
            "interval_low": outcomes.reported.low,
            "interval_high": outcomes.reported.high,
            "uncorrected_error": outcomes.pooled[outcomes.winner],
            "error": outcomes.errors[:, outcomes.winner].mean(),
            "chance_error": 1 - 1 / len(self.cohort.classes),
            "p_value": (1 + (np.array(null) <= observed + 1e-12).sum()) / (1 + len(null)),
            "tested_classifier": self.fitting.classifier.title,
            "tested_error": observed,
            "restating_gene": "" if restating is None else self.cohort.gene_ids[restating],
        }
        tables = {
            "summary": pd.DataFrame([summary]),
            "candidates": pd.DataFrame(outcomes.summary()),
            "permutations": pd.DataFrame({"balanced_error": null}),
            "columns": self._columns(found["columns"], found["batches"]),
            "batches": self._batches(found["batches"]),
            "shortcut": pd.DataFrame([shortcut[0], shortcut[1:].mean(0)], columns=["honest_error", "shortcut_error"]),
            "learning": pd.DataFrame(
                {"samples": self.sizes, "error": learning[:, 0], "balanced_error": learning[:, 1]}
            ),
            "similar": self.cohort.similar_pairs(self.data.groups),
        }
        tables["shortcut"].insert(0, "labels", ["true", "shuffled"])
        tables["answers"] = answers.answers(tables, fixed_genes=bool(self.spec.gene_list))
        return self.result(tables, answers.headline(tables), self._methods(), parts)

    def _columns(self, predicted: list[Part], left_out: list[Part]) -> pd.DataFrame:
        rng = generator(self.spec.seed, "association")
        shuffled = np.array(
            [self.design.permuted(rng).y for _ in range(_ASSOCIATION_PERMUTATIONS if self.factors else 0)]
        )
        calls = {factor.name: part["calls"] for factor, part in zip(self.batches, left_out, strict=True)}
        rows: list[dict[str, Any]] = []
        for factor, errors in zip(self.factors, (row for part in predicted for row in part["errors"]), strict=True):
            row: dict[str, Any] = {"column": factor.name, "levels": len(factor.levels), "batch": factor.is_batch}
            row |= confounding.association(factor, self.data.y, shuffled)
            row["flagged"] = factor.is_batch and row["p_value"] <= SIGNIFICANT
            row |= dict(zip(("error", "balanced_error", "chance_error"), errors, strict=True))
            tested = factor.is_batch and (calls[factor.name] >= 0).any()
            row["left_out_error"] = pooled_errors(calls[factor.name], self.data.y)[1] if tested else np.nan
            rows.append(row)
        return pd.DataFrame(rows, columns=_COLUMNS).astype({"batch": bool, "flagged": bool, "nested": bool})

    def _batches(self, left_out: list[Part]) -> pd.DataFrame:
        rows, y = [], self.data.y
        for factor, part in zip(self.batches, left_out, strict=True):
            for level, (name, calls) in enumerate(zip(factor.levels, part["calls"], strict=True)):
                for k, class_name in enumerate(self.cohort.classes):
                    own = (factor.codes == level) & (y == k)
                    possible = bool((calls >= 0).any())
                    wrong = float((calls[own] != k).sum()) if possible else np.nan
                    rows.append((factor.name, name, class_name, int(own.sum()), possible, wrong))
        columns = ["column", "batch", "class", "samples", "can_be_left_out", "wrong"]
        return pd.DataFrame(rows, columns=columns).astype({"can_be_left_out": bool})

    def _methods(self) -> str:
        spec = self.spec
        return (
            f"{self.comparison.methods()} Significance was tested on the balanced error of "
            f"{self.fitting.classifier.title} with {genes_phrase(self.fitting)}, over {spec.permutation_splits} "
            f"splits, against {spec.permutations} permutations of the labels; each permutation drew its own splits "
            "and repeated gene selection and tuning. Other annotation was related to the class by Cramér's V with a "
            f"permutation test, and predicted from expression by diagonal LDA over {_SPLITS} splits."
        )


_COLUMNS = ["column", "levels", "batch", "association", "p_value", "nested", "flagged"]
_COLUMNS += ["error", "balanced_error", "chance_error", "left_out_error"]
