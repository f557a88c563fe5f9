"""From values as read to values to classify. Nothing here sees a label."""

from microdash.core.prepare.proposal import propose_recipe
from microdash.core.prepare.step import Preparation, Prepare

__all__ = ["Preparation", "Prepare", "propose_recipe"]
