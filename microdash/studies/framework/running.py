"""Run a study's chunks on threads, or on a Dask cluster. Progress, cancelling and resuming happen between chunks."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from typing import Any

from microdash.errors import InputError
from microdash.studies.cohort.samples import one_blas_thread
from microdash.studies.framework.result import Result
from microdash.studies.framework.study import Part, Study, cores

Submit = Callable[[int], Future[Part]]


def run(
    study: Study[Any],
    jobs: int | None = None,
    scheduler: str | None = None,
    done: Mapping[int, Part] | None = None,
    on_part: Callable[[int, Part], object] | None = None,
) -> Result:
    """`done` holds the parts of an interrupted run. `on_part` sees each new one, and may raise to stop the run."""
    if jobs is not None and (not isinstance(jobs, int) or (jobs < 1 and jobs != -1)):
        raise InputError(f"Jobs: must be a number of threads, or -1 for all cores (got {jobs!r}).")
    threads = cores() if jobs in (None, -1) else jobs
    parts = dict(done or {})
    with one_blas_thread():
        with _on_cluster(study, scheduler) if scheduler else _on_threads(study, threads) as submit:
            pending = {submit(chunk): chunk for chunk in range(len(study.chunks)) if chunk not in parts}
            for future in as_completed(pending):
                chunk = pending[future]
                parts[chunk] = future.result()
                if on_part:
                    on_part(chunk, parts[chunk])
        return study.finish([parts[chunk] for chunk in range(len(study.chunks))])


@contextmanager
def _on_threads(study: Study[Any], threads: int | None) -> Iterator[Submit]:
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
