"""The record of finished trials, from which an interrupted search resumes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import msgspec
from filelock import FileLock, Timeout

from epivane.core.errors import SettingError
from epivane.evaluation.tuning.validation import Outcome

FORMAT = 1


class _Header(msgspec.Struct):
    format: int
    search: str = ""


class Journal:
    """Outcomes by candidate. Each is a line of JSON in the file, if there is one."""

    def __init__(self, outcomes: dict[str, Outcome], file: IO[bytes] | None = None) -> None:
        self.outcomes, self._file = outcomes, file

    def add(self, candidate: str, outcome: Outcome) -> None:
        self.outcomes[candidate] = outcome
        if self._file:
            _append(self._file, (candidate, outcome))


@contextmanager
def open_journal(path: Path | None, search: str) -> Iterator[Journal]:
    """`search` is a digest of everything that outcomes depend on."""
    if path is None:
        yield Journal({})
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=0), path.open("a+b") as file:
            file.seek(0)
            # An interruption can leave half a line at the end.
            *lines, torn = file.read().split(b"\n")
            outcomes = _read(path, lines or [torn], search) if lines or torn else {}
            file.truncate(file.tell() - len(torn))
            if not lines:
                _append(file, _Header(FORMAT, search))
            yield Journal(outcomes, file)
    except Timeout as error:
        raise SettingError(f"Another search is writing to {path}. Choose another.") from error


def _read(path: Path, lines: list[bytes], search: str) -> dict[str, Outcome]:
    advice = "Delete it to start again, or write this search elsewhere."
    try:
        header = msgspec.json.decode(lines[0], type=_Header)
        if header.format != FORMAT:
            raise SettingError(f"{path} has format {header.format}, not {FORMAT}. {advice}")
        if header.search != search:
            raise SettingError(f"{path} is from a search of other data or settings. {advice}")
        return dict(msgspec.json.decode(line, type=tuple[str, Outcome]) for line in lines[1:])
    except msgspec.DecodeError as error:
        raise SettingError(f"{path} is not a search's journal, or is damaged. {advice}") from error


def _append(file: IO[bytes], entry: object) -> None:
    file.write(msgspec.json.encode(entry) + b"\n")
    file.flush()
