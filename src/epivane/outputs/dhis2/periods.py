"""DHIS2's codes for periods, in the calendar of the server that the data came from."""

import datetime as dt

from epivane.core.errors import SettingError
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.periods import Calendar, Period
from epivane.reading.periods.eras import Era, date_in

# By the first day of the week, from Monday. DHIS2 has no week that begins on a Tuesday.
_WEEKS = ("W", None, "WedW", "ThuW", "FriW", "SatW", "SunW")
_CONVERTED = ("era.converted", "era.months_converted")
# The least by which each calendar's years are ahead of the Gregorian. DHIS2 has no others.
_LEADS: dict[Era, int] = {"buddhist": 543, "nepali": 56, "ethiopian": -8, "persian": -622}


def era_of(panel: Panel) -> Era:
    """The calendar from which the reader converted the periods."""
    for note in panel.notes:
        if note.said.code in _CONVERTED:
            era: Era = note.said.parameters["era"].parameters["era"]
            return era if era in _LEADS else "gregorian"
    return "gregorian"


def period_code(calendar: Calendar, index: int, era: Era = "gregorian") -> str:
    """Such as 20240315, 202403, 2024W5 or 2024SunW5."""
    first, last = calendar.bounds(index)
    if calendar.period is Period.DAY:
        return "{}{:02}{:02}".format(*_own_date(first, era))
    if calendar.period is Period.MONTH:
        # The reverse of the reader's `month_in`.
        return "{}{:02}".format(*_own_date(first if era == "persian" else last, era))
    if (kind := _WEEKS[first.weekday()]) is None:
        raise SettingError(
            Message("dhis2.weeks", "These weeks begin on a Tuesday, and DHIS2 has no such weeks.")
        )
    middle = first + dt.timedelta(3)
    year = _own_date(middle, era)[0]
    return f"{year}{kind}{(middle - date_in(era, year, 1, 1)).days // 7 + 1}"


def _own_date(day: dt.date, era: Era) -> tuple[int, int, int]:
    earlier = day.year + _LEADS.get(era, 0)
    months = range(1, 14 if era == "ethiopian" else 13)
    starts = [(date_in(era, y, m, 1), y, m) for y in (earlier, earlier + 1) for m in months]
    start, year, month = max(each for each in starts if each[0] <= day)
    return year, month, (day - start).days + 1
