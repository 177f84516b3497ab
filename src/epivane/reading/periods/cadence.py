"""The calendar that some dates lie on, and where its periods begin and end."""

import datetime as dt
from collections.abc import Iterable, Sequence

import numpy as np

from epivane.core.arrays import Ints, blocks
from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.core.periods import Calendar, Period, WeekSystem
from epivane.reading.columns.records import Readings, Records
from epivane.reading.formats.table import combined, count_distinct
from epivane.reading.log import Log
from epivane.reading.questions import Question
from epivane.spec.options.data import DataOptions

_SATURDAY, _SUNDAY = 5, 6
_PLACES_SAMPLED = 10


def day_number(date: dt.date) -> int:
    return (date - dt.date(1970, 1, 1)).days


def date_of(day: int | np.integer) -> dt.date:
    return dt.date(1970, 1, 1) + dt.timedelta(int(day))


def first_days(calendar: Calendar, count: int) -> Ints:
    """The day on which each of `count` periods begins, and then the day after the last."""
    return calendar.starts(np.arange(count + 1)).astype(np.int64)


def calendar_holding(day: int, period: Period, weeks: WeekSystem) -> Calendar:
    """A calendar whose first period holds a day; weeks are dated by their last day."""
    start = date_of(day)
    if period is Period.WEEK:
        start += dt.timedelta(((_SATURDAY if weeks == "mmwr" else _SUNDAY) - start.weekday()) % 7)
    return Calendar(period, start.replace(day=1) if period is Period.MONTH else start, weeks)


def period_question(asks: Message, periods: Iterable[str]) -> Question:
    labels = {
        str(period): Message(
            "period.choice",
            "{period, select, day {Days} week {Weeks} other {Months}}.",
            period=period,
        )
        for period in periods
    }
    return Question("period", asks, labels)


def unforecastable(table: str, days: int) -> InputError:
    return InputError(
        Message(
            "period.too_long",
            "{table} has a date every {days} days or so. epivane forecasts days, weeks and months.",
            table=table,
            days=days,
        )
    )


def day_counts(days: Ints) -> tuple[int, Ints]:
    """The earliest of some days, and how often each day from it on occurs."""
    first = int(days.min())
    uses = np.zeros(int(days.max()) - first + 1, dtype=np.int64)
    for block in blocks(len(days)):
        uses += np.bincount(days[block] - first, minlength=len(uses))
    return first, uses


def find_calendar(
    tables: Sequence[Records], options: DataOptions, log: Log
) -> tuple[Calendar, Ints]:
    """Also returns the period of each day, counted from the earliest in the tables."""
    first, last = min(part.first_day for part in tables), max(part.last_day for part in tables)
    uses = np.zeros(last - first + 1, dtype=np.int64)
    for days in {id(r.days): r.days for part in tables for r in part.readings}.values():
        earliest, own = day_counts(days)
        uses[earliest - first :][: len(own)] += own
    every_day = np.arange(first, last + 1)
    weeks = options.calendar or next((part.weeks for part in tables if part.weeks), None)
    period = _one_period(tables, options, log)
    if period is Period.WEEK:
        calendar, positions = _weekly(every_day, uses, weeks, log)
    else:
        calendar = calendar_holding(first, period, weeks or "iso")
        positions = calendar.indices(every_day.astype("datetime64[D]"))
    crowded = (_has_two_in_a_period(r, positions, first) for part in tables for r in part.readings)
    if period is not Period.DAY and any(crowded):
        said = Message(
            "period.crowded",
            "Some {period, select, week {weeks} other {months}} have two reports, so the dates are "
            "kept as days.",
            period=period,
            advice=Message("period.sum", "To sum them, add `period={period}`.", period=period),
        )
        log.warn("periods", said)
        return calendar_holding(first, Period.DAY, weeks or "iso"), every_day - first
    return calendar, positions


