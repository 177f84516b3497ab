"""The cleaning log: what reading and the repairs did, and the habits of reporting they left."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from epivane.core.arrays import THREAD_CELLS, Bools, Floats, Ints, blocks
from epivane.core.messages.message import Message
from epivane.core.nowcasting.estimation import nowcast_of
from epivane.core.panel import Note, Panel
from epivane.core.periods import Period
from epivane.core.repairs import HIGH_COUNT, REPAIRS, Cells, cells_of, near, spikes
from epivane.core.work.memo import once_for_each

_SCHEMA = {
    "topic": pl.String,
    "location": pl.String,
    "target": pl.String,
    "date": pl.Date,
    "message": pl.String,
    "warning": pl.Boolean,
}
Say = Callable[[float | str], Message]


class _Lines(NamedTuple):
    """Like lines of the log: one for each cell, which `said` words with its figure."""

    topic: str
    said: Say
    cells: Cells
    figures: Floats | Ints


def cleaning_log(panel: Panel) -> pl.DataFrame:
    """How the panel was read and repaired: `topic, location, target, date, message, warning`.

    Each correction and late report has a line. Anything else has one for each series.
    """
    rows = [[getattr(note, column) for column in _SCHEMA] for note in _notes(panel)]
    notes = pl.DataFrame(rows, schema=pl.Schema(_SCHEMA), orient="row")
    return pl.concat([notes, *(_table(panel, lines) for lines in _found(panel))])


def notes_in_brief(panel: Panel) -> list[tuple[Note, int]]:
    """The log as messages, warnings first, each with how many lines it stands for.

    Of the lines on one topic that are about single series, the latest stands for all.
    """
    alike: dict[object, list[Note]] = {}
    for note in _notes(panel):
        key = (note.topic, note.warning) if note.location or note.target else note
        alike.setdefault(key, []).append(note)
    brief = [(notes[-1], len(notes)) for notes in alike.values()]
    for topic, said, (rows, periods), figures in _found(panel):
        latest = int(periods.argmax())
        row, kind = divmod(int(rows[latest]), len(panel.targets))
        place, target = panel.locations[row].id, panel.targets[kind].name
        date = panel.calendar.date(int(periods[latest]))
        brief.append((Note(topic, said(float(figures[latest])), place, target, date), len(rows)))
    return sorted(brief, key=lambda entry: not entry[0].warning)


def _notes(panel: Panel) -> list[Note]:
    return [*panel.notes, *_partial_end(panel)]


@once_for_each
def _found(panel: Panel) -> list[_Lines]:
    return list(_search(panel))


def _search(panel: Panel) -> Iterator[_Lines]:
    reported = panel
    for repair in REPAIRS:
        if len((cells := repair.find(panel))[0]):
            shown = _tallied(cells) if repair.routine else (cells, reported.values[cells])
            yield _Lines(repair.topic, repair.said, *shown)
            panel = repair.mend(panel, cells)
    found: dict[str, list[Ints]] = {}
    for rows in blocks(panel.n_series, panel.n_periods, THREAD_CELLS):
        flags = _flags(panel.values[rows], reported.values[rows], panel.calendar.period)
        for topic, flagged in flags.items():
            found.setdefault(topic, []).append(
                np.flatnonzero(flagged) + rows.start * flagged.shape[1]
            )
    for topic, parts in found.items():
        if len(at := np.concatenate(parts)):
            cells = np.divmod(at, panel.n_periods)
            yield _Lines(topic, partial(_flagged, topic), *_tallied(cells))


def _flagged(topic: str, count: float | str) -> Message:
    return {
        "gap": Message(
            "flag.gap",
            "Periods missing between reports: {count}, the latest on this date.",
            count=count,
        ),
        "lag": Message("flag.lag", "Periods missing since the last report: {count}.", count=count),
        "weekly reports": Message(
            "flag.weekly",
            "Weeks reported in one day: {count}, the latest on this date.",
            count=count,
            advice=Message("flag.by_week", "See `period=week`."),
        ),
        "days off": Message(
            "flag.days_off",
            "Weeks with a regular day of no reports: {count}, the latest after this date.",
            count=count,
        ),
        "spike": Message(
            "flag.spike",
            "Values far above their neighbours, left as reported: {count}, the latest on this "
            "date.",
            count=count,
        ),
    }[topic]


def _tallied(cells: Cells) -> tuple[Cells, Ints]:
    """The latest cell of each series, and how many the series has."""
    series, counts = np.unique(cells[0], return_counts=True)
    return (series, cells[1][counts.cumsum() - 1]), counts


def _flags(values: Floats, raw: Floats, period: Period) -> dict[str, Bools]:
    reported = ~(np.isnan(values) & np.isnan(raw))
    periods = np.arange(values.shape[1])
    begun = (periods >= reported.argmax(1)[:, None]) & reported.any(1, keepdims=True)
    ongoing = periods[::-1] >= reported[:, ::-1].argmax(1)[:, None]
    batched, rests = np.zeros((2, *values.shape), dtype=bool)
    if period is Period.DAY:
        cells = cells_of((values[:, :-1] >= HIGH_COUNT) & ~(values[:, 1:] > 0))
        is_habit = (near(values, cells, np.array([-7, -14])) > 0).all(1)
        is_habit &= ~(near(values, cells, np.array([-6, -13])) > 0).any(1)
        is_weekly = (near(values, cells, np.arange(-13, 1)) > 0).sum(1) <= 2
        batched[cells], rests[cells] = is_habit & is_weekly, is_habit & ~is_weekly
        rests &= rests.sum(1, keepdims=True) > 2
    return {
        "gap": begun & ongoing & ~reported,
        "lag": begun & ~ongoing,
        "weekly reports": batched,
        "days off": rests,
        "spike": spikes(values) & ~batched,
    }


def _partial_end(panel: Panel) -> Iterator[Note]:
    """A sudden fall at the end, summed over places, is mostly reports yet to come.

    It may be a run of zeros, where a form has formulas for the rest of the year.
    """
    values, period = panel.cube[:, 0], panel.calendar.period
    count = max(int((values[:, ::-1] > 0).any(0).argmax()), 1)
    recent = values[:, : panel.n_periods - count + 1][:, -8:]
    totals = recent[~np.isnan(recent).any(1)].sum(0)
    if len(totals) < 4:
        return
    usual = totals[:-1].min() if period is Period.DAY else totals[-4:-1].min()
    # A nowcast allows for those, and leaving the periods out would only hinder it.
    if usual >= HIGH_COUNT and totals[-1] < 0.5 * usual and nowcast_of(panel) is None:
        message = Message(
            "partial.end",
            "The last {period, select, day {{count, plural, one {day has} other {# days have}}} "
            "week {{count, plural, one {week has} other {# weeks have}}} "
            "other {{count, plural, one {month has} other {# months have}}}} {latest}, after at "
            "least {usual} {period, select, day {a day} week {a week} other {a month}}, so reports "
            "may still be coming in.",
            period=period.value,
            count=count,
            latest=round(float(totals[-1])),
            usual=round(float(usual)),
            advice=Message(
                "partial.stop", "To stop before the fall, add `incomplete={n}`.", n=count
            ),
        )
        yield Note(
            "partial", message, target=panel.targets[0].name, date=panel.last_date, warning=True
        )


def _table(panel: Panel, found: _Lines) -> pl.DataFrame:
    topic, said, cells, numbers = found
    message = str(said("{}"))
    figure = pl.Series(numbers, dtype=pl.Float64).round(2).cast(pl.String).str.strip_suffix(".0")
    lines = pl.DataFrame(
        {**panel.key_columns(cells[0]), "date": panel.dates[cells[1]], "figure": figure}
    )
    described = lines.with_columns(
        topic=pl.lit(topic), message=pl.format(message, "figure"), warning=False
    )
    return described.select(list(_SCHEMA)).cast(pl.Schema(_SCHEMA))
