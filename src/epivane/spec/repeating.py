"""From a `run.toml` to a RunSpec. The file may be someone else's, so it decides only so much."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from epivane.core.errors import SettingError
from epivane.core.messages.message import Message
from epivane.spec.model_choice import model_choices
from epivane.spec.options.data import Source
from epivane.spec.options.declaration import FilePath, Option, mention, refuse_unknown
from epivane.spec.run_file import RunFile, read_run_file, run_file_at
from epivane.spec.run_spec import GROUPS, Command, Repeat, RunSpec
from epivane.spec.stored_paths import StoredPaths, absolute


def make_spec(
    command: Command, files: Sequence[Source] = (), config: FilePath | None = None, /, **given: Any
) -> RunSpec:
    """What a front end was given, over what the run file `config` holds."""
    if config is None:
        return RunSpec(command, tuple(files)).with_options(**given)
    file = run_file_at(Path(config))
    run = read_run_file(file)
    paths = StoredPaths.of(file, run.record)

    def found(text: str, folder: bool = False) -> str:
        # Format 1, which a file without a `format` has too, looks in the working folder first.
        here = absolute(text, folder) if run.format == 1 else None
        return paths.found(text, folder) if here is None else str(here)

    searching = command == "tune" and bool(run.tune.options or run.tune.settings)
    options = run.options | (run.tune.options if searching else {})
    stored = {name.replace("-", "_"): value for name, value in options.items()}
    stored_files = stored.pop("files", [])
    blank = RunSpec(command, settings=run.tune.settings if searching else run.settings)
    notices = _leave_out_foreign(stored, blank, run)
    refuse_unknown(stored, blank.declared)
    trusted = bool(given.get("trust_code"))
    taken = {
        name: _taken(blank.declared[name], value, file, found, trusted)
        for name, value in stored.items()
        if name not in given
    }
    spec = blank.with_options(**taken, **given)
    sources = tuple(files) or _files(stored_files, found)
    repeat = Repeat(file, run.record, (*notices, *paths.notices))
    return replace(spec, files=sources, recipe=run.recipe, repeat=repeat)


def load_spec(path: FilePath, /, **options: Any) -> RunSpec:
    """The run that a `run.toml`, or the folder that holds one, describes; `options` override it.

    Example:
        epivane.forecast("cases.csv", out="week-41")
        epivane.run(epivane.load_spec("week-41", out="again"))
    """
    command = read_run_file(Path(path)).record.get("command")
    return make_spec(command if command in list(GROUPS) else "forecast", (), path, **options)


def _leave_out_foreign(stored: dict[str, Any], spec: RunSpec, run: RunFile) -> list[Message]:
    """Another command's run lends its data and its models. Its own options are not this one's."""
    made_by = run.record.get("command")
    if made_by not in list(GROUPS) or made_by == spec.command:
        return []
    groups = RunSpec(cast(Command, made_by)).groups
    theirs = {name for key in groups.keys() - spec.groups.keys() for name in vars(groups[key])}
    foreign = [name for name in stored if name in theirs]
    for name in foreign:
        del stored[name]
    notice = Message(
        "run_file.foreign",
        "Left out, as options of {command} only: {names}.",
        command=made_by,
        names=[mention(name) for name in foreign],
    )
    return [notice] if foreign else []


def _taken(
    declared: Option, value: Any, file: Path, found: Callable[..., str], trusted: bool
) -> Any:
    if declared.guarded:
        raise SettingError(
            Message(
                "run_file.guarded",
                "{option} is never taken from a run file. Remove it from {file}, and give it "
                "yourself if you mean it.",
                option=mention(declared.name),
                file=file,
            )
        )
    if declared.name == "models":
        return _models(value, file, found, trusted)
    if declared.file == "output":
        return _output(declared, value, file)
    if declared.file == "input":
        return _found(value, partial(found, folder=declared.folder))
    return None if value == "none" and declared.plain_type and not declared.choices else value


def _files(stored: Any, found: Callable[[str], str]) -> tuple[Source, ...]:
    return tuple(found(str(name)) for name in (stored if isinstance(stored, list) else [stored]))


def _found(value: Any, found: Callable[[str], str]) -> Any:
    if isinstance(value, list):
        return [found(str(item)) for item in value]
    return found(value) if isinstance(value, str) else value


def _models(value: Any, file: Path, found: Callable[[str], str], trusted: bool) -> str:
    if isinstance(value, Mapping):
        value = [f"{label}={name}" for label, name in value.items()]
    choices = model_choices(",".join(map(str, value)) if isinstance(value, list) else str(value))
    choices = [choice._replace(file=choice.file and found(choice.file)) for choice in choices]
    code = [choice.file for choice in choices if choice.file]
    if code and not trusted:
        raise SettingError(
            Message(
                "run_file.code",
                "{file} would run the Python code in {code}, which can do anything that you can.",
                file=file,
                code=code,
                advice=Message(
                    "run_file.code.advice",
                    "If you wrote it or have read it, add `trust_code=true`.",
                ),
            )
        )
    return ",".join(map(str, choices))


def _output(declared: Option, value: Any, file: Path) -> str:
    """A new file in the wrong folder, such as one of Python's own, can be as bad as code."""
    path = Path(os.path.realpath(str(value).replace("\0", "")))
    homes = [home for home in (Path.cwd(), file.parent.resolve()) if path.is_relative_to(home)]
    if not any(not _is_hidden(path.relative_to(home)) for home in homes):
        raise SettingError(
            Message(
                "run_file.elsewhere",
                "{file} would write to {path}, outside the visible part of the working folder. "
                "Give {option} yourself if you mean it.",
                file=file,
                path=path,
                option=mention(declared.name),
            )
        )
    return str(value)


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") or part == "site-packages" for part in path.parts)
