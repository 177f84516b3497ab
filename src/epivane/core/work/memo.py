"""Remembering results: by their inputs' content, for replays, or while an object lives."""

from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from epivane.core.work.digests import digest

K = TypeVar("K")
T = TypeVar("T")
_MOST_BYTES = 32e6


def once_for_each(function: Callable[[K], T]) -> Callable[[K], T]:
    """As a cached property, kept outside its object. No result may hold it, or be changed."""
    known: WeakKeyDictionary[K, T] = WeakKeyDictionary()

    @wraps(function)
    def remembered(owner: K) -> T:
        if owner not in known:
            known[owner] = function(owner)
        return known[owner]

    return remembered


class Memo(Generic[T]):
    """The latest results, up to a total of what `size` gives for each. None may be changed."""

    def __init__(self, size: Callable[[T], int]) -> None:
        self._size, self._bytes, self._lock = size, 0, Lock()
        self._results: dict[str, T] = {}

    def of(self, inputs: object, make: Callable[[], T]) -> T:
        if (result := self._results.get(key := digest(inputs))) is not None:
            return result
        result = make()
        with self._lock:
            self._bytes += 0 if key in self._results else self._size(result)
            self._results[key] = result
            while self._bytes > _MOST_BYTES:
                self._bytes -= self._size(self._results.pop(next(iter(self._results))))
        return result
