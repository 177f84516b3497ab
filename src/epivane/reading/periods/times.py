"""The period of each row."""

import re
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any, Self, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from epivane.core.arrays import Bools, Ints
from epivane.core.periods import Period, WeekSystem
from epivane.reading.formats.table import COLUMN, Table, combined, distinct, is_blank
from epivane.reading.formats.unreadable import Wanted, tolerate_unreadable
from epivane.reading.log import Log
from epivane.reading.periods.cadence import day_number
from epivane.reading.periods.candidates import counts_on, whole_numbers
from epivane.reading.periods.eras import Span, date_in, eras_of
from epivane.reading.periods.settling.dating import Dating
from epivane.reading.periods.settling.numbering import counted_calendar
from epivane.reading.periods.settling.years import weeks_of_seasons, years_of
from epivane.reading.periods.settling.zones import in_local_days
from epivane.reading.periods.spellings import CLOCK, NO_DATE, part_number, stamp
from epivane.reading.periods.stamps import Kind, Stamp
from epivane.reading.periods.titles import month_of
from epivane.reading.periods.ways import TimeColumns, no_periods
from epivane.reading.words.headings import mentions
from epivane.reading.words.labels import is_statistic
from epivane.reading.words.lexicon import SEASONS, START, TOTALS
from epivane.reading.words.time_words import in_one_language
from epivane.spec.options.data import DataOptions

UNDATED = np.iinfo(np.int32).min
TOLERATED, TOLERATED_IN_LISTS = 1 / 1000, 1 / 20
"""The share of periods that may be unreadable."""

_SUNDAY = 3  # 1970-01-04
_KINDS: dict[str, tuple[Kind, tuple[str, ...]]] = {
    "week": ("week", ("year", "week")),
    "day": ("day", ("year", "month", "day")),
    "month": ("month", ("year", "month")),
    "number": ("numbered", ("year", "number")),
}
_LAST = {"week": 53, "number": 53, "month": 12}


@dataclass(frozen=True, eq=False)
class Times:
    """By row: its date in days since 1970, and how many days it covers (1 if it does not say).

    A week is dated by its last day and a month by its first. `surplus` marks a week 53 in a year
    that has none. `split` marks the rows of a week that is filed in two parts, one under each of
    its years: those add up. `reported` is the day of each case's report, if a list has one.
    """

    days: Ints
    lengths: Ints
    surplus: Bools
    split: Bools
    weeks: WeekSystem | None = None
    assumed_weeks: bool = False
    reported: Ints | None = None

    def filter(self, keep: Bools) -> Self:
        return replace(
            self,
            days=self.days[keep],
            lengths=self.lengths[keep],
            surplus=self.surplus[keep],
            split=self.split[keep],
            reported=None if self.reported is None else self.reported[keep],
        )


def read_times(
    table: Table, columns: TimeColumns, options: DataOptions, log: Log, tolerated: float = TOLERATED
) -> Times:
    if columns.whole is None:
        return _from_parts(table, columns.parts, options, log, tolerated)
    times = read_dates(table, columns.whole, options, log, tolerated)
    if columns.until is not None:
        ends = read_dates(table, columns.until, options, log, tolerated).days
        is_dated = (times.days != UNDATED) & (ends != UNDATED)
        lengths = np.where(is_dated, ends.astype(np.int64) - times.days + 1, 1)
        days = np.where(is_dated & (lengths < 28), ends, times.days)
        return replace(times, days=days, lengths=lengths)
    if mentions(columns.whole, START) and (times.days % 7 == _SUNDAY).all():
        return replace(times, weeks=times.weeks or "mmwr")
    return times


