"""The few closest among many: neighbours of a sample, or donors for a gene."""

import numpy as np

from microdash.core.kernels.compiling import kernel


@kernel
def find_nearest(closeness: np.ndarray, nearest: np.ndarray, values: np.ndarray) -> None:
    """Fill `nearest` and `values` with the positions and values of the highest; ties go to the earlier."""
    count = len(nearest)
    if 4 * count > len(closeness) > 16:
        # Many are wanted: counting who is closer vectorises, where insertion would stall on its branches.
        for j in range(len(closeness)):
            value, place = closeness[j], 0
            for other in range(len(closeness)):
                place += (closeness[other] > value) | ((closeness[other] == value) & (other < j))
            if place < count:
                nearest[place], values[place] = j, value
        return
    values[:] = -np.inf
    for j in range(len(closeness)):
        if closeness[j] > values[count - 1]:
            place = count - 1
            while place and closeness[j] > values[place - 1]:
                nearest[place], values[place] = nearest[place - 1], values[place - 1]
                place -= 1
            nearest[place], values[place] = j, closeness[j]
