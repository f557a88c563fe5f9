"""Train on one cohort and call another, which may be on another platform."""

from collections.abc import Iterable
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.core.metrics import OVERLAP
from microdash.core.pipeline import Pipeline
from microdash.core.pipeline.calibrating import FOLDS, HeldOut
from microdash.dataset import Dataset
from microdash.errors import InputError, counted, listing
from microdash.studies.cohort.classes import class_column
from microdash.studies.cohort.gene_lists import as_ids, own_top_genes
from microdash.studies.cohort.samples import Cohort
from microdash.studies.framework.commands import setup_arguments
from microdash.studies.framework.options import Choice, Choices, Rare
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import CRITERION_CHOICES, CriterionId
from microdash.studies.framework.study import Part
from microdash.studies.prediction.bridging import (
    GENES_TO_RANK,
    Bridge,
    SharedGenes,
    how_scales_differ,
    in_the_same_direction,
    standardised_apart,
)
from microdash.studies.prediction.known_classes import KnownClasses, KnownClassesSettings
from microdash.studies.prediction.model import Model
from microdash.studies.prediction.predict import Prediction, call_samples
from microdash.studies.prediction.scoring import Decisions, score_tables
from microdash.studies.prediction.train import TrainingStudy, TrainSpec

_BRIDGES = [
    Choice("auto", "Ranks, if the scales differ", "Decided from the values alone."),
    Choice("ranks", "Ranks", "Within each sample. Right for one sample, and for any mix of classes."),
    Choice("cohort_means", "Each cohort's own means", "Assumes that both have the same mix of classes."),
    Choice("none", "Nothing", "The new samples are prepared as the learning cohort was."),
]


class ValidateSpec(KnownClassesSettings, TrainSpec):
    selection: Annotated[CriterionId | None, CRITERION_CHOICES, Rare] = Field(  # type: ignore[assignment]
        None, title="Selection criterion", description="How genes are ranked. Default: bss, and large on ranks."
    )
    bridge: Annotated[Bridge, Choices(lambda: _BRIDGES)] = Field(
        "auto", title="Bridge the scales by", description="Cohort means assume the same mix of classes in both."
    )


