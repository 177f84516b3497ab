"""Lists whose dates of report begin after their cases do, or stop before them."""

import numpy as np

from epivane.core.arrays import Bools, Ints
from epivane.reading.periods.times import UNDATED


def with_earliest_dated(days: Ints, reported: Ints) -> Ints:
    """The cases from before dates were kept had come in by the first of them."""
    is_dated = reported != UNDATED
    if is_dated.all() or not is_dated.any():
        return reported
    first, dated = reported[is_dated].min(), reported.copy()
    dated[_blank_beyond_the_usual(days, is_dated, days < first)] = first
    return dated


def with_latest_dated(days: Ints, reported: Ints) -> tuple[Ints, Ints]:
    """The cases since the last date came in by the day of export.

    Also gives the days between, on which the list's state is unknown.
    """
    is_dated, last = reported != UNDATED, int(reported.max())
    if days.max() <= last or not is_dated.any():
        return reported, days[:0]
    delays = (reported - days)[is_dated]
    since = _blank_beyond_the_usual(days, is_dated, days > last - np.quantile(delays, 0.99))
    pace = len(days) / (np.ptp(days) + 1)
    export, dated = int(days.max() + np.quantile(delays, 0.5 / (1 + pace))), reported.copy()
    dated[since] = export
    return dated, np.arange(last + 1, export if len(since) else 0)


def _blank_beyond_the_usual(days: Ints, is_dated: Bools, among: Bools) -> Ints:
    """Their positions. As many as lack a date elsewhere are left out, evenly over the onsets."""
    blank = np.flatnonzero(among & ~is_dated)
    usually = (~among & ~is_dated).sum() / max((~among & is_dated).sum(), 1)
    count = max(len(blank) - round(usually * (among & is_dated).sum()), 0)
    return blank[np.argsort(days[blank])][np.linspace(0, len(blank) - 1, count, dtype=int)]
