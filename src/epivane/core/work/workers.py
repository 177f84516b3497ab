"""Where independent tasks run: here, in spawned worker processes, or on a cluster."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from itertools import chain
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from epivane.core.errors import EpivaneError, SettingError
from epivane.core.messages.message import Message
from epivane.core.work.cluster import cluster_failures, connect
from epivane.core.work.progress import stop_if_cancelled, track

T = TypeVar("T")
R = TypeVar("R")
Jobs = int | str | Executor | None
"""A number of processes (None: one a core), a Dask scheduler's address, or an executor."""

_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "POLARS_MAX_THREADS": "1",
    "PJRT_NPROC": "1",
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    # Importing JAX looks like a leak to loky, which would restart the worker.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "4e9",
}
_MOST_MESSAGES = 512
# More would mostly wait for the interpreter's lock.
_MOST_THREADS = 4
_jobs: ContextVar[Jobs] = ContextVar("jobs", default=1)


class WorkerLostError(EpivaneError):
    """A worker process died. No model is to blame, so no stand-in hides it."""


@contextmanager
def workers(jobs: Jobs) -> Iterator[None]:
    """Run the block's tasks on these workers, and its own matrix products on one thread."""
    if isinstance(jobs, int) and jobs < 1:
        raise SettingError(
            Message("jobs.none", "`jobs` must be at least 1, not {jobs}.", jobs=jobs)
        )
    if isinstance(jobs, str):
        connect(jobs)
    token = _jobs.set(jobs)
    try:
        with one_thread():
            yield
    finally:
        _jobs.reset(token)


def run_tasks(
    function: Callable[[T], R], tasks: Sequence[T], label: Message | str, *, here: bool = False
) -> Iterator[R]:
    """Results in the tasks' order. Tasks that a worker starts run inside that worker.

    `here` is for work that takes less time than starting a process.
    """
    jobs = _jobs.get()
    if here or len(tasks) < 2 or jobs == 1 or (jobs is None and os.cpu_count() == 1):
        yield from track(map(function, tasks), len(tasks), label)
        return
    size = -(-len(tasks) // _MOST_MESSAGES)
    batches = [tasks[start : start + size] for start in range(0, len(tasks), size)]
    lost = cluster_failures() if isinstance(jobs, str) else (BrokenExecutor,)
    executor = _executor(jobs)
    futures: list[Future[list[R]]] = []
    try:
        futures += [executor.submit(_run_batch, function, batch) for batch in batches]
        yield from track(chain.from_iterable(map(_awaited, futures)), len(tasks), label)
    except lost as error:
        raise WorkerLostError(
            Message(
                "jobs.lost",
                "A worker process was lost, perhaps for lack of memory. Try fewer `jobs`.",
            )
        ) from error
    except KeyboardInterrupt:
        if not isinstance(jobs, str | Executor):
            executor.shutdown(wait=True, kill_workers=True)  # type: ignore[call-arg]
        raise
    finally:
        for future in futures:
            future.cancel()


def run_threads(function: Callable[[T], R], tasks: Sequence[T], label: Message | str) -> list[R]:
    """For brief array work, which frees the interpreter: a thread for each local job."""
    jobs = _jobs.get() or os.cpu_count()
    with one_thread():
        if len(tasks) < 2 or not isinstance(jobs, int) or jobs == 1:
            return list(track(map(function, tasks), len(tasks), label))
        threads = ThreadPoolExecutor(min(jobs, _MOST_THREADS))
        try:
            return list(track(threads.map(function, tasks), len(tasks), label))
        finally:
            threads.shutdown(cancel_futures=True)


def one_thread() -> AbstractContextManager[object]:
    """On small matrices, BLAS's threads mostly wait for each other."""
    limited: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limited


@cache
def _thread_pools() -> ThreadpoolController:
    import numpy  # noqa: F401 (A controller knows only the libraries that are loaded.)

    return ThreadpoolController()


def _awaited(future: Future[R]) -> R:
    # Polars' signal handler keeps Ctrl-C from ending a wait, so this one wakes by itself.
    while not (future.done() or wait([future], timeout=0.2).done):
        stop_if_cancelled()
    return future.result()


def _run_batch(function: Callable[[T], R], batch: Sequence[T]) -> list[R]:
    return [function(task) for task in batch]


def _executor(jobs: Jobs) -> Executor:
    if isinstance(jobs, Executor):
        return jobs
    if isinstance(jobs, str):
        return connect(jobs)
    # Unlike the standard pool, loky needs no `__main__` guard and ships a notebook's own models.
    import loky

    # Ctrl-C is for this process to handle; it stops the workers.
    executor: Executor = loky.get_reusable_executor(
        jobs,
        timeout=60,
        env=_ENVIRONMENT,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )
    return executor
