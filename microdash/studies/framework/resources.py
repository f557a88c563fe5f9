"""The cores and the memory that a study may use."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import psutil
from threadpoolctl import ThreadpoolController

from microdash.core.pipeline import Pipeline
from microdash.errors import InputError
from microdash.studies.framework.spec import Spec


def cores() -> int:
    """Within the process's affinity and its container's CPU quota."""
    from joblib import cpu_count

    return cpu_count()


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401 (it brings a BLAS of its own, and only those loaded by now are found)

    return ThreadpoolController()


def one_blas_thread() -> Any:
    """Studies bring their own threads, and sums must not depend on how many there are."""
    return _libraries().limit(limits=1, user_api="blas")


def check_memory(spec: Spec, samples: int, genes: int, classes: int) -> None:
    needed, free = spec.memory(samples, genes, classes, cores()), psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"This request needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB are free. "
            "Ask for fewer splits, classifiers or genes."
        )


def split_seconds(pipelines: Sequence[Pipeline], samples: int, genes: int) -> float:
    """A rough guess at the time for one split. It only sizes chunks."""
    fits = sum(pipeline.effort * (1 + samples * pipeline.width(genes) / 3000) for pipeline in pipelines)
    rewrites_all = any(step.width(genes) == genes for pipeline in pipelines for step in pipeline.steps[1:])
    return (1e-8 if rewrites_all else 3e-11) * samples * genes + 5e-6 * fits + 1e-4
