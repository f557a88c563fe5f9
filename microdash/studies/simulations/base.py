"""What the simulations of Braga-Neto's figures share."""

from typing import ClassVar

from microdash.core.classifiers import CLASSIFIERS, Classifier
from microdash.core.training import Method
from microdash.studies.framework.study import STUDIES, S, Study

PAPER_RULES = ("flda", "3nn", "cart_stopped")


class Simulation(Study[S]):
    command, gains_from_threads = ("simulate",), False
    shows: ClassVar[str]  # in one sentence


def simulations() -> dict[str, type[Simulation]]:
    return {id: study for id, study in STUDIES.items() if issubclass(study, Simulation)}


def on_all_genes(classifier: str | Classifier, genes: int) -> Method:
    return Method(CLASSIFIERS[classifier]() if isinstance(classifier, str) else classifier, tuple(range(genes)))
