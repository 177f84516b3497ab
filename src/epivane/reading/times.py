"""The period of each row."""

import datetime as dt
import re
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from epivane.core.arrays import Bools, Ints
from epivane.core.errors import InputError
from epivane.core.periods import Period, WeekSystem
from epivane.reading.dating import Dating, Span
from epivane.reading.limits import YEARS
from epivane.reading.log import Log
from epivane.reading.options import Options
from epivane.reading.spellings import Stamp, part_number, stamp
from epivane.reading.table import Table, combined, distinct, is_blank
from epivane.reading.time_columns import TimeColumns
from epivane.reading.vocabulary import START, TOTALS, mentions

UNDATED = np.iinfo(np.int32).min
_EPOCH = dt.date(1970, 1, 1).toordinal()
_SUNDAY = 3  # 1970-01-04


@dataclass(frozen=True, eq=False)
class Times:
    """By row: its date in days since 1970, and how many days it covers (1 if it does not say).

    A week is dated by its last day and a month by its first. `surplus` marks a week 53 in a year
    that has none.
    """

    days: Ints
    lengths: Ints
    surplus: Bools
    weeks: WeekSystem | None = None
    assumed_weeks: bool = False

    def filter(self, keep: Bools) -> Self:
        return replace(
            self, days=self.days[keep], lengths=self.lengths[keep], surplus=self.surplus[keep]
        )


def periods_of(lengths: Ints) -> dict[Period | None, Bools]:
    """The rows of each period, and under None those of quarters, years and the like."""
    rows: dict[Period | None, Bools] = {
        Period.DAY: lengths == 1,
        Period.WEEK: (lengths > 1) & (lengths <= 9),
        Period.MONTH: (lengths >= 28) & (lengths <= 31),
    }
    rows[None] = ~np.logical_or.reduce(list(rows.values()))
    return {period: chosen for period, chosen in rows.items() if chosen.any()}


def read_times(table: Table, columns: TimeColumns, options: Options, log: Log) -> Times:
    if columns.whole is None:
        return _from_parts(table, columns.parts, options, log)
    times = read_dates(table, columns.whole, options, log)
    if columns.until is not None:
        ends = read_dates(table, columns.until, options, log).days
        lengths = np.where(times.days == UNDATED, 1, ends - times.days + 1)
        return replace(times, days=np.where(lengths < 28, ends, times.days), lengths=lengths)
    if mentions(columns.whole, START) and (times.days % 7 == _SUNDAY).all():
        return replace(times, weeks=times.weeks or "mmwr")
    return times


def read_dates(table: Table, column: str, options: Options, log: Log) -> Times:
    """One column that holds whole dates or periods."""
    texts, codes = table.labels(column)
    stamps = [stamp(text) for text in texts]
    for at, (text, found) in enumerate(zip(texts, stamps, strict=True)):
        if found is None and not _is_no_period(text, column):
            raise _unreadable(table, column, int(np.argmax(codes == at)), "date, week or month")
    return _dated(table, column, stamps, codes, options, log)


def _is_no_period(text: str, column: str) -> bool:
    """Empty cells, totals and a header repeated further down are not faults in the dates."""
    return is_blank(text) or mentions(text, TOTALS) or text == column


def _unreadable(table: Table, column: str, row: int, wanted: str) -> InputError:
    text = table.text(column, row)
    limit = f" from {YEARS[0]} to {YEARS[-1]}" if re.search(r"\d{3}", text) else ""
    return InputError(
        f"{table.cell(column, row)}: '{text}' is not a {wanted}{limit}. Correct it, or use "
        f'--rename "{text}=..." or --where "{column}!={text}".'
    )


def _dated(
    table: Table, column: str, stamps: list[Stamp | None], codes: Ints, options: Options, log: Log
) -> Times:
    def locate(at: int) -> str:
        row = int(np.argmax(codes == at))
        return f"{table.cell(column, row)}: '{table.text(column, row)}'"

    dating = Dating(column, locate, options, log)
    days, lengths = np.array([_day_and_length(span) for span in dating.spans(stamps)], np.int32).T
    surplus = np.isin(np.arange(len(stamps)), dating.surplus)
    return Times(days[codes], lengths[codes], surplus[codes], dating.weeks, dating.assumed_weeks)


def _day_and_length(span: Span | None) -> tuple[int, int]:
    if span is None:
        return UNDATED, 1
    length = (span[1] - span[0]).days + 1
    return span[length < 28].toordinal() - _EPOCH, length


