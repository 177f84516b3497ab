"""Whether 03/04/2024 has the day or the month first. The other dates of its column settle it."""

import datetime as dt
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from epivane.core.arrays import Ints
from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.reading.log import Log
from epivane.reading.periods.eras import Era
from epivane.reading.periods.stamps import Stamp, has_kind, slashed_date
from epivane.reading.questions import HINT, PROOF, STRONG, Question
from epivane.reading.words.time_headings import part_of

_ORDERS = {"yes": "dmy", "no": "mdy", "year": "ymd"}
_STRAY_SHARE, _FEWEST_MONTHS = 0.02, 6


def order_of(
    slashed: dict[int, Stamp],
    era: Era,
    column: str,
    quote: Callable[[int], Message],
    day_first: bool | None,
    log: Log,
) -> str:
    """`dmy`, `mdy` or `ymd`. `quote` shows the cell of a stamp, for an error."""
    is_short = all(found.numbers[2] <= 31 for found in slashed.values())
    readings = {
        choice: {at: slashed_date(found.numbers, order, era) for at, found in slashed.items()}
        for choice, order in _ORDERS.items()
        if is_short or order != "ymd"
    }
    faults = {c: [at for at, day in days.items() if day is None] for c, days in readings.items()}
    fewest = min(map(len, faults.values()))
    if day_first is None and fewest > _STRAY_SHARE * len(slashed):
        raise InputError(
            Message(
                "dates.both_ways",
                "The dates are written both ways: {day} has the day first, and {month} the month.",
                day=quote(faults["no"][0]),
                month=quote(faults["yes"][0]),
                advice=Message(
                    "dates.choose_way",
                    "Correct one of them, or say which is right with `day_first`.",
                ),
            )
        )
    question = _question(column, readings)
    for choice in (choice for choice in readings if len(faults[choice]) > fewest):
        question.rule_out(choice, Message("dates.all_valid", "Only so are they all valid."))
    _weigh(question, {c: [day for day in readings[c].values() if day] for c in question.ranked})
    for choice in question.ranked if part_of(column) == "month" else ():
        if all(day.day == 1 for day in readings[choice].values() if day):
            question.favour(
                choice, STRONG, Message("dates.months", "The heading speaks of months.")
            )
    order = _ORDERS[log.decide(question, None if day_first is None else ("no", "yes")[day_first])]
    said = Message(
        "dates.order",
        "Dates were read {order, select, dmy {day} mdy {month} other {year}} first.",
        order=order,
    )
    log.say("periods", said)
    return order


def unswapped(
    stamps: Sequence[Stamp | None], order: str, column: str, log: Log
) -> Sequence[Stamp | None]:
    """A spreadsheet set to the other order makes 2 May of 05/02, and leaves 25/02 as text."""
    texts = [s and slashed_date(s.numbers, order) for s in stamps if has_kind(s, "slashed")]
    left = [day for day in texts if day]
    made = [s.numbers for s in stamps if s and has_kind(s, "day", "serial") and s.year > 1800]
    if not left or not made or any(d.day <= 12 for d in left) or any(d > 12 for *_, d in made):
        return stamps
    question = Question(
        f"swapped:{column}",
        Message(
            "dates.were_swapped",
            "Did a spreadsheet swap the day and the month in some dates of {column, quoted}?",
            column=column,
        ),
        {
            "yes": Message("dates.swap_back", "Yes: swap them back."),
            "no": Message("dates.as_written", "No: they are as written."),
        },
    )
    kept, swapped = ([dt.date(y, *pair[::step]) for y, *pair in made] for step in (1, -1))
    why = Message("dates.closer", "So they lie closer to the other dates.")
    question.favour("yes" if _gaps(left + swapped) < _gaps(left + kept) else "no", STRONG, why)
    if log.decide(question) == "no":
        return stamps
    said = Message(
        "dates.swapped",
        "A spreadsheet had swapped the day and the month in {count, plural, one {# date} other "
        "{# dates}} of {column, quoted}; they were swapped back.",
        count=len(made),
        column=column,
    )
    log.warn("periods", said)
    return [
        s._replace(numbers=(s.year, *s.numbers[:0:-1])) if s and has_kind(s, "day", "serial") else s
        for s in stamps
    ]


