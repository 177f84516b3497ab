"""From whatever the caller names to tables: paths, patterns, URLs, public sources and frames."""

import glob
import os
import re
from collections import Counter
from difflib import get_close_matches
from pathlib import Path

from epivane.core.errors import InputError, suggestions
from epivane.core.messages.message import Message
from epivane.reading.formats.files import tables_in
from epivane.reading.formats.frames import table_of
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.sources import downloads
from epivane.reading.sources.catalogue import SOURCES, PublicSource
from epivane.reading.sources.sheets import chosen_parts, dated_by_names, with_names
from epivane.spec.options.data import DataOptions, Source


def sources_in(source: Source) -> list[Source]:
    return list(source) if isinstance(source, list | tuple) else [source]


def public_source(source: Source) -> PublicSource | None:
    """A file of the same name comes first."""
    is_name = isinstance(source, str) and source.lower() in SOURCES and not Path(source).is_file()
    return SOURCES[source.lower()] if is_name else None


def load(source: Source, options: DataOptions, log: Log) -> list[Table]:
    """A table's name holds no folder, so that a project's notes stay the same when it moves."""
    files: dict[Table, str] = {}
    seen = Counter[str]()
    for item in sources_in(source):
        if not isinstance(item, str | os.PathLike):
            files[table_of(item)] = ""
            continue
        for path in _files(item, options, log):
            seen[file := legible(path.name)] += 1
            name = file if seen[file] == 1 else f"{file} ({seen[file]})"
            tables = chosen_parts(tables_in(path, name, options, log), name, options, log)
            files |= {with_names(table, file, options): file for table in tables}
    if not files:
        raise InputError(
            Message(
                "source.none",
                "No file was given. Name one, or a public source: {sources, or}.",
                sources=list(SOURCES),
            )
        )
    return dated_by_names(files, options, log)


def local_files(source: Source) -> list[Path]:
    """The local files that a source names: none for frames, addresses and public names."""
    found: list[Path] = []
    for item in sources_in(source):
        is_text = isinstance(item, str | os.PathLike)
        if not is_text or public_source(item) or downloads.is_url(text := os.fspath(item)):
            continue
        path = _expanded(text)
        if os.path.exists(path):  # noqa: PTH110 (Path's own fails on a name that is too long)
            found += [] if path.is_dir() else [path]
        elif "*" in text:  # The shells of Windows leave patterns to the program.
            found += filter(Path.is_file, map(Path, sorted(glob.glob(str(path)))))  # noqa: PTH207
    return found


def fetch_source(source: str, folder: Path | None) -> list[Path]:
    if public := SOURCES.get(source.lower()):
        urls = [*public.urls, *filter(None, [public.population])]
    elif downloads.is_url(source):
        urls = [source]
    else:
        raise InputError(
            Message(
                "source.unknown",
                "{source, quoted} is neither a public source nor an http or https address.",
                source=legible(source),
                advice=suggestions(source, SOURCES),
            )
        )
    paths = [downloads.download(url, DataOptions()) for url in urls]
    return paths if folder is None else [downloads.copied(path, folder) for path in paths]


def legible(name: str | Path) -> str:
    """A file's name as text that can be printed and stored, whatever bytes it is made of."""
    return str(name).encode(errors="surrogateescape").decode(errors="backslashreplace")


def _expanded(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own fails on an unknown ~name)


def _files(source: str | os.PathLike[str], options: DataOptions, log: Log) -> list[Path]:
    text, public = os.fspath(source), public_source(source)
    if public or downloads.is_url(text):
        urls, is_archive = (public.urls, public.is_archive) if public else ((text,), False)
        return [downloads.cached(url, is_archive, options, log) for url in urls]
    if files := local_files(source):
        return files
    raise InputError(_no_such_file(text, _expanded(text)))


def _no_such_file(text: str, path: Path) -> Message:
    if os.path.isdir(path):  # noqa: PTH112
        return Message(
            "file.is_folder",
            "{path} is a folder. Name the files in it, as in {pattern}.",
            path=legible(text),
            pattern=legible(path / "*.csv"),
        )
    neighbours = [entry.name for entry in path.parent.glob("*")]
    advice = suggestions(text, SOURCES) if re.fullmatch(r"[\w-]+", text) else None
    for nearest in get_close_matches(path.name, neighbours, n=1, cutoff=0.75):
        advice = Message(
            "file.nearest", "Did you mean {path}?", path=legible(path.with_name(nearest))
        )
    return Message("file.missing", "There is no file {path}.", path=legible(text), advice=advice)
