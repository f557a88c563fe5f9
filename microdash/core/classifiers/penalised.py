"""Linear rules that scikit-learn fits, on standardised genes and with classes weighted equally."""

from typing import Any, Literal

import numpy as np

from microdash.core.classifiers.base import Classifier, gene_scales
from microdash.core.classifiers.rules import LinearRule
from microdash.core.pipeline import LearningSet
from microdash.core.pipeline.tuning import Tunable


class _Penalised(Classifier, Tunable):
    family, effort = "Others", 100
    tunes, grid = "cost", (0.01, 0.1, 1.0, 10.0)

    def __init__(self, cost: float | Literal["cv"] = 1.0, random_state: int | None = None) -> None:
        self.cost, self.random_state = cost, random_state

    def _solver(self) -> Any:
        raise NotImplementedError

    def train(self, learn: LearningSet) -> LinearRule:
        import sklearn  # slow to import, and rarely needed

        centre, scale = gene_scales(learn.x)
        # The cost goes into the weights, which is the same fit, since scikit-learn 1.10 deprecates a logistic C.
        balance = float(self.cost) * len(learn.y) / learn.classes / np.bincount(learn.y)[learn.y]
        with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
            solved = self._solver().fit((learn.x - centre) / scale, learn.y, sample_weight=balance)
        weights, offsets = (solved.coef_ / scale).T, solved.intercept_
        if learn.classes == 2:  # scikit-learn then gives one score, for the second class
            weights, offsets = weights * (-0.5, 0.5), offsets * (-0.5, 0.5)
        return LinearRule(centre, weights, offsets)


class LinearSVM(_Penalised):
    """The hyperplane with the widest margin; one against the rest for more classes."""

    id, title, position = "svm", "Linear SVM", 200

    def _solver(self) -> Any:
        from sklearn.svm import LinearSVC

        # The dual solver draws from one generator for all threads, so its results would depend on timing.
        return LinearSVC(dual=False, random_state=0)


class PenalisedLogistic(_Penalised):
    """Logistic regression with a ridge penalty."""

    id, title, position = "logistic", "Logistic regression", 210

    def _solver(self) -> Any:
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(max_iter=1000)
