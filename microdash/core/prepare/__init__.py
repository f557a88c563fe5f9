"""From values as read to values to classify. No step here sees a label."""

from microdash.core.prepare.proposal import propose_recipe
from microdash.core.prepare.steps import Preparation, Step, prepare

__all__ = ["Preparation", "Step", "prepare", "propose_recipe"]
