"""The settings that studies share. A spec is frozen, validated and JSON; a queued run is a stored spec."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from microdash.core.classifiers import CLASSIFIERS, Classifier
from microdash.core.selection import CRITERIA
from microdash.errors import Settings
from microdash.studies.framework.options import Choice, Choices, Column, Rare, Several

NO_GROUPS = "none"

CLASSIFIER_CHOICES = Choices(lambda: [Choice(c.id, c.title, c.help(), c.family) for c in CLASSIFIERS.values()])
CRITERION_CHOICES = Choices(lambda: [Choice(c.id, c.title, c.help) for c in CRITERIA.values()])
ClassifierId = Annotated[str, AfterValidator(CLASSIFIERS.checked)]
CriterionId = Annotated[str, AfterValidator(CRITERIA.checked)]
Count = Annotated[int, Field(ge=1)]
Blend = Annotated[float, Field(ge=0, le=1)] | Literal["cv"]
Name = Annotated[str, BeforeValidator(str)]  # a class or a gene may be typed as a number


class Spec(Settings):
    seed: Annotated[int, Rare] = Field(
        0, ge=0, lt=2**32, title="Seed", description="The same seed gives the same result."
    )

    def memory(self, samples: int, genes: int) -> float:
        """Roughly the most bytes that the study needs, on a matrix of this shape."""
        return 4 * 8.0 * samples * genes


class DataSpec(Spec):
    label: str | None = Field(None, title="Class column", description="The annotation column to predict.")
    groups: Annotated[
        str | None, BeforeValidator(lambda given: NO_GROUPS if given is False else given), Column, Rare
    ] = Field(
        None,
        title="Keep together",
        description="A patient or replicate column. Default: the data set's own, and copies. 'none': nothing.",
    )


class Tunable(DataSpec):
    """Each parameter goes to the classifiers that have it."""

    gene_list: Annotated[tuple[Name, ...], Several, Rare] = Field(
        (), title="Gene list", description="Genes chosen elsewhere, in place of selection. Never from these samples."
    )
    k: Annotated[int | None, Rare] = Field(
        None, ge=1, title="Neighbours, k", description="Default: tuned, from 1 to 21."
    )
    trees: Annotated[int | None, Rare] = Field(
        None, ge=1, le=5000, title="Trees", description="In an ensemble. Default: 50, and 200 in a random forest."
    )
    leaf: Annotated[int | None, Rare] = Field(
        None, ge=1, title="Smallest leaf", description="Of stopped CART. Default: 6."
    )
    cost: Annotated[Annotated[float, Field(gt=0)] | Literal["cv"] | None, Rare] = Field(
        None, title="Cost, C", description="Of the SVM and logistic regression; 'cv' tunes it. Default: 1."
    )

    def build(self, classifier: str, **more: Any) -> Classifier:
        built = CLASSIFIERS[classifier]()
        given = self.model_dump() | more
        return built.set_params(**{name: given[name] for name in built.get_params() if given.get(name) is not None})

    def fit_memory(self, samples: int, genes: int, classifiers: tuple[str, ...]) -> float:
        """Of one fit on this many selected genes."""
        covariances = 8 * 8.0 * genes**2 if "qda" in classifiers else 0
        return covariances + 8.0 * samples * (8 * genes + samples) + 40.0 * samples * (self.trees or 200)


class OneMethodSpec(Tunable):
    classifier: Annotated[ClassifierId, CLASSIFIER_CHOICES] = Field("dlda", title="Classifier")
    genes: Count = Field(50, title="Genes", description="How many to choose in each learning set.")
    selection: Annotated[CriterionId, CRITERION_CHOICES, Rare] = Field("bss", title="Selection criterion")
    d: Annotated[Blend, Rare] = Field(0.75, title="Blending, d", description="Of convex pseudo-data; 'cv' tunes it.")

    def memory(self, samples: int, genes: int) -> float:
        return super().memory(samples, genes) + self.fit_memory(samples, min(self.genes, genes), (self.classifier,))
