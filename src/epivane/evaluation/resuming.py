"""The one loop that skips work which an interrupted run had finished."""

from collections.abc import Callable, Hashable, Sequence
from typing import Protocol, TypeVar

from epivane.core.messages.message import Message
from epivane.core.work.workers import run_by_kind, run_tasks

T = TypeVar("T")
R = TypeVar("R")


class Store(Protocol[R]):
    """Finished results by key: a folder of checkpoints, or a search's journal."""

    def get(self, key: str, /) -> R | None: ...

    def put(self, key: str, result: R, /) -> None: ...


def resumed(
    store: Store[R] | None,
    function: Callable[[T], R],
    tasks: Sequence[T],
    key: Callable[[T], str | None],
    label: Message,
    *,
    here: bool = False,
    kind: Callable[[T], Hashable] | None = None,
) -> list[R]:
    """`run_tasks`, but each result is stored as it comes, and a stored one is not made again.

    Tasks with the same key are run once, and one without a key is always run. Those of a
    `kind` share what a worker has imported and compiled.
    """
    keys = [(store and key(task)) or at for at, task in enumerate(tasks)]
    known = {name: store.get(name) for name in keys if store and isinstance(name, str)}
    results: dict[str | int, R] = {k: result for k, result in known.items() if result is not None}
    missing = {name: task for name, task in zip(keys, tasks, strict=True) if name not in results}
    names, left = list(missing), list(missing.values())
    fresh = (
        enumerate(run_tasks(function, left, label, here=here))
        if kind is None
        else run_by_kind(function, left, list(map(kind, left)), label)
    )
    for at, result in fresh:
        name = names[at]
        results[name] = result
        if store and isinstance(name, str):
            store.put(name, result)
    return [results[name] for name in keys]