def _from_parts(table: Table, parts: dict[str, str], options: Options, log: Log) -> Times:
    numbers = {part: part_numbers(table, column, part) for part, column in parts.items()}
    finest = next(part for part in ("week", "day", "month") if part in parts)
    if "year" not in numbers:
        within = numbers.get("week", numbers.get("month"))
        assert within is not None
        numbers["year"] = _given_year(table, parts[finest], options, log) + _has_wrapped(within)
    elif finest == "week":
        numbers["year"] = _week_years(numbers, log)
    wanted = ("year", "month", "day") if finest == "day" else ("year", finest)
    rows, codes = distinct(combined(*(numbers[part] for part in wanted)))
    stamps: list[Stamp | None] = []
    for row in rows:
        values = [int(numbers[part][row]) for part in wanted]
        found = stamp(
            ("{}-W{}" if finest == "week" else "-".join(["{}"] * len(values))).format(*values)
        )
        if found is None and all(values):
            raise _unreadable(table, parts[finest], row, "day of that month")
        stamps.append(found)
    return _dated(table, parts[finest], stamps, codes, options, log)


def part_numbers(table: Table, column: str, part: str) -> Ints:
    """Zero where there is none. A year that is written only atop its block is carried down."""
    texts, codes = table.labels(column)
    numbers = [part_number(text, part) for text in texts]
    for at, (text, number) in enumerate(zip(texts, numbers, strict=True)):
        if number is None and not _is_no_period(text, column):
            raise _unreadable(table, column, int(np.argmax(codes == at)), part)
    if part == "year" and "" in texts and np.mean(codes == texts.index("")) > 0.5:
        codes = codes[
            np.maximum.accumulate(np.where(codes == texts.index(""), 0, range(len(codes))))
        ]
    return np.array([number or 0 for number in numbers], dtype=np.int32)[codes]


def _given_year(table: Table, column: str, options: Options, log: Log) -> int:
    in_name = re.findall(r"(?<!\d)(?:19|20)\d\d(?!\d)", table.sheet or table.name)
    if isinstance(options.year, int):
        return options.year
    if in_name and (options.year == "name" or table.sheet == in_name[0]):
        log.say("periods", f"{table.name}: the year is {in_name[-1]}, from its name.")
        return int(in_name[-1])
    advice = "--year 2024, for example"
    if in_name:
        advice = f"--year {in_name[-1]}, or --year name to take each file's from its name"
    raise InputError(f"{table.name} does not say which year '{column}' is in. Give it: {advice}.")


def _has_wrapped(numbers: Ints) -> Ints:
    """A season such as weeks 40 to 52, then 1 to 20, runs into the next year."""
    order = numbers[np.sort(distinct(numbers)[0])]
    order = order[order > 0]
    falls = np.flatnonzero(np.diff(order) < 0)
    is_season = (
        len(order) > 2 and len(falls) == 1 and order[-1] < order[0] and order[falls[0] + 1] == 1
    )
    return (is_season and numbers < order[0]) * np.ones(len(numbers), dtype=np.int32)


def _week_years(numbers: dict[str, Ints], log: Log) -> Ints:
    """A week at the turn of the year is often filed under the calendar year of one of its days."""
    years, weeks = numbers["year"], numbers["week"]
    if "day" in numbers:
        ahead = weeks - numbers["month"] * 52 / 12
        shifts = (ahead < -35).astype(np.int32) - (ahead > 35)
    else:
        starts = np.flatnonzero(np.diff(years * 100 + weeks, prepend=-1))
        year, week = years[starts], weeks[starts]
        before, after = np.roll(year * 100 + week, 1), np.roll(year * 100 + week, -1)
        late = (week >= 52) & (after == year * 100 + 1) & np.isin(before - year * 100, (-49, -48))
        early = (week == 1) & (before == year * 100 + 52) & (after == year * 100 + 102)
        shifts = np.repeat(early.astype(np.int32) - late, np.diff(starts, append=len(years)))
    shifts *= (years > 0) & (weeks > 0)
    if shifts.any():
        log.say(
            "periods",
            f"{np.count_nonzero(shifts):,} rows at the turn of a year carry the calendar year, not "
            "their week's, and were moved to the year in which that week lies.",
        )
    return np.asarray(years + shifts)
