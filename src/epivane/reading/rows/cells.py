"""The numbers in a column, with what its empty and suppressed cells stand for."""

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints
from epivane.core.messages.message import Message
from epivane.reading.columns.measures import Measure
from epivane.reading.formats.decimals import Holds
from epivane.reading.formats.missing_codes import without_codes
from epivane.reading.formats.numbers import Numbers, read_numbers
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.periods.times import UNDATED
from epivane.reading.questions import STRONG, Question
from epivane.reading.words.headings import Role, number_role
from epivane.reading.words.lexicon import TICKS
from epivane.spec.options.data import DataOptions

_FEWEST_BLANKS, _FEWEST_SUPPRESSED = 10, 3


def values_of(
    table: Table,
    measure: Measure,
    days: Ints,
    is_list: bool,
    omits_zeros: bool,
    options: DataOptions,
    log: Log,
) -> Floats:
    numbers = read_numbers(table, measure.column, _held(table, measure), options.decimal, log)
    if measure.kind != "count":
        return numbers.values
    values = _with_estimates(table, measure, numbers, log)
    if table.is_file:
        values = without_codes(values, measure.column, log)
    if not numbers.empty.any():
        return values
    if not _are_zeros(table, measure, numbers, is_list, omits_zeros, options, log):
        return values
    # A form has its later weeks empty because they have not happened yet.
    is_past: bool | Bools = is_list or days <= days[~numbers.empty].max(initial=UNDATED)
    return np.where(numbers.empty & is_past, 0, values)


def is_fractional(values: Floats) -> bool:
    sample = values[:: max(1, len(values) // 1000)]
    sample = sample[sample > 0]
    return bool(2 * np.count_nonzero(sample % 1) > len(sample))


def ticked(table: Table, column: str) -> Bools:
    """An X is a tick, unless other cells have a real one."""
    labels = table.labels(column)
    ticks = TICKS.intersection(map(str.lower, labels.texts)) or {"x"}
    return labels.rows(lambda text: text.lower() in ticks)


def _held(table: Table, measure: Measure) -> Holds:
    """A vague heading holds counts if some of its cells are plainly whole."""
    if number_role(measure.column) in (Role.COUNT, Role.TESTS, Role.POPULATION):
        return "counts"
    if measure.kind != "count":
        return "measurements"
    return "counts" if table.share(measure.column, str.isdecimal) > 0.3 else "either"


def _are_zeros(
    table: Table,
    measure: Measure,
    numbers: Numbers,
    is_list: bool,
    omits_zeros: bool,
    options: DataOptions,
    log: Log,
) -> bool:
    choices = {
        "missing": Message("empty.missing", "Nothing was reported."),
        "zero": Message("empty.zero", "There were none."),
    }
    asks = Message(
        "empty.asks", "What does an empty cell in {column, quoted} mean?", column=measure.column
    )
    question = Question(f"empty:{measure.column}", asks, choices, usual="missing")
    values, uses = np.unique(numbers.values[~np.isnan(numbers.values)], return_counts=True)
    count = int(numbers.empty.sum())
    if is_list or (omits_zeros and 0 not in values):
        question.favour("zero", STRONG, Message("empty.unstored", "This file stores no zeros."))
    elif table.is_file and count >= _FEWEST_BLANKS and _lacks_zeros(values, uses):
        why = Message(
            "empty.ones",
            "{name} has many ones and no zeros, so its {count} empty cells stand for zero.",
            name=table.name,
            count=count,
            advice=Message("absent.keep", "To leave them missing, add `absent=missing`."),
        )
        question.favour("zero", STRONG, why)
        is_zero = log.decide(question, options.absent) == "zero"
        if is_zero and not options.absent:
            log.say("missing", why)
        return is_zero
    return log.decide(question, options.absent) == "zero"


def _lacks_zeros(values: Floats, uses: Ints) -> bool:
    """Counts in which 1 is commonest cannot lack zeros, unless those are the empty cells."""
    return len(values) > 0 and 0 not in values and bool(values[uses.argmax()] == 1)


def _with_estimates(table: Table, measure: Measure, numbers: Numbers, log: Log) -> Floats:
    """`<5` lies from 1 to 4. If it were missing, only the busy weeks would be left."""
    if numbers.bound is None or not (suppressed := ~np.isnan(numbers.bound)).any():
        return numbers.values
    choices = {
        "estimate": Message("suppressed.estimate", "The middle of their range: 2 for <5."),
        "missing": Message("suppressed.missing", "Missing."),
    }
    asks = Message(
        "suppressed.asks",
        "What should cells of {column, quoted} such as <5 count as?",
        column=measure.column,
    )
    count = int(suppressed.sum())
    usual = "estimate" if count >= _FEWEST_SUPPRESSED else "missing"
    choice = log.decide(
        Question(f"suppressed:{measure.column}", asks, choices, usual, is_kept=False)
    )
    log.warn(
        "missing",
        Message(
            "suppressed.said",
            "{name}: {count, plural, one {# small count is} other {# small counts are}} hidden, as "
            "in <5. {choice, select, estimate {Each was put in the middle of its range} "
            "other {They are missing}}.",
            name=table.name,
            count=count,
            choice=choice,
        ),
    )
    if choice == "missing":
        return numbers.values
    return np.where(suppressed, np.ceil(numbers.bound / 2), numbers.values)
