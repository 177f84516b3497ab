"""The year of each numbered week or month, which is not always the one written beside it."""

import datetime as dt
import re

import numpy as np

from epivane.core.arrays import Ints
from epivane.core.messages.message import Message
from epivane.core.periods import Calendar, Period
from epivane.reading.formats.table import Table, distinct
from epivane.reading.formats.text import with_ascii_digits
from epivane.reading.log import Log
from epivane.reading.periods.eras import week_start
from epivane.reading.periods.spellings import part_number
from epivane.reading.periods.stamps import FIRST_WEEKDAY
from epivane.reading.questions import SIGN, STRONG, Question
from epivane.reading.words.headings import mentions
from epivane.reading.words.lexicon import SEASONS
from epivane.reading.words.time_headings import part_of, says
from epivane.spec.options.data import DataOptions

_YEAR = re.compile(r"(?<!\d)(?:19[5-9]\d|20\d\d|25[4-9]\d)(?!\d)")
_FULL_DATE = re.compile(r"\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d\d?[-/. ]\w+[-/. ,]+\d{4}")
_EDITION = re.compile(r"(?i)\b(revis\w+|rev|vers[iã]\w+|[eé]di[tcç]\w+)\W+(\w+ )?\d{4}")
_SEASON = re.compile(r"(\d{4}|(?<=FY)\d\d|(?<=FY )\d\d) ?[-/–] ?(?:\d\d)?(\d\d)(?!\d)")
_ABOUT_THE_FILE = re.compile(r"(?i)source|fuente|fonte|updat|actualiz|export|print|census|©|since")
_YEARS_OFFERED = 8


def names_one_year(sheet: str) -> bool:
    """`2024` and `Dengue 2024` do, unlike the season `2023-24`."""
    return len(re.findall(r"\d+", sheet)) == 1 and bool(_YEAR.search(with_ascii_digits(sheet)))


def holds_seasons(table: Table, column: str) -> bool:
    """Under `Financial year`, 2021-22 is two years and not a week."""
    is_yearly = part_of(column) == "year"
    return mentions(column, SEASONS) or (is_yearly and table.share(column, is_season) > 0.5)


def years_of(
    table: Table, parts: dict[str, str], numbers: dict[str, Ints], options: DataOptions, log: Log
) -> Ints:
    """`numbers` are those of each part's column, with zero for none."""
    unit = next(part for part in ("week", "number", "month") if part in parts)
    within = numbers[unit]
    if "year" not in parts:
        start = season_start(within)
        return np.asarray(
            given_year(table, parts[unit], options, log, start > 0, 1 in within) + (within < start)
        )
    years = numbers["year"]
    start = season_start(within[years == np.bincount(years)[1:].argmax() + 1]) if years.any() else 0
    column = parts["year"]
    if holds_seasons(table, column) and not table.is_numeric(column):
        return np.asarray(
            years + ((within < _first_of_season(table, unit, start, log)) & (years > 0))
        )
    if says(column, "fiscal"):
        start = _first_of_season(table, unit, start, log)
    if 1 < start < 52 and (named := log.decide(_wrapped(table, column, start))) != "calendar":
        return np.asarray(years + ((within < start) - int(named == "end")) * (years > 0))
    return _week_years(numbers, log) if unit == "week" else years


def weeks_of_seasons(
    table: Table, years: Ints, weeks: Ints, options: DataOptions, log: Log
) -> tuple[Ints, Ints]:
    """The year and the week of the year, for weeks that are counted from the start of a season."""
    start, system = _first_of_season(table, "week", 0, log), options.calendar or "iso"
    calendar = Calendar(Period.WEEK, week_start(None, 2000, 1, FIRST_WEEKDAY[system]), system)
    seasons, codes = np.unique(years, return_inverse=True)
    firsts = [week_start(None, y or 2000, start, FIRST_WEEKDAY[system]) for y in seasons.tolist()]
    indices = np.array([calendar.index(day) for day in firsts])[codes] + weeks - 1
    year, week = calendar.numbers(indices)
    return year * (years > 0), week * (weeks > 0)


def given_year(
    table: Table,
    column: str,
    options: DataOptions,
    log: Log,
    wraps: bool = False,
    has_first: bool = False,
) -> int:
    """For a table with no column of years. If it `wraps` into a second, `FY2024` may be either.

    So may `2023/24`, if it `has_first` week or month and does not.
    """
    sheet_year = _year_in([table.sheet or ""])
    file = table.member or table.name.removesuffix(f" [{table.sheet}]")
    titles = [title for title in table.titles if not _ABOUT_THE_FILE.search(title)]
    found = {"name": sheet_year or _year_in([file]), "title": _year_in(titles)}
    choices = {
        source: Message(
            "year.from",
            "{year, plain}, as the {source, select, name {name} other {title}} says.",
            year=year,
            source=source,
        )
        for source, year in found.items()
        if year
    }
    today = dt.date.today().year
    for year in range(today, today - _YEARS_OFFERED, -1):
        if year not in found.values():
            choices[str(year)] = Message("year.one", "{year, plain}.", year=year)
    question = Question(
        "year",
        Message(
            "year.which",
            "{table} does not say which year {column, quoted} starts in. Which is it?",
            table=table.name,
            column=column,
        ),
        choices,
        accepts=lambda answer: answer if part_number(answer, "year") else None,
    )
    if found["name"]:
        question.favour("name", STRONG if sheet_year else SIGN)
    if found["title"]:
        question.favour("name" if found["name"] == found["title"] else "title", STRONG)
    names_season = any(map(is_season, (table.sheet or "", file, *titles)))
    question.is_wary = not names_season if wraps else names_season and has_first
    if not question.shown:
        any_year = Message(
            "year.any", "Any can be given, as in `year={year}`.", year=found["name"] or today
        )
        question.mention(any_year)
    given = None if options.year == "name" and not found["name"] else options.year
    choice = log.decide(question, None if given is None else str(given))
    if year := found.get(choice) or 0:
        said = Message(
            "year.taken",
            "{table}: the year is {year, plain}, from its {source, select, name {name} other "
            "{title}}.",
            table=table.name,
            year=year,
            source=choice,
        )
        log.say("periods", said)
    return year or part_number(choice, "year") or 0


