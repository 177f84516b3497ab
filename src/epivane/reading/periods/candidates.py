"""The columns of a table that could say when: whole periods, or parts such as a year and a week."""

import datetime as dt
from weakref import WeakKeyDictionary

import numpy as np

from epivane.reading.formats.table import Table, combined, count_distinct, distinct
from epivane.reading.periods.eras import eras_of
from epivane.reading.periods.settling.years import holds_seasons
from epivane.reading.periods.spellings import part_number, stamp
from epivane.reading.periods.stamps import Stamp, span_of
from epivane.reading.words.headings import Role, count_kind, mentions, number_role, text_role
from epivane.reading.words.lexicon import SEASONS
from epivane.reading.words.time_headings import event_of, part_of

Parts = dict[str, str]
"""A column for each of year, month, week and day. `number` is a week or a month, unsaid which."""

_MOSTLY = 0.5
_DAYS_FOR_A_MONTH = {"1", "15", "28", "29", "30", "31"}
_LAST_SERIAL = 99_999
_RECENT = dt.date(1990, 1, 1)
_dated = WeakKeyDictionary[Table, list[str]]()


def dated_columns(table: Table) -> list[str]:
    if table not in _dated:
        _dated[table] = _dated_columns(table)
    return _dated[table]


def _dated_columns(table: Table) -> list[str]:
    """Numbers such as 202403 or 45292 count under a heading of time, or where nothing else does."""
    columns = [c for c in table.columns if text_role(c) is not Role.STRATUM and table.sample(c)]
    named = [c for c in columns if not table.is_numeric(c) or _may_be_coded(table, c)]
    dated = [c for c in named if holds_periods(table, c)]
    if any(map(table.is_numeric, dated)):  # A file that codes one date so codes the others.
        return [c for c in columns if c in dated or _look_coded(table, c)]
    if dated or any(map(part_of, columns)):
        return dated
    return [c for c in columns if _look_coded(table, c) and _run_like_periods(table, c)]


def holds_periods(table: Table, column: str) -> bool:
    is_period = table.share(column, lambda text: (s := stamp(text)) and s.kind != "year") > _MOSTLY
    return is_period and not holds_seasons(table, column)


def days_in(table: Table, column: str) -> list[int]:
    """The ordinals of a sample of a column's periods, roughly: day and month may be swapped."""
    stamps = filter(None, map(stamp, set(table.sample(column))))
    spans = (span_of(s, "dmy", "iso") or span_of(_as_week(s), "mdy", "iso") for s in stamps)
    return sorted({span[0].toordinal() for span in spans if span})


def _as_week(found: Stamp) -> Stamp:
    return found._replace(kind="week") if found.kind == "numbered" else found


def part_columns(table: Table, columns: list[str]) -> dict[str, list[str]]:
    """For each part, the columns that its name and its values, or its spelled-out values, show."""
    found: dict[str, list[str]] = {}
    for column in sorted(columns, key=lambda name: (mentions(name, SEASONS), len(name.split()))):
        part = part_of(column)
        if part in (None, "date") and not table.is_numeric(column):
            part = next((p for p in ("month", "week") if _spells_out(table, column, p)), None)
        elif (
            part is None
            or part == "date"
            or count_kind(column)
            or not _holds_part(table, column, part)
        ):
            continue
        if part:
            found.setdefault(part, []).append(column)
    if "day" in found and "month" in found and _has_a_row_a_month(table, found):
        del found["day"]
    # Beside `Week`, `Weeks Bay` is a place.
    return {part: [c for c in x if event_of(c) != "other"] or x for part, x in found.items()}


def _has_a_row_a_month(table: Table, found: dict[str, list[str]]) -> bool:
    """Then a `Day` that wanders holds a county's counts."""
    months = [table.labels(found[part][0]).codes for part in ("year", "month") if part in found]
    is_monthly = count_distinct(combined(*months)) >= 0.9 * len(table) > 5
    return is_monthly and not set(table.sample(found["day"][0])) <= _DAYS_FOR_A_MONTH


def unnamed_years(table: Table, columns: list[str]) -> list[str]:
    """A few years in a row, up to our time, are unlikely to be anything else."""
    return [c for c in columns if not count_kind(c) and _are_years(table, c, shortest=4)]


