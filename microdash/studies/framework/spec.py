"""The settings that studies share. A spec is frozen, validated and JSON; a queued run is a stored spec."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, PlainValidator

from microdash.core.classifiers import CLASSIFIERS, Classifier
from microdash.core.classifiers.base import ClassWeights
from microdash.core.classifiers.foreign import Foreign
from microdash.core.pipeline.loop import LOCKSTEP_BYTES
from microdash.core.selection import CRITERIA
from microdash.settings import Settings
from microdash.studies.framework.options import Choice, Choices, Column, Rare, Several

NO_GROUPS = "none"

CLASSIFIER_CHOICES = Choices(lambda: [Choice(c.id, c.title, c.help(), c.family) for c in CLASSIFIERS.values()])
CRITERION_CHOICES = Choices(lambda: [Choice(c.id, c.title, c.help) for c in CRITERIA.values()])
ClassifierId = Annotated[str, AfterValidator(CLASSIFIERS.checked)]
CriterionId = Annotated[str, AfterValidator(CRITERIA.checked)]
Count = Annotated[int, Field(ge=1)]
Blend = Annotated[float, Field(ge=0, le=1)] | Literal["cv"]
Name = Annotated[str, BeforeValidator(str)]  # a class or a gene may be typed as a number


def _as_classifier(given: Any) -> str | Classifier:
    if isinstance(given, Classifier):
        return given
    if isinstance(given, type) and hasattr(given, "fit"):
        raise ValueError(f"Give an instance of the classifier, as {given.__name__}(), not its class.")
    if not hasattr(given, "fit"):
        return CLASSIFIERS.checked(given)
    from sklearn.base import is_classifier

    if not (hasattr(given, "__sklearn_tags__") and is_classifier(given)):
        raise ValueError(f"{type(given).__name__} is not a scikit-learn classifier.")
    return Foreign(given)


# An id or, in Python, an instance of any scikit-learn classifier. A result records an instance as its repr.
AnyClassifier = Annotated[str | Classifier, PlainValidator(_as_classifier), PlainSerializer(str)]


class Spec(Settings):
    seed: Annotated[int, Rare] = Field(
        0, ge=0, lt=2**32, title="Seed", description="The same seed gives the same result."
    )

    def memory(self, samples: int, genes: int, classes: int, threads: int) -> float:
        """Roughly the most bytes that the study needs, on a matrix of this shape."""
        return 3 * 8.0 * samples * genes + threads * 2 * LOCKSTEP_BYTES

    def idle(self, classes: int) -> Iterator[str]:
        """The settings that have no effect, given the others. A result names those that were set."""
        yield from ()

    def holds_objects(self) -> bool:
        """Whether only Python can repeat it."""
        return any(isinstance(item, Classifier) for item in getattr(self, "classifiers", ()))


class DataSpec(Spec):
    label: str | None = Field(None, title="Class column", description="The annotation column to predict.")
    groups: Annotated[
        str | None, BeforeValidator(lambda given: NO_GROUPS if given is False else given), Column, Rare
    ] = Field(
        None,
        title="Keep together",
        description="A patient or replicate column. Default: the data set's own, and copies. 'none': nothing.",
    )


class ClassifierParameters(Settings):
    """Each goes to the classifiers that have it."""

    k: Annotated[int | None, Rare] = Field(
        None, ge=1, title="Neighbours, k", description="Default: tuned, from 1 to 21."
    )
    trees: Annotated[int | None, Rare] = Field(
        None, ge=1, le=5000, title="Trees", description="In an ensemble. Default: 50, and 200 in a random forest."
    )
    class_weights: Annotated[ClassWeights | None, Rare] = Field(
        None,
        title="Weigh classes by",
        description=(
            "In trees and neighbours; 'equal' helps a rare class. Default: sizes, and equal in a random forest."
        ),
    )
    leaf: Annotated[int | None, Rare] = Field(
        None, ge=1, title="Smallest leaf", description="Of stopped CART. Default: 6."
    )
    cost: Annotated[Annotated[float, Field(gt=0)] | Literal["cv"] | None, Rare] = Field(
        None, title="Cost, C", description="Of the SVM and logistic regression; 'cv' tunes it. Default: 1."
    )


class TrainingSpec(ClassifierParameters, DataSpec):
    """Of a study that trains classifiers of the user's choice."""

    gene_list: Annotated[tuple[Name, ...], Several, Rare] = Field(
        (), title="Gene list", description="Genes chosen elsewhere, in place of selection."
    )
    trust_list: Annotated[bool, Rare] = Field(
        False,
        title="The list is from other samples",
        description="Otherwise a list that matches these samples' own best genes is chosen again in each split.",
    )

    def chosen_classifiers(self, classes: int) -> tuple[AnyClassifier, ...]:
        raise NotImplementedError

    def build(self, classifier: AnyClassifier, **more: Any) -> Classifier:
        """An instance keeps its own parameters."""
        if isinstance(classifier, Classifier):
            return classifier
        built, given = CLASSIFIERS[classifier](), dict(self) | more
        return built.set_params(**{name: given[name] for name in built.get_params() if given.get(name) is not None})

    def idle(self, classes: int) -> Iterator[str]:
        named = [CLASSIFIERS[id] for id in self.chosen_classifiers(classes) if isinstance(id, str)]
        taken = {name for kind in named for name in kind().get_params()}
        yield from (name for name in (*ClassifierParameters.model_fields, "d") if name not in taken)
        if self.gene_list:
            yield "genes"
        else:
            yield "trust_list"
        if self.gene_list or (
            len(named) == len(self.chosen_classifiers(classes)) and all(c.selection or c.chooses_genes for c in named)
        ):
            yield "selection"

    def width(self, wanted: int, genes: int) -> int:
        """How many of this many genes reach the classifier."""
        return min(len(self.gene_list) or wanted, genes)

    def fit_memory(self, samples: int, width: int, classes: int) -> float:
        """Of the largest single fit."""
        return max(self.build(given).memory(samples, width, classes) for given in self.chosen_classifiers(classes))


class OneClassifierSpec(TrainingSpec):
    classifier: Annotated[ClassifierId, CLASSIFIER_CHOICES] = Field(
        "dlda", title="Classifier", description="The kind of rule to train."
    )
    genes: Count = Field(50, title="Genes", description="How many to choose in each learning set.")
    selection: Annotated[CriterionId, CRITERION_CHOICES, Rare] = Field(
        "bss", title="Selection criterion", description="How genes are ranked."
    )
    d: Annotated[Blend, Rare] = Field(0.75, title="Blending, d", description="Of convex pseudo-data; 'cv' tunes it.")

    def chosen_classifiers(self, classes: int) -> tuple[AnyClassifier, ...]:
        return (self.classifier,)

    def memory(self, samples: int, genes: int, classes: int, threads: int) -> float:
        fit = self.fit_memory(samples, self.width(self.genes, genes), classes)
        return super().memory(samples, genes, classes, threads) + threads * fit
