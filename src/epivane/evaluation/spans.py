"""From the dates, shares and lengths that a user gives to positions in a panel."""

import datetime as dt

import numpy as np
from numpy.typing import ArrayLike

from epivane.core.arrays import Ints
from epivane.core.errors import InputError, SettingError
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.periods import Calendar, Period

ALL = "all"
"""The training window that holds everything before the origin."""

FEWEST_TRAINING_PERIODS = 3


def since_first_case(panel: Panel, keep_caseless: bool = False) -> Panel:
    """With each location's zeros before its first case made missing.

    A back-test cannot keep the locations that never have a case: no origin could know which.
    """
    started = np.maximum.accumulate((panel.cube > 0).any(1, keepdims=True), axis=2)
    if not started.any():
        raise InputError(
            Message(
                "design.no_cases",
                "The data holds no cases, so there is nothing to compare models on.",
            )
        )
    kept = started | (keep_caseless & ~started[..., -1:])
    values = np.where(kept, panel.cube, np.nan).reshape(panel.values.shape)
    return panel.with_values(values).since(int(started.any((0, 1)).argmax()))


def training_periods(panel: Panel, ratio: float | str) -> int:
    """From the share to train on, or the length to test on."""
    total, period = panel.n_periods, panel.calendar.period
    try:
        share = float(ratio)
    except ValueError:
        share = np.nan
    if 0 < share < 1:
        # Rounded first, since 0.29 × 100 is a hair under 29.
        count = int(round(share * total, 6))
    elif np.isnan(share) or (share > 1 and share.is_integer()):
        count = total - period.span(str(ratio).removesuffix(".0"))
    else:
        raise SettingError(
            Message(
                "design.bad_ratio",
                "`ratio` cannot be {ratio, plain}. Give the share to train on, such as 0.75, or "
                "the length to test on, such as 4w.",
                ratio=ratio,
            )
        )
    if not FEWEST_TRAINING_PERIODS <= count < total:
        raise SettingError(
            Message(
                "design.ratio_leaves",
                "`ratio={ratio}` leaves {count} of the {total} "
                "{period, select, day {days} week {weeks} other {months}} to train on. "
                "At least {fewest} are needed, and 1 to test on.",
                ratio=ratio,
                count=max(count, 0),
                total=total,
                period=period,
                fewest=FEWEST_TRAINING_PERIODS,
            )
        )
    return count


def origin_at(panel: Panel, day: dt.date) -> int:
    origin, calendar = int(last_ended(panel.calendar, np.datetime64(day))), panel.calendar
    if not FEWEST_TRAINING_PERIODS - 1 <= origin < panel.n_periods - 1:
        raise SettingError(
            Message(
                "design.origin_outside",
                "The origin {day, iso} leaves nothing to train or to test on. Origins can run "
                "from {first, iso} to {last, iso}.",
                day=day,
                first=calendar.date(FEWEST_TRAINING_PERIODS - 1),
                last=calendar.date(panel.n_periods - 2),
            )
        )
    return origin


def last_ended(calendar: Calendar, days: ArrayLike) -> Ints:
    """For each day, the period that it dates or ends, or else the last to have ended by then."""
    given, periods = np.asarray(days, "datetime64[D]"), calendar.holding(days)
    is_midway = (given != calendar.ends(periods)) & (given != calendar.dates(periods))
    return np.asarray(periods - is_midway)


def window_length(period: Period, given: str) -> int | None:
    """In periods; None for all."""
    if given.lower() in (ALL, "full"):
        return None
    length = period.span(given)
    if length < FEWEST_TRAINING_PERIODS:
        raise SettingError(
            Message(
                "design.window_too_short",
                "A training window needs at least {fewest} "
                "{period, select, day {days} week {weeks} other {months}}, "
                "and '{given}' is {length}.",
                fewest=FEWEST_TRAINING_PERIODS,
                period=period,
                given=given,
                length=length,
            )
        )
    return length
