"""Where independent tasks run: here, in spawned worker processes, or on a cluster."""

import os
import sys
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, partial
from itertools import chain
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from epivane.core.errors import EpivaneError, SettingError
from epivane.core.messages.message import Message
from epivane.core.work.cluster import cluster_failures, connect
from epivane.core.work.crew import first_done, shared_out
from epivane.core.work.progress import track

T = TypeVar("T")
R = TypeVar("R")
Jobs = int | str | Executor | None
"""A number of processes (None: one a core), a Dask scheduler's address, or an executor."""

_MOST_MESSAGES = 256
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
    if here or _stays_here(tasks):
        yield from track(map(function, tasks), len(tasks), label)
        return
    size = -(-len(tasks) // _MOST_MESSAGES)
    batches = [tasks[start : start + size] for start in range(0, len(tasks), size)]
    with closing(_as_done(partial(_run_batch, function), batches, [None] * len(batches))) as done:
        yield from track(chain.from_iterable(_in_order(done)), len(tasks), label)


def run_by_kind(
    function: Callable[[T], R], tasks: Sequence[T], kinds: Sequence[Hashable], label: Message
) -> Iterator[tuple[int, R]]:
    """Each task's position and result as it comes. A local worker keeps to a kind while it can."""
    if _stays_here(tasks):
        yield from track(enumerate(map(function, tasks)), len(tasks), label)
        return
    with closing(_as_done(function, tasks, kinds)) as done:
        yield from track(done, len(tasks), label)


def run_threads(function: Callable[[T], R], tasks: Sequence[T], label: Message | str) -> list[R]:
    """For brief array work, which frees the interpreter: a thread for each local job."""
    jobs = _asked_for()
    with one_thread():
        if len(tasks) < 2 or not isinstance(jobs, int) or jobs == 1:
            return list(track(map(function, tasks), len(tasks), label))
        threads = ThreadPoolExecutor(min(jobs, _MOST_THREADS))
        try:
            return list(track(threads.map(function, tasks), len(tasks), label))
        finally:
            threads.shutdown(cancel_futures=True)


@contextmanager
def meanwhile(work: Callable[[], object]) -> Iterator[None]:
    """Do some array work on another thread during the block, or with one job, before it."""
    if _asked_for() == 1:
        work()
        yield
        return
    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(copy_context().run, work)
        yield
        done.result()


def one_thread() -> AbstractContextManager[object]:
    """On small matrices, BLAS's threads mostly wait for each other."""
    pools = _thread_pools("scipy.linalg" in sys.modules)
    limited: AbstractContextManager[object] = pools.limit(limits=1, user_api="blas")
    return limited


@cache
def _thread_pools(has_scipy: bool) -> ThreadpoolController:
    """A controller knows only the libraries that are loaded, and SciPy has a BLAS of its own."""
    import numpy  # noqa: F401

    return ThreadpoolController()


def _asked_for() -> int | str | Executor:
    return _jobs.get() or os.cpu_count() or 1


def _stays_here(tasks: Sequence[object]) -> bool:
    return len(tasks) < 2 or _asked_for() == 1


def _as_done(
    function: Callable[[T], R], tasks: Sequence[T], kinds: Sequence[Hashable]
) -> Generator[tuple[int, R], None, None]:
    jobs, calls = _jobs.get(), [partial(function, task) for task in tasks]
    lost = cluster_failures() if isinstance(jobs, str) else (BrokenExecutor,)
    try:
        if isinstance(jobs, str | Executor):
            yield from _submitted(connect(jobs) if isinstance(jobs, str) else jobs, calls)
        else:
            yield from shared_out(calls, kinds, jobs or _cores())
    except lost as error:
        raise WorkerLostError(
            Message(
                "jobs.lost",
                "A worker process was lost, perhaps for lack of memory. Try fewer `jobs`.",
            )
        ) from error


def _cores() -> int:
    """Those that this process may use, which in a container are fewer than the machine has."""
    import loky

    return int(loky.cpu_count())


def _submitted(executor: Executor, calls: Sequence[Callable[[], R]]) -> Iterator[tuple[int, R]]:
    running: dict[Future[R], int] = {}
    try:
        running.update((executor.submit(call), at) for at, call in enumerate(calls))
        while running:
            yield from ((running.pop(future), future.result()) for future in first_done(running))
    finally:
        for future in running:
            future.cancel()


def _in_order(done: Iterator[tuple[int, R]]) -> Iterator[R]:
    early: dict[int, R] = {}
    due = 0
    for at, result in done:
        early[at] = result
        while due in early:
            yield early.pop(due)
            due += 1


def _run_batch(function: Callable[[T], R], batch: Sequence[T]) -> list[R]:
    return [function(task) for task in batch]