def season_start(numbers: Ints) -> int:
    """40, for weeks listed as 40 to 52 and then from 1; or 0 if they do not run into a new year."""
    order = numbers[np.sort(distinct(numbers)[0])]
    order = order[order > 0]
    falls = np.flatnonzero(np.diff(order) < 0)
    if len(order) < 3 or len(falls) != 1 or order[-1] > order[0]:
        return 0
    return int(order[0]) if order[falls[0] + 1] <= 2 and order[falls[0]] in (12, 51, 52, 53) else 0


def is_season(text: str) -> bool:
    """`2023/24`, `2023-24` or `2023/2024`."""
    match = _SEASON.search(text)
    return match is not None and (int(match[1]) + 1) % 100 == int(match[2])


def _year_in(texts: list[str]) -> int | None:
    """The only one, or the first of a season. A full date is likelier to be that of the export."""
    text = _EDITION.sub("", _FULL_DATE.sub("", with_ascii_digits(" | ".join(texts))))
    text = _SEASON.sub(lambda match: match[1] if is_season(match[0]) else match[0], text)
    years = set(_YEAR.findall(text))
    return int(years.pop()) if len(years) == 1 else None


def _first_of_season(table: Table, unit: str, shown: int, log: Log) -> int:
    usual = (7, 4, 10) if unit == "month" else (40, 27, 36)
    question = Question(
        "season_start",
        Message(
            "season.start",
            "{table}: in which {unit, select, month {month} other {week}} does a season start?",
            table=table.name,
            unit=unit,
        ),
        {str(n): Message("season.number", "Number {n}.", n=n) for n in (shown, *usual) if n},
        accepts=lambda answer: (
            answer if answer.isdecimal() and part_number(answer, "week") else None
        ),
    )
    question.choices["1"] = Message("season.none", "With the calendar year.")
    if shown:
        question.favour(str(shown), STRONG, Message("season.order", "The rows are in that order."))
    return int(log.decide(question))


def _wrapped(table: Table, column: str, start: int) -> Question:
    return Question(
        "year_is",
        Message(
            "year.wrapped",
            "{table}: each {column, quoted} runs from number {start} and on through 1, as a season "
            "or a financial year does. Which year is written?",
            table=table.name,
            column=column,
            start=start,
        ),
        {
            "start": Message("year.of_start", "The year in which the season starts."),
            "end": Message("year.of_end", "The year in which it ends."),
            "calendar": Message("year.of_calendar", "Each period's own year."),
        },
    )


def _week_years(numbers: dict[str, Ints], log: Log) -> Ints:
    """A week at the turn of the year is often filed under the calendar year of one of its days."""
    years, weeks = numbers["year"], numbers["week"]
    if "month" in numbers:
        ahead = weeks - numbers["month"] * 52 / 12
        shifts = (ahead < -35).astype(np.int32) - (ahead > 35)
    else:
        starts = np.flatnonzero(np.diff(years * 100 + weeks, prepend=-1))
        year, week = years[starts], weeks[starts]
        before, after = np.roll(year * 100 + week, 1), np.roll(year * 100 + week, -1)
        late = (
            (week >= 52) & (after == year * 100 + 1) & np.isin(before - year * 100, (-49, -48, -47))
        )
        early = (week == 1) & (before == year * 100 + 52) & np.isin(after - year * 100, (101, 102))
        # In a shuffled list such neighbours meet by chance.
        is_ordered = len(starts) < 20 or np.mean(np.diff(year * 100 + week) > 0) > 0.7
        moved = (early.astype(np.int32) - late) * is_ordered
        shifts = np.repeat(moved, np.diff(starts, append=len(years)))
    shifts *= (years > 0) & (weeks > 0)
    if shifts.any():
        log.say("periods", turn_of_year(int(np.count_nonzero(shifts))))
    return np.asarray(years + shifts)


def turn_of_year(rows: int) -> Message:
    return Message(
        "weeks.turn_of_year",
        "{rows, plural, one {# row at the turn of a year carries} other {# rows at the turn of a "
        "year carry}} the calendar year, not the week's, and went to the year in which the week "
        "lies.",
        rows=rows,
    )
