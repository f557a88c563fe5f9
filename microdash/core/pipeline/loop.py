"""The one loop that trains pipelines on learning sets and scores them on test sets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from microdash.core.pipeline.learning_set import LearningSet
from microdash.core.pipeline.pipelines import FittedPipeline, Lockstep, Pipeline
from microdash.core.pipeline.plans import Plan
from microdash.core.pipeline.samples import Samples

MOST_IN_LOCKSTEP = 60
LOCKSTEP_BYTES = 32e6  # of what the steps make of those splits' values
_HEAVY = 10  # the effort from which a fit is mostly kernel

TUNED = np.dtype([("split", np.int32), ("pipeline", np.int32), ("parameter", "U20"), ("value", float)])
CHOSEN = np.dtype([("split", np.int32), ("pipeline", np.int32), ("gene", np.int32)])


class Trial(NamedTuple):
    """One pipeline, trained on one split's learning set and applied to its test set."""

    split: int
    pipeline: int
    fitted: FittedPipeline
    learn: LearningSet  # as it reached the classifier
    test: np.ndarray  # rows
    scores: np.ndarray  # a row for each of `test`, and a column for each class of `fitted.present`

    @property
    def calls(self) -> np.ndarray:
        return self.fitted.present[self.scores.argmax(-1)]


def trials(pipelines: Sequence[Pipeline], samples: Samples, plan: Plan) -> Iterator[Trial]:
    """Splits go through the steps several at a time, and pipelines that start with the same steps share them."""
    if plan.apart:
        for split in range(len(plan)):
            own = replace(plan[split : split + 1], apart=False)
            for trial in trials(pipelines, samples.holding_out(own.learned[0] == 0), own):
                yield trial._replace(split=split)
        return
    size = _lockstep_size(pipelines, samples)
    seeds = np.broadcast_to(plan.seeds, (len(plan), len(pipelines)))
    # Only a saved pipeline knows how to fill the gaps of samples that preparation has not seen.
    as_saved = samples.held_out is not None and np.isnan(samples.values.matrix[samples.held_out].sum())
    for start in range(0, len(plan), size):
        splits = range(start, min(start + size, len(plan)))
        sets = [
            samples.learning_set(_rows(plan.learned[s]), None if plan.labels is None else plan.labels[s])
            for s in splits
        ]
        lockstep, tests = Lockstep(samples, sets), [plan.tested[split].nonzero()[0] for split in splits]
        for place, pipeline in _alternating(pipelines):
            trained = pipeline.train_each(lockstep, seeds[start : splits.stop, place].tolist())
            for split, test, (learn, rule) in zip(splits, tests, trained, strict=True):
                fitted = FittedPipeline(learn.transforms, rule, learn.present, learn.values.genes)
                if as_saved:
                    fitted = _for_new_samples(fitted, pipeline, lockstep, split - start)
                    inputs = fitted.inputs(samples.values)[test]
                else:
                    inputs = learn.values.standard.take(test, axis=0)
                yield Trial(split, place, fitted, learn, test, rule.scores(inputs))


def _rows(times: np.ndarray) -> np.ndarray:
    return times.nonzero()[0] if times.dtype == bool else np.arange(len(times)).repeat(times)


def _alternating(pipelines: Sequence[Pipeline]) -> list[tuple[int, Pipeline]]:
    """Light and heavy ones in turn, so that one thread's Python fits beside another's kernel."""
    light, heavy = (
        [pair for pair in enumerate(pipelines) if (pair[1].effort >= _HEAVY) == kind] for kind in (False, True)
    )
    return [pair for both in zip_longest(light, heavy) for pair in both if pair]


def _lockstep_size(pipelines: Sequence[Pipeline], samples: Samples) -> int:
    rows, genes = samples.values.shape
    widths = {}
    for pipeline in pipelines:
        width = genes
        for end in range(len(pipeline.shared_steps), len(pipeline.steps)):
            width = widths[pipeline.steps[: end + 1]] = pipeline.steps[end].width(width)
    return min(int(LOCKSTEP_BYTES / (16 * rows * (sum(widths.values()) or genes))) + 1, MOST_IN_LOCKSTEP)


def _for_new_samples(fitted: FittedPipeline, pipeline: Pipeline, lockstep: Lockstep, place: int) -> FittedPipeline:
    transforms = (
        transform.for_new_samples(lockstep.after(pipeline.steps[:end])[place], fitted.genes)
        for end, transform in enumerate(fitted.transforms, 1)
    )
    return replace(fitted, transforms=tuple(transforms))


def train(pipeline: Pipeline, samples: Samples, seed: int, for_new_samples: bool = False) -> FittedPipeline:
    """On all samples that are not held out. A pipeline that is to be saved must be made `for_new_samples`."""
    lockstep = Lockstep(samples, [samples.learning_set(samples.open_rows)])
    learn, rule = next(pipeline.train_each(lockstep, [seed]))
    fitted = FittedPipeline(learn.transforms, rule, learn.present, learn.values.genes)
    return _for_new_samples(fitted, pipeline, lockstep, 0) if for_new_samples else fitted


def calls_on(pipelines: Sequence[Pipeline], samples: Samples, plan: Plan) -> np.ndarray:
    """Indexed by split, pipeline and sample: the call, or -1 where the sample was not tested."""
    calls = np.full((len(plan), len(pipelines), len(samples.y)), -1, np.int8)
    for trial in trials(pipelines, samples, plan):
        calls[trial.split, trial.pipeline][trial.test] = trial.calls
    return calls


class Outcome(NamedTuple):
    """All that a plan's trials gave, as arrays. `votes` and `scores` follow the order of `(calls >= 0).nonzero()`."""

    calls: np.ndarray  # as from `calls_on`
    votes: np.ndarray  # the share of the vote that each call had
    scores: np.ndarray  # for each call, a column for each class; -inf for one that the learning set lacked
    chosen: np.ndarray  # of type CHOSEN: the genes of each trial
    tuned: np.ndarray  # of type TUNED
    notes: np.ndarray


def evaluate(pipelines: Sequence[Pipeline], samples: Samples, plan: Plan) -> Outcome:
    classes = samples.y.max() + 1
    found, tuned, notes = {}, {}, set()
    for split, place, fitted, _, _, scores in trials(pipelines, samples, plan):
        both = scores, fitted.rule.shares(scores)
        if len(fitted.present) < classes:
            spread = np.full((2, len(scores), classes), -np.inf)
            spread[..., fitted.present] = both
            both = spread[0], spread[1]
        found[split, place], tuned[split, place] = (*both, fitted.genes), fitted.rule.tuned
        notes.add(fitted.rule.note)
    order = sorted(found)
    all_scores, shares, genes = zip(*(found[key] for key in order), strict=True)
    scores = np.concatenate(all_scores)
    calls = np.full((len(plan), len(pipelines), len(samples.y)), -1, np.int8)
    calls[np.broadcast_to(plan.tested[:, None], calls.shape)] = scores.argmax(1)
    chosen = np.empty(sum(map(len, genes)), CHOSEN)
    chosen["split"], chosen["pipeline"] = np.repeat(order, list(map(len, genes)), axis=0).T
    chosen["gene"] = np.concatenate(genes)
    settings = np.array([(*key, *entry) for key in order for entry in tuned[key].items()], TUNED)
    votes = np.concatenate(shares).max(1)
    return Outcome(calls, votes.astype(np.float32), scores.astype(np.float32), chosen, settings, np.array(list(notes)))
