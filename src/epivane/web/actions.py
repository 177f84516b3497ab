"""What the buttons do."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO

from starlette.responses import Response

from epivane.core.errors import EpivaneError, SettingError
from epivane.core.messages.message import Message
from epivane.outputs.locales.languages import languages
from epivane.reading.judge import answers_in
from epivane.spec.recipe import Recipe
from epivane.spec.run_spec import RunSpec
from epivane.web import exports, tasks
from epivane.web.fields import ATTACHMENTS, attached, changed, model_names
from epivane.web.projects import Draft, NoSuchPage, Project
from epivane.web.screens import Screens, run_file
from epivane.web.uploads import stored
from epivane.web.visit import LANGUAGE_COOKIE, Visit, go_to

_YEAR_SECONDS = 365 * 24 * 3600


@dataclass(frozen=True)
class Actions:
    screens: Screens
    example: Callable[[], RunSpec]

    def set_language(self, visit: Visit) -> Response:
        back = visit.text("back")
        response = go_to(back if back.startswith("/projects/") else "/")
        if (code := visit.text("language")) in languages():
            response.set_cookie(LANGUAGE_COOKIE, code, _YEAR_SECONDS, samesite="strict")
        return response

    def create(self, visit: Visit) -> Response:
        files = _sent(visit)
        project = Project.create(self.screens.home, PureWindowsPath(files[0][0]).stem or "project")
        with project.editing() as draft:
            draft.spec = replace(draft.spec, files=tuple(map(str, stored(files, project.uploads))))
        return go_to(project.address)

    def try_example(self, visit: Visit) -> Response:
        example = self.example()
        project = Project.create(self.screens.home, example.bulletin.title or "example")
        extras = attached(example)
        with project.editing() as draft, ExitStack() as opened:
            paths = [*extras.values(), *map(Path, example.files)]
            files = [(path.name, opened.enter_context(path.open("rb"))) for path in paths]
            copies = list(map(str, stored(files, project.uploads)))
            spec = example.with_options(**dict(zip(extras, copies, strict=False)))
            draft.spec = replace(spec, files=tuple(copies[len(extras) :]))
        return go_to(project.address)

    def add_files(self, visit: Visit) -> Response:
        """A project that has had a bulletin goes straight on to the next."""
        files = _sent(visit)
        with self._editing(visit) as (project, draft):
            doubt = exports.add(draft, stored(files, project.uploads))
        project.clear_unused_uploads()
        if doubt:
            return go_to(f"{project.address}?doubt={doubt}")
        return self.forecast(visit) if project.weeks else go_to(project.address)

    def attach(self, visit: Visit) -> Response:
        name, files = _attachment(visit), _sent(visit)[:1]
        with self._editing(visit) as (project, draft):
            draft.spec = draft.spec.with_options(**{name: str(stored(files, project.uploads)[0])})
        project.clear_unused_uploads()
        return go_to(f"{project.address}#extras")

    def remove(self, visit: Visit) -> Response:
        with self._editing(visit) as (project, draft):
            if visit.text("option"):
                option = draft.spec.declared[_attachment(visit)]
                draft.spec = draft.spec.with_options(**{option.name: option.default})
            exports.remove(draft, visit.text("file"))
        project.clear_unused_uploads()
        return go_to(project.address)

    def answer(self, visit: Visit) -> Response:
        with self._editing(visit) as (project, draft):
            answers = answers_in(draft.spec.data) | {visit.text("key"): visit.text("choice")}
            draft.spec = draft.spec.with_options(answers=answers)
        return go_to(project.address)

    def forget_answers(self, visit: Visit) -> Response:
        with self._editing(visit) as (project, draft):
            draft.spec = replace(draft.spec.with_options(answers=None), recipe=Recipe())
        return go_to(project.address)

    def save_settings(self, visit: Visit) -> Response:
        entered = {name: visit.text(name) for name in visit.form}
        try:
            with self._editing(visit) as (project, draft):
                draft.spec = changed(draft.spec, entered)
                draft.state.name = visit.text("project")[:100] or draft.state.name
        except SettingError as error:
            return self.screens.data(visit, error.message, entered)
        return go_to(project.address)

    def forecast(self, visit: Visit) -> Response:
        project = self.screens.project_of(visit)
        work = partial(tasks.make_bulletin, project, visit.language)
        self.screens.jobs.start(project, "forecast", work, project.address)
        return go_to(f"{project.address}/run")

    def compare(self, visit: Visit) -> Response:
        project = self.screens.project_of(visit)
        models = [name for name in model_names() if name in visit.form.getlist("model")]
        if not models:
            return self.screens.comparison(
                visit, Message("app.no_model", "Tick at least one model.")
            )
        if not project.spec().files or tasks.inspected(project).open:
            return go_to(project.address)
        work = partial(tasks.compare_models, project, models)
        self.screens.jobs.start(project, "compare", work, f"{project.address}/comparison")
        return go_to(f"{project.address}/run")

    def cancel(self, visit: Visit) -> Response:
        project = self.screens.project_of(visit)
        self.screens.jobs.cancel(project)
        return go_to(f"{project.address}/run")

    def word(self, visit: Visit) -> Response:
        project = self.screens.project_of(visit)
        week = self.screens.week_of(visit, project)
        try:
            file = tasks.word_file(project, project.week(week))
        except EpivaneError as error:
            return self.screens.bulletin(visit, error.message)
        return run_file(project, file.parent, visit, str(week), file.name)

    def delete_bulletin(self, visit: Visit) -> Response:
        project = self.screens.project_of(visit)
        project.delete_week(self.screens.week_of(visit, project))
        self.screens.jobs.forget(project)
        project.clear_unused_uploads()
        return go_to(project.address)

    def delete(self, visit: Visit) -> Response:
        project = self.screens.project_of(visit)
        self.screens.jobs.cancel(project, patience=None)
        self.screens.jobs.forget(project)
        tasks.forget_inspection()
        project.delete()
        return go_to("/")

    @contextmanager
    def _editing(self, visit: Visit) -> Iterator[tuple[Project, Draft]]:
        project = self.screens.project_of(visit)
        self.screens.jobs.forget(project)
        with project.editing() as draft:
            draft.state.working &= self.screens.jobs.of(project) is not None
            yield project, draft


def _sent(visit: Visit) -> list[tuple[str, IO[bytes]]]:
    if not visit.uploads:
        raise EpivaneError(Message("app.no_file", "No file arrived. Choose one, or drop it again."))
    return [(each.filename or "", each.file) for each in visit.uploads]


def _attachment(visit: Visit) -> str:
    if (name := visit.text("option")) not in ATTACHMENTS:
        raise NoSuchPage
    return name
