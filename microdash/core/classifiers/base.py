"""What a classifier is: a title for menus, and one method, `train`, that validates nothing."""

from typing import Any, ClassVar, Literal

import numpy as np

from microdash.core.classifiers.as_estimator import AsEstimator
from microdash.core.moments import class_moments
from microdash.core.pipeline import Stage
from microdash.core.registry import Registry

ClassWeights = Literal["sizes", "equal"]
CLASSIFIERS: Registry[type["Classifier"]] = Registry("classifier", "microdash.core.classifiers")


class Classifier(AsEstimator):
    """The first line of a subclass's docstring is its help in menus."""

    family: ClassVar[str]
    position: ClassVar[int]
    chooses_genes: ClassVar[bool] = False  # from all of them, so that no selection comes before it
    # Golub's rule brings its own criterion and looks at the values before they are standardised.
    selection: ClassVar[str | None] = None
    selects_on: ClassVar[Stage] = "standard"
    trains_on: ClassVar[Stage] = "standard"

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "id" in vars(cls):
            CLASSIFIERS.add(cls)

    @classmethod
    def help(cls) -> str:
        return (cls.__doc__ or "").splitlines()[0]


def gene_scales(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means and standard deviations that standardise genes. A constant gene is only centred."""
    moments = class_moments(x, np.zeros(len(x), np.int64), 1)
    deviation = np.sqrt(moments.pooled_variance())
    return moments.means[0], np.where(deviation > 0, deviation, 1)
