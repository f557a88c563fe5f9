"""What a cohort's batches mean for a study: whether they go with the class, and how to leave them out."""

from dataclasses import dataclass

import numpy as np

from microdash.core.batches import BatchedDesign
from microdash.core.pipeline import Plan, Samples
from microdash.core.randomness import generator
from microdash.core.resampling import Design
from microdash.errors import InputError, listing
from microdash.studies.cohort.factors import Factor, association, factor_of
from microdash.studies.cohort.samples import Cohort

ABOUT_LEAVING_OUT = "A batch column. Each of its batches is tested in turn, in place of random splits."
_PERMUTATIONS = 999
# A batch can flatter an error well before its tie to the class is proven, and allowing for it needlessly costs little.
_UNEVEN, _PROVEN = 0.2, 0.05
_LEAST_OVERLAP = 2
_MOST_ROUNDS = 12  # of leaving batches out; each prepares the samples again


@dataclass(frozen=True)
class Confounding:
    columns: list[str]
    batches: np.ndarray  # of each sample: its combination of those columns
    alone: list[str]  # the classes that hardly share a batch with another, so that nothing can be said of them

    def inseparable(self) -> str:
        return (
            f"The class cannot be separated from the batch ({listing(self.columns)}): hardly any batch holds "
            f"{listing(self.alone[:1])} beside another class. A classifier may have learned either, so there is no "
            "figure to report. Measure the classes together; or, if that column is biology, unmark it as a batch."
        )

    def caveat(self) -> str:
        """For a study that does not allow for the batch."""
        if self.alone:
            return (
                f"But the class cannot be separated from the batch ({listing(self.columns)}), which may explain all "
                "of this."
            )
        return (
            f"But the classes lie unevenly in the batches ({listing(self.columns)}), which may explain this; Compare "
            "allows for that."
        )

    def note(self) -> str:
        return (
            f"The classes lie unevenly in the batches ({listing(self.columns)}). Figures are taken "
            "within batches, where knowing the batch is no help."
        )

    def methods(self, how: str) -> str:
        return f" The classes lay unevenly in the batches ({listing(self.columns)}), so {how}."


def shuffled_labels(cohort: Cohort, groups: np.ndarray) -> list[np.ndarray]:
    """To test columns against. They are the same for every seed, so that all studies agree about a batch."""

    def draw() -> list[np.ndarray]:
        design, rng = Design(cohort.y, groups), generator(0, "association")
        return [design.permuted(rng).y.astype(np.int8) for _ in range(_PERMUTATIONS)]

    return cohort.remembered(("shuffled", groups.tobytes()), draw)


def confounding_in(cohort: Cohort, groups: np.ndarray, tested: np.ndarray | slice = slice(None)) -> Confounding | None:
    """None unless a batch column goes with the class. Whether the two can be told apart depends on who is `tested`."""
    factors = filter(None, (factor_of(cohort, name) for name in cohort.batches if name != cohort.label))
    ranked = [(association(own, cohort.y, shuffled_labels(cohort, groups))["p_value"], own) for own in factors]
    found, batches = None, np.zeros(len(cohort.y), np.int64)
    for p_value, factor in sorted((own for own in ranked if own[0] <= _UNEVEN), key=lambda own: own[0]):
        crossed = np.unique(batches * (len(factor.levels) + 1) + factor.codes, return_inverse=True)[1]
        design = BatchedDesign(cohort.y, groups, crossed).on(np.arange(len(crossed))[tested])
        alone = [cohort.classes[k] for k in np.unique(design.y) if design.overlaps[k] < _LEAST_OVERLAP]
        if not (found and (found.alone or (alone and p_value > _PROVEN))):
            found, batches = Confounding([*(found.columns if found else ()), factor.name], crossed, alone), crossed
    return found


def design_within_batches(cohort: Cohort) -> Design:
    """For a quick look, with the data set's own groups."""
    samples = cohort.samples(None)[0]
    found = confounding_in(cohort, samples.groups)
    return BatchedDesign(samples.y, samples.groups, found.batches) if found and not found.alone else samples.design


def batches_in(cohort: Cohort, column: str) -> Factor:
    if column == cohort.label or (factor := factor_of(cohort, column, is_batch=True)) is None:
        raise InputError(f"The column '{column}' does not sort the samples into batches. Choose another.")
    return factor


def leaving_out(factor: Factor, samples: Samples, seed: int) -> Plan:
    """A split for each batch that leaves two samples of every class. Many batches are left out several at a time."""
    turns = np.arange(min(len(factor.levels), _MOST_ROUNDS))
    tested = (factor.codes >= 0) & (factor.codes % _MOST_ROUNDS == turns[:, None])
    learned = np.array([~np.isin(samples.groups, samples.groups[own]) for own in tested])
    possible = np.array([np.bincount(samples.y, own).min() >= 2 for own in learned])
    return Plan(learned[possible], tested[possible], seed + turns[possible, None], apart=True)


def plan_leaving_out(cohort: Cohort, samples: Samples, column: str, seed: int) -> tuple[Plan, str]:
    """For a whole study, with a note."""
    factor = batches_in(cohort, column)
    plan = leaving_out(factor, samples, seed)
    untested = ~plan.tested.any(0)
    stuck = [factor.levels[level] for level in np.unique(factor.codes[untested]) if level >= 0]
    if not np.bincount(samples.y, ~untested).all():
        raise InputError(
            f"Leaving out by '{column}' cannot test every class: without {listing(stuck)}, too little of a class would "
            "remain to learn from. Use random splits."
        )
    note = f"Each '{column}' was tested in turn, by rules and a preparation that had not seen it."
    return plan, note + f" {listing(stuck)} could not be: too little of a class would remain." * bool(stuck)
