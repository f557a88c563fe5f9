"""Everything that is learned from samples is a step of a pipeline, and one loop trains and tests pipelines."""

from microdash.core.pipeline.learning_set import LearningSet
from microdash.core.pipeline.loop import Outcome, Trial, calls_on, evaluate, train, trials
from microdash.core.pipeline.pipelines import FittedPipeline, Pipeline
from microdash.core.pipeline.plans import Plan
from microdash.core.pipeline.samples import Samples
from microdash.core.pipeline.steps import FinalStep, Rule, Step, Transform
from microdash.core.pipeline.values import Stage, Values

__all__ = [
    "FinalStep",
    "FittedPipeline",
    "LearningSet",
    "Outcome",
    "Pipeline",
    "Plan",
    "Rule",
    "Samples",
    "Stage",
    "Step",
    "Transform",
    "Trial",
    "Values",
    "calls_on",
    "evaluate",
    "train",
    "trials",
]
