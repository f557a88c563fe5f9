"""What the simulations of Braga-Neto's figures share."""

from typing import ClassVar

from microdash.core.classifiers import CLASSIFIERS, Classifier
from microdash.core.pipeline import Pipeline
from microdash.core.pipeline.tuning import pipeline
from microdash.core.selection.steps import ListedGenes
from microdash.studies.framework.study import STUDIES, S, Study

PAPER_RULES = ("flda", "3nn", "cart_stopped")


class Simulation(Study[S]):
    command, gains_from_threads = ("simulate",), False
    shows: ClassVar[str]  # the question that it answers; the result gives the answer


def simulations() -> dict[str, type[Simulation]]:
    return {id: study for id, study in STUDIES.items() if issubclass(study, Simulation)}


def pipeline_of(classifier: str | Classifier, first_genes: int | None = None) -> Pipeline:
    """For made-up samples, which need no preparation: on all of their genes, or on the first few."""
    steps = [ListedGenes(tuple(range(first_genes)))] if first_genes else []
    return pipeline(steps, CLASSIFIERS[classifier]() if isinstance(classifier, str) else classifier)