def unnamed_numbers(table: Table, columns: list[str]) -> list[str]:
    """Columns that tick through weeks or months."""
    numeric = [c for c in columns if table.is_numeric(c) and number_role(c) is Role.UNKNOWN]
    fitting = [c for c in numeric if table.share(c, lambda text: part_number(text, "week")) > 0.98]
    return [column for column in fitting if ticks_over(table, column)]


def ticks_over(table: Table, column: str) -> bool:
    """Whether each new number is mostly one or seven on from the last, as counts are not."""
    texts, codes = table.labels(column)
    numbers = np.array([int(text[:9]) if text.isdecimal() else 0 for text in texts])
    steps = np.diff(numbers[codes[np.sort(distinct(codes)[0])]])
    return len(steps) > 4 and any((steps == step).mean() > 0.7 for step in (1, -1, 7))


def counts_on(table: Table, column: str) -> bool:
    """Whether a column numbers periods from a start, as 1 to 72 does."""
    run = whole_numbers(table, column) if table.is_numeric(column) else []
    return len(run) > 3 and run[0] < 1000 and run[-1] - run[0] < 1.2 * len(run)


def whole_numbers(table: Table, column: str) -> list[int]:
    """The distinct ones, in order; none if a tenth of the texts are something else."""
    texts = [text for text in table.labels(column).texts if text]
    numbers = sorted({int(text) for text in texts if text.isdecimal() and len(text) < 9})
    return numbers if len(numbers) >= 0.9 * len(texts) - 1 else []


def _may_be_coded(table: Table, column: str) -> bool:
    part = part_of(column)
    if part == "date" or (part and not count_kind(column)):
        return True
    if event_of(column) == "onset" or (
        event_of(column) in ("report", "bookkeeping") and not count_kind(column)
    ):
        # Large counts under `Reported` look like serial dates too, but lie further apart.
        run = whole_numbers(table, column)
        is_dense = len(run) < 2 or bool(np.median(np.diff(run)) <= 7) or run[0] > _LAST_SERIAL
        return is_dense and _are_recent(days_in(table, column))
    return text_role(column) is Role.VERSION or table.sample(column)[0].count(".") == 2


def _look_coded(table: Table, column: str) -> bool:
    if len(table.sample(column)[0]) < 5 or number_role(column) not in (Role.UNKNOWN, Role.TIME):
        return False
    return table.share(column, stamp) > 0.98 and _are_recent(days_in(table, column))


def _run_like_periods(table: Table, column: str) -> bool:
    """Counts and codes may look like dates, but not like a run of them."""
    steps = np.diff(whole_numbers(table, column) or [0])
    is_regular = len(steps) > 3 and np.isin(steps, (1, 7, 28, 29, 30, 31, 100)).mean() > 0.7
    return bool(is_regular) and not len(steps) + 1 == len(table) > 1000


def _are_recent(days: list[int]) -> bool:
    latest = dt.date.today().toordinal() + 366
    return bool(days) and _RECENT.toordinal() <= days[len(days) // 2] <= latest


def _holds_part(table: Table, column: str, part: str) -> bool:
    if table.share(column, lambda text: part_number(text, part)) > _MOSTLY:
        return True
    if part == "year":
        return _are_years(table, column, shortest=2)
    return counts_on(table, column)


def _spells_out(table: Table, column: str, part: str) -> bool:
    """S1 and W2 are as likely to be sites and wards, and a month's name may be a place's."""
    if part == "week":
        return (
            table.share(column, lambda t: (len(t) > 4 or not t.isascii()) and part_number(t, part))
            > _MOSTLY
        )
    is_named = (
        table.share(column, lambda t: any(map(str.isalpha, t)) and part_number(t, part)) > 0.8
    )
    return is_named and text_role(column) is not Role.PLACE


def _are_years(table: Table, column: str, shortest: int) -> bool:
    sample = set(table.sample(column))
    if not sample or not all(text.isdecimal() and shortest <= len(text) <= 4 for text in sample):
        return False
    years = sorted(map(int, sample))
    is_run = years[-1] - years[0] < min(len(years) + 2, 40 if shortest > 2 else 20)
    return is_run and all(map(eras_of, years)) and not 1800 <= years[0] < 1950
