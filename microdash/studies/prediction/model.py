"""A fitted pipeline with its provenance. It is saved as plain arrays, without pickle."""

import io
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from microdash.core.classifiers import CLASSIFIERS
from microdash.core.familiarity import Familiarity, Novelty
from microdash.core.pipeline import FittedPipeline
from microdash.core.prepare import Preparation
from microdash.core.recognition import Roster
from microdash.core.storable import Storable
from microdash.core.value_range import ValueRange
from microdash.errors import InputError, counted, listing
from microdash.labels import positive_class
from microdash.notebook import as_html
from microdash.storage.archive import existing, read_archive, replacing, write_archive
from microdash.studies.prediction.packing import packed, unpacked

MODEL_FILE = "model.npz"
HOLDS_SAMPLES = "This model holds the training samples' values for its genes. Share the file as you would share those."


@dataclass(frozen=True, repr=False, eq=False)
class Model(Storable):
    """All that is needed to call new samples with `md.predict`."""

    kind = "model"

    classifier: str
    label: str
    classes: list[str]
    relabel: dict[str, str]  # the merges that made those classes
    gene_ids: list[str]  # of the prepared genes
    pipeline: FittedPipeline
    threshold: float  # the least probability for a call, unless a prediction sets another
    familiarity: Familiarity
    value_range: ValueRange
    roster: Roster  # of the training samples, so that they are never scored as new
    methods: str
    panel_only: bool = False  # whether it needs no gene but those that it lists
    positive: str | None = None
    prevalence: list[float] | None = None  # of each class where it is used, unless a prediction sets another
    novelty: Novelty | None = None  # models of format 1 have none

    @property
    def preparation(self) -> Preparation:
        first = self.pipeline.transforms[0]
        assert isinstance(first, Preparation)
        return first

    @property
    def positive_class(self) -> str:
        return self.positive or positive_class(dict.fromkeys(self.classes, 0))

    @property
    def gene_columns(self) -> np.ndarray:
        """Where the rule's genes are in `gene_ids`."""
        return np.searchsorted(self.preparation.kept, self.pipeline.genes)

    @property
    def genes(self) -> list[str]:
        """The ids of the genes that the rule uses, and then of any reference genes."""
        used = self.gene_columns.tolist()
        references = [column for column in range(len(self.gene_ids)) if self.panel_only and column not in used]
        return [self.gene_ids[column] for column in used + references]

    @property
    def scaling_columns(self) -> np.ndarray:
        """Where in `gene_ids` the genes are that each sample is scaled by."""
        recipe, depth = self.preparation.recipe, self.preparation.depth
        if depth and not recipe.standardise:
            return depth.columns
        return np.arange(len(self.gene_ids) if recipe.standardise or recipe.normalisation != "none" else 0)

    @property
    def needs(self) -> str:
        """What must be measured, in a sentence."""
        used, preparation = len(self.pipeline.genes), self.preparation
        if preparation.is_on_ranks:
            return (
                f"The rule ranks {counted(len(self.gene_ids), 'gene')} within each sample, so all of those must be "
                "measured."
            )
        if self.panel_only and preparation.depth:
            return (
                f"Measure {counted(len(self.genes), 'gene')} and no other: {len(preparation.depth.columns)} of them "
                "set each sample's level."
            )
        if not len(self.scaling_columns):
            return f"Measure {'this gene' if used == 1 else f'these {used} genes'} and no other."
        return (
            f"The rule scales each sample by {counted(len(self.scaling_columns), 'gene')}, so those must be measured "
            "too. For one that needs only its own genes, ask for the panel only."
        )

    def save_workbook(self, path: str | Path) -> None:
        """An Excel file whose formulas give the probabilities. For signatures and other linear rules."""
        from microdash.studies.signature.workbook import workbook

        with replacing(Path(path)) as file:
            file.write(workbook(self))

    def _title(self) -> str:
        title = CLASSIFIERS[self.classifier].title if self.classifier in CLASSIFIERS else self.classifier
        return f"{title} for {self.label!r} on {counted(len(self.pipeline.genes), 'gene')}"

    def __repr__(self) -> str:
        return f"<Model: {self._title()}>"

    def _repr_html_(self) -> str:
        calls = f"It calls {listing(self.classes, 50)}, and makes no call under a probability of {self.threshold:g}."
        genes = pd.DataFrame({"gene": self.genes}, index=range(1, len(self.genes) + 1))
        return as_html(self._title(), [self.methods, self.needs, calls], genes)

    def save(self, path: str | Path) -> None:
        """`md.load_model` reads the file."""
        if self.pipeline.rule.holds_samples:
            warnings.warn(HOLDS_SAMPLES, stacklevel=2)
        with replacing(Path(path)) as file:
            file.write(self.to_bytes())

    def to_bytes(self) -> bytes:
        arrays: dict[str, np.ndarray] = {}
        file = io.BytesIO()
        write_archive(file, "model", packed(self, arrays), arrays)
        return file.getvalue()


def load_model(source: str | Path | bytes) -> Model:
    """Read a file that `Model.save`, `microdash train` or the Predict page wrote, in this or an earlier release."""
    facts, arrays = read_archive(
        io.BytesIO(source) if isinstance(source, bytes) else existing(source, "model"), "model"
    )
    try:
        model = unpacked(facts, arrays)
        fitted = model.pipeline  # whose parts must fit together
        with np.errstate(all="ignore"):
            fitted.rule.scores(
                fitted.inputs(model.preparation.finished(np.asfortranarray(model.familiarity.means)), start=1)
            )
        return model
    except (LookupError, TypeError, ValueError, AttributeError):
        raise InputError("This model is damaged, or uses a classifier that this microdash lacks.") from None
