"""A case's later dates, and whether it must have had them to be in the list."""

from enum import Enum, auto

import numpy as np

from epivane.core.arrays import Ints
from epivane.reading.formats.table import count_distinct
from epivane.reading.log import Log
from epivane.reading.periods.candidates import holds_periods
from epivane.reading.periods.dated_rows import days_or_none
from epivane.reading.periods.delays import ends_with_the_list, is_overwritten, is_pending
from epivane.reading.periods.times import UNDATED
from epivane.reading.periods.ways import TimeColumns
from epivane.reading.rows.placed import Rows
from epivane.reading.words.time_headings import event_of, says
from epivane.spec.options.data import DataOptions

_SOME, _HALF, _MOSTLY, _NEARLY_ALL, _FEWEST_SITTINGS = 0.1, 0.5, 0.8, 0.95, 6


class Step(Enum):
    """What a case's later date is of."""

    ENTRY = auto()
    CARE = auto()
    OUTCOME = auto()
    UNKNOWN = auto()


def later_steps(
    rows: Rows, when: TimeColumns, options: DataOptions, log: Log
) -> list[tuple[str, Step, Ints]]:
    """The columns that may say when a case was listed, with their days, from the earliest."""
    found = {}
    for column in (c for c in (*when.others, *when.ignored) if c != when.reported):
        event = event_of(column)
        if says(column, "entry") and event != "unrelated":
            found[column] = Step.ENTRY
        elif event in ("unrelated", "onset", "bookkeeping") or says(column, "edit"):
            continue
        elif says(column, "receipt") or event in ("care", "report"):
            found[column] = Step.CARE
        else:
            found[column] = Step.OUTCOME if event == "outcome" else Step.UNKNOWN
    dated = [
        (column, step, days)
        for column, step in found.items()
        if holds_periods(rows.table, column)
        and (days := days_or_none(rows.table, column, options, log)) is not None
        and (days != UNDATED).any()
    ]
    return sorted(dated, key=lambda x: np.mean(x[2] - rows.times.days, where=x[2] != UNDATED))


def lists_the_case(step: Step, days: Ints, began: Ints, known: Ints | None) -> bool:
    """No export has a case before a step that even the latest cases have been through.

    Taking one for that wrongly would raise false alerts, so a doubtful one is passed over.
    """
    since = began if known is None else np.maximum(known, began)
    is_named = step in (Step.ENTRY, Step.CARE)
    if (days >= began).mean() < (_MOSTLY if is_named else _NEARLY_ALL) or is_pending(days, began):
        return False
    is_first = is_named and known is None
    if (days > since).mean() < (_SOME if is_first or step is Step.ENTRY else _HALF):
        return False
    # A list that was typed in at a few sittings shows nothing of the usual delay.
    if count_distinct(days) < max(_FEWEST_SITTINGS, np.ptp(began) / 10):
        return False
    if is_first or (step is Step.UNKNOWN and known is not None):
        return is_first
    return ends_with_the_list(days, since) and (
        step is Step.ENTRY or not is_overwritten(days, since)
    )
