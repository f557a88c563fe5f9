"""Classifiers, one family a file. A subclass of `Classifier` that sets an `id` appears everywhere."""

from microdash.core.classifiers.base import CLASSIFIERS, Classifier
from microdash.core.pipeline import LearningSet, Rule

__all__ = ["CLASSIFIERS", "Classifier", "LearningSet", "Rule"]