def read_dates(
    table: Table, column: str, options: DataOptions, log: Log, tolerated: float = TOLERATED
) -> Times:
    """One column that holds whole dates or periods."""
    written, codes = _without_varied_times(table, column).labels(column)
    texts, language = in_one_language(_with_whole_decimals(written))
    dating = Dating(table, column, codes, options, log)
    stamps = [None if NO_DATE.fullmatch(text) else stamp(text) for text in texts]
    spans = in_local_days(texts, dating.spans(stamps, language), column, log)
    failed = [
        not span and _is_meant(text, column) for text, span in zip(written, spans, strict=True)
    ]
    if any(failed):
        # In a list, words such as `asymptomatic` say that a case has no such date.
        are_words = not any(re.search(r"\d", text) for text in compress(written, failed))
        tolerated = 1 if are_words and tolerated > TOLERATED else tolerated
        tolerate_unreadable(table, column, np.array(failed)[codes], "period", tolerated, log)
    return _times(dating, spans)


def part_numbers(table: Table, column: str, part: str, log: Log, tolerated: float = 0) -> Ints:
    """Zero where there is none. Years are as written, in whatever era."""
    written, codes = table.labels(column)
    texts = in_one_language(written)[0] if part == "month" else written
    wanted = cast(Wanted, "week" if part == "number" else part)
    numbers = [
        part_number(text, wanted) or (part == "year" and _short_year(text)) for text in texts
    ]
    failed = [not n and _is_meant(text, column) for text, n in zip(written, numbers, strict=True)]
    if any(failed):
        tolerate_unreadable(table, column, np.array(failed)[codes], wanted, tolerated, log)
    return np.array([number or 0 for number in numbers], dtype=np.int32)[codes]


def _with_whole_decimals(texts: list[str]) -> list[str]:
    """Beside 2024.09, 2024.1 is week 10 without its zero; beside 2024.10, it is week 1."""
    decimals = {t: t[5:] for t in texts if t[4:5] == "." and re.fullmatch(r"\d{4}\.\d\d?", t)}
    is_padded = any(digits.startswith("0") for digits in decimals.values())
    is_text = any(digits[1:] == "0" for digits in decimals.values())
    is_late = {"1", "6", "7", "8", "9"}.isdisjoint(decimals.values())
    if not decimals or not (is_padded or is_text or is_late):
        return texts
    width = "0>2" if is_text else "0<2"
    return [f"{t[:5]}{decimals[t]:{width}}" if t in decimals else t for t in texts]


def _short_year(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) in (2, 3) and eras_of(int(text)) else 0


def _without_varied_times(table: Table, column: str) -> Table:
    """With its time of day, each of a million cases would have to be read on its own."""
    cells = table.frame[column]
    times = {text.partition(":")[2] for text in table.sample(column)}
    if cells.dtype != pl.String or len(times) < 10:
        return table
    return table.with_frame(cells.str.replace(CLOCK, "").to_frame())


def _is_meant(text: str, column: str) -> bool:
    """Empty cells, totals, means and a header repeated further down are no faults in the dates."""
    is_summary = mentions(text, TOTALS) or is_statistic(text)
    return not (is_blank(text) or NO_DATE.fullmatch(text) or is_summary or text == column)


def _times(dating: Dating, spans: list[Span | None]) -> Times:
    days, lengths = np.array([_day_and_length(span) for span in spans], np.int32).T
    surplus = np.isin(np.arange(len(spans)), dating.surplus)
    split = np.isin(days, days[dating.moved])
    codes, lengths = dating.codes, lengths.astype(np.int16)
    return Times(
        days[codes],
        _by_row(lengths, codes),
        _by_row(surplus, codes),
        _by_row(split, codes),
        dating.weeks,
        dating.assumed_weeks,
    )


def _by_row(values: NDArray[Any], codes: Ints) -> NDArray[Any]:
    """What is the same in every row takes no memory."""
    return np.broadcast_to(values[0], len(codes)) if (values == values[0]).all() else values[codes]


def _day_and_length(span: Span | None) -> tuple[int, int]:
    if span is None:
        return UNDATED, 1
    length = (span[1] - span[0]).days + 1
    return day_number(span[length < 28]), min(length, 9999)


