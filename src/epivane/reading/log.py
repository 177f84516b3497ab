"""The notes that say how data was read."""

from collections.abc import Sequence

import numpy as np

from epivane.core.panel import Note

_EXAMPLES = 3


class Log(list[Note]):
    """Notes in the order made. What is true of several files is said once."""

    def say(self, topic: str, message: str) -> None:
        self._add(Note(topic, message))

    def warn(self, topic: str, message: str) -> None:
        self._add(Note(topic, message, warning=True))

    def _add(self, note: Note) -> None:
        if note not in self:
            self.append(note)


def some(items: Sequence[object], limit: int = _EXAMPLES) -> str:
    """The first few items, and how many more there are."""
    shown = ", ".join(map(str, items[:limit]))
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"


def quoted(names: Sequence[str], limit: int = 8) -> str:
    return some([f"'{name[:60]}'" for name in names], limit)


def counted(count: int | np.integer, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
