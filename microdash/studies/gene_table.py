"""Which genes differ between the classes? Fold changes, with limma's moderated t or F."""

from typing import Any

import numpy as np
import pandas as pd
import scipy
from pydantic import Field

from microdash.core.moderation import Prior, false_discovery_rates
from microdash.core.resampling import Design
from microdash.dataset import Dataset
from microdash.errors import counted
from microdash.studies.cohort.classes import positive_among
from microdash.studies.cohort.samples import Cohort
from microdash.studies.framework.result import Result
from microdash.studies.framework.spec import DataSpec, Name
from microdash.studies.framework.study import DataStudy, Part

FDR = 0.05


def _means_of(groups: np.ndarray) -> Any:
    return scipy.sparse.csr_array((1 / np.bincount(groups)[groups], (groups, np.arange(len(groups)))))


def _averaging(design: Design) -> tuple[Any, np.ndarray, np.ndarray]:
    """A matrix that averages each patient's samples of one class; and the class and the patient of its rows."""
    classes = design.y.max() + 1
    cells, rows = np.unique(design.unit * classes + design.y, return_inverse=True)
    return _means_of(rows), cells % classes, cells // classes


def is_paired(design: Design) -> bool:
    """When most samples come from patients who gave several classes, and those patients link all classes."""
    _, y, units = _averaging(design)
    inputs = np.eye(y.max() + 1)[y]
    rank = np.linalg.matrix_rank(inputs - (_means_of(units) @ inputs)[units])
    return bool((np.bincount(units)[units] > 1).mean() >= 0.5 and rank == y.max() < len(y) - design.units)


def gene_statistics(cohort: Cohort, design: Design, positive: int) -> pd.DataFrame:
    """A row for each prepared gene, in their order."""
    (means, y, units), count, values = _averaging(design), len(cohort.classes), cohort.values
    blocks = units if is_paired(design) else np.zeros_like(units)
    block_means = _means_of(blocks)

    shifts = np.empty((len(y), 0))  # orthonormal directions in which the batches differ

    def within(x: np.ndarray) -> np.ndarray:
        """Less each patient's level, or the overall one; and less what the batches explain."""
        x = x - (block_means @ x)[blocks]
        return x - shifts @ (shifts.T @ x) if shifts.size else x

    if design.batches is not None:
        directions, lengths, _ = np.linalg.svd(
            within(means @ np.eye(design.batches.max() + 1)[design.batches]), full_matrices=False
        )
        shifts = directions[:, lengths > 1e-6]
    inputs = within(np.eye(count)[y])
    solver = np.linalg.pinv(inputs, rtol=1e-9)
    freedom = max(len(y) - len(set(blocks.tolist())) - shifts.shape[1] - (count - 1), 1)
    effects, residual = np.empty((count, values.shape[1])), np.empty(values.shape[1])
    for columns, x in values.blocks("logged"):
        x = x - (0 if values.centres is None else values.centres[:, None])  # unscaled, or it would be no fold change
        x = within(means @ (x - x[0]))
        effects[:, columns] = solver @ x
        residual[columns] = ((x - inputs @ effects[:, columns]) ** 2).sum(0) / freedom
    prior = Prior.of(residual, freedom)
    f = np.vecdot(effects.T @ (inputs.T @ inputs), effects.T).clip(0) / (count - 1) / prior.moderated(residual, freedom)
    p_values = scipy.special.fdtrc(count - 1, min(freedom + prior.freedom, freedom * len(f)), f)
    change = effects[positive] - effects[1 - positive] if count == 2 else np.ptp(effects, axis=0)
    change *= np.log2(cohort.preparation.recipe.base)
    return pd.DataFrame(
        {
            "gene": cohort.gene_ids,
            "description": cohort.descriptions,
            "highest_in": np.array(cohort.classes, object)[effects.argmax(0)],
            "log_fold_change": change,
            "statistic": np.sign(change) * np.sqrt(f) if count == 2 else f,
            "p_value": p_values,
            "fdr": false_discovery_rates(p_values),
        }
    )


def genes_answer(table: pd.DataFrame) -> str:
    if not (found := int((table["fdr"] <= FDR).sum())):
        return (
            f"None of {counted(len(table), 'gene')} differs between the classes at a false discovery rate of {FDR:.0%}."
        )
    return (
        f"{found:,} of {counted(len(table), 'gene')} {'differs' if found == 1 else 'differ'} between the classes at a "
        f"false discovery rate of {FDR:.0%}, {table['gene'].iloc[table['statistic'].abs().argmax()]} most clearly."
    )


def about_changes(classes: list[str], positive: int, design: Design) -> str:
    change = (
        f"of {classes[positive]} over {classes[1 - positive]}"
        if len(classes) == 2
        else "of the highest class over the lowest"
    )
    test = f"moderated {'t' if len(classes) == 2 else 'F'}{', paired within patients' * is_paired(design)}"
    test += ", allowing for the batch" * (design.batches is not None)
    return f"Fold changes are log2 {change}. The test is Smyth's (2004) {test}, with Benjamini and Hochberg's FDR."


class GeneTableSpec(DataSpec):
    positive: Name | None = Field(
        None, title="Positive class", description="Fold changes are of it over the other. Default: the disease."
    )


class GeneTable(DataStudy[GeneTableSpec]):
    id, title, position, spec_type = "genes", "Gene table", 5, GeneTableSpec
    batch_method = "the batch was a term in each gene's model"

    def __init__(self, spec: GeneTableSpec, *data: Dataset) -> None:
        super().__init__(spec, *data)
        self.allow_for_batches()
        self.positive = positive_among(self.cohort.classes, self.cohort.sizes, spec.positive)

    def finish(self, parts: list[Part]) -> Result:
        design = self.samples.design
        table = gene_statistics(self.cohort, design, self.positive)
        table = table.iloc[np.argsort(-table["statistic"].abs().to_numpy(), kind="stable")].reset_index(drop=True)
        about = about_changes(self.cohort.classes, self.positive, design)
        self.notes.append(about)
        return self.result(
            {"genes": table}, genes_answer(table), f"A patient's samples of one class were averaged. {about}"
        )
