"""Regular daily, weekly and monthly calendars."""

import datetime as dt
import re
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Literal, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from epivane.core.arrays import Dates, Floats, Ints
from epivane.core.errors import SettingError
from epivane.core.messages.message import Message

WeekSystem = Literal["iso", "mmwr"]

DAYS_PER_YEAR = 365.2425
_MONDAY, _SUNDAY = 0, 6
_SPAN = re.compile(r"(\d{1,6})\s*([dwmy]?)", re.IGNORECASE)
_SPAN_DAYS = {"d": 1, "w": 7, "m": DAYS_PER_YEAR / 12, "y": DAYS_PER_YEAR}


class Period(StrEnum):
    """The length of one step of a series."""

    DAY = "day"
    WEEK = "week"
    MONTH = "month"

    @property
    def days(self) -> float:
        return _SPAN_DAYS[self.value[0]]

    @property
    def per_year(self) -> float:
        return DAYS_PER_YEAR / self.days

    @property
    def cycle(self) -> float:
        """Periods in the dominant season: a week of days, or a year of weeks or months."""
        return 7 if self is Period.DAY else self.per_year

    @property
    def stride(self) -> int:
        """The periods from one to the next that is comparable with it: for days, a week."""
        return 7 if self is Period.DAY else 1

    @property
    def default_horizon(self) -> int:
        return {Period.DAY: 14, Period.WEEK: 4, Period.MONTH: 3}[self]

    def span(self, text: str | int) -> int:
        """The number of periods in `90d`, `20w`, `6m` or `2y`; a bare number counts periods."""
        match = _SPAN.fullmatch(str(text).strip())
        if match is None:
            raise SettingError(
                Message(
                    "span.invalid",
                    "{text, quoted} is not a length of time. Write 90d, 20w, 6m or 2y.",
                    text=text,
                )
            )
        count, unit = int(match[1]), match[2].lower()
        return round(count * _SPAN_DAYS[unit] / self.days) if unit else count


@dataclass(frozen=True)
class Calendar:
    """Maps period indices, which may lie before 0 or in the future, to dates and back.

    Weeks keep the weekday of `start`; a month is dated by its first day.
    """

    period: Period
    start: dt.date
    weeks: WeekSystem = "iso"

    def dates(self, indices: ArrayLike) -> Dates:
        steps = np.asarray(indices, dtype=np.int64)
        if self.period is Period.MONTH:
            months = np.datetime64(self.start, "M") + steps * np.timedelta64(1, "M")
            return np.asarray(months).astype("datetime64[D]")
        length = np.timedelta64(int(self.period.days), "D")
        return np.asarray(np.datetime64(self.start, "D") + steps * length)

    def date(self, index: int) -> dt.date:
        return cast(dt.date, self.dates(index).item())

    def starts(self, indices: ArrayLike) -> Dates:
        """The day on which each period begins.

        Weeks dated by a Monday, or by a Sunday under MMWR, begin on their date; others end on it.
        """
        dates = self.dates(indices)
        openings = (_MONDAY, _SUNDAY) if self.weeks == "mmwr" else (_MONDAY,)
        is_end = self.period is Period.WEEK and self.start.weekday() not in openings
        return dates - np.timedelta64(6, "D") if is_end else dates

    def ends(self, indices: ArrayLike) -> Dates:
        """The last day of each period."""
        return self.starts(np.asarray(indices) + 1) - np.timedelta64(1, "D")

    def bounds(self, index: int) -> tuple[dt.date, dt.date]:
        """The first and the last day of a period."""
        first, following = self.starts([index, index + 1]).tolist()
        return first, following - dt.timedelta(1)

    def numbers(self, indices: ArrayLike) -> tuple[Ints, Ints]:
        """Each period's year, and its number in it: of the day, the ISO or MMWR week, or the month.

        A week on other weekdays takes the number of the one that it overlaps most.
        """
        days = self.starts(indices)
        if self.period is Period.WEEK:
            # A week belongs to the year of its middle day: Thursday, or Wednesday under MMWR.
            middle = "Thu" if self.weeks == "iso" else "Wed"
            days = np.busday_offset(days, 0, roll="forward", weekmask=middle)
        years = days.astype("datetime64[Y]")
        within = (days.astype("datetime64[M]") if self.period is Period.MONTH else days) - years
        step = 7 if self.period is Period.WEEK else 1
        return years.astype(np.int64) + 1970, within.astype(np.int64) // step + 1

    def indices(self, dates: ArrayLike) -> Ints:
        """For each date, the last period that is dated on or before it."""
        unit: Literal["M", "D"] = "M" if self.period is Period.MONTH else "D"
        days = np.asarray(dates, dtype="datetime64[D]")
        elapsed = days.astype(f"datetime64[{unit}]") - np.datetime64(self.start, unit)
        return np.asarray(elapsed.astype(np.int64) // (7 if self.period is Period.WEEK else 1))

    def index(self, date: dt.date) -> int:
        return int(self.indices(np.datetime64(date)))

    def holding(self, days: ArrayLike) -> Ints:
        """For each day, the period that it lies in, whichever of its days dates a week."""
        return self.indices(np.asarray(days, "datetime64[D]") + (self.dates(0) - self.starts(0)))

    def shifted(self, periods: int) -> Self:
        return replace(self, start=self.date(periods))

    def year_phase(self, indices: ArrayLike) -> Floats:
        """How far through its year each period is dated, from 0 up to 1."""
        dates = self.dates(indices)
        return np.asarray((dates - dates.astype("datetime64[Y]")).astype(float) / 366)
