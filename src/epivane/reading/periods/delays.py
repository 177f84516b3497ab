"""What the days from one of a case's dates to a later one show about how a list is kept."""

import numpy as np

from epivane.core.arrays import Bools, Ints
from epivane.reading.periods.times import UNDATED

_WEEKEND, _RECENT = 2, 28
_FEWEST, _MOSTLY = 5, 0.8


def is_pending(later: Ints, days: Ints) -> bool:
    """Whether the latest cases are in the list before they have this date."""
    is_blank = (later == UNDATED) & (days != UNDATED)
    if np.count_nonzero(is_blank) < _FEWEST:
        return False
    usual, ages = _usual(later, days), days.max() - days[days != UNDATED]
    span = max(usual // 2, 1)
    # A list whose dates were given up some days ago still lacks most of its latest cases.
    tails_off = 2 * np.mean(ages < span) / span < np.mean(ages < _RECENT) / _RECENT
    return not (later.max() < days.max() and tails_off) and _are_latest(is_blank, days, usual)


def ends_with_the_list(later: Ints, days: Ints) -> bool:
    """An appointment runs on past the last case, whereas an export cuts off the slowest reports."""
    usual, is_dated = _usual(later, days), later != UNDATED
    is_fixed = np.count_nonzero(later == days + usual) > _MOSTLY * np.count_nonzero(is_dated)
    return bool(not is_fixed and np.count_nonzero(later > days.max() + usual) <= 1)


def is_overwritten(later: Ints, days: Ints) -> bool:
    """Whether the latest cases have short delays more often than an export's cut explains.

    Such a date starts as the day of entry, and is changed when the record is.
    """
    is_dated = later != UNDATED
    delays, ages = (later - days)[is_dated], later.max() - days[is_dated]
    is_settled = ages > np.quantile(delays, 0.95)
    if np.count_nonzero(is_settled) < _FEWEST:
        return False
    settled = np.sort(delays[is_settled])
    short = settled[len(settled) // 10]
    is_told = ~is_settled & (ages > short)
    due = np.sum(
        settled.searchsorted(short, "right") / settled.searchsorted(ages[is_told], "right")
    )
    return bool(np.count_nonzero(delays[is_told] <= short) > 1.5 * due + 2 * np.sqrt(due))


def awaited_onsets(onsets: Ints, reported: Ints) -> tuple[Ints, Ints]:
    """The positions of the latest cases, if those await their onset, and the likely days.

    Left on their day of report, they would pile up at the end.
    """
    is_blank = (onsets == UNDATED) & (reported != UNDATED)
    is_known = (onsets != UNDATED) & (reported >= onsets)
    if np.count_nonzero(is_known) < _FEWEST or not _are_latest(is_blank, reported, _WEEKEND):
        return onsets[:0], onsets[:0]
    delays = np.sort((reported - onsets)[is_known])
    at = np.flatnonzero(is_blank & (reported > reported.max() - _RECENT))
    at = at[np.argsort(reported[at], kind="stable")]
    # Steps of the golden ratio spread any run of cases evenly over the delays.
    shares = np.arange(1, len(at) + 1) * (5**0.5 - 1) / 2 % 1
    return at, reported[at] - delays[(shares * len(delays)).astype(int)]


def _usual(later: Ints, days: Ints) -> int:
    delays = (later - days)[(later >= days) & (days != UNDATED)]
    return int(np.median(delays)) if len(delays) else 0


def _are_latest(marked: Bools, days: Ints, span: int) -> bool:
    """Whether far more of the last days' cases are marked than of the others."""
    is_latest = days >= int(days.max()) - span
    if np.count_nonzero(marked & is_latest) < _FEWEST or is_latest.all():
        return False
    return bool(1 - marked[is_latest].mean() < 2 / 3 * (1 - marked[~is_latest].mean()))
