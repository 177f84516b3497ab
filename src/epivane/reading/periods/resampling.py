"""From one calendar to another: days to weeks or months, and weather to the cases' periods."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from epivane.core.arrays import Bools, Dates, Floats, Ints
from epivane.core.errors import InputError, SettingError
from epivane.core.messages.message import Message
from epivane.core.panel import Note, Panel
from epivane.core.periods import Calendar, Period, WeekSystem
from epivane.reading.log import Log
from epivane.reading.panel.assembly import steady, with_covariates
from epivane.reading.panel.versions import transformed
from epivane.reading.periods.cadence import calendar_holding, date_of, first_days
from epivane.reading.words.headings import mentions
from epivane.reading.words.lexicon import ACCUMULATING

# Were a list complete, this many cases would almost never fail to appear in its last days.
_TELLING_SILENCE = 5
_QUIET_BEFORE = 4
_USUAL_FROM, _FAR_ABOVE, _SOME_MORE = 8, 2, 10
FIRST_CASE, SURGE = "first case", "surge"


def regridded(values: Floats, source: Calendar, target: Calendar, count: int, name: str) -> Floats:
    """A covariate on other periods: amounts such as rain are summed, and the rest averaged.

    A longer period's value is not known until it ends, so it goes to the periods after it.
    """
    own, wanted = first_days(source, values.shape[1]), first_days(target, count)
    is_amount = mentions(name, ACCUMULATING)
    if source.period.days >= target.period.days:
        is_same = source.period is target.period
        moments = (wanted[:-1] + wanted[1:] - 1) // 2 if is_same else wanted[1:]
        at = np.searchsorted(own, moments, side="right") - (1 if is_same else 2)
        taken = np.where(
            (at >= 0) & (at < values.shape[1]), values[:, at.clip(0, values.shape[1] - 1)], np.nan
        )
        return taken * (target.period.days / source.period.days) if is_amount else taken
    sums, days = _sums(values / np.diff(own) if is_amount else values, own, wanted)
    means = np.where(2 * days >= np.diff(wanted), sums / np.maximum(days, 1), np.nan)
    return means * np.diff(wanted) if is_amount else means


def regridded_releases(days: Floats, source: Calendar, target: Calendar, count: int) -> Floats:
    """A longer period is out when the last of its parts is."""
    if source.period.days >= target.period.days:
        return np.asarray(regridded(days[None], source, target, count, "")[0])
    own, wanted = first_days(source, len(days)), first_days(target, count)
    released = np.full(count + 2, np.nan)
    for ends in (own[:-1], own[1:] - 1):
        np.fmax.at(released, np.searchsorted(wanted, ends, side="right"), days)
    return released[1:-1]


def resampled(
    panel: Panel,
    period: Period,
    weeks: WeekSystem,
    is_list: bool,
    log: Log,
    last_weekday: int | None = None,
    days_off: Sequence[int] = (),
) -> Panel:
    """Sum to longer periods. A week that straddles two months is shared by its days.

    Weeks end on `last_weekday` if one is given, unless a date on it would mean a week's start.
    A list's last period is whole if it lacks only `days_off`, whose cases the nowcast awaits.
    """
    source = panel.calendar
    if period.days < source.period.days:
        raise SettingError(
            Message(
                "period.too_short",
                "The data is {own, select, week {weekly} other {monthly}}, so it cannot be read by "
                "{period, select, day {day} other {week}}.",
                own=source.period,
                period=period,
            )
        )
    own = first_days(source, panel.n_periods)
    calendar = calendar_holding(int(own[0]), period, weeks)
    if period is Period.WEEK and last_weekday is not None:
        ending = replace(calendar, start=date_of(own[0] + (last_weekday - 3 - own[0]) % 7))
        calendar = ending if ending.bounds(0)[1] == ending.start else calendar
    count = _periods_until(calendar, int(own[-1]) - 1)
    wanted = first_days(calendar, count)
    are_rates = np.array([target.kind == "rate" for target in panel.targets] * len(panel.locations))

    def summed(values: Floats) -> Floats:
        sums, days = _sums(np.where(are_rates[:, None], values, values / np.diff(own)), own, wanted)
        sums = np.where(are_rates[:, None], sums / np.maximum(days, 1), sums.round(6))
        stands = days > 0 if is_list else _is_complete(days / np.diff(wanted), panel.accrues)
        return np.where(stands, sums, np.nan)

    def moved(dates: Dates | tuple[dt.date, dt.date]) -> Dates:
        days = np.asarray(dates, dtype="datetime64[D]")
        at = np.searchsorted(wanted, days.astype(np.int64), side="right") - 1
        return np.where(np.isnat(days), days, calendar.dates(at))

    def summed_panel(part: Panel) -> Panel:
        values, revisions = transformed(part, summed)
        reported = None if part.filled is None else _sums(1.0 - part.filled, own, wanted)[0]
        return replace(
            part,
            calendar=calendar,
            values=values,
            revisions=revisions,
            covariates={},
            future_covariates={},
            releases={},
            population=None,
            filled=None if reported is None else reported == 0,
            opened_on=None if part.opened_on is None else moved(part.opened_on),
            excluded=tuple(tuple(moved(ends).tolist()) for ends in part.excluded),
            breakdowns=part.each_group(summed_panel),
        )

    result = summed_panel(panel)
    said = Message(
        "period.summed",
        "{own, select, day {Days} other {Weeks}} were summed to {period, select, week {weeks} "
        "other {months}}.",
        own=source.period,
        period=period,
    )
    log.say("periods", said)
    result = _without_partial_ends(result, panel, wanted, is_list, days_off, log)
    return _with_measures_of(panel, result)


def _periods_until(calendar: Calendar, day: int) -> int:
    return int(calendar.holding(np.datetime64(day, "D"))) + 1


def _sums(daily: Floats, own: Ints, wanted: Ints) -> tuple[Floats, Ints]:
    """For each wanted period, the sum of a value given per day, and how many days have one."""
    edges = np.union1d(own, wanted)
    edges = edges[(edges >= wanted[0]) & (edges <= wanted[-1])]
    at = np.searchsorted(own, edges[:-1], side="right") - 1
    pieces = daily[:, at.clip(0, daily.shape[1] - 1)]
    days = np.where((at >= 0) & (at < daily.shape[1]) & ~np.isnan(pieces), np.diff(edges), 0)
    starts = np.searchsorted(edges, wanted[:-1])
    sums = np.add.reduceat(np.nan_to_num(pieces) * days, starts, axis=1)
    return sums, np.add.reduceat(days, starts, axis=1)


def _is_complete(share: Floats, accrues: bool) -> Bools:
    """A period with days missing stands only where that is the series' habit, as at weekends."""
    if accrues:
        return share > 0
    usual = np.pad(share, ((0, 0), (2, 2)), constant_values=-1)
    neighbours = np.stack([usual[:, shift : shift + share.shape[1]] for shift in (0, 1, 3, 4)])
    is_habit = ((neighbours > 0) & (neighbours < share + 0.07)).sum(0) >= 2
    return np.asarray((share == 1) | ((share > 0) & is_habit))


