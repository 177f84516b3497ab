"""Whether a list runs to its last report, or was cut off at some date of onset."""

import numpy as np

from epivane.core.arrays import Ints
from epivane.core.messages.message import Message
from epivane.reading.columns.records import Readings
from epivane.reading.formats.table import distinct
from epivane.reading.log import Log
from epivane.reading.periods.cadence import date_of
from epivane.reading.periods.times import UNDATED
from epivane.reading.questions import STRONG, Question
from epivane.reading.rows.arrivals import DAYS_COMPARED, DAYS_OF_PACE

_LAST_DAYS, _LEAST_PEAK, _STRAGGLERS = 3, 5, 10
_BRIEF, _MOSTLY = 14, 0.8


def last_report(readings: list[Readings], log: Log | None) -> int | None:
    """Its day, unless so long without a newer case would be a surprise.

    A list that another file may carry on has no `log`, and is not taken to have died down.
    """
    late = [each.arrivals for each in readings if each.arrivals is not None]
    if not late:
        return None
    days, reported = (
        np.concatenate([getattr(a, part) for a in late]) for part in ("days", "reported")
    )
    last = int(days.max())
    is_near = (reported > last - DAYS_COMPARED) & (reported <= last + DAYS_COMPARED // 2)
    days_near, reported = days[is_near], reported[is_near]
    end = int(reported.max(initial=last))
    # Where no case is reported on its own day, the days since could hardly have had one yet.
    is_prompt = np.count_nonzero(reported == days_near) > 1
    if end == last or _is_usual_wait(days_near, reported, last):
        return end if is_prompt else None
    return end if log is not None and _has_died_down(last - days, last, end, log) else None


def _is_usual_wait(days: Ints, reported: Ints, last: int) -> bool:
    """Whether the list has often been so long without a newer case."""
    moments, positions = distinct(reported - (last - DAYS_COMPARED))
    newest = np.full(len(moments), UNDATED, dtype=days.dtype)
    np.maximum.at(newest, positions, days)
    on = reported[moments]
    lags = on - np.maximum.accumulate(newest)
    past = np.sort(lags[on <= last][2:])
    return len(past) > 0 and bool(lags[-1] <= past[-1 - len(past) // 26])


def _has_died_down(ages: Ints, last: int, end: int, log: Log) -> bool:
    """A list that was cut off stops at full pace, whereas an outbreak tails off."""
    counts = np.bincount(ages[ages < DAYS_OF_PACE], minlength=DAYS_OF_PACE)
    peak = np.convolve(counts, np.ones(7), "valid").max() / 7
    lately, before = counts[:_LAST_DAYS].sum(), counts[_LAST_DAYS : 2 * _LAST_DAYS].sum()
    has_tail = peak >= _LEAST_PEAK and 2 * lately <= _LAST_DAYS * peak and end - last > _LAST_DAYS
    asks = Message(
        "ends.asks",
        "The last case fell ill on {last}, but reports came in until {end}. Was there no case in "
        "between?",
        last=date_of(last),
        end=date_of(end),
    )
    choices = {
        "report": Message("ends.report", "There was none: the list is up to date."),
        "onset": Message("ends.onset", "It does not say: later cases were left out of the list."),
    }
    question = Question("ends", asks, choices, "onset", is_kept=False)
    # The sum of a decline that goes on as fast.
    to_come = lately * lately / max(before - lately, 1)
    # An outbreak of a few days is over before a week's mean shows it.
    is_brief = counts[:_BRIEF].sum() >= _MOSTLY * len(ages) and end - last > _LAST_DAYS
    is_over = is_brief and 3 * counts[0] <= counts.max()
    if is_over or (has_tail and lately <= peak and to_come <= _STRAGGLERS):
        question.favour("report", STRONG, Message("ends.tail", "The cases were tailing off."))
    if log.decide(question) == "report":
        return True
    said = Message(
        "ends.early",
        "The data ends at the last onset, {last}, though reports came in until {end}. If there was "
        "no case in between, add `answers=ends=report`.",
        last=date_of(last),
        end=date_of(end),
    )
    (log.warn if has_tail or is_brief else log.say)("periods", said)
    return False
