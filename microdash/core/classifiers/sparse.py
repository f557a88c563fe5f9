"""Classifiers that see all genes and choose their own few."""

from typing import Any, ClassVar

from microdash.core.classifiers.base import Classifier
from microdash.core.panels.choosing import METHODS, PanelChooser
from microdash.core.pipeline import LearningSet, Rule


class _Sparse(Classifier):
    family, effort, chooses_genes = "Sparse rules", 1000, True
    method: ClassVar[str]

    def __init__(self, most_genes: int = 50, random_state: int | None = None) -> None:
        self.most_genes, self.random_state = most_genes, random_state

    def train(self, learn: LearningSet) -> Rule:
        return PanelChooser((self.method,), int(self.most_genes), prunes=False).train(learn)


class LassoClassifier(_Sparse):
    """Logistic regression that keeps a few of all genes; their number is tuned, up to the gene count."""

    id, title, position, method = "lasso", "Lasso", 230, "lasso"


class ElasticNetClassifier(_Sparse):
    """As the lasso, but it tends to keep correlated genes together."""

    id, title, position, method = "enet", "Elastic net", 240, "enet"


class SignatureClassifier(_Sparse):
    """The panel that the Signature page finds: the best of four methods, with the gene count as its largest size."""

    id, title, position, effort = "signature", "Signature", 260, PanelChooser.effort

    def train(self, learn: LearningSet) -> Rule:
        return PanelChooser(tuple(METHODS), int(self.most_genes)).train(learn)


class PairsClassifier(_Sparse):
    """Pairs of genes vote by which of the two is higher, so a sample's scale does not matter."""

    id, title, position, method = "pairs", "Top-scoring pairs", 250, "pairs"

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # two genes give a single pair
        return tags
