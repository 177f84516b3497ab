"""Where the reports end, in a file that may have rows for periods still to come."""

import datetime as dt

import numpy as np

from epivane.core.arrays import Floats
from epivane.core.messages.message import Message
from epivane.reading.panel.grid import Grid
from epivane.reading.questions import HINT, STRONG, Question

_BUSY = 20
# A holiday's closure is shorter.
_DAYS_AT_YEARS_END, _DAYS_ELSEWHERE = 21, 56


def periods_reported(values: Floats, grid: Grid) -> int:
    """In a table, periods after the last report are not part of the series."""
    if all(table.is_list for table in grid.tables):
        return _without_future(values, grid.shape[1], grid)
    end = _without_future(values, int(np.flatnonzero(~np.isnan(values).all(0))[-1]) + 1, grid)
    return _without_blank_form(values, _without_empty_sums(values[:, :end]), grid)


def _without_empty_sums(values: Floats) -> int:
    """A spreadsheet's totals are zero in the periods that their places have yet to report."""
    count: int = values.shape[1]
    if (values[:, -1] > 0).any() or not (counted := np.flatnonzero((values > 0).any(0))).size:
        return count
    last, are_zeros = values[:, counted[-1]], (values[:, counted[-1] + 1 :] == 0).any(1)
    are_sums = are_zeros.any() and last[are_zeros].max() >= np.nansum(last[~are_zeros]) >= _BUSY
    return int(counted[-1]) + 1 if are_sums else count


def _without_future(values: Floats, end: int, grid: Grid) -> int:
    """A form has zeros for the weeks that have not begun."""
    future = grid.calendar.starts(np.arange(end)) > np.datetime64(dt.date.today())
    if not future.any():
        return end
    counted = np.flatnonzero((np.nan_to_num(values[:, :end]) != 0).any(0) | ~future)
    if len(counted) and future[counted[-1]]:
        message = Message(
            "periods.future",
            "The data runs to {last, iso}, which is still to come.",
            last=grid.calendar.date(int(counted[-1])),
            advice=Message("periods.check", "Check the dates, or stop earlier with `last`."),
        )
        grid.log.warn("periods", message)
    return int(counted[-1]) + 1 if len(counted) else end


def _without_blank_form(values: Floats, count: int, grid: Grid) -> int:
    """A form has zeros from the last report to the year's end, whatever the date today."""
    calendar, stride = grid.calendar, grid.calendar.period.stride
    if (values[:, count - 1] > 0).any():
        return count
    totals = np.nansum(values[:, :count], 0)
    end = int(np.flatnonzero(totals).max(initial=-1)) + 1
    lately = totals[max(end - 2 * stride, 0) : end]
    days, last_day = (count - end) * calendar.period.days, calendar.bounds(count - 1)[1]
    ends_year = (last_day + dt.timedelta(7)).timetuple().tm_yday <= 14
    if len(lately) < 2 * stride or lately.reshape(2, -1).sum(1).min() < _BUSY:
        return count
    if days < (_DAYS_AT_YEARS_END if ends_year else _DAYS_ELSEWHERE):
        return count
    last = calendar.date(end - 1)
    question = Question(
        "last_zeros",
        Message("blank.asks", "Every count after {last} is zero. What does that mean?", last=last),
        {
            "missing": Message("absent.missing", "Nothing was reported."),
            "zero": Message("absent.zero", "There were no cases."),
        },
        is_kept=False,
    )
    if ends_year:
        question.favour("missing", STRONG, Message("blank.form", "A year's form ends so."))
    question.favour("missing", HINT)
    if grid.log.decide(question) == "zero":
        return count
    said = Message("blank.left_out", "The zeros after {last} were left out.", last=last)
    grid.log.warn("periods", said)
    return end