def _one_period(tables: Sequence[Records], options: DataOptions, log: Log) -> Period:
    known = {period: part.name for part in tables if (period := part.period or _period_of(part))}
    if Period.DAY in known and all(part.is_list and not part.period for part in tables):
        return Period.DAY
    if len(known) > 1:
        (period, name), (other, other_name), *_ = known.items()
        raise InputError(
            Message(
                "period.differs",
                "{name} is {period, select, day {daily} week {weekly} other {monthly}} but "
                "{other_name} is {other, select, day {daily} week {weekly} other {monthly}}. Read "
                "them separately.",
                name=name,
                period=period,
                other_name=other_name,
                other=other,
            )
        )
    if known:
        return next(iter(known))
    # Each file has a single date, as when there is one for each week's report.
    days = np.unique([part.first_day for part in tables])
    if period := _by_steps(np.diff(days), tables[0].name):
        return period
    asks = Message(
        "period.one_date",
        "{table} has only one date, {date}. How long is its period?",
        table=tables[0].name,
        date=date_of(days[0]),
    )
    return Period(log.decide(period_question(asks, ("week", "day", "month")), options.period))


def _period_of(table: Records) -> Period | None:
    """Places may each report weekly on a day of their own, so steps are taken within places."""
    readings = max(table.readings, key=lambda readings: len(readings.days))
    first, uses = day_counts(readings.days)
    days = first + np.flatnonzero(uses)
    steps = np.diff(days)
    if table.is_list:
        are_firsts = all(date_of(day).day == 1 for day in days)
        if len(days) > 2 and not (steps % 7).any():
            return Period.WEEK
        return Period.MONTH if len(days) > 2 and are_firsts else Period.DAY
    if len(table.places) > 1 and (steps % 7).any():
        busiest = np.argsort(-np.bincount(readings.places))[:_PLACES_SAMPLED]
        within = [np.diff(np.unique(readings.days[readings.places == place])) for place in busiest]
        steps = np.concatenate(within) if any(map(len, within)) else steps
    return _by_steps(steps, table.name)


def _by_steps(steps: Ints, name: str) -> Period | None:
    if not len(steps):
        return None
    typical, shortest = np.quantile(steps, 0.4, method="lower"), steps.min()
    if typical < 6:
        return Period.DAY
    if 25 <= shortest <= 35 and ((steps % 7).any() or shortest != steps.max() or len(steps) == 1):
        return Period.MONTH
    if shortest <= 9 or (len(steps) < 4 and shortest < 28 and not (steps % 7).any()):
        return Period.MONTH if 28 <= typical <= 31 and (steps % 7).any() else Period.WEEK
    raise unforecastable(name, int(typical))


def _weekly(
    every_day: Ints, uses: Ints, weeks: WeekSystem | None, log: Log
) -> tuple[Calendar, Ints]:
    weekdays = np.bincount((every_day + 3) % 7, uses, minlength=7)
    usual = int(weekdays.argmax())
    if weekdays[usual] < 0.8 * weekdays.sum():
        calendar = calendar_holding(every_day[0], Period.WEEK, weeks or "iso")
        said = Message(
            "weeks.no_weekday",
            "The dates keep to no weekday, so each went to its week, which ends on a {end, EEEE}.",
            end=calendar.start,
        )
        log.say("periods", said)
        return calendar, (every_day + 6 - day_number(calendar.start)) // 7
    start = date_of(every_day[0] + (usual - every_day[0]) % 7 - 3)
    if weekdays[usual] < weekdays.sum():
        said = Message(
            "weeks.nearest",
            "Dates that are not a {usual, EEEE}, as most are, went to the nearest one.",
            usual=start,
        )
        log.warn("periods", said)
    calendar = Calendar(Period.WEEK, start, weeks or ("mmwr" if usual == _SATURDAY else "iso"))
    return calendar, (every_day + 3 - day_number(start)) // 7


def _has_two_in_a_period(readings: Readings, positions: Ints, first: int) -> bool:
    earliest, uses = day_counts(readings.days)
    used = np.flatnonzero(uses) + earliest - first
    if len(used) == count_distinct(positions[used]):
        return False
    days = readings.days - first
    reports = count_distinct(combined(readings.places, days))
    return reports > count_distinct(combined(readings.places, positions[days]))
