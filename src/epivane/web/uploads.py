"""Keeping an uploaded file under a name that is safe on every system, and close to its own."""

import re
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import IO

_UNSAFE = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069\ud800-\udfff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_BYTES = 120


def safe_name(name: str) -> str:
    """A file's name can say its year or its disease, so as much of it as possible is kept."""
    own = _UNSAFE.sub("_", name)
    own = own.encode()[-_LONGEST_BYTES:].decode(errors="ignore").strip(". ") or "file"
    return f"_{own}" if _DEVICE.match(own) else own


def stored(files: Iterable[tuple[str, IO[bytes]]], uploads: Path) -> list[Path]:
    """In a numbered folder of their own, so that no upload ever replaces an earlier one."""
    paths: list[Path] = []
    folder = new_folder(uploads)
    for name, content in files:
        own = safe_name(PureWindowsPath(name).name)
        folder = new_folder(uploads) if (folder / own).exists() else folder
        with (folder / own).open("xb") as file:
            shutil.copyfileobj(content, file)
        paths.append(folder / own)
    return paths


def new_folder(parent: Path, name: Callable[[int], str] = str) -> Path:
    """For its owner alone, under the first name of a numbered series that is free."""
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for number in count(1):
        with suppress(FileExistsError):
            (folder := parent / name(number)).mkdir(mode=0o700)
            break
    return folder
