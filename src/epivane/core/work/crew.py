"""This machine's worker processes, each of which keeps to one kind of task while it can.

A model's first task in a process pays for its imports and its compiling, which can take seconds.
With one queue for all, every worker would pay that for every model.
"""

import atexit
import signal
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

from epivane.core.work.memory import set_up_memory
from epivane.core.work.progress import stop_if_cancelled

R = TypeVar("R")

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
_IDLE_SECONDS = 60


@dataclass(eq=False)
class _Worker:
    """A process, which starts with its first task, and the kinds of task that it has run."""

    executor: Any
    kinds: set[Hashable] = field(default_factory=set)


@dataclass
class Backlog:
    """The positions of one kind's tasks that wait, and the seconds that its others took."""

    waiting: deque[int] = field(default_factory=deque)
    took: list[float] = field(default_factory=list)

    @property
    def is_worth_joining(self) -> bool:
        """Whether what is left outlasts the start that another worker would have to make."""
        return not self.took or len(self.waiting) * self.took[-1] > self.took[0] - self.took[-1]


_crew: list[_Worker] = []
_hiring = Lock()


def has_started() -> bool:
    return any(worker.kinds for worker in _crew)


def shared_out(
    calls: Sequence[Callable[[], R]], kinds: Sequence[Hashable], count: int
) -> Iterator[tuple[int, R]]:
    """Each call's position and result, as they come from so many workers. None is no kind."""
    crew, backlogs = _hired(count), {kind: Backlog() for kind in kinds}
    for at, kind in enumerate(kinds):
        backlogs[kind].waiting.append(at)
    running: dict[Future[R], tuple[_Worker, int, float]] = {}
    finished: list[tuple[int, R]] = []
    try:
        while True:
            busy = [worker for worker, _, _ in running.values()]
            for worker in (each for each in crew if each not in busy):
                for kind in choices(backlogs, worker.kinds, [each.kinds for each in crew])[:1]:
                    worker.kinds.add(kind)
                    at = backlogs[kind].waiting.popleft()
                    running[worker.executor.submit(calls[at])] = worker, at, time.perf_counter()
            # No worker waits while the caller takes its time over a result.
            yield from finished
            if not running:
                return
            finished = []
            for future in first_done(running):
                _, at, started = running.pop(future)
                backlogs[kinds[at]].took.append(time.perf_counter() - started)
                finished.append((at, future.result()))
    except BrokenExecutor:
        _dismiss()
        raise
    finally:
        if running:
            _dismiss()


def choices(
    backlogs: dict[Hashable, Backlog], own: set[Hashable], everyones: Sequence[set[Hashable]]
) -> list[Hashable]:
    """What a worker may take, the best first: its own kinds, nobody's, another's, then None.

    Tasks of no kind come last, since any worker can fill its spare time with them.
    """
    left = [kind for kind, backlog in backlogs.items() if backlog.waiting]
    kinds = [kind for kind in left if kind is not None]
    return [
        *(kind for kind in kinds if kind in own),
        *(kind for kind in kinds if not any(kind in theirs for theirs in everyones)),
        *(kind for kind in kinds if backlogs[kind].is_worth_joining),
        *(kind for kind in left if kind is None),
    ]


def first_done(futures: Iterable[Future[R]]) -> set[Future[R]]:
    # Polars' signal handler keeps Ctrl-C from ending a wait, so this one wakes by itself.
    while not (done := wait(futures, timeout=0.2, return_when=FIRST_COMPLETED).done):
        stop_if_cancelled()
    return done


def _hired(count: int) -> list[_Worker]:
    # Unlike the standard pool, loky needs no `__main__` guard and ships a notebook's own models.
    import loky

    with _hiring:
        if not _crew:
            # An executor that outlives loky's own modules complains as Python ends.
            atexit.register(_dismiss)
        while len(_crew) < count:
            executor = loky.ProcessPoolExecutor(
                1, timeout=_IDLE_SECONDS, env=_ENVIRONMENT, initializer=_begin
            )
            _crew.append(_Worker(executor))
        return _crew[:count]


def _begin() -> None:
    # Ctrl-C is for the parent to handle; it stops the workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    set_up_memory()


def _dismiss() -> None:
    with _hiring:
        while _crew:
            _crew.pop().executor.shutdown(wait=True, kill_workers=True)
