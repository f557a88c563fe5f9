"""Classifiers, one family a file. A subclass of `Classifier` that sets an `id` appears everywhere."""

from microdash.core.classifiers.base import CLASSIFIERS, Classifier, LearningSet
from microdash.core.classifiers.rules import Rule

__all__ = ["CLASSIFIERS", "Classifier", "LearningSet", "Rule"]
