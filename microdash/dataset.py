"""A data set: values as read, annotation, and the user's decisions about both."""

import copy
from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field

from microdash.errors import InputError, counted, listing
from microdash.horizon import Horizon
from microdash.labels import cell_text, folded, relabelled, unify_spellings
from microdash.limits import MAX_CLASSES, check_shape
from microdash.notebook import as_html
from microdash.recipe import Hints, Recipe
from microdash.settings import Frozen, FrozenDict, Settings


class Setup(Settings):
    """Decisions that hold for every study of a data set. Results record them."""

    label: str | None = Field(None, title="Class column")
    recipe: Recipe | None = Field(None, title="Recipe", description="None: the one that fits the values.")
    groups: str | None = Field(None, title="Patient column", description="Its samples stay together in every split.")
    together: tuple[tuple[str, str], ...] = Field((), title="Pairs of samples to keep together")
    batches: tuple[str, ...] | None = Field(None, title="Batch columns", description="None: those named like one.")
    exclude: tuple[str, ...] = Field((), title="Samples to leave out")
    horizon: Horizon | None = Field(None, title="Class from a time and an event")
    relabel: Annotated[dict[str, Annotated[dict[str, str], Frozen]], Frozen] = Field(
        default_factory=FrozenDict,
        title="Merged classes",
        description="For each column, old class to new; an empty name drops the class.",
    )


class Reading(Settings):
    """What the importer understood, for the user to check."""

    layout: str = ""
    hints: Hints = Field(default_factory=Hints)
    files: tuple[str, ...] = ()
    orientation: Literal["genes_in_rows", "genes_in_columns"] | None = None
    set_aside: tuple[str, ...] = ()  # rows and columns taken as annotation, not as values
    matched_by: str = ""  # the sample sheet's id column
    renamed: Annotated[dict[str, str], Frozen] = Field(
        default_factory=FrozenDict
    )  # matrix id to sheet id, where they differ
    only_in_matrix: tuple[str, ...] = ()
    only_in_sheet: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    arguments: tuple[str, ...] = ()  # with which the command line reads the same data


