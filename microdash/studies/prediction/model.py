"""A fitted pipeline with its provenance. It is saved as plain arrays, without pickle."""

import io
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from microdash.core.classifiers import CLASSIFIERS
from microdash.core.familiarity import Familiarity, ValueRange
from microdash.core.pipeline import FittedPipeline
from microdash.core.prepare import Preparation
from microdash.core.recognition import Roster
from microdash.core.storable import Storable
from microdash.errors import InputError, counted, listing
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
    threshold: float  # the least vote for a call, unless a prediction sets another
    familiarity: Familiarity
    value_range: ValueRange
    roster: Roster  # of the training samples, so that they are never scored as new
    methods: str

    @property
    def preparation(self) -> Preparation:
        first = self.pipeline.transforms[0]
        assert isinstance(first, Preparation)
        return first

    @property
    def gene_columns(self) -> np.ndarray:
        """Where the rule's genes are in `gene_ids`."""
        return np.searchsorted(self.preparation.kept, self.pipeline.genes)

    @property
    def genes(self) -> list[str]:
        """The ids of the genes that the rule uses."""
        return [self.gene_ids[column] for column in self.gene_columns]

    def _title(self) -> str:
        return f"{CLASSIFIERS[self.classifier].title} for {self.label!r} on {counted(len(self.pipeline.genes), 'gene')}"

    def __repr__(self) -> str:
        return f"<Model: {self._title()}>"

    def _repr_html_(self) -> str:
        calls = f"It calls {listing(self.classes, 50)}, and makes no call under a vote of {self.threshold:g}."
        genes = pd.DataFrame({"gene": self.genes}, index=range(1, len(self.genes) + 1))
        return as_html(self._title(), [self.methods, calls], genes)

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
        return unpacked(facts, arrays)
    except (KeyError, TypeError):
        raise InputError("This model is damaged, or uses a classifier that this microdash lacks.") from None
