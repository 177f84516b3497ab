"""Periods that are numbered on from a start, as months 1 to 72 are."""

import datetime as dt

from epivane.core.arrays import Ints
from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.core.periods import Calendar, Period
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.periods.cadence import calendar_holding, day_number, period_question
from epivane.reading.periods.eras import date_in
from epivane.reading.periods.settling.years import given_year
from epivane.reading.periods.spellings import stamp
from epivane.reading.periods.stamps import span_of
from epivane.reading.periods.titles import month_of
from epivane.reading.questions import HINT, STRONG, Question
from epivane.spec.options.data import YEARS, DataOptions

_NEW_YEAR = "january"


def counted_calendar(
    table: Table,
    parts: dict[str, str],
    numbers: Ints,
    years: Ints | None,
    options: DataOptions,
    log: Log,
) -> Calendar:
    """The calendar on which each row's number is its index. `numbers` is -1 where there is none."""
    unit, column = next((part, name) for part, name in parts.items() if part != "year")
    if unit == "number":
        asks = Message(
            "period.of_numbers",
            "{table}: what does {column, quoted} count?",
            table=table.name,
            column=column,
        )
        question = period_question(asks, ("week", "month", "day"))
        if month_of(table) and numbers.max() <= 31:
            why = Message("numbering.in_month", "The table is that of one month.")
            question.favour("day", STRONG if numbers.max() >= 28 else HINT, why)
        unit = log.decide(question, options.period if not question.shown else None)
    dated = numbers >= 0
    first = int(numbers[dated].min())
    if years is None or not (years[dated] > 0).all():
        number, day = min(first, 1), _start(table, column, unit, options, log)
    else:
        # The first row of the latest year is its first period, unless that is the only year.
        year = int(years[dated].max())
        is_alone = year == years[dated].min()
        number = min(first, 1) if is_alone else int(numbers[dated & (years == year)].min())
        day = date_in(None, year, 1, 4 if unit == "week" else 1)
    calendar = calendar_holding(day_number(day), Period(unit), options.calendar or "iso")
    last = calendar.dates(int(numbers.max()) - number).astype("datetime64[Y]").astype(int) + 1970
    if last not in YEARS:
        raise InputError(
            Message(
                "numbering.too_far",
                "{table}: counted from its start, {column, quoted} runs past {last, plain}.",
                table=table.name,
                column=column,
                last=YEARS[-1],
            )
        )
    calendar = calendar.shifted(-number)
    said = Message(
        "numbering.read",
        "{column, quoted} counts on from {start}.",
        column=column,
        start=calendar.bounds(first)[0],
    )
    log.say("periods", said)
    return calendar


def _start(table: Table, column: str, unit: str, options: DataOptions, log: Log) -> dt.date:
    def accepts(answer: str) -> str | None:
        found = stamp(answer)
        return answer if found and found.kind in ("day", "month", "week") else None

    if unit == "day" and (month := month_of(table)):
        return date_in(None, month[0] or given_year(table, column, options, log), month[1], 1)
    question = Question(
        "start",
        Message(
            "numbering.start",
            "When is the first period of {column, quoted}?",
            column=column,
        ),
        {_NEW_YEAR: Message("numbering.new_year", "At the start of a year.")},
        accepts=accepts,
    )
    question.mention(Message("numbering.any", "Any can be given, as in `answers=start=2019-07`."))
    found = stamp(log.decide(question))
    if found and (span := span_of(found, "dmy", options.calendar or "iso")):
        return span[0]
    return date_in(None, given_year(table, column, options, log), 1, 4 if unit == "week" else 1)
