"""Any scikit-learn classifier as the final step of a pipeline."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from microdash.core.calibration import softmax
from microdash.core.classifiers.base import Classifier
from microdash.core.pipeline import LearningSet, Rule
from microdash.errors import InputError


@dataclass
class ForeignRule(Rule):
    """It holds another library's object, so it is never saved."""

    estimator: Any
    classes: int

    def scores(self, x: np.ndarray) -> np.ndarray:
        if not len(x):
            return np.empty((0, self.classes))
        try:
            called = np.eye(self.classes)[self.estimator.predict(x)]
            scores = self._graded(x, called)
        except Exception as error:
            raise InputError(f"{type(self.estimator).__name__} could not call the samples: {error}") from error
        # The estimator's own call stands, even where its probabilities point elsewhere.
        best = scores.max(1, keepdims=True)
        return np.where(called > 0, np.nextafter(best, np.inf), scores)

    def _graded(self, x: np.ndarray, called: np.ndarray) -> np.ndarray:
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(x).astype(float)
        if not hasattr(self.estimator, "decision_function"):
            return called
        margins = self.estimator.decision_function(x).astype(float)
        margins = np.outer(margins, (-0.5, 0.5)) if margins.ndim == 1 else margins
        return softmax(margins) if margins.shape == called.shape else called  # one against one has other columns


class Foreign(Classifier):
    family, effort = "Others", 300

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator
        name, shown = type(estimator).__name__, " ".join(repr(estimator).split()).removesuffix("()")
        vars(self).update(id=name, title=shown if len(shown) <= 60 else name)  # our own have these on their class

    def __repr__(self) -> str:
        return " ".join(repr(self.estimator).split())

    @property
    def full_title(self) -> str:
        return self.title

    def train(self, learn: LearningSet) -> ForeignRule:
        from sklearn.base import clone

        estimator = clone(self.estimator)
        given = estimator.get_params()
        unseeded = [name for name in given if name.rpartition("__")[2] == "random_state" and given[name] is None]
        try:
            # A copy, since other classifiers share these values and some estimators change theirs in place.
            estimator.set_params(**dict.fromkeys(unseeded, learn.seed % 2**32)).fit(learn.x.copy(), learn.y)
        except Exception as error:
            raise InputError(f"{self.title} could not be trained: {error}") from error
        return ForeignRule(estimator, learn.classes)