class Validate(TrainingStudy[ValidateSpec]):
    id, title, position, spec_type = "validate", "Validation", 55, ValidateSpec
    allows_for_batches = True  # the new cohort has none of the learning cohort's

    def __init__(self, spec: ValidateSpec, *data: Dataset) -> None:
        if len(data) != 2 or not all(isinstance(own, Dataset) for own in data):
            raise InputError("A validation takes two data sets: the one to learn from, and the new one.")
        horizon, new = data[0].setup.horizon, data[1]
        if horizon and not new.setup.horizon and {horizon.time, horizon.event} <= set(new.samples):
            data = data[0], new.with_setup(horizon=horizon)
        self.given, self.shared = data, SharedGenes(*data)
        self.new, self.bridge, self.difference = self.shared.new, spec.bridge, ""
        super().__init__(spec, self.shared.learn)
        cohort = self.cohort
        self.known = KnownClasses.of(
            self.new, cohort.label, cohort.classes, cohort.setup.relabel.get(cohort.label, {}), spec
        )
        # A single other class is another kind of sample. Several, and none in common, are other names.
        if self.known.problem and (self.known.y < 0).all() and len(set(self.known.names) - {""}) > 1:
            raise InputError(f"{self.known.problem} To call them without scoring, set their class column to 'none'.")

    def cohort_in(self, data: Dataset) -> Cohort:
        """Settles the bridge."""
        label, genes = class_column(data, self.spec.label), data.values.shape[1]
        if self.bridge == "cohort_means":
            data, self.new = standardised_apart(data, label, self.new)
            return Cohort(data, label)
        if self.bridge != "ranks":
            cohort = super().cohort_in(data)
            self.difference = how_scales_differ(cohort, self.new) if self.bridge == "auto" else ""
            self.bridge = "ranks" if self.difference else "none"
            if not self.difference:
                return cohort
        if genes < GENES_TO_RANK:
            raise InputError(
                f"The new cohort is on another scale: {self.difference}. "
                * bool(self.difference)
                + f"Ranks take {GENES_TO_RANK} shared genes, and there are {genes}. Give values processed alike or, if "
                "both cohorts have the same mix of classes, bridge the scales by cohort means (bridge)."
            )
        self.new = in_the_same_direction(data, self.new)
        return Cohort(data, label, on_ranks=True)

    def pipeline_to_train(self) -> Pipeline:
        spec, kept = self.spec, set(self.cohort.gene_ids)
        typed = as_ids(spec.gene_list, [*self.given[0].genes.index, *kept])
        self.listed = tuple(gene for gene in self.shared.named(typed) if gene in kept)
        if spec.gene_list and not self.listed:
            raise InputError(f"None of the listed genes ({listing(spec.gene_list, 3)}) is measured in both cohorts.")
        if len(self.listed) < len(typed):
            self.notes.append(
                f"The {len(typed)} listed ids give {counted(len(self.listed), 'gene')} that both cohorts measure."
            )
        selection = spec.selection or ("large" if self.bridge == "ranks" else "bss")
        return self.pipeline(spec.build(spec.classifier), spec.genes, selection, self.listed)

    def idle_settings(self) -> Iterable[str]:
        return [*super().idle_settings(), *["panel_only"] * (self.bridge != "none")]

    def train_model(self) -> Part:
        part, tested = super().train_model(), self.cross_validated
        # The list's own error within the learning cohort would flatter it.
        if self.listed and not self.spec.trust_list and own_top_genes(self.cohort, self.listed):
            return part
        return part | tested._asdict()

    def finish(self, parts: list[Part]) -> Result:
        model, tables, internal = self.model(parts), {}, None
        if "rows" in parts[0]:
            tested = HeldOut(*(parts[0][name] for name in HeldOut._fields))
            own = Decisions.of(model, tested.scores, tested.evidence, model.prevalence)
            y, groups = self.samples.y[tested.rows], self.samples.groups[tested.rows]
            tables["internal"] = (
                score_tables(model, own, y, groups, OVERLAP)["summary"]
                .drop(columns="wrong")
                .assign(samples=len(self.samples.y))
            )
            internal = tables["internal"].iloc[0]
        else:
            self.notes.append(
                "The list matches the learning cohort's own best genes, so that cohort gives no fair estimate."
            )
        called = call_samples(model, self.new, self.known, model.threshold, model.prevalence, internal=internal)
        scores = [self._scores(model, "new", called.tables["calls"], called.decisions.logs)]
        if internal is not None:
            rows, firsts = np.unique(tested.rows, return_index=True)
            samples = pd.DataFrame(
                {"sample": self.cohort.ids, "class": np.array(model.classes, object)[self.samples.y]}
            )
            scores.insert(0, self._scores(model, "learning", samples.iloc[rows], own.logs[firsts]))
        matches = self.shared.table()
        genes = pd.DataFrame(self.cohort.gene_columns(model.pipeline.genes)).merge(
            matches.drop_duplicates("gene"), how="left"
        )
        tables = (
            called.tables
            | tables
            | {"scores": pd.concat(scores, ignore_index=True), "genes": genes, "matches": matches}
        )
        is_saved = self.bridge != "cohort_means"  # such a model would need a cohort's means again
        self.notes += [self.shared.about, self._about_bridge(), *called.notes, *self.notes_on(model) * is_saved]
        is_narrowed = self.bridge != "none" or len(matches) < len(self.given[0].genes)
        if self.spec.classifier == "signature" and is_narrowed:
            self.notes.append("The panel was chosen anew for what both cohorts share, and may differ from Signature's.")
        result = self.result(tables, called.answer, self._methods(model, called))
        result.data |= {"called": self.new.name, "positive": model.positive_class, "bridge": self.bridge}
        result.model_file = parts[0]["model"].tobytes() if is_saved else b""
        return result

    def _scores(self, model: Model, cohort: str, samples: pd.DataFrame, logs: np.ndarray) -> pd.DataFrame:
        """Log odds against the other classes: of the positive one or, with more than two, of each."""
        return pd.concat(
            pd.DataFrame(
                {"cohort": cohort, "sample": samples["sample"], "class": samples.get("class", ""), "score_for": name}
            ).assign(score=logs[:, k] - np.logaddexp.reduce(np.delete(logs, k, axis=1), axis=1))
            for k, name in enumerate(model.classes)
            if len(model.classes) > 2 or name == model.positive_class
        )

    def _about_bridge(self) -> str:
        if self.bridge == "cohort_means":
            return (
                "Each gene was standardised within each cohort. That assumes the same mix of classes in both: a new "
                "cohort of one class would be called half wrongly."
            )
        if self.bridge == "none":
            was_guessed = self.spec.bridge == "auto"
            return "The new cohort is on the learning cohort's scale, and was prepared like it." if was_guessed else ""
        return f"The new cohort is on another scale: {self.difference}. " * bool(self.difference) + (
            "The rule uses ranks within each sample, so no call depends on the other samples. Across scales, "
            "probabilities are rougher, and a sample of an unknown kind cannot be flagged."
        )

    def _methods(self, model: Model, called: Prediction) -> str:
        left_out = self.new.setup.exclude
        excluded = f" The new samples {listing(left_out, 20)} were excluded." if left_out else ""
        return (
            f"{self.shared.about} {model.methods} It then called {counted(len(called.tables['calls']), 'sample')} of "
            f"another cohort, whose labels served only to score the calls.{excluded} "
            f"{self._about_bridge() * (self.bridge == 'cohort_means')} Intervals are Wilson's over patients, combined "
            "as by Newcombe for the balanced error, and from DeLong's variance for the AUC. Figures within the "
            f"learning cohort are from {FOLDS}-fold cross-validation that repeated all training."
        ).replace("  ", " ")

    def data_facts(self) -> dict[str, Any]:
        setup = self.given[0].setup.changed(batches=self.cohort.batches)
        return super().data_facts() | {"setup": setup.model_dump(mode="json", exclude_defaults=True)}

    def data_arguments(self, facts: dict[str, Any]) -> list[str]:
        new = self.given[1]
        setup = new.setup.model_dump(mode="json", exclude_defaults=True)
        own = [*(new.reading.arguments or ["NEW_MATRIX"]), *setup_arguments(setup)]
        own += [f"--classes={new.setup.label}"] if new.setup.label else []
        return [*super().data_arguments(facts), *map(_for_the_new_cohort, own)]


def _for_the_new_cohort(argument: str) -> str:
    if argument.startswith("--no-"):
        return f"--no-new-{argument[5:]}"
    return f"--new-{argument[2:]}" if argument.startswith("--") else f"--new={argument}"
