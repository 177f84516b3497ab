"""Whether the reports are growing, up to now: the slope of their log, with its uncertainty."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints, carry_forward, mean_observed, median_observed
from epivane.core.falls import STILL_DOWN, doubted
from epivane.core.messages.message import Message, ReaderMessage
from epivane.core.nowcasting.nowcast import DEPENDENCE, Nowcast
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.core.repairs import late_zeros, near
from epivane.surveillance.status import NEVER, Standing
from epivane.surveillance.thresholds import Cells, spanning

FEWEST_CASES = 10
STEPS = {Period.DAY: 2, Period.WEEK: 4, Period.MONTH: 3}
"""How many of the latest steps growth is measured over. For days, a step is a week."""

_NOISE_STEPS, _MOST_LEFT_OUT = 14, 4
# Noise is judged from a dozen steps, so is allowed for as Student would.
_FEW_STEPS = 1.4
_USUAL_SLOPE = 0.2
SCORE_95 = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Recent:
    """Each series' latest periods, aligned so that its last trusted report ends the row.

    `unsure` is the standard deviation of the log of a nowcast value, and 0 for a final one.
    `dips` are sudden falls that did not last, as over a holiday.
    """

    values: Floats
    unsure: Floats
    dips: Bools
    counted: Bools
    period: Period

    @classmethod
    def of(cls, panel: Panel, nowcast: Nowcast | None, now: Standing) -> "Recent":
        """From a panel as it is judged, and the nowcast that went into it."""
        period = panel.calendar.period
        length, slack = _NOISE_STEPS * period.stride, _MOST_LEFT_OUT * period.stride
        periods = np.arange(panel.n_periods - length - slack, panel.n_periods)
        values = Cells.of(panel, periods).at(periods)
        values[now.latest == NEVER] = np.nan
        unsure = np.zeros_like(values)
        if nowcast:
            low, high = np.moveaxis(nowcast.at([0.025, 0.975])[:, -len(periods) :], -1, 0)
            unit = np.where(panel.is_count, 0.5, 1e-12)[:, None]
            unsure[:, -low.shape[1] :] = np.log((high + unit) / (low + unit)) / (2 * SCORE_95)
        zeros = late_zeros(values, period, looks_ahead=False)
        values[zeros] = near(values, zeros, np.array([1]))[:, 0]
        # A fall that later reports have borne out is part of the record.
        fell, lately = np.zeros(values.shape, dtype=bool), 2 * slack
        fell[:, -lately:] = doubted(panel, np.arange(panel.n_series), periods[-lately:])
        is_lost = (fell | np.isnan(values))[:, -slack:]
        left_out = np.logical_and.accumulate(is_lost[:, ::-1], axis=1).sum(1)
        kept = np.arange(length) + slack - left_out[:, None]
        values, unsure, fell = (
            np.take_along_axis(each, kept, 1) for each in (values, unsure, fell)
        )
        dips = _made_good(values, fell, period.stride)
        return cls(values, np.nan_to_num(unsure), dips, panel.is_count, period)

    def only(self, rows: Ints) -> "Recent":
        values, unsure = self.values[rows], self.unsure[rows]
        return Recent(values, unsure, self.dips[rows], self.counted[rows], self.period)

    def by_step(self, values: Floats) -> Floats:
        """Means over each step, so that the weekly rhythm of reporting is no trend."""
        stride = self.period.stride
        return mean_observed(values.reshape(len(values), -1, stride)) * stride

    def unsure_of(self, weights: Floats) -> Floats:
        """The variance that the nowcast gives to a weighted sum of the latest logs."""
        errors = np.nan_to_num(weights * self.unsure[:, -weights.shape[1] :])[:, ::-1]
        return np.asarray((errors @ DEPENDENCE.across_horizons(errors.shape[1]) * errors).sum(1))

    @cached_property
    def totals(self) -> Floats:
        return self.by_step(self.values)

    @cached_property
    def logs(self) -> Floats:
        # Half a case keeps zero finite; a rate has no such unit, so it takes a sliver of its level.
        level = np.nan_to_num(mean_observed(self.totals[:, -STEPS[self.period] :]))
        return np.log(self.totals + np.where(self.counted, 0.5, 0.02 * level + 1e-12)[:, None])

    @cached_property
    def poisson(self) -> Floats:
        """The variance of each log that counting alone gives."""
        return np.where(self.counted[:, None], 1 / (self.totals + 0.5), 0)

    @cached_property
    def noise(self) -> Floats:
        """The further variance of a step's log, from how far steps lie from their neighbours."""
        bends = np.diff(self.logs, 2) ** 2 / 6
        counting = (self.poisson[:, :-2] + 4 * self.poisson[:, 1:-1] + self.poisson[:, 2:]) / 6
        weights = np.where(np.isnan(bends), 0, 1 / (counting + 0.02) ** 2)
        # One odd report should not hide every trend for months.
        bends = np.minimum(bends, 10 * np.maximum(median_observed(bends)[:, None], counting))
        beyond = np.nansum(weights * (bends - counting), axis=1) / np.maximum(weights.sum(1), 1e-9)
        return np.asarray(np.maximum(beyond, 1e-6))


