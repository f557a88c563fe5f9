"""The studies behind a summary, and the result that joins them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from pydantic import Field

from microdash.dataset import Dataset
from microdash.errors import InputError
from microdash.studies.cohort.classes import class_column, classes_in
from microdash.studies.compare.candidates import paper_classifiers
from microdash.studies.framework.commands import command_line, data_arguments
from microdash.studies.framework.options import as_arguments
from microdash.studies.framework.result import ANALYSE, Result
from microdash.studies.framework.spec import Count, DataSpec, Spec
from microdash.studies.framework.study import STUDIES, Study
from microdash.studies.quality import QualitySpec
from microdash.studies.signature.study import SignatureSpec
from microdash.studies.summary.answers import Findings
from microdash.studies.verdict.study import Verdict, VerdictSpec

MODERN_CLASSIFIERS = ("pam", "svm", "logistic", "forest", "lasso")
NEEDED_PARTS = ("quality", "compare", "verdict")  # a signature takes larger classes, so a summary can do without
_SPLITS = 50  # as many as a signature has; the lasso makes each costly


class SummarySpec(DataSpec):
    genes: Count = Field(50, title="Genes", description="That each classifier may use, and the largest panel.", le=500)

    def parts(self, classes: int) -> dict[str, Spec]:
        """By kind, in the order in which they run."""
        shared = self.model_dump(include=set(DataSpec.model_fields))
        classifiers = [*paper_classifiers(classes), *MODERN_CLASSIFIERS]
        verdict = VerdictSpec(**shared, classifiers=classifiers, genes=self.genes, splits=_SPLITS)
        comparison = verdict.comparison()
        assert comparison
        signature = SignatureSpec(**shared, max_genes=self.genes)
        return {
            "quality": QualitySpec(label=self.label),
            "compare": comparison,
            "signature": signature,
            "verdict": verdict,
        }


def analyse(spec: SummarySpec, data: Dataset, run: Callable[[Study[Any]], Result]) -> Result:
    spec = spec.changed(label=(label := class_column(data, spec.label)))
    data = data if data.setup.label == label else data.with_setup(label=label)
    parts: dict[str, Result] = {}
    no_panel = ""
    for kind, own in spec.parts(len(classes_in(data, label))).items():
        try:
            study = (
                Verdict(own, data, comparison=parts["compare"])
                if isinstance(own, VerdictSpec)
                else STUDIES[kind](own, data)
            )
        except InputError as error:
            if kind in NEEDED_PARTS:
                raise
            no_panel = str(error)
        else:
            parts[kind] = run(study)
    return with_parts(summary_of(spec, parts, no_panel), parts)


def summary_of(spec: SummarySpec, parts: Mapping[str, Result], no_panel: str) -> Result:
    """Without the parts themselves. `no_panel` says why there is no signature among them."""
    findings, facts = Findings(parts, no_panel), parts["compare"].data
    tables = {"answers": pd.DataFrame(findings.answers()), "summary": pd.DataFrame([findings.figures()])}
    # The verdict's methods hold the comparison's, and every part's but the quality's start with the data.
    methods = [parts["verdict"].methods, parts["quality"].methods]
    methods += [parts["signature"].methods.removeprefix(facts["description"]).strip()] if findings.offers_panel else []
    command = command_line(["microdash", ANALYSE, *data_arguments(facts), *as_arguments(spec)])
    notes, settings = parts["verdict"].notes, spec.model_dump(mode="json")
    if findings.offers_panel and (model := parts["signature"].model):
        notes = [*notes, model.needs]
    return Result(ANALYSE, tables, findings.headline(), " ".join(methods), settings, command, facts, notes)


def with_parts(summary: Result, parts: Mapping[str, Result]) -> Result:
    """A signature that the summary does not offer is left out."""
    offers_panel = bool(summary["summary"]["panel_genes"].iloc[0])
    kept = {kind: part for kind, part in parts.items() if offers_panel or kind in NEEDED_PARTS}
    return replace(summary, parts=kept, model_file=kept["signature"].model_file if "signature" in kept else b"")
