"""The pages. Nothing here changes a project."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from starlette.responses import FileResponse, JSONResponse, Response

from epivane.core.errors import EpivaneError
from epivane.core.messages.message import Message
from epivane.models import registry
from epivane.reading.inspect import Inspection
from epivane.reading.panel.account import account
from epivane.spec.run_file import PAGE
from epivane.spec.run_spec import RunSpec
from epivane.web import preview, tasks
from epivane.web.fields import ATTACHMENTS, COMMON, attached, fields, model_names
from epivane.web.jobs import Jobs
from epivane.web.labels import label_of
from epivane.web.projects import NoSuchPage, Project, stored_as
from epivane.web.visit import Visit, go_to

_USUAL_MODELS = ("auto", "seasonal", "arima", "holt-winters")
# A project may have come from someone else, so its pages run apart from the app and its token.
_SANDBOX = "sandbox allow-scripts allow-downloads allow-modals; frame-ancestors 'self'"


@dataclass(frozen=True)
class Screens:
    """`home` is the folder of the projects."""

    home: Path
    jobs: Jobs

    def project_of(self, visit: Visit) -> Project:
        return Project.named(self.home, visit.request.path_params["project"])

    def week_of(self, visit: Visit, project: Project) -> dt.date:
        weeks = {week.isoformat(): week for week in project.weeks}
        if (week := weeks.get(visit.request.path_params["week"])) is None:
            raise NoSuchPage
        return week

    def start(self, visit: Visit) -> Response:
        projects = Project.all_in(self.home)
        return visit.page("start.html", projects=projects, kept=_kept_in(self.home))

    def data(
        self, visit: Visit, problem: Message | None = None, entered: Mapping[str, str] | None = None
    ) -> Response:
        project = self.project_of(visit)
        if (working := self._working(visit, project)) and problem is None:
            return working
        spec, found, unreadable = None, None, None
        try:
            spec = project.spec()
            found = tasks.inspected(project) if spec.files else None
            if found and found.panel:
                tasks.check(spec, found.panel)
        except EpivaneError as error:
            unreadable = error.message
        shown = problem or unreadable or self._last_problem(project)
        context = {
            "spec": spec,
            "found": found,
            "kept": _kept_in(project.folder),
            "entered": entered or {},
            "is_stuck": unreadable is not None and spec is not None,
            "doubt": visit.request.query_params.get("doubt"),
            **(_choices(spec, entered or {}) if spec else {}),
            **(_reading(found, visit.request.query_params.get("change")) if found else {}),
        }
        status = 400 if problem else 200
        return visit.page("data.html", status, project=project, problem=shown, **context)

    def bulletin(self, visit: Visit, problem: Message | None = None) -> Response:
        project = self.project_of(visit)
        return visit.page(
            "bulletin.html",
            400 if problem else 200,
            project=project,
            week=self.week_of(visit, project),
            uncompared="uncompared" in visit.request.query_params,
            problem=problem,
        )

    def comparison(self, visit: Visit, problem: Message | None = None) -> Response:
        project = self.project_of(visit)
        return self._working(visit, project) or visit.page(
            "comparison.html",
            400 if problem else 200,
            project=project,
            models={name: registry.unavailable(name) for name in model_names() if name != "flat"},
            usual=_USUAL_MODELS,
            has_report=(project.comparison / PAGE).is_file(),
            problem=problem or self._last_problem(project),
        )

    def bulletin_file(self, visit: Visit) -> Response:
        project = self.project_of(visit)
        week = self.week_of(visit, project)
        return run_file(project, project.week(week), visit, str(week))

    def comparison_file(self, visit: Visit) -> Response:
        project = self.project_of(visit)
        return run_file(project, project.comparison, visit, "comparison")

    def run(self, visit: Visit) -> Response:
        """The run's progress, and then its result."""
        project = self.project_of(visit)
        job = self.jobs.of(project)
        return self._working(visit, project) or go_to(job.next if job else project.address)

    def progress(self, visit: Visit) -> Response:
        project = self.project_of(visit)
        job = self.jobs.of(project)
        if job is None or not job.is_running:
            return JSONResponse({"next": job.next if job else project.address})
        return JSONResponse({"label": visit.wording(job.label), "share": job.share})

    def _working(self, visit: Visit, project: Project) -> Response | None:
        job = self.jobs.of(project)
        is_running = job is not None and job.is_running
        return visit.page("working.html", project=project, job=job) if is_running else None

    def _last_problem(self, project: Project) -> Message | None:
        if job := self.jobs.of(project):
            return job.problem
        return tasks.interrupted() if project.state.working else None


def run_file(project: Project, folder: Path, visit: Visit, label: str, name: str = "") -> Response:
    """The report is shown, unless it is asked for as a download; any other file is saved."""
    name = name or visit.request.path_params["file"]
    paths = [path for path in folder.glob("*") if path.name == name and path.is_file()]
    if not paths or not project.holds(paths[0]):
        raise NoSuchPage
    is_shown = name == PAGE and "download" not in visit.request.query_params
    stem = "" if name.startswith(("report.", "bulletin.")) else f"-{paths[0].stem}"
    saved_as = f"{project.folder.name}-{label}{stem}{paths[0].suffix}"
    headers = {"content-security-policy": _SANDBOX}
    return FileResponse(paths[0], headers=headers, filename=None if is_shown else saved_as)


def _kept_in(folder: Path) -> Message:
    return Message(
        "app.kept",
        "Uploads and bulletins are kept on this computer, in {folder}. Nothing is sent anywhere.",
        folder=folder,
    )


def _choices(spec: RunSpec, entered: Mapping[str, str]) -> dict[str, Any]:
    uploaded = {name: path.name for name, path in attached(spec).items()}
    every = fields(spec, entered)
    return {
        "files": {stored_as(file): Path(file).name for file in spec.files},
        "attachments": [
            (name, label_of(name), _upload_meaning(spec, name), uploaded.get(name))
            for name in ATTACHMENTS
        ],
        "common": [field for field in every if field.name in COMMON],
        "rare": [field for field in every if field.name not in COMMON],
        "has_answers": bool(spec.data.answers or spec.recipe.answered),
    }


def _upload_meaning(spec: RunSpec, name: str) -> Message:
    if name == "threshold":
        return Message(
            "app.threshold_file",
            "A table of official thresholds, with the columns location and threshold.",
        )
    return spec.declared[name].meaning


def _reading(found: Inspection, change: str | None) -> dict[str, Any]:
    keys = [decision.key for decision in found.decisions]
    question = found.weighed(change) if change in keys else next(iter(found.open), None)
    panel = found.likeliest
    return {
        "question": question,
        "account": panel and account(panel),
        "charts": preview.charts(panel) if panel else [],
        "warnings": preview.warnings(panel) if panel else [],
    }