def _from_parts(
    table: Table, parts: dict[str, str], options: DataOptions, log: Log, tolerated: float
) -> Times:
    finest = next((part for part in _KINDS if part in parts), None)
    if finest is None:
        raise no_periods(table, TimeColumns(parts=parts))
    if _may_be_days(table, parts):
        finest, parts = "number", {"number": parts["week"]}
    if _are_counted_on(table, parts, finest):
        return _from_numbering(table, parts, finest, options, log)
    numbers = {
        part: part_numbers(table, name, part, log, tolerated) for part, name in parts.items()
    }
    written = numbers.get("year")
    if written is not None and mentions(parts.get("week", ""), SEASONS):
        numbers["year"], numbers["week"] = weeks_of_seasons(
            table, written, numbers["week"], options, log
        )
    else:
        numbers["year"] = years_of(table, parts, numbers, options, log)
    kind, wanted = _KINDS[finest]
    rows, codes = distinct(combined(*(numbers[part] for part in wanted)))
    values = np.stack([numbers[part][rows] for part in wanted], 1).tolist()
    stamps = [Stamp(kind, tuple(each)) if all(each) else None for each in values]
    language = in_one_language(table.labels(parts["month"]).texts)[1] if "month" in parts else None
    dating = Dating(table, parts[finest], codes, options, log)
    spans = dating.spans(stamps, language)
    failed = np.array([bool(found and not span) for found, span in zip(stamps, spans, strict=True)])
    if failed.any():
        fault = cast(Wanted, finest if finest in ("day", "month") else "week")
        tolerate_unreadable(table, parts[finest], failed[codes], fault, tolerated, log)
    if finest == "week" and written is not None:
        moved = numbers["year"] != written
        if np.isin(numbers["week"][moved], (1, 52, 53)).all():  # Seasons move other weeks too.
            dating.moved += np.unique(codes[moved]).tolist()
    return _times(dating, spans)


def _may_be_days(table: Table, parts: dict[str, str]) -> bool:
    """Columns headed 1 to 31 are taken for weeks until the table's month shows otherwise."""
    if parts.keys() != {"week"} or COLUMN not in table.frame.columns:
        return False
    is_bare = counts_on(table, parts["week"]) and whole_numbers(table, parts["week"])[-1] <= 31
    return is_bare and month_of(table) is not None


def _are_counted_on(table: Table, parts: dict[str, str], finest: str) -> bool:
    column = parts[finest]
    if len(parts) > 1 + ("year" in parts) or not counts_on(table, column):
        return False
    is_bare = finest == "day" or (finest == "number" and "year" not in parts)
    return is_bare or whole_numbers(table, column)[-3] > _LAST[finest]


def _from_numbering(
    table: Table, parts: dict[str, str], finest: str, options: DataOptions, log: Log
) -> Times:
    texts, codes = table.labels(parts[finest])
    numbers = np.array([int(t) if t.isdecimal() and len(t) < 9 else -1 for t in texts])[codes]
    years = part_numbers(table, parts["year"], "year", log) if "year" in parts else None
    calendar = counted_calendar(table, parts, numbers, years, options, log)
    days = np.where(numbers < 0, UNDATED, calendar.dates(numbers).astype(np.int32))
    lengths = np.full(len(days), round(calendar.period.days), dtype=np.int16)
    none = np.zeros(len(days), dtype=bool)
    return Times(
        days, lengths, none, none, calendar.weeks if calendar.period is Period.WEEK else None
    )


def calendar_years(table: Table, column: str, log: Log) -> Ints:
    """A column of years on its own, as Gregorian ones. Zero where there is none."""
    years, codes = np.unique(part_numbers(table, column, "year", log), return_inverse=True)
    return np.array([year and date_in(None, year, 1, 1).year for year in years.tolist()])[codes]
