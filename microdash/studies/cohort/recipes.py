"""The recipe that a data set is prepared by: its own, or the one that fits its values."""

import numpy as np

from microdash.core.prepare import Prepare, propose_recipe
from microdash.dataset import Dataset
from microdash.recipe import Recipe


def proposed_recipe(data: Dataset) -> Recipe:
    return propose_recipe(data.values, data.reading.hints)


def recipe_of(data: Dataset) -> Recipe:
    return data.setup.recipe or proposed_recipe(data)


def prepare_step(data: Dataset, **how: bool) -> Prepare:
    """Without a recipe, the step proposes one from the samples that it may see."""
    references = (data.setup.recipe or data.reading.hints).references
    positions = np.flatnonzero(data.genes.index.isin(references)).tolist() if references else []
    return Prepare(data.setup.recipe, data.reading.hints, tuple(positions), **how)
