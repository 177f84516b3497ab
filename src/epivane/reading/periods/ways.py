"""The ways in which a table's columns could date its rows."""

from dataclasses import dataclass, field

from epivane.core.errors import InputError, SettingError
from epivane.core.messages.message import Message
from epivane.reading.formats.table import Table, combined, count_distinct
from epivane.reading.periods import candidates
from epivane.reading.periods.candidates import Parts
from epivane.reading.periods.settling.agreement import determines
from epivane.reading.periods.spellings import part_number
from epivane.reading.words.headings import Role, mentions, number_role, words
from epivane.reading.words.lexicon import END, START
from epivane.reading.words.time_headings import part_of


@dataclass(frozen=True)
class TimeColumns:
    """Whole periods are in `whole`, up to `until` if a second column ends them; or in `parts`.

    Attributes:
        others: Further dates of a case, which a list falls back on.
        reported: The date of each case's report, where rows are dated by something earlier.
        ignored: Every other column that holds dates or parts of dates.
    """

    whole: str | None = None
    until: str | None = None
    parts: Parts = field(default_factory=dict)
    version: str | None = None
    others: tuple[str, ...] = ()
    reported: str | None = None
    ignored: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return self.whole is not None or bool(self.parts.keys() - {"year"})

    @property
    def used(self) -> list[str]:
        return [*filter(None, (self.whole, self.until)), *self.parts.values()]


def whole_ways(table: Table, dated: list[str]) -> list[TimeColumns]:
    for start in dated[:2]:
        ends = [c for c in dated if c != start and mentions(c, END) and mentions(start, START)]
        if ends and _is_end_of(table, ends[0], start):
            rest = [TimeColumns(column) for column in dated if column not in (start, ends[0])]
            rest.insert(dated.index(start), TimeColumns(start, ends[0]))
            return rest
    return [TimeColumns(column) for column in dated]


def ways_in_parts(table: Table, named: dict[str, list[str]], has_dates: bool) -> list[TimeColumns]:
    """Each way in which a year, a month, a week and a day date the rows."""
    taken = {column for columns in named.values() for column in columns}
    free = [] if has_dates else [column for column in table.columns if column not in taken]
    years = named.get("year") or candidates.unnamed_years(table, free)
    year = {"year": years[0]} if years else {}
    if "month" in named and "day" in named:
        parts = {**year, "month": named["month"][0], "day": named["day"][0]}
        weeks = named.get("week", [])[:1]
        if weeks and not determines(table, [*parts.values()], weeks):
            parts["week"] = weeks[0]
        return [TimeColumns(parts=parts)]
    weeks = [c for c in named.get("week", []) if not _is_within_months(table, c, named)]
    if weeks or "month" in named:
        finest = "week" if weeks else "month"
        return [
            TimeColumns(parts={**_year_beside(column, years), finest: column})
            for column in weeks or named["month"]
        ]
    free = [column for column in free if column not in years]
    numbers = candidates.unnamed_numbers(table, free) if year else []
    numbers = numbers or [
        c for c in free if part_of(c) == "date" and candidates.counts_on(table, c)
    ]
    if numbers or has_dates:
        return [TimeColumns(parts={**year, "number": column}) for column in numbers]
    days = [column for column in named.get("day", []) if candidates.counts_on(table, column)]
    return [TimeColumns(parts={**year, "day": column}) for column in days]


def _year_beside(column: str, years: list[str]) -> Parts:
    """`MMWR_WEEK` goes with `MMWR_YEAR`, and not with `ISO_YEAR`."""
    alike = sorted(years, key=lambda year: -len(set(words(year)) & set(words(column))))
    return {"year": alike[0]} if alike else {}


def _is_within_months(table: Table, week: str, named: dict[str, list[str]]) -> bool:
    """Weeks 1 to 5 of several months are not weeks of the year."""
    months = len(table.labels(named["month"][0]).texts) if "month" in named else 0
    return months > 2 and all((part_number(t, "week") or 0) <= 5 for t in table.labels(week).texts)


def _is_end_of(table: Table, end: str, start: str) -> bool:
    """Periods have few ends for each start, unlike outbreaks or stays in hospital."""
    starts, ends = table.labels(start), table.labels(end)
    pairs = count_distinct(combined(starts.codes, ends.codes))
    return "" not in ends.texts and pairs <= 1.25 * len(starts.texts) + 2


def named_way(table: Table, columns: list[str]) -> TimeColumns:
    """Parts with no known heading are taken in the order year, month or week, and day."""
    if not columns:
        return TimeColumns()
    if all(candidates.holds_periods(table, column) for column in columns) and len(columns) < 3:
        return TimeColumns(columns[0], until=columns[1] if columns[1:] else None)
    parts = {part: found[0] for part, found in candidates.part_columns(table, columns).items()}
    rest = [column for column in columns if column not in parts.values()]
    if "year" not in parts and len(columns) > 1 and rest:
        parts["year"] = (candidates.unnamed_years(table, rest) or rest)[0]
        rest.remove(parts["year"])
    if len(columns) == 1 and rest and not candidates.counts_on(table, rest[0]):
        return TimeColumns(rest[0])
    free = ["number"] if len(columns) < 3 else [p for p in ("month", "day") if p not in parts]
    if len(rest) > len(free) or (rest and len(parts) == len(columns)) or len(columns) > 4:
        raise SettingError(
            Message(
                "dates.too_many",
                "{table}: `date_column` takes a column of periods, a start and an end, or a year "
                "and then a week, a month, or a month and a day.",
                table=table.name,
            )
        )
    return TimeColumns(parts=parts | dict(zip(free, rest, strict=False)))


def no_periods(table: Table, when: TimeColumns) -> InputError:
    advice = Message("periods.name_it", "If a column holds those, name it with `date_column`.")
    if "year" in when.parts:
        return InputError(
            Message(
                "periods.yearly",
                "{name} has years but no dates, weeks or months. epivane forecasts daily, weekly "
                "and monthly data.",
                name=table.name,
                advice=advice,
            )
        )
    for column in table.columns:
        if number_role(column) is Role.TIME and (sample := table.sample(column)):
            return InputError(
                Message(
                    "periods.unknown_spelling",
                    "{name}: {column, quoted} holds {text, quoted}, which is no date, week or "
                    "month. Write periods as 2024-03-31, 2024-W13 or 2024-03, or name another "
                    "column with `date_column`.",
                    name=table.name,
                    column=column,
                    text=sample[0],
                )
            )
    return InputError(
        Message(
            "periods.none",
            "{name} has no column of dates, weeks or months among {columns, quoted}.",
            name=table.name,
            columns=table.columns,
            advice=advice,
        )
    )
