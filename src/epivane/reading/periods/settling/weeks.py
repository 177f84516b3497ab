"""Numbered weeks: on which day they begin, and to which year the first and the last belong."""

import datetime as dt
import re
from dataclasses import dataclass

from epivane.core.messages.message import Message
from epivane.core.periods import WeekSystem
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.periods.eras import Era, week_start
from epivane.reading.periods.stamps import FIRST_WEEKDAY, Stamp
from epivane.reading.questions import FAR_AHEAD, HINT, PROOF, SIGN, STRONG, Question
from epivane.reading.words.headings import words
from epivane.reading.words.time_headings import says
from epivane.spec.options.data import DataOptions

Week = tuple[int, ...]
_SYSTEMS: tuple[WeekSystem, ...] = ("iso", "mmwr")
_AMERICAN = re.compile("mmwr|fluview|ilitotal|weighted ili|total specimens", re.IGNORECASE)
_TELLING_GAP = 8


@dataclass(frozen=True)
class Weeks:
    """The weeks of one column, as (year, number)."""

    found: set[Week]
    era: Era

    def has_53(self, year: int, weekday: int) -> bool:
        try:
            return week_start(self.era, year, 53, weekday) < week_start(
                self.era, year + 1, 1, weekday
            )
        except ValueError:  # The last year that the era knows.
            return False

    def overruns(self, week: Week, weekday: int) -> bool:
        return week[1] == 53 and not self.has_53(week[0], weekday)

    def misfits(self, weekday: int) -> tuple[int, int]:
        """Weeks 53 that such a year lacks; then those that it has but that the data steps over."""
        stepped_over = sum(
            (year + 1, 1) in self.found
            and (year, 53) not in self.found
            and self.has_53(year, weekday)
            for year, number in self.found
            if number == 52
        )
        return sum(self.overruns(week, weekday) for week in self.found), stepped_over

    def misfiled(self) -> tuple[dict[Week, int], bool]:
        """The true year of weeks that seem filed under a neighbour, and whether that is plain."""
        years = sorted({year for year, _ in self.found})
        moved = {week: year for week in self.found if (year := self._stranded(week, years))}
        if moved:
            return moved, True

        def is_long(year: int) -> bool:
            return any(self.has_53(year, weekday) for weekday in FIRST_WEEKDAY.values())

        odd = [year for year, number in self.found if number == 53 and not is_long(year)]
        follows = all(is_long(year - 1) for year in odd)
        return ({(year, 53): year - 1 for year in odd} if follows else {}), False

    def _stranded(self, week: Week, years: list[int]) -> int | None:
        """A last year that stops in spring has no week 53, nor one that starts then a week 1."""
        year, number = week
        is_late = number >= 52 and year == years[-1] and (year, 1) in self.found
        is_early = number == 1 and year == years[0] and len(years) > 1 and (year, 52) in self.found
        rest = sorted(n for y, n in self.found if y == year and (n < 52 if is_late else n > 1))
        if not (is_late or is_early) or len(rest) != rest[-1] - rest[0] + 1:
            return None
        if is_early:
            return year + 1 if rest[0] > _TELLING_GAP and len(rest) > 3 else None
        is_ahead = week_start(self.era, year, number, 0) > dt.date.today()
        is_telling = number == 53 or is_ahead or len(rest) > 3
        return year - 1 if rest[-1] < 52 - _TELLING_GAP and is_telling and len(years) > 1 else None


def true_years(weeks: Weeks, column: str, log: Log) -> dict[Week, int]:
    moved, is_plain = weeks.misfiled()
    if not moved:
        return {}
    year, number = min(moved)
    question = Question(
        "turn_of_year",
        Message(
            "weeks.misfiled",
            "In {column, quoted}, does week {number} of {year, plain} mean that of {other, plain}?",
            column=column,
            number=number,
            year=year,
            other=moved[year, number],
        ),
        {
            "yes": Message("weeks.moved", "Yes: it is filed under the year of some of its days."),
            "no": Message("weeks.kept", "No: it is as written."),
        },
    )
    if is_plain:
        question.favour(
            "yes", STRONG, Message("weeks.apart", "It lies far from that year's others.")
        )
    return moved if log.decide(question) == "yes" else {}


def week_system(
    weeks: Weeks,
    stamps: list[Stamp],
    by_dates: WeekSystem | None,
    table: Table,
    column: str,
    options: DataOptions,
    log: Log,
) -> tuple[WeekSystem, bool]:
    """Also returns whether anything showed it. `by_dates` is what the dates beside them show."""
    if weekdays := {found.weekday for found in stamps} - {None}:
        return ("mmwr" if weekdays == {FIRST_WEEKDAY["mmwr"]} else "iso"), True
    question = Question(
        "calendar",
        Message("weeks.system", "On which day do the numbered weeks begin?"),
        {
            "iso": Message("weeks.iso", "On Monday, as ISO weeks do."),
            "mmwr": Message("weeks.mmwr", "On Sunday, as MMWR weeks do."),
        },
        usual="iso",
    )
    labelled = Message("weeks.labelled", "Their heading says so.")
    if says(column, "sunday") or "iso" in words(column):
        question.favour("iso" if "iso" in words(column) else "mmwr", PROOF + HINT, labelled)
    elif any(_AMERICAN.search(text) for text in (*table.titles, *table.columns)):
        question.favour("mmwr", FAR_AHEAD, Message("weeks.american", "The file is the US CDC's."))
    if by_dates:
        question.favour(by_dates, STRONG, Message("weeks.dates", "The dates beside them show it."))
    misfits = {system: weeks.misfits(FIRST_WEEKDAY[system]) for system in _SYSTEMS}
    if misfits["iso"] != misfits["mmwr"]:
        why = Message("weeks.long_years", "The years with a week 53 show it.")
        question.favour(min(misfits, key=misfits.__getitem__), STRONG + SIGN, why)
    system: WeekSystem = "mmwr" if log.decide(question, options.calendar) == "mmwr" else "iso"
    is_shown = bool(options.calendar or question.shown or system != "iso")
    advice = Message("weeks.other_system", "To start them on Sunday, add `calendar=mmwr`.")
    said = Message(
        "weeks.read_as",
        "Week numbers are {system, select, iso {ISO weeks (Monday to Sunday)} other {MMWR weeks "
        "(Sunday to Saturday)}}.",
        system=system,
        advice=None if is_shown else advice,
    )
    log.say("periods", said)
    return system, is_shown
