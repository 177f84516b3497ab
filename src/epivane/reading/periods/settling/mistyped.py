"""Dates that were mistyped: those far from all others, and onsets that their reports belie."""

import datetime as dt

import numpy as np

from epivane.core.arrays import Bools, Ints
from epivane.core.messages.message import Message
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.reading.periods.cadence import date_of, day_counts, day_number
from epivane.reading.periods.times import UNDATED
from epivane.reading.questions import HINT, STRONG, Question
from epivane.spec.options.data import DataOptions

STRAY_GAP_DAYS = 300
_MOST_STRAYS = 3
_STRAY_SHARE = 0.01
_LONGEST_LEAD, _LONGEST_DELAY = 30, 330
_SILENCE, _FORTNIGHT, _SURELY_SOME = 10, 14, 40


def stray_rows(
    table: Table,
    column: str,
    days: Ints,
    dated: Bools,
    is_list: bool,
    options: DataOptions,
    log: Log,
) -> Bools:
    """The rows to leave out. An end that `first` or `last` sets is left to that option."""
    known = days if dated.all() else days[dated]
    low, high = run_of(known, is_list)
    low, high = (known.min() if options.first else low), (known.max() if options.last else high)
    if low <= known.min() and known.max() <= high:
        return np.zeros(len(days), dtype=bool)
    strays = dated & ((days < low) | (days > high))
    row, count = int(strays.argmax()), int(strays.sum())
    question = Question(
        "stray_dates",
        Message(
            "strays.what",
            "{cell} lies {days} days from the run of other dates, as a mistyped date does. What is "
            "to be done with {count, plural, one {it} other {the # such rows}}?",
            cell=table.cell(column, row),
            days=int(max(low - days[row], days[row] - high)),
            count=count,
        ),
        {
            "skip": Message(
                "strays.skip",
                "Keep only the rows from {first} to {last}.",
                first=date_of(low),
                last=date_of(high),
            ),
            "keep": Message("strays.keep", "Keep every row: the dates are right."),
        },
    )
    if is_list and days[strays].min() > day_number(dt.date.today()) > high:
        question.favour("skip", STRONG, Message("strays.future", "They lie in the future."))
    question.favour("skip", HINT)
    if log.decide(question) == "keep":
        return np.zeros_like(strays)
    said = Message(
        "strays.skipped",
        "Left out {count, plural, one {# row} other {# rows}} dated far from the others, such as "
        "{cell}.",
        count=count,
        cell=table.cell(column, row),
    )
    log.warn("periods", said)
    return strays


def _before_sudden_silence(uses: Ints) -> int:
    """The last of a list's days, but for a few cases long after it stopped at full pace."""
    used = np.flatnonzero(uses)[-_MOST_STRAYS - 1 :]
    for last, gap in zip(used, np.diff(used), strict=False):
        earlier = uses[last::-1]
        lately, before = earlier[:_FORTNIGHT].sum(), earlier[_FORTNIGHT : 2 * _FORTNIGHT].sum()
        is_sudden = lately * gap >= _SURELY_SOME * _FORTNIGHT and lately / 2 < before < 3 * lately
        if gap >= _SILENCE and is_sudden and uses[last + 1 :].sum() <= _MOST_STRAYS:
            return int(last)
    return int(used[-1])


def checked_against(
    table: Table, onset: str, report: str, days: Ints, reported: Ints, log: Log
) -> Ints:
    """A case cannot begin long after its report, and hardly a year before it if few others do."""
    both = (days != UNDATED) & (reported != UNDATED)
    if not both.any():
        return days
    delays = np.where(both, reported.astype(np.int64) - days, 0)
    # A report that is itself far from the others is the mistyped one of the two.
    low, high = run_of(reported[reported != UNDATED], is_list=True)
    usual = both & (np.abs(delays) <= _LONGEST_LEAD)
    low = max(low, reported[usual].min() - _LONGEST_LEAD) if usual.any() else low
    early, late = delays > _LONGEST_DELAY, (delays < -_LONGEST_LEAD) | (both & (days > high))
    wrong = (late | early) & (reported >= low) & (reported <= high)
    if not 0 < wrong.sum() <= max(1, 5 * _STRAY_SHARE * both.sum()):
        return days
    question = Question(
        "impossible_dates",
        Message(
            "mistyped.what",
            "How are cases to be dated whose {onset, quoted} cannot be squared with their {report, "
            "quoted}?",
            onset=onset,
            report=report,
        ),
        {
            "report": Message("mistyped.by_report", "By their report."),
            "keep": Message("mistyped.keep", "As written."),
        },
    )
    question.favour("report", STRONG)
    if log.decide(question) == "keep":
        return days
    said = Message(
        "mistyped.redated",
        "{count, plural, one {# case was} other {# cases were}} dated by {report, quoted}, since "
        "{onset, quoted} lies after it or a year before it. See {cell}.",
        count=int(wrong.sum()),
        cell=table.cell(onset, int(wrong.argmax())),
        onset=onset,
        report=report,
    )
    log.warn("periods", said)
    return np.where(wrong, reported, days)


def run_of(days: Ints, is_list: bool) -> tuple[int, int]:
    """The first and the last day that are not cut off from the rest."""
    first, uses = day_counts(days)
    used = np.flatnonzero(uses)
    gaps, few = np.diff(used), int(np.clip(len(used) // 10, 1, _MOST_STRAYS))
    low, high = 0, len(used) - 1
    if len(gaps) >= 4:
        far = np.flatnonzero(gaps > max(STRAY_GAP_DAYS, 10 * np.sort(gaps)[-1 - 2 * few]))
        low = max(far[far < few] + 1, default=low)
        high = min(far[far >= len(gaps) - few], default=high)
    if is_list and len(days) * _STRAY_SHARE >= 1:
        # A long list has many slips, scattered over the decades.
        inner = np.searchsorted(
            uses.cumsum(), np.array([_STRAY_SHARE, 1 - _STRAY_SHARE]) * len(days)
        )
        margin = max(STRAY_GAP_DAYS, inner[1] - inner[0])
        low = max(low, int(np.searchsorted(used, inner[0] - margin)))
        high = min(high, int(np.searchsorted(used, inner[1] + margin, side="right")) - 1)
    last = _before_sudden_silence(uses[: used[high] + 1]) if is_list else int(used[high])
    return first + int(used[low]), first + last
