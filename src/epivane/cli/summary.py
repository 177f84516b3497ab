"""The bulletin in brief, for the terminal. It is for the analyst, and so is always in English."""

from dataclasses import replace
from pathlib import Path

from epivane.cli.console import err, out, printable, worded
from epivane.outputs.bulletin import tables
from epivane.outputs.bulletin.content import Bulletin
from epivane.outputs.bulletin.document import title
from epivane.outputs.bulletin.files import PLACES
from epivane.outputs.bulletin.parts import opening, record
from epivane.outputs.bulletin.parts.cautions import cautions
from epivane.outputs.bulletin.parts.headline import headline
from epivane.outputs.bulletin.parts.hindsight import previous_sentence
from epivane.outputs.bulletin.parts.quality import notes
from epivane.outputs.bulletin.scope import Scope
from epivane.outputs.bulletin.words import periods
from epivane.reading.panel.account import account
from epivane.spec.run_file import PAGE

_ROWS = 10
_WARNINGS = 4
_WIDTH = 100
_STYLES = {"alert": "red", "watch": "yellow"}


def show(bulletin: Bulletin, folder: Path) -> None:
    scope = Scope.of(bulletin)
    _say(account(bulletin.as_read), "dim")
    dateline = periods.title(scope.calendar, scope.panel.last_date)
    _say(f"{worded(title(scope))}. {worded(dateline)}.", "dim")
    _say(f"{worded(headline(scope))}.", "bold")
    for text in opening.lead(scope):
        _say(text)
    for fact in opening.named_alerts(scope) if bulletin.previous else ():
        _say(f"{worded(fact.label)}: {worded(fact.value)}.")
    if len(scope.places) > 1:
        _ranking(scope)
    for text in (
        record.alert_sentence(scope),
        record.forecast_sentence(scope),
        previous_sentence(scope),
    ):
        _say(text)
    about_data = notes(scope, warning=True)
    if len(about_data) > _WARNINGS + 1:
        about_data[_WARNINGS:] = [f"The cleaning table has {len(about_data) - _WARNINGS} more."]
    submission = bulletin.submission
    about_run = [*bulletin.idle_settings, *(submission.notes if submission else ())]
    for warning in (*cautions(scope), *about_data, *about_run):
        err.print(f"Warning: {_line(warning)}", style="yellow")
    out.print(f"\nBulletin: {_line(folder / PAGE)}", style="bold", soft_wrap=True)
    if bulletin.options.bulletin_for:
        out.print(f"Each place's own: {_line(folder / PLACES)}", soft_wrap=True)
    if submission is not None:
        name = submission.file_name(bulletin.result.model)
        out.print(f"Hub file: {_line(folder / name)}", soft_wrap=True)


def _line(text: object) -> str:
    return " ".join(printable(text).split())


def _say(text: object, style: str | None = None) -> None:
    if text:
        out.print(_line(text), style=style, width=min(out.width, _WIDTH))


def _ranking(scope: Scope) -> None:
    rows = scope.places.head(_ROWS)
    names = ["location"] * scope.has_places + ["target"] * scope.has_diseases
    table = tables.table(
        scope, rows, [*names, "status", "observed", "estimate", "threshold", "chance", "total"]
    )
    brief = {"observed": "Latest", "chance": "Chance", "total": f"Next {worded(scope.horizon)}"}
    layout = [
        replace(
            each,
            heading=brief.get(each.name, each.heading),
            aside=each.aside if each.name in ("observed", "total") else None,
        )
        for each in table.layout
    ]
    heading, *lines = replace(table, layout=layout).lines(worded)
    out.print(f"\n{printable(heading)}", style="underline", soft_wrap=True)
    for line, status in zip(lines, rows["status"], strict=True):
        out.print(printable(line), style=_STYLES.get(status), soft_wrap=True)
    more = len(scope.places) - _ROWS
    key = "The latest report stands beside its outbreak threshold; the chance is of an outbreak."
    _say(f"and {more:,} more" if more > 0 else "", "dim")
    _say(key if rows["threshold"].count() else "", "dim")
    out.print()