def months_restored(
    stamps: Sequence[Stamp | None], column: str, log: Log
) -> Sequence[Stamp | None]:
    """A spreadsheet makes 3 January of the month 01/03/2024, and 24 March this year of Mar-24."""
    made = {s.numbers for s in stamps if s and has_kind(s, "day", "serial")}
    if len(made) < _FEWEST_MONTHS or any(s and s.numbers not in made for s in stamps):
        return stamps
    years, months, days = map(set, zip(*made, strict=True))
    turns_year = any({(year, 1, 12), (year + 1, 1, 1)} <= made for year in years)
    are_swapped = months == {1} and max(days) <= 12 and (turns_year or part_of(column) == "month")
    are_short = len(years) == 1 and 6 <= len(months) < len(made) and 10 <= min(days) < max(days)
    if not (are_swapped or (are_short and max(days) - min(days) == len(days) - 1 < 10)):
        return stamps
    asks = Message(
        "dates.were_months",
        "Did a spreadsheet turn the months of {column, quoted} into days?",
        column=column,
    )
    choices = {
        "yes": Message(
            "dates.months_back",
            "Yes: {swapped, select, true {3 January was March} other {24 March was March 2024}}.",
            swapped=are_swapped,
        ),
        "no": Message("dates.as_written", "No: they are as written."),
    }
    question = Question(f"months:{column}", asks, choices)
    question.favour("yes", HINT)
    if log.decide(question) == "no":
        return stamps
    return [
        s and Stamp("month", s.numbers[::2] if are_swapped else (2000 + s.numbers[2], s.numbers[1]))
        for s in stamps
    ]


def regularity(days: Iterable[dt.date]) -> float:
    """The largest share of the steps that is a day, or a week, or a month."""
    steps = _steps(days)
    kinds = (steps == 1, steps == 7, (steps >= 28) & (steps <= 31))
    return max(float(kind.mean()) for kind in kinds) if len(steps) > 1 else 0


def _question(column: str, choices: Iterable[str]) -> Question:
    labels = {
        "yes": Message("dates.day_first", "The day: 03/04/2024 is 3 April."),
        "no": Message("dates.month_first", "The month: 03/04/2024 is 4 March."),
        "year": Message("dates.year_first", "The year: 24/03/04 is 4 March 2024."),
    }
    return Question(
        "day_first",
        Message(
            "dates.what_first",
            "In {column, quoted}, does the day or the month come first?",
            column=column,
        ),
        {choice: labels[choice] for choice in choices},
    )


def _weigh(question: Question, readings: dict[str, list[dt.date]]) -> None:
    question.doubt("year", STRONG)
    if "no" in readings and readings["no"] == readings.get("yes"):
        question.favour("yes", PROOF)
    spans = {choice: _gaps(days) for choice, days in readings.items()}
    for choice, days in readings.items():
        if regularity(days) == 1:
            why = Message("dates.regular", "One way makes a regular calendar.")
            question.favour(choice, PROOF, why)
        elif len(days) > 3 and not (_steps(days) % 7).any():
            question.favour(choice, PROOF, Message("dates.weekday", "One way keeps to a weekday."))
        elif choice == "year" and 10 * spans[choice] < min(
            spans.get(c, 0) or 10**9 for c in ("yes", "no")
        ):
            question.favour(choice, STRONG + HINT)
        if days and max(days) > dt.date.today():
            question.doubt(choice, HINT, Message("dates.future", "One way ends in the future."))


def _steps(days: Iterable[dt.date]) -> Ints:
    return np.diff(np.unique([day.toordinal() for day in days]))


def _gaps(days: list[dt.date]) -> int:
    return int((_steps(days) ** 2).sum())
