"""Progress of long work, and stopping it. Both are idle unless a caller is watching."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import Any, TypeVar

from epivane.core.messages.message import Message

T = TypeVar("T")
Watcher = Callable[[Iterable[Any], int, Message | str], Iterable[Any]]
"""Takes a loop's steps, their number and its label, and yields the same steps."""

_watching: ContextVar[tuple[Watcher | None, Event | None]] = ContextVar(
    "watching", default=(None, None)
)


class Cancelled(KeyboardInterrupt):
    """The caller stopped the run. Like Ctrl-C, it passes whatever stands in for a failed model.

    Example:
        import threading

        stop = threading.Event()
        stop.set()  # Usually from another thread.
        try:
            epivane.run(epivane.RunSpec("compare", ("cases.csv",)), cancel=stop)
        except epivane.Cancelled:
            print("Nothing was written.")
    """


@contextmanager
def watching(watcher: Watcher | None, cancel: Event | None = None) -> Iterator[None]:
    """Show the block's long loops to `watcher`, and end them once `cancel` is set.

    For either that is None, an enclosing block's still holds.
    """
    outer_watcher, outer_cancel = _watching.get()
    token = _watching.set((watcher or outer_watcher, cancel or outer_cancel))
    try:
        yield
    finally:
        _watching.reset(token)


def stop_if_cancelled() -> None:
    _, cancel = _watching.get()
    if cancel is not None and cancel.is_set():
        raise Cancelled


def track(steps: Iterable[T], total: int, label: Message | str) -> Iterator[T]:
    watcher, _ = _watching.get()
    stop_if_cancelled()
    for step in steps if watcher is None else watcher(steps, total, label):
        yield step
        stop_if_cancelled()
