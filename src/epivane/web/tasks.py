"""What the app asks of epivane: each is a call of `inspect` or `run` with the project's spec."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Literal

from epivane.api.running import run
from epivane.api.steps.publishing import Plan
from epivane.core.errors import EpivaneError
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.places.totals import with_totals
from epivane.outputs.bulletin.files import WORD
from epivane.reading.inspect import Inspection, inspect_source
from epivane.reading.words.labels import identity
from epivane.spec.run_file import RUN_FILE
from epivane.spec.run_spec import RunSpec
from epivane.web.jobs import Job
from epivane.web.projects import Project, State

Doubt = Literal["unrelated", "older"]
"""Why a new file may have been dropped by mistake."""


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


def with_files(spec: RunSpec, state: State, new: Sequence[Path]) -> tuple[RunSpec, Doubt | None]:
    """A new export stands in for the published ones if it covers as much, and else follows them.

    Until a bulletin is made, a file dropped again under the same name replaces the first.
    """
    names = {path.name for path in new}
    published = [file for file in spec.files if stored_as(file) in state.published]
    others = [file for file in spec.files if file not in published and Path(file).name not in names]
    added = [*others, *map(str, new)]
    together = replace(spec, files=(*published, *added))
    before = _likeliest(spec, published)
    if before is None or (after := _likeliest(spec, added)) is None:
        return together, None
    known, come = ({tuple(map(identity, key)) for key in each.keys} for each in (before, after))
    if known.isdisjoint(come):
        return together, "unrelated"
    if after.last_date < before.last_date:
        return together, "older"
    places, earlier_places = ({key[0] for key in keys} for keys in (come, known))
    # One office's file does not stand in for several, but a place may drop out of an export.
    has_places = not published[1:] or len(added) >= len(published) or places >= earlier_places
    is_whole = has_places and after.calendar.start <= before.calendar.start
    return replace(spec, files=tuple(added)) if is_whole else together, None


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


def stored_as(file: str) -> str:
    """Within the uploads, which stays true when the project is moved."""
    return "/".join(Path(file).parts[-2:])


def _likeliest(spec: RunSpec, files: Sequence[str]) -> Panel | None:
    try:
        return inspect_source(list(files), spec.data, spec.recipe).likeliest if files else None
    except EpivaneError:
        return None
