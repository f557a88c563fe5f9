"""The discrete histogram rule."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from microdash.core.classifiers.base import Classifier
from microdash.core.pipeline import LearningSet, Rule
from microdash.core.selection import CRITERIA

_MOST_GENES = 4


def _bins(x: np.ndarray, genes: np.ndarray, medians: np.ndarray) -> np.ndarray:
    return (x[:, genes] > medians) @ 2 ** np.arange(len(genes))


@dataclass
class HistogramRule(Rule):
    kind = "histogram"

    genes: np.ndarray
    medians: np.ndarray
    bin_shares: np.ndarray  # bins x classes

    def scores(self, x: np.ndarray) -> np.ndarray:
        return self.bin_shares[_bins(x, self.genes, self.medians)]


class Histogram(Classifier):
    """The four best genes are each high or low; the majority in each pattern wins."""

    id, title, family, position, effort = "histogram", "Histogram rule", "Others", 180, 3

    def train(self, learn: LearningSet) -> HistogramRule:
        genes = CRITERIA["bss"].choose(learn.moments(), _MOST_GENES)
        medians = np.median(learn.x[:, genes], axis=0)
        cells = _bins(learn.x, genes, medians) * learn.classes + learn.y
        counts = np.bincount(cells, minlength=learn.classes << len(genes)).reshape(-1, learn.classes)
        counts[~counts.any(1)] = 1  # an empty bin is a tie, and ties go to the first class
        return HistogramRule(genes, medians, counts / counts.sum(1, keepdims=True))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # two genes give only four bins
        return tags
