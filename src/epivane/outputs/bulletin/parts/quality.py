"""Data quality, for the analyst: what was read, what was repaired, and where the model failed."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from epivane.core.messages.message import Message, ReaderMessage
from epivane.core.panel import Note
from epivane.outputs.bulletin.parts.cautions import failures
from epivane.outputs.bulletin.scope import Scope
from epivane.outputs.bulletin.words import names, periods
from epivane.outputs.bulletin.words.amounts import chance
from epivane.outputs.kit.report import Item, Section
from epivane.outputs.kit.text import Text, paragraph
from epivane.surveillance.thresholds import spanning

_MOST_NOTES, _MOST_FAILURES = 30, 8
_FOLDERS = re.compile(r"""(?<![^\s'"(=])(?:[A-Za-z]:|~)?[/\\]+(?:[^\s/\\'"][^/\\'":]*[/\\]+)+""")


def quality(scope: Scope) -> Section:
    return Section(ReaderMessage("section.quality", "Data quality"), list(_items(scope)), "quality")


def notes(scope: Scope, warning: bool) -> list[Text]:
    """The cleaning log in brief, with one example of what befell many values."""
    return [
        _placed(scope, note, count)
        for note, count in scope.bulletin.notes
        if note.warning == warning
    ]


def _items(scope: Scope) -> Iterator[Item]:
    yield _extent(scope)
    # The log speaks of other places too, which a place's own bulletin must not.
    if scope.place is None:
        if warnings := notes(scope, warning=True):
            yield tuple(warnings[:_MOST_NOTES])
        if routine := notes(scope, warning=False):
            title = ReaderMessage("quality.routine", "How the data was read")
            yield Section(title, [tuple(routine[:_MOST_NOTES])])
    if len(failed := failures(scope)):
        reasons = scope.bulletin.forecast.failures
        lines = tuple(
            names.labelled(scope.label(row), _without_folders(reasons[row["series"]]))
            for row in failed.head(_MOST_FAILURES).to_dicts()
        )
        yield Section(
            ReaderMessage("quality.failures", "Where the model failed"), [lines], is_open=True
        )


def _without_folders(said: Any) -> Any:
    """A reason may name a local file, whose folders are not for a reader."""
    if isinstance(said, Message):
        parameters = {name: _without_folders(value) for name, value in said.parameters.items()}
        return Message(said.code, said.pattern, **parameters)
    return _FOLDERS.sub("", str(said)) if isinstance(said, str | Path) else said


def _extent(scope: Scope) -> Text:
    panel, places = scope.panel, scope.places
    extent = ReaderMessage(
        "quality.extent",
        "The data covers {places} over {length}, from {first} to {last}.",
        places=names.places(places["location"].n_unique(), scope.level(places)),
        length=spanning(scope.period, panel.n_periods),
        first=scope.calendar.bounds(0)[0],
        last=scope.calendar.bounds(panel.n_periods - 1)[1],
    )
    files = names.first_few(scope.bulletin.sources, 3)
    source = ReaderMessage("quality.source", "It was read from {files}.", files=files)
    missing = float(np.isnan(panel.values).mean(1)[places["series"].to_numpy()].mean())
    gaps = ReaderMessage(
        "quality.missing",
        "{any, select, true {{share} of the values are missing, and were not taken for zeros.} "
        "other {No value is missing.}}",
        any=missing > 0,
        share=chance(missing),
    )
    late = ReaderMessage(
        "quality.late", "The latest reports are often incomplete, which lowers a forecast."
    )
    return paragraph(
        extent, source if files else None, gaps, None if scope.bulletin.nowcast else late
    )


def _placed(scope: Scope, note: Note, count: int) -> Text:
    panel, where = scope.panel, list[Text]()
    if note.location in panel.tree.rows and len(panel.locations) > 1:
        where.append(scope.place_name(note.location))
    if len(panel.targets) > 1 and note.target in {target.name for target in panel.targets}:
        where.append(scope.disease_name(note.target))
    if note.date is not None:
        where.append(periods.title(scope.calendar, note.date))
    text: Text = note.said
    for part in reversed(where):
        text = ReaderMessage("quality.placed", "{where} · {text}", where=part, text=text)
    more = ReaderMessage("quality.more", "The log has {count} more like it.", count=count - 1)
    return paragraph(text, more if count > 1 else None)
