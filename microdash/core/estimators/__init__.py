"""Error estimators. Each says what to measure on which learning sets, and how to make one figure of that."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from microdash.core.pipeline import Pipeline, Plan, Samples, Trial, trials
from microdash.core.randomness import generator, seeds
from microdash.core.registry import Registry
from microdash.core.resampling import Design

Scheme = Literal["all", "holdout", "loo", "cv", "bootstrap"]


class Resampling(NamedTuple):
    folds: int = 10
    repeats: int = 10
    resamples: int = 100
    test_share: float = 1 / 3

    def plan(self, scheme: Scheme, design: Design, seed: int) -> Plan:
        rng = generator(seed, scheme)
        if scheme in ("all", "bootstrap"):  # these also call the samples that they learned
            everyone = np.ones((1, len(design.y)), bool)
            learned = everyone if scheme == "all" else design.balanced_bootstrap(self.resamples, rng)
            tested = np.broadcast_to(everyone, learned.shape)
        else:
            if scheme == "loo":
                tested = design.leave_one_out()
            else:
                tested = (
                    design.folds(self.folds, rng, self.repeats)
                    if scheme == "cv"
                    else design.splits(1, self.test_share, rng)
                )
            learned = ~tested
        return Plan(learned, tested, np.array(seeds(seed, scheme, len(tested)))[:, None])


def mistakes(trial: Trial, y: np.ndarray) -> np.ndarray:
    return trial.calls != y[trial.test]


class Probe(NamedTuple):
    """A loss for each tested sample, measured on each learning set of a scheme."""

    scheme: Scheme
    measure: Callable[[Trial, np.ndarray], np.ndarray] = mistakes  # it gets the labels of all samples
    counts: Literal["left_out", "once", "as_drawn"] = "left_out"  # how often a sample counts

    @property
    def name(self) -> str:
        return f"{self.scheme}_{self.measure.__name__}_{self.counts}"

    def weights(self, plan: Plan) -> np.ndarray:
        if self.counts == "left_out":
            return plan.learned == 0
        return plan.tested if self.counts == "once" else plan.learned


def measure(samples: Samples, pipeline: Pipeline, probes: Sequence[Probe], plan: Plan) -> dict[str, np.ndarray]:
    """For each probe, a row for each sample that counted: its position, its summed loss, and how often it counted."""
    losses = {probe.measure: np.zeros(plan.tested.shape) for probe in probes}
    for trial in trials([pipeline], samples, plan):
        for function, found in losses.items():
            found[trial.split][trial.test] = function(trial, samples.y)
    sums = {}
    for probe in probes:
        weights = probe.weights(plan)
        rows = np.column_stack([np.arange(len(samples.y)), (losses[probe.measure] * weights).sum(0), weights.sum(0)])
        sums[probe.name] = rows[rows[:, 2] > 0]
    return sums


@dataclass(frozen=True)
class Evidence:
    y: np.ndarray
    weights: np.ndarray  # of the samples; they sum to 1, and make the estimate plain or balanced
    measured: dict[str, np.ndarray]  # the rows from `measure`, of all chunks

    def sums(self, probe: Probe) -> tuple[np.ndarray, np.ndarray]:
        """For each sample: its summed loss, and how often it counted."""
        samples, losses, counts = self.measured[probe.name].T
        positions = samples.astype(np.int64)
        return np.bincount(positions, losses, len(self.y)), np.bincount(positions, counts, len(self.y))

    def pooled(self, losses: np.ndarray, counts: np.ndarray) -> float:
        return float(losses @ self.weights / (counts @ self.weights)) if counts @ self.weights else np.nan

    def mean(self, probe: Probe) -> float:
        return self.pooled(*self.sums(probe))


Formula = Callable[[Evidence], float]


@dataclass(frozen=True)
class Estimator:
    id: str
    title: str
    help: str
    position: int
    probes: tuple[Probe, ...]
    formula: Formula
    optimistic: bool  # it counts the learning samples' own calls, which flatter a rule that overfits

    def estimate(self, samples: Samples, pipeline: Pipeline, resampling: Resampling, seed: int) -> float:
        """The plain error, for samples so few that the work need not be cut into chunks."""
        design = samples.design
        measured: dict[str, np.ndarray] = {}
        for scheme, probes in by_scheme([self]).items():
            measured |= measure(samples, pipeline, probes, resampling.plan(scheme, design, seed))
        return self.formula(Evidence(samples.y, np.full(len(samples.y), 1 / len(samples.y)), measured))


ESTIMATORS: Registry[Estimator] = Registry("error estimator", __name__)


def estimator(
    id: str, title: str, position: int, *probes: Probe, optimistic: bool = False
) -> Callable[[Formula], Formula]:
    """Register a formula. Its docstring is its line of help."""

    def register(formula: Formula) -> Formula:
        ESTIMATORS.add(Estimator(id, title, formula.__doc__ or "", position, probes, formula, optimistic))
        return formula

    return register


def by_scheme(estimators: Sequence[Estimator]) -> dict[Scheme, list[Probe]]:
    """What the estimators need measured, so that they share their learning sets."""
    probes: dict[Scheme, list[Probe]] = {}
    for probe in dict.fromkeys(probe for estimator in estimators for probe in estimator.probes):
        probes.setdefault(probe.scheme, []).append(probe)
    return probes
