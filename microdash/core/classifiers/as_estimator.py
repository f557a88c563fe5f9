"""What makes each of our classifiers a scikit-learn estimator.

It follows that library's protocol without inheriting from it, because importing it takes longer than most studies.
"""

import inspect
from functools import cache
from typing import Any, ClassVar, Self, cast

import numpy as np

from microdash.core.pipeline import FinalStep, Samples, Values, train
from microdash.core.pipeline.tuning import pipeline
from microdash.errors import InputError

_AS_KERNELS_NEED = {"dtype": np.float64, "order": "C", "force_writeable": True}


@cache
def _parameters(kind: Any) -> dict[str, Any]:
    """The constructor's, with their defaults."""
    return {name: parameter.default for name, parameter in inspect.signature(kind).parameters.items()}


class AsEstimator(FinalStep):
    two_classes_only: ClassVar[bool] = False

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _parameters(cast(Any, type(self)))}

    def set_params(self, **parameters: Any) -> Self:
        known = _parameters(cast(Any, type(self)))
        for name, value in parameters.items():
            if name not in known:
                raise InputError(f"{self.title} has no parameter '{name}'. It has {', '.join(known) or 'none'}.")
            setattr(self, name, value)
        return self

    def _changed(self) -> str:
        usual = _parameters(cast(Any, type(self)))
        return ", ".join(f"{name}={own!r}" for name, own in self.get_params().items() if repr(own) != repr(usual[name]))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._changed()})"

    @property
    def full_title(self) -> str:
        """With the parameters that differ from their defaults."""
        return f"{self.title} ({self._changed()})" if self._changed() else self.title

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Samples with the same entry in `groups` stay together in tuning."""
        from sklearn.utils import check_random_state, multiclass, validation

        x, y = validation.validate_data(self, X, y, **_AS_KERNELS_NEED)
        multiclass.check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if self.two_classes_only and len(self.classes_) > 2:
            raise InputError(f"Only binary classification is supported. {self.title} got {len(self.classes_)} classes.")
        units = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        if len(units) != len(y):
            raise InputError(f"There are {len(y)} samples and {len(units)} group entries.")
        seed = int(check_random_state(getattr(self, "random_state", 0)).randint(2**31 - 1))
        fitted = train(pipeline((), self), Samples(Values.of(x), codes, units), seed)
        self.rule_, self.genes_ = fitted.rule, fitted.genes
        return self

    def predict(self, X: Any) -> np.ndarray:
        best = self._scores(X).argmax(1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Shares of the vote: posterior probabilities for Gaussian rules, prediction votes for ensembles."""
        scores = self._scores(X)
        return self.rule_.shares(scores)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of samples that are called correctly."""
        from sklearn.metrics import accuracy_score

        return accuracy_score(y, self.predict(X), sample_weight=sample_weight)

    def _scores(self, X: Any) -> np.ndarray:
        from sklearn.utils import validation

        validation.check_is_fitted(self)
        return self.rule_.scores(
            validation.validate_data(self, X, reset=False, **_AS_KERNELS_NEED).take(self.genes_, axis=1)
        )

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags(
            "classifier", TargetTags(True), classifier_tags=ClassifierTags(multi_class=not self.two_classes_only)
        )
