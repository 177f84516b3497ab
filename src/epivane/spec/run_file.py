"""`run.toml` as a document: its format, and its migrations."""

import tomllib
from pathlib import Path
from typing import Any

import msgspec

from epivane import __version__
from epivane.core.errors import SettingError
from epivane.core.messages.message import Message
from epivane.spec.recipe import Recipe

RUN_FILE, PAGE = "run.toml", "report.html"
FORMAT = 2


class Section(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """`options` go by their names with dashes, and `settings` by model."""

    options: dict[str, Any] = {}
    settings: dict[str, dict[str, Any]] = {}


class RunFile(msgspec.Struct, forbid_unknown_fields=True):
    """`tune` adds what only a repeat of a search needs; `record` describes what ran."""

    format: int = 1
    options: dict[str, Any] = {}
    settings: dict[str, dict[str, Any]] = {}
    tune: Section = msgspec.field(default_factory=Section)
    recipe: Recipe = msgspec.field(default_factory=Recipe)
    record: dict[str, Any] = {}


def run_file_at(path: Path) -> Path:
    """A run's folder stands for its run file."""
    return path / RUN_FILE if path.is_dir() else path


def read_run_file(path: Path) -> RunFile:
    """With its options as the present format has them; `format` stays as it was written."""
    path = run_file_at(path)
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        if content.get("format", 1) not in (1, FORMAT):
            raise SettingError(
                Message(
                    "run_file.newer",
                    "{path} has format {format}, and epivane {version} reads up to format "
                    "{latest}. Upgrade epivane.",
                    path=path,
                    format=content["format"],
                    version=__version__,
                    latest=FORMAT,
                )
            )
        run = msgspec.convert(content, RunFile)
    except OSError as error:
        raise SettingError(
            Message(
                "run_file.unreadable", "Cannot read {path}: {why}.", path=path, why=error.strerror
            )
        ) from error
    except (ValueError, msgspec.ValidationError) as error:
        raise SettingError(
            Message(
                "run_file.invalid",
                "{path} is not a valid run file: {why}. Options go under [options], and a model's "
                "settings under [settings.NAME].",
                path=path,
                why=str(error),
            )
        ) from error
    if stray := content.get("recipe", {}).keys() - vars(run.recipe).keys():
        raise SettingError(
            Message(
                "run_file.recipe",
                "{path} has {keys, quoted} under [recipe]. Answers go under [recipe.answered].",
                path=path,
                keys=sorted(stray),
            )
        )
    if run.format == 1:
        run.options = dict(_from_format_1(*pair) for pair in run.options.items())
        run.settings = _with_all_covariates(run.settings)
    return run


def as_toml(run: RunFile) -> str:
    import tomli_w

    content = {name: _plain(part) for name, part in msgspec.structs.asdict(run).items()}
    return tomli_w.dumps({name: part for name, part in content.items() if part})


def _from_format_1(name: str, value: Any) -> tuple[str, Any]:
    """It took every name that the command line takes."""
    if name == "month-first" or name.startswith("no-"):
        return "day-first" if name == "month-first" else name.removeprefix("no-"), not value
    return "models" if name == "model" else name, value


def _with_all_covariates(settings: Any) -> Any:
    """In format 1, a model's `covariates = "none"` stood for no choice, and so for all of them."""
    if isinstance(settings, list):
        return list(map(_with_all_covariates, settings))
    if not isinstance(settings, dict):
        return settings
    return {
        name: "all" if (name, value) == ("covariates", "none") else _with_all_covariates(value)
        for name, value in settings.items()
    }


def _plain(value: Any) -> Any:
    """TOML has no null, so the word "none" stands for one."""
    match value:
        case Section() | Recipe():
            return {name: _plain(part) for name, part in msgspec.to_builtins(value).items() if part}
        case dict():
            return {str(name): _plain(item) for name, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
    return "none" if value is None else value
