"""Narrowing a Panel to some periods."""

import datetime as dt
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from epivane.core.arrays import Floats
from epivane.core.errors import InputError, SettingError
from epivane.core.messages.message import Message
from epivane.core.panel import Note, Panel
from epivane.core.periods import Period
from epivane.core.places.names import split_names
from epivane.reading.log import Log
from epivane.reading.panel.versions import transformed
from epivane.reading.periods.resampling import latest_until
from epivane.reading.periods.spellings import stamp
from epivane.reading.periods.stamps import slashed_date, span_of
from epivane.spec.options.data import DataOptions
from epivane.spec.options.declaration import mention

_BACK = re.compile(r"\d+\s*[dwmy]", re.IGNORECASE)


def selected_periods(panel: Panel, options: DataOptions, log: Log) -> Panel:
    whole = Message(
        "range.whole",
        "The data runs from {first, iso} to {last, iso}.",
        first=panel.calendar.start,
        last=panel.last_date,
    )

    def nothing_left(option: str) -> InputError:
        return InputError(
            Message(
                "range.empty",
                "Nothing is left with {option} set to {value, plain}.",
                value=getattr(options, option),
                option=mention(option),
                advice=whole,
            )
        )

    if options.last is not None:
        last = _index(panel, options.last, "last", is_end=True)
        if last < 0:
            raise nothing_left("last")
        panel = _without_later_places(_until(panel, last), options)
    if options.incomplete:
        if options.incomplete >= panel.n_periods:
            raise nothing_left("incomplete")
        panel = latest_until(panel, panel.n_periods - 1 - options.incomplete)
        message = Message(
            "range.incomplete",
            "Left out the last {count, plural, one {period} other {# periods}}.",
            count=options.incomplete,
        )
        log.say("partial", message)
    if options.first is not None:
        first = _index(panel, options.first, "first", is_end=False)
        if first >= panel.n_periods:
            raise nothing_left("first")
        panel = panel.since(first)
    for text in split_names(options.exclude, lambda _: False):
        panel = _excluded(panel, text, log)
    if np.isnan(panel.values).all():
        raise InputError(
            Message(
                "range.silent",
                "Nothing was reported for the chosen locations and periods.",
                advice=whole,
            )
        )
    return panel


def extended_to_last(panel: Panel, options: DataOptions) -> Panel:
    """A list cannot show that it was kept up after its last case, but `last` says so."""
    if options.last is None or _BACK.fullmatch(str(options.last).strip()):
        return panel
    today = panel.calendar.index(dt.date.today())
    count = min(_index(panel, options.last, "last", is_end=True), today) + 1 - panel.n_periods
    if count <= 0:
        return panel

    def longer(part: Panel) -> Panel:
        return part.with_values(np.pad(part.values, ((0, 0), (0, count))))

    filled = panel.filled
    if filled is not None:
        filled = np.pad(filled, ((0, 0), (0, count)), constant_values=True)
    return replace(longer(panel), filled=filled, breakdowns=panel.each_group(longer))


def is_cut_by_last(panel: Panel, options: DataOptions) -> bool:
    last = options.last
    return last is not None and _index(panel, last, "last", is_end=True) < panel.n_periods


def _until(panel: Panel, last: int) -> Panel:
    if last >= panel.n_periods:
        return replace(panel, future_covariates={})
    return panel.until(last)


def _without_later_places(panel: Panel, options: DataOptions) -> Panel:
    """A list names a place only from its first case on."""
    if options.locations or not panel.is_list:
        return panel
    known = np.flatnonzero((panel.cube > 0).any((1, 2)))
    return panel.take(known) if 0 < len(known) < len(panel.locations) else panel


def _index(panel: Panel, when: str | dt.date, option: str, is_end: bool) -> int:
    """The last period dated up to a moment, or the first dated from it."""
    calendar, text = panel.calendar, str(when).strip()
    if _BACK.fullmatch(text):
        return panel.n_periods - calendar.period.span(text) - is_end
    first, last = _days(text, option, panel)
    if calendar.period is Period.WEEK and (last - first).days == 6:
        return int(calendar.holding(np.datetime64(first + dt.timedelta(3))))
    if is_end:
        return calendar.index(last)
    return calendar.index(first) + (
        calendar.date(calendar.index(first)) < first and calendar.period is not Period.MONTH
    )


def _days(text: str, option: str, panel: Panel) -> tuple[dt.date, dt.date]:
    found = stamp(text)
    order = "dmy"
    if found and found.kind == "slashed":
        orders = {slashed_date(found.numbers, order): order for order in ("dmy", "mdy")}
        orders.pop(None, None)
        found, order = (found if len(orders) == 1 else None), next(iter(orders.values()), order)
    elif found and found.kind == "numbered":
        is_week = found.numbers[1] > 12 or panel.calendar.period is Period.WEEK
        found = found._replace(kind="week" if is_week else "month")
    span = found and found.kind != "serial" and span_of(found, order, panel.calendar.weeks)
    if not span:
        raise SettingError(
            Message(
                "range.unreadable",
                "{option} cannot be {text, quoted}. Write a date (2022-04-29), a week (2022-W17), "
                "a month (2022-04), a year, or a time back from the end (20w, 90d).",
                option=mention(option),
                text=text,
            )
        )
    return span


def _excluded(panel: Panel, text: str, log: Log) -> Panel:
    start, end = _range(text)
    index: Callable[..., int] = partial(_index, panel, option="exclude")
    first = max(index(start, is_end=False), 0) if start else 0
    last = min(index(end, is_end=True), panel.n_periods - 1) if end else panel.n_periods - 1
    if start and end and _days(start, "exclude", panel) > _days(end, "exclude", panel):
        raise SettingError(
            Message("exclude.backwards", "`exclude={text}` ends before it starts.", text=text)
        )
    if first > last:
        log.warn(
            "excluded",
            Message(
                "exclude.idle", "The excluded range {text} covers none of the data.", text=text
            ),
        )
        return panel

    def blanked(values: Floats) -> Floats:
        values = values.copy()
        values[:, first : last + 1] = np.nan
        return values

    values, revisions = transformed(panel, blanked)
    dates = panel.calendar.date(first), panel.calendar.date(last)
    message = Message(
        "exclude.said",
        "Everything from {first, iso} to this date is treated as missing.",
        first=dates[0],
    )
    log.append(Note("excluded", message, date=dates[1]))
    return replace(
        panel,
        values=values,
        revisions=revisions,
        excluded=(*panel.excluded, dates),
        breakdowns=panel.each_group(lambda group: group.with_values(blanked(group.values))),
    )


def _range(text: str) -> tuple[str, str]:
    """`2020-03..2021-12`, with either end open; `2020-2021`; or a single period."""
    if years := re.fullmatch(r"(\d{4})[-–](\d{4})", text):
        return years[1], years[2]
    start, separator, end = re.sub(r":| to |–", "..", text).partition("..")
    return (start.strip(), end.strip()) if separator else (text, text)