def _without_partial_ends(
    result: Panel, daily: Panel, wanted: Ints, is_list: bool, days_off: Sequence[int], log: Log
) -> Panel:
    own, period = first_days(daily.calendar, daily.n_periods), result.calendar.period
    lacking = int(wanted[-1] - own[-1])
    recent = (
        np.nansum(daily.values[:, -28:]) / min(28, daily.n_periods) / daily.calendar.period.days
    )
    is_partial = (
        np.isnan(result.values[:, -1]).all()
        or daily.accrues
        or (is_list and lacking * recent > _TELLING_SILENCE)
    )
    if is_partial and not np.isin(np.arange(own[-1], wanted[-1]) % 7, days_off).all():
        if result.n_periods == 1:
            raise InputError(
                Message(
                    "period.none_whole",
                    "The data covers no whole {period, select, week {week} other {month}}.",
                    period=period,
                )
            )
        said = Message(
            "period.cut_short",
            "The data ends on {end}, {days, plural, one {# day} other {# days}} short of a whole "
            "{period, select, week {week, so the last week} other {month, so the last month}} was "
            "left out.",
            end=date_of(own[-1] - 1),
            days=lacking,
            period=period,
        )
        log.warn("partial", said)
        log.extend(_pressing_news(result))
        result = replace(latest_until(result, result.n_periods - 2), runs_to=date_of(own[-1] - 1))
    if wanted[0] < own[0] and not is_list:
        sums = np.nansum(daily.values[:, : np.searchsorted(own, wanted[1])], axis=1)
        if (daily.accrues or np.isnan(result.values[:, 0]).all()) and result.n_periods > 1:
            said = Message(
                "period.late_start",
                "The data starts within a {period, select, week {week} other {month}}, which was "
                "left out.",
                period=period,
            )
            log.say("partial", said)
            opening = sums if daily.opening is None else sums + daily.opening
            result = replace(result.since(1), opening=opening)
    return result


def _pressing_news(panel: Panel) -> Iterator[Note]:
    """In a last period that is left out. A surge cannot wait, nor one case of some diseases."""
    is_first = (panel.values[:, -1] > 0) & ~(panel.values[:, -_QUIET_BEFORE - 1 : -1] > 0).any(1)
    usual = np.fmax.reduce(panel.values[:, -_USUAL_FROM - 1 : -1], axis=1)
    is_surge = panel.values[:, -1] >= _FAR_ABOVE * usual + _SOME_MORE
    first = Message("period.first_case", "The period that was left out has a new case.")
    surge = Message("period.surge", "The period that was left out has far more cases than usual.")
    for topic, said, marked in ((FIRST_CASE, first, is_first), (SURGE, surge, is_surge)):
        for row in np.flatnonzero(marked & panel.is_count).tolist():
            place, target = divmod(row, len(panel.targets))
            yield Note(topic, said, panel.locations[place].id, panel.targets[target].name)


def latest_until(panel: Panel, origin: int) -> Panel:
    """Drop later periods, but keep the latest version of the others."""
    latest = None if panel.revisions is None else panel.revisions.versions[-1].item()
    return panel.until(origin, latest, known_ahead=10**6)


def _with_measures_of(source: Panel, result: Panel) -> Panel:
    def moved(name: str, values: Floats, count: int) -> Floats:
        return regridded(values, source.calendar, result.calendar, count, name)

    covariates = {}
    for name in source.covariates:
        values = source.with_future(name)
        last = int(first_days(source.calendar, values.shape[1])[-1]) - 1
        covariates[name] = moved(name, values, _periods_until(result.calendar, last))
    if source.population is not None:
        population = steady(moved("population", source.population, result.n_periods))
        result = replace(result, population=population)
    releases = {
        name: regridded_releases(days, source.calendar, result.calendar, result.n_periods)
        for name, days in source.releases.items()
    }
    return with_covariates(result, covariates, releases)
