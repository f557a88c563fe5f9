"""From values as read to values to classify.

Labels decide one thing only, in each learning set: whether to thin counts."""

from microdash.core.prepare.preparation import Preparation
from microdash.core.prepare.proposal import propose_recipe
from microdash.core.prepare.step import Prepare

__all__ = ["Preparation", "Prepare", "propose_recipe"]
