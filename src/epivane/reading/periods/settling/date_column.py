"""Which way of dating the rows is meant, by the headings and by the values."""

from functools import partial

import numpy as np

from epivane.core.messages.message import Message
from epivane.reading.columns.roles import columns_named
from epivane.reading.formats.table import Table
from epivane.reading.periods.candidates import Parts, days_in
from epivane.reading.periods.settling.agreement import determines, holds_days, lie_outside
from epivane.reading.periods.spellings import stamp
from epivane.reading.periods.stamps import has_kind
from epivane.reading.periods.ways import TimeColumns
from epivane.reading.questions import HINT, PROOF, SIGN, STRONG, Question
from epivane.reading.words.headings import mentions
from epivane.reading.words.lexicon import END
from epivane.reading.words.time_headings import Event, event_of, part_of

# Onset is what an epidemic curve is drawn by. A date of something unknown is too close to a
# report's or a test's to be passed over without a question.
_WEIGHTS: dict[Event, float] = {
    "onset": 15,
    "period": 12,
    "report": 8,
    "other": 6.5,
    "care": 5,
    "outcome": 0,
    "bookkeeping": -4,
    "unrelated": -8,
}
OF_A_CASE = ("onset", "period", "report", "other", "care")
_DECADES = 9000


def preference(table: Table, column: str) -> tuple[float, ...]:
    """Of columns that say the same, the one that leaves least in doubt; then the leftmost."""
    kinds = {found.kind for found in map(stamp, table.sample(column)[:20]) if found}
    return (
        -_WEIGHTS[_event(table, column)],
        part_of(column) in ("week", "month") and kinds <= {"week", "month", "numbered"},
        mentions(column, END),
        "short" in kinds,
        table.is_numeric(column),
        part_of(column) != "date",
    )


def _event(table: Table, column: str) -> Event:
    """Whatever its heading, a column of ranges says which periods the rows cover."""
    are_ranges = table.share(column, lambda text: has_kind(stamp(text), "range")) > 0.5
    return "period" if are_ranges else event_of(column)


def date_question(table: Table, ways: dict[str, TimeColumns]) -> Question:

    question = Question(
        "date_column",
        Message("dates.which", "{table}: which column dates the rows?", table=table.name),
        {
            choice: Message("dates.by", "Date them by {columns, quoted}.", columns=way.used)
            for choice, way in ways.items()
        },
        accepts=partial(columns_named, table, ""),
    )
    for choice, way in ways.items():
        if way.whole:
            _weigh_dates(table, question, choice, way.whole)
        else:
            _weigh_parts(question, choice, way.parts)
    apart = _apart_from_dates(table, ways)
    for choice in apart:
        why = Message("dates.own_periods", "The file's own periods do not follow from its dates.")
        question.favour(choice, _WEIGHTS["period"] - question.weights.get(choice, 0), why)
    for best in question.ranked[:1]:
        for choice in question.ranked[1:]:
            if apart.isdisjoint((best, choice)) and _says_no_more(table, ways[choice], ways[best]):
                question.doubt(choice, STRONG)
    return question


def _apart_from_dates(table: Table, ways: dict[str, TimeColumns]) -> set[str]:
    """The file's weeks or months, if the likeliest dates are those of something else."""
    wholes = (way.whole for way in ways.values() if way.whole and len(ways) > 1)
    days = [column for column in wholes if holds_days(table, column)]
    if not days or event_of(days[0]) not in OF_A_CASE:
        return set()

    def is_apart(way: TimeColumns) -> bool:
        if way.whole:
            is_period = way.whole not in days and event_of(way.whole) in OF_A_CASE
            return is_period and lie_outside(table, days[0], way.whole)
        unit = next((part for part in ("week", "month") if part in way.parts), None)
        if unit is None or "year" not in way.parts:
            return False
        is_cut = unit == "week" and not determines(table, [days[0], way.parts["year"]], way.used)
        return is_cut or lie_outside(table, days[0], way.parts[unit], unit)

    return {choice for choice, way in ways.items() if is_apart(way)}


def _weigh_dates(table: Table, question: Question, choice: str, column: str) -> None:
    event = _event(table, column)
    question.favour(choice, _WEIGHTS[event])
    if event == "onset":
        why = Message("dates.onset", "{column, quoted} is the onset of illness.", column=column)
        question.favour(choice, 0, why)
    cells = table.frame[column]
    is_unrelated = event == "unrelated" or (event == "other" and spans_decades(table, column))
    if is_unrelated and len(question.choices) > 1:
        why = Message(
            "dates.unrelated", "{column, quoted} is not about the illness.", column=column
        )
        question.doubt(choice, PROOF, why)
    elif event == "unrelated" or (event == "bookkeeping" and _has_unread_periods(table, column)):
        advice = Message(
            "dates.insist", "To date them so, add `date_column={column}`.", column=column
        )
        why = Message(
            "dates.only_unrelated",
            "{table} has no date of illness or of report, but only {column, quoted}.",
            table=table.name,
            column=column,
            advice=advice,
        )
        question.rule_out(choice, why)
    if len(question.choices) == 1:
        return
    if event == "other" and mentions(column, END):
        question.doubt(choice, STRONG + HINT)
    if 2 * len(table.sample(column)) < min(len(cells), 60) or 2 * cells.null_count() > len(cells):
        why = Message("dates.sparse", "Most rows have no {column, quoted}.", column=column)
        question.doubt(choice, PROOF + SIGN, why)
    if len(set(sample := table.sample(column))) == 1 and len(sample) >= 10:
        why = Message("dates.constant", "{column, quoted} is the same in all rows.", column=column)
        question.doubt(choice, PROOF, why)


def _weigh_parts(question: Question, choice: str, parts: Parts) -> None:
    """Parts stand below a whole date, which is finer."""
    finest = [column for part, column in parts.items() if part != "year"]
    question.favour(choice, min(_WEIGHTS[event_of(finest[0])], _WEIGHTS["report"]) - STRONG)
    if "year" not in parts:
        question.doubt(choice, STRONG)


def _says_no_more(table: Table, other: TimeColumns, best: TimeColumns) -> bool:
    """Whether one way of dating is another spelling of the best, or a coarser one."""
    if not determines(table, best.used, other.used):
        return False
    if not (other.whole and best.whole):
        return True
    a, b = days_in(table, other.whole), days_in(table, best.whole)
    # The two ends of a period are never so far apart: one of these is of something else.
    are_days = holds_days(table, other.whole) and holds_days(table, best.whole)
    if are_days and len(a) == len(b) > 1 and abs(a[0] - b[0]) > np.median(np.diff(a)):
        return False
    is_repeated = 2 * len(table.labels(best.whole).texts) <= len(table)
    are_periods = {_event(table, other.whole), _event(table, best.whole)} == {"period"}
    return is_repeated or are_periods or a == b


def _has_unread_periods(table: Table, column: str) -> bool:
    return any(event_of(other) == "period" for other in table.columns if other != column)


def spans_decades(table: Table, column: str) -> bool:
    """As dates of birth do."""
    days = days_in(table, column)
    return len(days) > 9 and float(np.subtract(*np.quantile(days, [0.9, 0.1]))) > _DECADES
