"""A classifier has one unvalidated method, `train`. This base class makes it a scikit-learn estimator."""

from collections.abc import Callable
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from microdash.core.classifiers.rules import OnlyClass, Rule
from microdash.core.moments import Moments, class_moments
from microdash.core.registry import Registry
from microdash.core.resampling import Design

CLASSIFIERS: Registry[type["Classifier"]] = Registry("classifier", "microdash.core.classifiers")

View = Literal["standard", "logged", "unlogged"]


class LearningSet(NamedTuple):
    x: np.ndarray  # samples x genes, float64, C order
    y: np.ndarray  # from 0, with every class present
    classes: int  # two or more
    groups: np.ndarray  # a patient's samples and a bootstrap's copies share a number
    seed: int

    def moments(self) -> Moments:
        return class_moments(self.x, self.y, self.classes)

    def tuning_errors(self, calls: Callable[["LearningSet", np.ndarray], np.ndarray], folds: int = 5) -> np.ndarray:
        """Cross-validated errors of the candidates whose calls, candidates by samples, `calls(learn, x)` gives."""
        errors: Any = 0
        for test in Design(self.y, self.groups).folds(folds, np.random.default_rng(self.seed)):
            present, y = np.unique(self.y[~test], return_inverse=True)
            if len(present) > 1:
                inner = LearningSet(self.x[~test], y, len(present), self.groups[~test], self.seed)
                errors += (present[calls(inner, self.x[test])] != self.y[test]).sum(1)
        return np.atleast_1d(errors)


class Classifier(ClassifierMixin, BaseEstimator):
    """The first line of a subclass's docstring is its help in menus."""

    id: ClassVar[str]
    title: ClassVar[str]
    family: ClassVar[str]
    position: ClassVar[int]
    two_classes_only: ClassVar[bool] = False
    effort: ClassVar[float] = 1  # roughly, in fits of DLDA; sets how many fits make a chunk of work
    # Golub's rule brings its own criterion and looks at the values before they are standardised.
    selection: ClassVar[str | None] = None
    selects_on: ClassVar[View] = "standard"
    trains_on: ClassVar[View] = "standard"

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "id" in vars(cls):
            CLASSIFIERS.add(cls)

    @classmethod
    def help(cls) -> str:
        return (cls.__doc__ or "").splitlines()[0]

    def train(self, learn: LearningSet) -> Rule:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        x, y = validate_data(self, X, y, dtype=np.float64, order="C", force_writeable=True)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if self.two_classes_only and len(self.classes_) > 2:
            raise ValueError(f"Only binary classification is supported. {self.title} got {len(self.classes_)} classes.")
        units = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
        if len(units) != len(y):
            raise ValueError(f"There are {len(y)} samples and {len(units)} group entries.")
        seed = int(check_random_state(getattr(self, "random_state", 0)).randint(2**31 - 1))
        learn = LearningSet(x, codes, len(self.classes_), units, seed)
        self.rule_ = self.train(learn) if learn.classes > 1 else OnlyClass()
        return self

    def predict(self, X: Any) -> np.ndarray:
        best = self._scores(X).argmax(1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Shares of the vote: posterior probabilities for Gaussian rules, prediction votes for ensembles."""
        scores = self._scores(X)
        return self.rule_.shares(scores)

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.rule_.scores(validate_data(self, X, reset=False, dtype=np.float64, order="C", force_writeable=True))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = not self.two_classes_only
        return tags


def gene_scales(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means and standard deviations that standardise genes. A constant gene is only centred."""
    moments = class_moments(x, np.zeros(len(x), np.int64), 1)
    deviation = np.sqrt(moments.pooled_variance())
    return moments.means[0], np.where(deviation > 0, deviation, 1)
