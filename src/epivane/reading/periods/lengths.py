"""The period of the Panel: the file's own, a longer one, or weeks where daily rows turn weekly."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from epivane.core.arrays import Bools, Floats, carry_forward
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.reading.log import Log
from epivane.reading.periods.cadence import period_question
from epivane.reading.periods.resampling import resampled
from epivane.reading.questions import HINT, STRONG, Question
from epivane.spec.options.data import DataOptions

_TELLING_WEEKS = 3
_DAYS_COMPARED = 7
_LIKE_A_DAY, _LIKE_A_WEEK = 1.5, 3.5


def in_wanted_period(
    panel: Panel, options: DataOptions, is_list: bool, log: Log, days_off: Sequence[int] = ()
) -> Panel:
    own, weekday = panel.calendar.period, None
    if own is Period.DAY and not (is_list or panel.accrues or panel.revisions):
        panel, weekday = _with_weeks_spread(panel, log)
    span = panel.n_periods * own.days
    longer = [period for period in Period if period is own or own.days < period.days <= span / 2]
    question = period_question(
        Message("period.wanted", "By which period is it to be read?"), longer
    )
    question.key, question.accepts = "sum_to", {p.value: p.value for p in Period}.get
    question.favour(own if weekday is None else Period.WEEK, STRONG)
    period = Period(log.decide(question, options.period))
    if period is own:
        return panel
    return resampled(
        panel, period, options.calendar or panel.calendar.weeks, is_list, log, weekday, days_off
    )


def _with_weeks_spread(panel: Panel, log: Log) -> tuple[Panel, int | None]:
    """Also returns the weekday of the weekly reports, if there are any."""
    is_known = ~np.isnan(panel.values)
    if is_known.all():
        return panel, None
    days = np.arange(panel.n_periods, dtype=float)
    latest = carry_forward(np.where(is_known, days, np.nan))
    covered = np.where(
        is_known, days - np.pad(latest, ((0, 0), (1, 0)), constant_values=np.nan)[:, :-1], 0
    )
    weekly = _weekly_reports(covered) & panel.is_count[:, None]
    rows = np.flatnonzero(weekly.any(1))
    ratios = np.array([_ratio(panel.values[row], covered[row], weekly[row]) for row in rows])
    weekly[rows[ratios < _LIKE_A_DAY]] = False
    if not weekly.any() or log.decide(_question(ratios)) == "day":
        return panel, None
    # A report closes a part of a week too, when the rows first turn weekly.
    spread = weekly.any(1, keepdims=True) & (covered > 1) & (covered <= 7)
    shares = np.where(
        spread, panel.values / np.maximum(covered, 1), np.where(is_known, np.inf, np.nan)
    )
    ahead = carry_forward(shares[:, ::-1])[:, ::-1]
    values = np.where(np.isfinite(ahead), ahead, panel.values)
    first = panel.calendar.date(int(weekly.any(0).argmax()))
    said = Message(
        "period.turns_weekly",
        "Some rows are daily and some weekly, as on {date}. Each weekly count covers the days "
        "since the row before it.",
        date=first,
    )
    log.warn("periods", said)
    usual = int(np.bincount(np.nonzero(weekly)[1] % 7).argmax())
    return replace(panel, values=values), panel.calendar.date(usual).weekday()


def _weekly_reports(covered: Floats) -> Bools:
    """Values that come a week after the one before, several times in a row."""
    seventh = covered == 7
    starts = seventh.copy()
    for lag in range(7, 7 * _TELLING_WEEKS, 7):
        starts[:, :-lag] &= seventh[:, lag:]
        starts[:, -lag:] = False
    return np.asarray(seventh & starts.any(1, keepdims=True))


def _ratio(values: Floats, covered: Floats, weekly: Bools) -> float:
    """How many times the daily counts beside them the weekly ones are; NaN if nothing shows it."""
    reports, daily = np.flatnonzero(weekly), np.flatnonzero(covered == 1)
    if not len(daily):
        return np.nan
    edge = reports[np.abs(reports - np.median(daily)).argsort()[:_TELLING_WEEKS]]
    near = daily[np.abs(daily - edge[0]).argsort()[:_DAYS_COMPARED]]
    return float(values[edge].max() / values[near].mean()) if values[near].sum() > 0 else np.nan


def _question(ratios: Floats) -> Question:
    question = Question(
        "weekly_rows",
        Message(
            "period.weekly_rows", "Some rows come a week apart. What does each of those count?"
        ),
        {
            "week": Message("period.whole_week", "The whole week up to its date."),
            "day": Message("period.one_day", "Its own day; the days between are missing."),
        },
    )
    question.favour("week", HINT)
    if (ratios > _LIKE_A_WEEK).any():
        why = Message("period.sevenfold", "They are several times the daily counts beside them.")
        question.favour("week", STRONG, why)
    return question
