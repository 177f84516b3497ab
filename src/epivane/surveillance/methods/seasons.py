"""The same period in earlier years, as an epidemiologist's table of years by weeks has it."""

from collections.abc import Collection
from itertools import count, islice

import numpy as np

from epivane.core.arrays import Bools, Ints
from epivane.core.periods import Calendar, Period

_SUNDAY = 6


def numbered(calendar: Calendar, periods: Ints) -> tuple[Ints, Ints]:
    """Each period's year and its number in it, as in the bulletin. A day has those of its week."""
    if calendar.period is not Period.DAY:
        return calendar.numbers(periods)
    return _weeks(calendar).numbers((periods + _weekday(calendar)) // 7)


def earlier_years(year: int, years: int, skipped: Collection[int]) -> list[int]:
    """The latest years before this one, reaching further back for each that is skipped."""
    return list(islice((each for each in count(year - 1, -1) if each not in skipped), years))


def same_periods(calendar: Calendar, periods: Ints, years: int, skipped: Collection[int]) -> Ints:
    """Indices by (period, year). A day keeps its weekday; week 53 falls back on week 52."""
    if calendar.period is Period.DAY:
        weeks = (periods + _weekday(calendar)) // 7
        earlier = same_periods(_weeks(calendar), weeks, years, skipped)
        return np.asarray(periods[:, None] + 7 * (earlier - weeks[:, None]))
    own, numbers = calendar.numbers(periods)
    wanted = np.array([earlier_years(year, years, skipped) for year in own.tolist()])
    past = np.arange(periods.min() - 53 * (years + len(skipped) + 1), periods.max())
    past_years, past_numbers = calendar.numbers(past)
    known = 100 * past_years + past_numbers
    return np.asarray(past[np.searchsorted(known, 100 * wanted + numbers[:, None], "right") - 1])


def in_years(calendar: Calendar, periods: Ints, years: Collection[int]) -> Bools:
    """Whether each period is dated in one of these calendar years."""
    return np.isin(calendar.dates(periods).astype("datetime64[Y]").astype(int) + 1970, list(years))


def _weekday(days: Calendar) -> int:
    """How far into its week a calendar of days starts."""
    return (days.start.weekday() - _SUNDAY * (days.weeks == "mmwr")) % 7


def _weeks(days: Calendar) -> Calendar:
    return Calendar(Period.WEEK, days.date(-_weekday(days)), days.weeks)
