"""Projects: plain folders of uploads, a `run.toml` and each week's run."""

import datetime as dt
import os
import re
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import quote

import msgspec
import tomli_w
from filelock import FileLock

from epivane.core.errors import EpivaneError
from epivane.core.messages.message import Message
from epivane.core.work.drafts import replacing
from epivane.outputs.folder.writing import LOCK
from epivane.reading.judge import answers_in
from epivane.spec.recording import named_paths, recorded
from epivane.spec.repeating import make_spec
from epivane.spec.run_file import RUN_FILE, as_toml
from epivane.spec.run_spec import RunSpec
from epivane.web.uploads import new_folder, safe_name

FORMAT = 1
_PROJECT_FILE = "project.toml"


class NoSuchPage(EpivaneError):  # noqa: N818
    """What an address names is not there, perhaps since another tab deleted it."""

    def __init__(self) -> None:
        super().__init__(Message("app.missing", "That project or page is not there any more."))


class State(msgspec.Struct, rename="kebab", omit_defaults=True):
    """What `project.toml` holds.

    `published` are the data files of the bulletin that was made last, whose date is `latest`.
    `replaced` has the files that each of the project's stands in for.
    `working` is set during a run, so one that never ended is known after a restart.
    """

    format: int
    name: str
    published: list[str] = []
    latest: dt.date | None = None
    replaced: dict[str, list[str]] = {}
    working: bool = False


@dataclass
class Draft:
    spec: RunSpec
    state: State


@dataclass(frozen=True)
class Project:
    folder: Path

    @classmethod
    def create(cls, home: Path, name: str) -> Self:
        stem = re.sub(r"[\s.#%]+", "-", safe_name(name))[:50].strip("-") or "project"
        project = cls(new_folder(home, lambda n: stem if n == 1 else f"{stem}-{n}"))
        project._store(Draft(RunSpec("forecast"), State(FORMAT, name[:100])))
        return project

    @classmethod
    def all_in(cls, home: Path) -> list[Self]:
        """The latest to be changed comes first."""
        files = sorted(home.glob(f"*/{_PROJECT_FILE}"), key=lambda file: -file.stat().st_mtime)
        return [cls(file.parent) for file in files if not file.parent.is_symlink()]

    @classmethod
    def named(cls, home: Path, name: str) -> Self:
        """An address only ever picks from the list, so it cannot lead elsewhere."""
        for project in cls.all_in(home):
            if project.folder.name == name:
                return project
        raise NoSuchPage

    @property
    def address(self) -> str:
        return f"/projects/{quote(os.fsencode(self.folder.name))}"

    @property
    def name(self) -> str:
        with suppress(EpivaneError):
            return self.state.name
        return self.folder.name

    @property
    def uploads(self) -> Path:
        return self.folder / "uploads"

    @property
    def comparison(self) -> Path:
        return self.folder / "comparison"

    @property
    def weeks(self) -> list[dt.date]:
        """The last date in the data of each bulletin, from the latest."""
        dates = []
        for file in self.folder.glob(f"bulletins/????-??-??/{RUN_FILE}"):
            with suppress(ValueError):
                dates.append(dt.date.fromisoformat(file.parent.name))
        return sorted(dates, reverse=True)

    @property
    def latest(self) -> dt.date | None:
        """The bulletin that was made last, which a wrongly dated one does not hide."""
        weeks = self.weeks
        with suppress(EpivaneError):
            if (made_last := self.state.latest) in weeks:
                return made_last
        return next(iter(weeks), None)

    @property
    def has_new_files(self) -> bool:
        """Whether its files are not those of the bulletin that was made last."""
        with suppress(EpivaneError):
            published = self.state.published
            return bool(published) and set(published) != set(map(stored_as, self.spec().files))
        return False

    def week(self, last_date: dt.date) -> Path:
        return self.folder / "bulletins" / last_date.isoformat()

    @property
    def state(self) -> State:
        file = self.folder / _PROJECT_FILE
        try:
            content = tomllib.loads(file.read_text(encoding="utf-8-sig"))
            if content.get("format", FORMAT) > FORMAT:
                raise EpivaneError(
                    Message(
                        "app.newer", "This project is from a later epivane. Upgrade to open it."
                    )
                )
            return msgspec.convert(content, State)
        except (OSError, TypeError, ValueError, msgspec.ValidationError) as error:
            raise EpivaneError(
                Message(
                    "app.damaged",
                    "{file} is damaged. Start a new project with the files in its uploads folder.",
                    file=file,
                )
            ) from error

    def spec(self, run: Path | None = None) -> RunSpec:
        """The project's own, or one of its runs'. It may read nothing outside the project."""
        spec = make_spec("forecast", (), run or self.folder / RUN_FILE)
        words = spec.alerts.threshold, spec.bulletin.language
        for named in named_paths(spec):
            path = Path(str(named))
            if not (self.holds(path) if path.is_absolute() else named in words):
                raise EpivaneError(
                    Message(
                        "app.outside",
                        "This project names {source}, which is not inside it. Start a new project, "
                        "and drop the files on that.",
                        source=str(named),
                    )
                )
        return spec.with_options(out=None, save_model=None, previous=None)

    def holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.folder.resolve())

    @contextmanager
    def editing(self) -> Iterator[Draft]:
        """Changes are made to the project as it is now, one at a time, whichever tab asks."""
        with FileLock(self.folder / LOCK):
            draft = Draft(self.spec(), self.state)
            yield draft
            self._store(draft)

    def clear_unused_uploads(self) -> None:
        """An upload stays for as long as the project or one of its bulletins may read it."""
        with FileLock(self.folder / LOCK), suppress(EpivaneError):
            specs = [self.spec(), *(self.spec(self.week(week)) for week in self.weeks)]
            used = {Path(str(path)).resolve() for spec in specs for path in named_paths(spec)}
            replaced = (name for names in self.state.replaced.values() for name in names)
            used |= {(self.uploads / name).resolve() for name in replaced}
            for file in self.uploads.glob("*/*"):
                if file.is_file() and self.holds(file) and file.resolve() not in used:
                    file.unlink()

    def delete(self) -> None:
        shutil.rmtree(self.folder)

    def delete_week(self, last_date: dt.date) -> None:
        if self.holds(folder := self.week(last_date)):
            shutil.rmtree(folder)

    def _store(self, draft: Draft) -> None:
        state, own = draft.state, set(map(stored_as, draft.spec.files))
        state.replaced = {name: files for name, files in state.replaced.items() if name in own}
        run = recorded(draft.spec, self.folder)
        # Without a command in its record, no run into this folder takes the file for its own.
        run.record = {"inputs": run.record["inputs"]}
        if answers := answers_in(draft.spec.data):
            run.options["answers"] = answers
        texts = {
            RUN_FILE: as_toml(run),
            _PROJECT_FILE: tomli_w.dumps(msgspec.to_builtins(state)),
        }
        for name, text in texts.items():
            with replacing(self.folder / name) as file:
                file.write_text(text, encoding="utf-8")


def stored_as(file: str) -> str:
    """Within the uploads, which stays true when the project is moved."""
    return "/".join(Path(file).parts[-2:])