def _made_good(values: Floats, fell: Bools, stride: int) -> Bools:
    """Of the sudden falls, those that the latest reports are back above."""
    rows = np.flatnonzero(fell.any(1))
    trusted = np.where(fell[rows], np.nan, values[rows]).reshape(
        -1, fell.shape[1] // stride, stride
    )
    levels = carry_forward(trusted.swapaxes(1, 2).reshape(-1, trusted.shape[1]))
    is_back = (levels[:, -1:] >= STILL_DOWN * levels).reshape(len(rows), stride, trusted.shape[1])
    found = fell.copy()
    found[rows] &= is_back.swapaxes(1, 2).reshape(len(rows), fell.shape[1])
    return found


def growth(recent: Recent) -> dict[str, Floats]:
    """The change in the natural log a period, its 95% interval, and the chance of a decline."""
    steps, stride = STEPS[recent.period], recent.period.stride
    logs, times = recent.logs[:, -steps:], np.arange(steps)
    variance = recent.poisson[:, -steps:] + _FEW_STEPS * recent.noise[:, None]
    # Weights follow the mean level, or a zero would count for nothing.
    # The way back from a dip is no growth.
    is_dip = recent.by_step(recent.dips[:, -steps * stride :].astype(float)) > stride / 2
    is_dip &= (~is_dip).sum(1, keepdims=True) > 1
    weights = np.where(
        np.isnan(logs) | is_dip,
        0,
        1 / np.nan_to_num(variance + mean_observed(variance)[:, None], nan=1),
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        centred = times - (weights @ times / weights.sum(1))[:, None]
        shares = weights * centred / (weights * centred**2).sum(1, keepdims=True)
    slope = np.nansum(shares * logs, axis=1).round(9)
    unsure = recent.unsure_of(shares.repeat(stride, axis=1) / stride)
    spread = np.sqrt(np.nansum(shares**2 * variance, axis=1) + unsure)
    cases = np.nansum(recent.totals[:, -steps:], axis=1)
    is_known = ((weights > 0).sum(1) >= 2) & np.where(
        recent.counted, cases >= FEWEST_CASES, cases > 0
    )
    slope, spread = np.where(is_known, [slope, spread], np.nan) / stride
    return {
        "decline_probability": _chance_of_decline(slope * stride, spread * stride),
        "growth_rate": slope,
        "growth_lower_95": slope - SCORE_95 * spread,
        "growth_upper_95": slope + SCORE_95 * spread,
    }


def _chance_of_decline(slope: Floats, spread: Floats) -> Floats:
    """From even odds that nothing is changing, which counts as half a decline.

    Without that belief, four flat series in five would be given a direction.
    """
    scores = slope / spread
    if_changing = np.array([math.erfc(score / math.sqrt(2)) / 2 for score in scores.tolist()])
    widening = 1 + (_USUAL_SLOPE / spread) ** 2
    odds_flat = np.sqrt(widening) * np.exp(-(scores**2) / 2 * (1 - 1 / widening))
    return np.asarray((if_changing + odds_flat / 2) / (1 + odds_flat))


def describe(period: Period) -> Message:
    return ReaderMessage(
        "growth.method",
        "Growth is the slope of the log of the reports over the latest {span}"
        "{period, select, day {, summed by week} other {}}. It needs {fewest} cases. Reports that "
        "look incomplete are left out, and those still coming in are estimated.",
        span=spanning(period, STEPS[period] * period.stride),
        period=period,
        fewest=FEWEST_CASES,
    )
