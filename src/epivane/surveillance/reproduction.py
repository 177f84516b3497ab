"""The reproduction number, from the renewal equation (Cori and others, 2013), as in EpiEstim."""

import math

import numpy as np

from epivane.core.arrays import Floats, interpolate
from epivane.core.periods import Period
from epivane.surveillance.diseases.catalogue import Interval
from epivane.surveillance.growth import FEWEST_CASES, SCORE_95, Recent

# EpiEstim's gamma prior, of mean 5 and standard deviation 5.
_PRIOR_SHAPE, _PRIOR_RATE = 1.0, 0.2
_WINDOW = {Period.DAY: 7, Period.WEEK: 7, Period.MONTH: 30}
_COVERED = 0.95


def reproduction(recent: Recent, interval: Interval) -> dict[str, Floats]:
    """Over the latest 7 days, week or month: the posterior mean and its 95% interval.

    The interval also allows for noise beyond a Poisson's, and for the nowcast's uncertainty.
    """
    period, weights = recent.period, daily_weights(interval)
    window, length = _WINDOW[period], round(period.days)
    kept = min(-(-(window + len(weights)) // length) + 1, recent.values.shape[1])
    values = recent.values[:, -kept:]
    daily = _by_day(interpolate(values), length)
    # How much each day's cases add to the pressure of infection over the window, latest last.
    pressing = np.convolve(weights, np.ones(window))[: daily.shape[1]]
    pressing = np.pad(pressing, (0, daily.shape[1] - len(pressing)))[::-1]
    cases, pressure = daily[:, -window:].sum(1), daily @ pressing
    mean = (_PRIOR_SHAPE + cases) / (_PRIOR_RATE + pressure)

    # Each period's share of the cases less its share of the pressure is its effect on log Rt.
    in_window = np.arange(daily.shape[1]) >= daily.shape[1] - window
    with np.errstate(invalid="ignore", divide="ignore"):
        effects = daily * (in_window / cases[:, None] - pressing / pressure[:, None])
    effects = effects.reshape(len(daily), kept, length).sum(-1)
    unsure = recent.unsure_of(effects)
    stride = period.stride
    by_step = np.add.reduceat(effects[:, ::-1], np.arange(0, kept, stride), axis=1)
    ninth = (1 / (_PRIOR_SHAPE + cases) + recent.noise * (by_step**2).sum(1) + unsure) / 9
    lower, upper = (
        mean * np.maximum(1 - ninth + score * np.sqrt(ninth), 0) ** 3
        for score in (-SCORE_95, SCORE_95)
    )
    has_begun = (~np.isnan(values)).cumsum(1).repeat(length, axis=1) > 0
    is_known = (has_begun @ pressing >= _COVERED * window) & (cases + pressure >= FEWEST_CASES)
    is_known &= pressure >= 1
    found = {"rt": mean, "rt_lower_95": lower, "rt_upper_95": upper}
    return {name: np.where(is_known, values, np.nan) for name, values in found.items()}


def daily_weights(interval: Interval) -> Floats:
    """The chance of each interval from 0 days on: a gamma shifted by a day, as in `discr_si`."""
    shape = ((interval.mean - 1) / interval.spread) ** 2
    scale = (interval.mean - 1) / shape
    days = np.maximum(np.arange(-2.0, interval.mean + 6 * interval.spread + 1), 0)
    # The integral of the distribution function; its second difference spreads mass over days.
    integral = days * _gamma_cdf(shape, days / scale)
    integral -= shape * scale * _gamma_cdf(shape + 1, days / scale)
    weights = np.maximum(np.diff(integral, 2), 0)
    return np.asarray(weights / weights.sum())


def _gamma_cdf(shape: float, points: Floats) -> Floats:
    """By its power series."""
    orders = shape + np.arange(2 * points.max() + 50)
    log_factorials = np.array([math.lgamma(order + 1) for order in orders])
    logs = np.outer(np.log(np.maximum(points, 1e-300)), orders) - points[:, None] - log_factorials
    return np.asarray(np.exp(logs).sum(1) * (points > 0))


def _by_day(values: Floats, length: int) -> Floats:
    """Each period's cases spread over its days, at the growth between its neighbours."""
    if length == 1 or values.shape[1] < 2:
        return values.repeat(length, axis=1) / length
    rates = np.gradient(np.log(values + 0.5), axis=1) / length
    shares = np.exp(rates[..., None] * (np.arange(length) - length / 2))
    return np.asarray(values[..., None] * shares / shares.sum(-1, keepdims=True)).reshape(
        len(values), -1
    )
