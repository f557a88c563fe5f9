"""Error estimators. Each says what to measure on which learning sets, and how to make one figure of that."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from microdash.core.randomness import generator, seeds
from microdash.core.registry import Registry
from microdash.core.resampling import Design
from microdash.core.training import Fitted, Labelled, Method

Scheme = Literal["all", "holdout", "loo", "cv", "bootstrap"]


class Resampling(NamedTuple):
    folds: int = 10
    repeats: int = 10
    resamples: int = 100
    test_share: float = 1 / 3

    def plan(self, scheme: Scheme, design: Design, seed: int) -> np.ndarray:
        """Learning sets by samples: how often each sample is in each."""
        if scheme == "all":
            return np.ones((1, len(design.y)), np.int64)
        if scheme == "loo":
            return 1 - design.leave_one_out()
        rng = generator(seed, scheme)
        if scheme == "holdout":
            return 1 - design.splits(1, self.test_share, rng)
        if scheme == "cv":
            return 1 - design.folds(self.folds, rng, self.repeats)
        return design.balanced_bootstrap(self.resamples, rng)


class Trial(NamedTuple):
    """A method fitted to one learning set."""

    fitted: Fitted
    inputs: np.ndarray  # of every sample
    y: np.ndarray
    drawn: np.ndarray
    seed: int


class Probe(NamedTuple):
    """A number for each sample, measured on each learning set of a scheme."""

    scheme: Scheme
    measure: Callable[[Trial], np.ndarray]

    @property
    def name(self) -> str:
        return f"{self.scheme}_{self.measure.__name__}"


def calls(trial: Trial) -> np.ndarray:
    return trial.fitted.calls(trial.inputs)


@dataclass(frozen=True)
class Evidence:
    y: np.ndarray
    weights: np.ndarray  # of the samples; they sum to 1, and make the estimate plain or balanced
    plans: dict[Scheme, np.ndarray]
    measured: dict[str, np.ndarray]  # by probe: learning sets x samples

    def wrong(self, scheme: Scheme) -> np.ndarray:
        return self.measured[Probe(scheme, calls).name] != self.y

    def left_out(self, scheme: Scheme) -> np.ndarray:
        return self.plans[scheme] == 0

    def mean(self, losses: np.ndarray, counted: np.ndarray | None = None) -> float:
        """Pooled over learning sets and samples."""
        weights = self.weights * (np.ones(losses.shape) if counted is None else counted)
        return float((losses * weights).sum() / weights.sum()) if weights.any() else np.nan


Formula = Callable[[Evidence], float]


@dataclass(frozen=True)
class Estimator:
    id: str
    title: str
    help: str
    position: int
    probes: tuple[Probe, ...]
    formula: Formula

    @property
    def sees_selection(self) -> bool:
        """Whether it chooses genes again without the samples that it scores."""
        return any(probe.scheme != "all" for probe in self.probes)

    def estimate(self, data: Labelled, method: Method, resampling: Resampling, seed: int) -> float:
        """In one go. A study makes the same measurements in chunks."""
        design = Design(data.y, data.groups)
        plans = {probe.scheme: resampling.plan(probe.scheme, design, seed) for probe in self.probes}
        measured: dict[str, np.ndarray] = {}
        for probe in self.probes:
            plan = plans[probe.scheme]
            measured |= measure(data, method, [probe], plan, seeds(seed, probe.scheme, len(plan)))
        return self.formula(Evidence(data.y, np.full(len(data.y), 1 / len(data.y)), plans, measured))


ESTIMATORS: Registry[Estimator] = Registry("error estimator", __name__)


def estimator(id: str, title: str, position: int, *probes: Probe) -> Callable[[Formula], Formula]:
    """Register a formula. Its docstring is its line of help."""

    def register(formula: Formula) -> Formula:
        ESTIMATORS.add(Estimator(id, title, formula.__doc__ or "", position, probes, formula))
        return formula

    return register


def measure(
    data: Labelled, method: Method, probes: list[Probe], plan: np.ndarray, fit_seeds: Iterable[int]
) -> dict[str, np.ndarray]:
    """Fit the method, selection included, to each learning set of `plan`, and probe it."""
    everyone, found = np.arange(len(data.y)), np.empty((len(probes), *plan.shape))
    for row, (drawn, seed) in enumerate(zip(plan, fit_seeds, strict=True)):
        trial = Trial(*data.learner(everyone.repeat(drawn)).fit(method, seed), data.y, drawn, seed)
        for position, probe in enumerate(probes):
            found[position, row] = probe.measure(trial)
    return {probe.name: values for probe, values in zip(probes, found, strict=True)}
