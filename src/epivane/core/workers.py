"""Where independent tasks run: here, in spawned worker processes, or on any other executor."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from epivane.core.errors import EpivaneError, SettingError
from epivane.core.progress import track

T = TypeVar("T")
R = TypeVar("R")
Jobs = int | Executor | None

_ONE_THREAD = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "POLARS_MAX_THREADS": "1",
    "PJRT_NPROC": "1",
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
}
_jobs: ContextVar[Jobs] = ContextVar("jobs", default=1)


class WorkerLostError(EpivaneError):
    """A worker process died. No model is to blame, so no stand-in hides it."""


@contextmanager
def workers(jobs: Jobs) -> Iterator[None]:
    """Run the block's tasks on this many processes (None: one a core), or on an executor."""
    if isinstance(jobs, int) and jobs < 1:
        raise SettingError(f"--jobs must be at least 1, not {jobs}.")
    token = _jobs.set(jobs)
    try:
        yield
    finally:
        _jobs.reset(token)


def run_tasks(
    function: Callable[[T], R], tasks: Sequence[T], label: str, *, here: bool = False
) -> Iterator[R]:
    """Results in the tasks' order. Tasks that a worker starts run inside that worker.

    `here` is for work that takes less time than starting a process.
    """
    jobs = _jobs.get()
    if here or len(tasks) < 2 or jobs == 1 or (jobs is None and os.cpu_count() == 1):
        yield from track(map(function, tasks), len(tasks), label)
        return
    executor = jobs if isinstance(jobs, Executor) else _local_executor(jobs)
    try:
        yield from track(executor.map(function, tasks), len(tasks), label)
    except BrokenExecutor as error:
        raise WorkerLostError(
            "A worker process died, perhaps for lack of memory. Try a smaller --jobs."
        ) from error
    except KeyboardInterrupt:
        if executor is not jobs:
            executor.shutdown(wait=False, kill_workers=True)  # type: ignore[call-arg]
        raise


def _local_executor(count: int | None) -> Executor:
    # Unlike the standard pool, loky needs no `__main__` guard and ships a notebook's own models.
    import loky

    executor: Executor = loky.get_reusable_executor(count, timeout=60, env=_ONE_THREAD)
    return executor