class Dataset:
    """Immutable. `expression` has a row for each sample and a column for each gene.

    `samples` and `genes` are annotation as text, "" where missing.
    Sample annotation joins by id. Gene annotation is in column order, because gene ids may repeat.
    """

    __slots__ = (
        "__weakref__",
        "_annotation",
        "_gene_ids",
        "_genes",
        "_missing",
        "_name",
        "_reading",
        "_sample_ids",
        "_samples",
        "_setup",
        "_values",
    )

    def __init__(
        self,
        expression: pd.DataFrame,
        samples: pd.DataFrame | None = None,
        genes: pd.DataFrame | None = None,
        *,
        name: str = "data",
        setup: Setup | None = None,
        reading: Reading | None = None,
    ) -> None:
        if not isinstance(expression, pd.DataFrame):
            raise InputError("The expression matrix must be a DataFrame with samples in rows and genes in columns.")
        check_shape(*expression.shape)
        self._sample_ids = _unique_ids(expression.index, "matrix")
        self._gene_ids = _ids(expression.columns, "gene")
        self._values, self._missing = _locked_numbers(expression)
        self._annotation = self._joined(samples)
        self._genes = pd.DataFrame(index=self._gene_ids)
        if genes is not None:
            if not _ids(genes.index, "gene").equals(self._gene_ids):
                raise InputError("The gene annotation must list the matrix's genes, in the same order.")
            self._genes = _as_text(genes).set_axis(self._gene_ids)
        if not isinstance(setup, Setup | None):
            raise InputError("`setup` takes another data set's `setup`. To change one, use `with_setup`.")
        self._name, self._reading = str(name), reading or Reading()
        self._set_up(setup or Setup())

    @property
    def name(self) -> str:
        return self._name

    @property
    def reading(self) -> Reading:
        return self._reading

    @property
    def values(self) -> np.ndarray:
        """A row for each sample and a column for each gene; read-only, and NaN where missing."""
        return self._values.view()  # a view of a locked array cannot be unlocked

    @property
    def missing(self) -> int:
        """How many values are missing."""
        return self._missing

    @property
    def expression(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, self._sample_ids.copy(deep=True), self._gene_ids.copy(deep=True), copy=False)

    @property
    def samples(self) -> pd.DataFrame:
        return self._samples.set_axis(self._sample_ids.copy(deep=True)).copy()

    @property
    def genes(self) -> pd.DataFrame:
        return self._genes.set_axis(self._gene_ids.copy(deep=True)).copy()

    @property
    def setup(self) -> Setup:
        return self._setup

    def with_setup(self, **changes: Any) -> Self:
        """The same data with other decisions, such as `groups="patient"` or `exclude=["s7"]`."""
        other = copy.copy(self)
        setup, before = self._setup.changed(**changes), self._setup.horizon
        if setup.horizon != before and "label" not in changes:  # the class follows the horizon
            kept = None if before and setup.label == before.column else setup.label
            setup = setup.changed(label=setup.horizon.column if setup.horizon else kept)
        if before and setup.horizon != before:
            setup = setup.changed(relabel={name: own for name, own in setup.relabel.items() if name != before.column})
        other._set_up(setup)
        return other

    def named(self, name: str, arguments: Sequence[str] | None = None) -> Self:
        """The same data under another name, and perhaps with other command-line `arguments` that read it."""
        other = copy.copy(self)
        other._name = name
        other._reading = self._reading if arguments is None else self._reading.changed(arguments=arguments)
        return other

    def annotated(self, columns: dict[str, list[str]], notes: Sequence[str]) -> Self:
        """The same data with more annotation columns, and more notes on how it was read."""
        other = copy.copy(self)
        other._annotation = self._annotation.assign(**columns).astype(object)
        other._reading = self._reading.changed(notes=[*self._reading.notes, *notes])
        other._set_up(self._setup)
        return other

    def column(self, name: str) -> np.ndarray:
        """An annotation column as categories: spellings unified, merges applied, "" where there is none."""
        categories = unify_spellings(self._column_as_read(name))
        merges = self._setup.relabel.get(name)
        return relabelled(categories.tolist(), merges) if merges else categories

    def __repr__(self) -> str:
        rows, columns = self._values.shape
        return f"<Dataset {self.name!r}: {rows:,} samples x {columns:,} genes; annotation {list(self._samples)}>"

    def _repr_html_(self) -> str:
        rows, columns = self._values.shape
        facts = [f"{counted(rows, 'sample')} × {counted(columns, 'gene')}; {counted(self._missing, 'missing value')}."]
        if label := self._setup.label:
            sizes = Counter(self.column(label)).most_common(MAX_CLASSES)
            facts.append(f"Classes in '{label}': {', '.join(f'{name} ({size})' for name, size in sizes if name)}.")
        if self._setup.groups:
            facts.append(f"Samples with the same '{self._setup.groups}' stay together.")
        if self._setup.exclude:
            facts.append(f"Excluded: {listing(self._setup.exclude)}.")
        return as_html(self._name, facts, pd.concat([self._samples[:5], self.expression.iloc[:5, :5]], axis="columns"))

    def _column_as_read(self, name: str) -> list[str]:
        if name not in self._samples:
            known = (
                f"The columns are {listing(self._samples, 20)}." if self._samples.shape[1] else "Add a sample sheet."
            )
            raise InputError(f"The samples have no annotation column '{name}'. {known}")
        return self._samples[name].tolist()

    def _joined(self, samples: pd.DataFrame | None) -> pd.DataFrame:
        if samples is None:
            return pd.DataFrame(index=self._sample_ids)
        sheet = _as_text(pd.DataFrame(samples))
        sheet.index = _unique_ids(sheet.index, "sample annotation")
        if repeated := _repeats(sheet.columns):
            raise InputError(f"The sample annotation repeats the columns {listing(repeated)}. Give each its own name.")
        if not sheet.index.isin(self._sample_ids).any():
            raise InputError(
                f"No sample id of the matrix ({listing(self._sample_ids, 3)}) is in the sample annotation "
                f"({listing(sheet.index, 3)}). Both tables need samples in rows, indexed by id."
            )
        return sheet.reindex(self._sample_ids, fill_value="")

    def _set_up(self, setup: Setup) -> None:
        self._samples, self._setup = self._annotation, setup
        if horizon := setup.horizon:
            classes = horizon.classes(self._column_as_read(horizon.time), self._column_as_read(horizon.event))
            self._samples = self._annotation.assign(**{horizon.column: classes})
        references = setup.recipe.references if setup.recipe else ()
        if unknown := [gene for gene in references if gene not in self._gene_ids]:
            raise InputError(f"The data set has no gene {listing(unknown)} to take as a reference.")
        for column in [setup.label, setup.groups, *(setup.batches or ())]:
            if column is not None:
                self._column_as_read(column)
        named = [*setup.exclude, *(sample for pair in setup.together for sample in pair)]
        if unknown := [sample for sample in named if sample not in self._sample_ids]:
            raise InputError(f"The data set has no sample {listing(unknown)}.")
        for column, merges in setup.relabel.items():
            present = {folded(category) for category in self._column_as_read(column)}
            if unknown := [old for old in merges if folded(old) not in present]:
                raise InputError(f"The column '{column}' has no class {listing(unknown)}.")


def _ids(index: pd.Index, name: str) -> pd.Index:
    return pd.Index([str(entry) for entry in index.tolist()], name=name, dtype=object)


def _repeats(names: pd.Index) -> list[str]:
    return names[names.duplicated()].unique().tolist()


def _unique_ids(index: pd.Index, where: str) -> pd.Index:
    ids = _ids(index, "sample")
    if repeated := _repeats(ids):
        raise InputError(f"The {where} repeats the sample ids {listing(repeated, 20)}. Give each sample its own id.")
    return ids


def _as_text(table: pd.DataFrame) -> pd.DataFrame:
    text = table.astype(object).where(table.notna(), "").map(cell_text).astype(object)
    return text.set_axis([str(column) for column in table.columns], axis="columns")


def _locked_numbers(expression: pd.DataFrame) -> tuple[np.ndarray, int]:
    """The values as an array that nobody can change, and how many are missing."""
    if expression.empty:
        raise InputError("The matrix holds no values.")
    try:
        values = (
            expression.astype(np.float64).to_numpy() if expression.dtypes.ne(float).any() else expression.to_numpy()
        )
    except (TypeError, ValueError):
        text = [name for name, dtype in expression.dtypes.items() if not pd.api.types.is_numeric_dtype(dtype)]
        raise InputError(f"The matrix has text in the columns {listing(text)}. Move them to the annotation.") from None
    missing = values.size - int(np.count_nonzero(np.isfinite(values)))
    if missing and np.isinf(values).any():
        row, column = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"Sample '{expression.index[row]}' has an infinite value for gene '{expression.columns[column]}'. "
            "A logarithm of zero does this: give the values before the logarithm, or mark the cell as missing."
        )
    owner = values
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    # Readers and the store hand over a locked array, which saves a copy; a caller's own array may change later.
    values = np.array(values, order="C", copy=True if owner.flags.writeable else None)
    values.flags.writeable = False
    return values, missing
