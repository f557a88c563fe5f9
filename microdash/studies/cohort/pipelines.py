"""From a user's settings to a pipeline for a cohort, and back to words."""

from copy import copy

import numpy as np
import pandas as pd

from microdash.core.classifiers import Classifier
from microdash.core.pipeline import Pipeline, Stage
from microdash.core.pipeline.tuning import pipeline
from microdash.core.prepare.combat import AdjustBatches
from microdash.core.selection import CRITERIA
from microdash.core.selection.steps import BestGenes, ListedGenes
from microdash.errors import InputError, counted, listing
from microdash.studies.cohort.samples import Cohort


def pipeline_for(
    cohort: Cohort, classifier: Classifier, genes: int, selection: str = "bss", gene_list: tuple[str, ...] = ()
) -> Pipeline:
    """Preparation, then the listed genes or the best ones, then the classifier."""
    if classifier.two_classes_only and len(cohort.classes) > 2:
        raise InputError(f"{classifier.title} takes two classes, and '{cohort.label}' has {len(cohort.classes)}.")
    if gene_list:
        return pipeline(
            [cohort.prepare, ListedGenes(listed_genes(cohort, gene_list), classifier.trains_on)], classifier
        )
    if classifier.chooses_genes:
        limited = copy(classifier).set_params(most_genes=genes) if hasattr(classifier, "most_genes") else classifier
        return pipeline([cohort.prepare], limited)
    criterion = classifier.selection or selection
    cohort.check_criterion(criterion)
    best = BestGenes(min(genes, len(cohort.gene_ids)), criterion, classifier.selects_on, classifier.trains_on)
    return pipeline([cohort.prepare, best], classifier)


def listed_genes(cohort: Cohort, gene_list: tuple[str, ...]) -> tuple[int, ...]:
    """Their positions among the genes as read."""
    known = set(cohort.gene_ids)
    if unknown := [gene for gene in gene_list if gene not in known]:
        raise InputError(f"The genes {listing(unknown)} are not in the data set, or its recipe filters them out.")
    return tuple(cohort.values.genes[pd.Index(cohort.gene_ids).isin(gene_list)].tolist())


def with_genes(original: Pipeline, genes: np.ndarray) -> Pipeline:
    """The same pipeline, with these genes fixed in place of its own choice."""
    listed = ListedGenes(tuple(genes.tolist()), stage_of(original))
    return pipeline(
        [*(step for step in original.steps if step is not gene_step(original)), listed], original.classifier
    )


def gene_step(pipeline: Pipeline) -> BestGenes | ListedGenes | None:
    """None if the classifier chooses among all genes."""
    return next((step for step in pipeline.steps if isinstance(step, BestGenes | ListedGenes)), None)


def is_adjusted(pipeline: Pipeline) -> bool:
    return any(isinstance(step, AdjustBatches) for step in pipeline.steps)


def stage_of(pipeline: Pipeline) -> Stage:
    return step.passes_on if (step := gene_step(pipeline)) else "standard"


def gene_count(pipeline: Pipeline) -> int:
    """The most that its rule uses; 0 for no limit."""
    step = gene_step(pipeline)
    if step is None:
        return getattr(pipeline.classifier, "most_genes", 0)
    return step.count if isinstance(step, BestGenes) else len(step.genes)


def criterion_of(pipeline: Pipeline) -> str:
    """Its id, "list", or "own"."""
    step = gene_step(pipeline)
    return step.criterion if isinstance(step, BestGenes) else "list" if step else "own"


def genes_phrase(pipeline: Pipeline) -> str:
    """For a methods paragraph."""
    step, genes = gene_step(pipeline), counted(gene_count(pipeline), "gene")
    if isinstance(step, BestGenes):
        return f"the best {genes} by {CRITERIA[step.criterion].title}"
    if step:
        return f"{genes} fixed in advance"
    return f"{f'at most {genes}' if gene_count(pipeline) else 'genes'} of its own choice"
