"""Run a study's chunks on threads, or on a Dask cluster. Progress, cancelling and resuming happen between chunks."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from typing import Any

from pydantic import Field, field_validator

from microdash.errors import InputError
from microdash.settings import Settings
from microdash.studies.framework.resources import cores, one_blas_thread
from microdash.studies.framework.result import Result
from microdash.studies.framework.study import Part, Study

Submit = Callable[[int], Future[Part]]


class Running(Settings):
    """Where a study runs. It changes no result."""

    jobs: int | None = Field(None, title="Jobs", description="The most threads to use. Default: all cores.")
    scheduler: str | None = Field(None, title="Scheduler", description="The address of a Dask scheduler to work on.")

    @field_validator("jobs")
    @classmethod
    def _is_a_number_of_threads(cls, jobs: int | None) -> int | None:
        if jobs is not None and jobs < 1 and jobs != -1:
            raise ValueError(f"Jobs: must be a number of threads, or -1 for all cores (got {jobs}).")
        return jobs

    @property
    def threads(self) -> int:
        return cores() if self.jobs is None or self.jobs == -1 else self.jobs


def run(
    study: Study[Any],
    jobs: int | None = None,
    scheduler: str | None = None,
    done: Mapping[int, Part] | None = None,
    on_part: Callable[[int, Part], object] | None = None,
) -> Result:
    """`done` holds the parts of an interrupted run. `on_part` sees each new one, and may raise to stop the run."""
    parts = work(study, jobs, scheduler, done, on_part)
    with one_blas_thread():
        return study.finish(parts)


def work(
    study: Study[Any],
    jobs: int | None = None,
    scheduler: str | None = None,
    done: Mapping[int, Part] | None = None,
    on_part: Callable[[int, Part], object] | None = None,
) -> list[Part]:
    """As `run`, up to the parts."""
    where, parts = Running(jobs=jobs, scheduler=scheduler), dict(done or {})
    executor = _on_cluster(study, where.scheduler) if where.scheduler else _on_threads(study, where.threads)
    with one_blas_thread(), executor as submit:
        pending = {submit(chunk): chunk for chunk in range(len(study.chunks)) if chunk not in parts}
        for future in as_completed(pending):
            chunk = pending[future]
            parts[chunk] = future.result()
            if on_part:
                on_part(chunk, parts[chunk])
    return [parts[chunk] for chunk in range(len(study.chunks))]


@contextmanager
def _on_threads(study: Study[Any], threads: int) -> Iterator[Submit]:
    executor = ThreadPoolExecutor(threads if study.gains_from_threads else 1)
    try:
        yield lambda chunk: executor.submit(study.work, chunk)
    finally:
        executor.shutdown(cancel_futures=True)


def _work_remotely(study: Study[Any], chunk: int) -> Part:
    with one_blas_thread():
        return study.work(chunk)


@contextmanager
def _on_cluster(study: Study[Any], scheduler: str) -> Iterator[Submit]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask. Install microdash with its extra 'cluster'.") from None
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # As a task, not scattered: each worker fetches it once, and the scheduler can make it again if workers die.
        shared = client.submit(_unwrap, lambda: study, pure=False)
        executor = client.get_executor(pure=False)
        try:
            yield lambda chunk: executor.submit(_work_remotely, shared, chunk)
        finally:
            executor.shutdown(wait=False)


def _unwrap(wrapped: Callable[[], Study[Any]]) -> Study[Any]:
    return wrapped()
