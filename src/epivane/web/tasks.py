"""What the app asks of epivane: each is a call of `inspect` or `run` with the project's spec."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from epivane.api.running import run
from epivane.api.steps.publishing import Plan
from epivane.core.errors import EpivaneError
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.places.totals import with_totals
from epivane.outputs.bulletin.files import WORD
from epivane.reading.inspect import Inspection, inspect_source
from epivane.spec.run_file import RUN_FILE
from epivane.spec.run_spec import RunSpec
from epivane.web.jobs import Job
from epivane.web.projects import Project, stored_as


def inspected(project: Project) -> Inspection:
    spec = project.spec()
    stamps = [Path(file).stat().st_mtime_ns for file in spec.files if Path(file).exists()]
    return _inspected(project, (project.folder / RUN_FILE).read_bytes(), *stamps)


@lru_cache(maxsize=1)
def _inspected(project: Project, *versions: object) -> Inspection:
    spec = project.spec()
    return inspect_source(list(spec.files), spec.data, spec.recipe)


def forget_inspection() -> None:
    _inspected.cache_clear()


def check(spec: RunSpec, panel: Panel) -> None:
    """Raises now what a map, the rules or a threshold would raise when the bulletin is made."""
    Plan.checked(spec, with_totals(panel))


def make_bulletin(project: Project, language: str, job: Job) -> str:
    spec, panel = project.spec(), inspected(project).panel
    if panel is None:
        return project.address
    earlier = [project.week(week) for week in project.weeks if week < panel.last_date]
    own = spec.with_options(out=project.week(panel.last_date), language=language)
    address = f"{project.address}/bulletins/{panel.last_date}"
    try:
        made = run(own.with_options(previous=next(iter(earlier), None)), job.progress, job.cancel)
    except EpivaneError as error:
        # After a change of places or periods, the last bulletin is nothing to compare with.
        if not error.message.code.startswith(("previous.", "folder.altered")):
            raise
        made, address = run(own, job.progress, job.cancel), f"{address}?uncompared"
    with project.editing() as draft:
        draft.state.published = [stored_as(file) for file in spec.files]
        draft.state.latest = panel.last_date
        if (draft.spec.files, draft.spec.data.answers) == (spec.files, spec.data.answers):
            settled = draft.spec.with_options(answers=None, language=language)
            draft.spec = replace(settled, recipe=made.result.spec.recipe)
    return address


def compare_models(project: Project, models: Sequence[str], job: Job) -> str:
    spec = project.spec()
    comparison = RunSpec("compare", spec.files, spec.data, recipe=spec.recipe).with_options(
        models=list(models),
        horizon=spec.models.horizon,
        charts="none",
        explain=False,
        out=project.comparison,
    )
    run(comparison, job.progress, job.cancel)
    return f"{project.address}/comparison"


def word_file(project: Project, week: Path) -> Path:
    """Made when first asked for, since drawing its charts would keep every bulletin waiting."""
    if not (week / WORD).exists():
        run(project.spec(week).with_options(format="docx", out=week))
    return week / WORD


def interrupted() -> Message:
    return Message(
        "app.interrupted",
        "The last run was cut short when epivane stopped. Nothing was lost: start it again.",
    )
