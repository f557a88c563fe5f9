"""Gene selection as a step of a scikit-learn Pipeline. It is apart from the rest, since that library loads slowly."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from microdash.core.moments import class_moments
from microdash.core.selection import CRITERIA
from microdash.errors import InputError
from microdash.settings import Settings
from microdash.studies.framework.spec import Count, CriterionId


class _SelectorSettings(Settings):
    genes: Count
    selection: CriterionId


class GeneSelector(SelectorMixin, BaseEstimator):
    """Keep the best `genes` genes by one of microdash's criteria."""

    def __init__(self, genes: int = 50, selection: str = "bss") -> None:
        self.genes, self.selection = genes, selection

    def fit(self, X: Any, y: Any) -> Self:
        x, y = validate_data(self, X, y, dtype=np.float64, order="C", force_writeable=True)
        classes, codes = np.unique(y, return_inverse=True)
        settings = _SelectorSettings(genes=self.genes, selection=self.selection)
        criterion = CRITERIA[settings.selection]
        if len(classes) not in criterion.classes:
            raise InputError(f"{criterion.title} does not suit {len(classes)} class(es).")
        self.ranking_ = criterion.choose(class_moments(x, codes, len(classes)), settings.genes)
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.ranking_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
