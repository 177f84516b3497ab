"""The steps that can prepare a model's data. Each looks only at the panel that it is handed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from epivane.core.arrays import Floats, carry_forward, interpolate, mean_observed
from epivane.core.errors import ModelError
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.core.repairs import spikes

StepName = Literal[
    "spikes", "interpolate", "testing", "smooth", "per-capita", "cumulative", "min-max"
]

_AVERAGED = {Period.DAY: 7, Period.WEEK: 3, Period.MONTH: 3}
_PER = 100_000


@dataclass(frozen=True)
class Change:
    """The prepared values, and how to take a forecast (series, horizon, level) back."""

    values: Floats
    undo: Callable[[Floats], Floats] = lambda forecast: forecast


@dataclass(frozen=True)
class Step:
    """`apply(panel, horizon, reference)`, where `measure` took the reference when fitting.

    A step that `mends` single periods logs each. One that `distorts` the errors makes the member's
    own intervals wrong for the real values. One that `rescales` turns counts into rates.
    """

    message: Message
    apply: Callable[[Panel, int, Floats], Change]
    measure: Callable[[Panel], Floats] = lambda panel: np.empty((panel.n_series, 0))
    mends: bool = False
    distorts: bool = False
    rescales: bool = False


def _rolling_mean(values: Floats, before: int, after: int = 0) -> Floats:
    padded = np.pad(values, ((0, 0), (before, after)), constant_values=np.nan)
    return mean_observed(sliding_window_view(padded, before + after + 1, axis=1))


def _smooth_spikes(panel: Panel, horizon: int, reference: Floats) -> Change:
    flagged, reach = spikes(panel.values), _AVERAGED[panel.calendar.period] // 2
    others = np.where(flagged, np.nan, panel.values)
    return Change(np.where(flagged, _rolling_mean(others, reach, reach), others))


def _interpolate(panel: Panel, horizon: int, reference: Floats) -> Change:
    values = panel.values
    outside = np.isnan(carry_forward(values)) | np.isnan(carry_forward(values[:, ::-1])[:, ::-1])
    return Change(np.where(outside, np.nan, interpolate(values)))


def _smooth(panel: Panel, horizon: int, reference: Floats) -> Change:
    means = _rolling_mean(panel.values, _AVERAGED[panel.calendar.period] - 1)
    return Change(np.where(np.isnan(panel.values), np.nan, means))


def _tests(panel: Panel, horizon: int) -> Floats:
    """By series, over the periods and then the horizon. Unknown testing stays at its last level."""
    if "tests" not in panel.covariates:
        raise ModelError(
            Message(
                "prepare.no_tests",
                "Adjusting for testing needs the tests done. Give their file as `testing`.",
            )
        )
    known = panel.with_future("tests")[:, : panel.n_periods + horizon]
    known = np.where(known > 0, known, np.nan)
    # Tests and their cases are seldom dated alike, so days are averaged over a week.
    if panel.calendar.period is Period.DAY:
        known = np.where(np.isnan(known), np.nan, _rolling_mean(known, 6))
    padding = (0, 0), (0, panel.n_periods + horizon - known.shape[1])
    whole = interpolate(np.pad(known, padding, constant_values=np.nan))
    return np.repeat(whole, len(panel.targets), axis=0)


def _usual_tests(panel: Panel) -> Floats:
    return np.asarray(_tests(panel, 0).mean(1, keepdims=True))


def _divided(values: Floats, past: Floats, future: Floats) -> Change:
    return Change(values / past, lambda forecast: forecast * future[..., None])


def _adjust_for_testing(panel: Panel, horizon: int, usual: Floats) -> Change:
    # A place with no tests on record is left as it is.
    effort = np.nan_to_num(_tests(panel, horizon) / usual, nan=1)
    return _divided(panel.values, *np.split(effort, [panel.n_periods], axis=1))


def _per_capita(panel: Panel, horizon: int, reference: Floats) -> Change:
    if panel.population is None:
        raise ModelError(
            Message(
                "prepare.no_population",
                "Rates per population need the populations. Give their file as `population`.",
            )
        )
    people = np.repeat(interpolate(panel.population), len(panel.targets), axis=0)
    units = np.where(panel.is_count[:, None] & (people > 0), people / _PER, 1)
    return _divided(panel.values, units, units[:, -1:])


def _accumulate(panel: Panel, horizon: int, reference: Floats) -> Change:
    totals = panel.running_totals()
    latest = carry_forward(totals)[:, -1:, None]
    return Change(totals, lambda forecast: np.diff(forecast, axis=1, prepend=latest))


def _extremes(panel: Panel) -> Floats:
    return np.column_stack([np.fmin.reduce(panel.values, 1), np.fmax.reduce(panel.values, 1)])


def _min_max(panel: Panel, horizon: int, extremes: Floats) -> Change:
    low, high = np.split(extremes, 2, axis=1)
    span = np.where(high > low, high - low, 1)
    scaled = np.maximum((panel.values - low) / span, 0)
    return Change(scaled, lambda forecast: low[..., None] + forecast * span[..., None])


STEPS: dict[StepName, Step] = {
    "spikes": Step(
        Message("prepare.spikes", "A spike became the mean of its neighbours."),
        _smooth_spikes,
        mends=True,
    ),
    "interpolate": Step(
        Message("prepare.interpolate", "A gap was filled linearly."), _interpolate, mends=True
    ),
    "testing": Step(
        Message("prepare.testing", "Values were scaled to the mean number of tests."),
        _adjust_for_testing,
        _usual_tests,
    ),
    "smooth": Step(
        Message("prepare.smooth", "Values became their trailing mean."), _smooth, distorts=True
    ),
    "per-capita": Step(
        Message("prepare.per_capita", "Counts became rates per 100,000."),
        _per_capita,
        rescales=True,
    ),
    "cumulative": Step(
        Message("prepare.cumulative", "Values became running totals."), _accumulate, distorts=True
    ),
    "min-max": Step(
        Message("prepare.min_max", "The fitted range became 0 to 1."),
        _min_max,
        _extremes,
        rescales=True,
    ),
}
"""In the order that they run."""
