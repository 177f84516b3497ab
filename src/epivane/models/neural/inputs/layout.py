"""What one network reads and how each input is scaled: settled when it is first trained."""

from typing import TypedDict

import numpy as np

from epivane.core.arrays import Floats, mean_observed, median_observed
from epivane.core.errors import SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.models.neural.settings import RELATIVE_SCALINGS, NeuralSettings, Scaling

_WINDOWS = {Period.DAY: 21, Period.WEEK: 12, Period.MONTH: 12}
# With fewer years than this, the date lets a network memorise outbreaks instead of the season.
_YEARS_FOR_A_SEASON = 3
_SMALLEST_CHANGE = 1e-3


class Layout(TypedDict):
    """Plain data, so that it is saved with the weights.

    `scales` holds a centre and a width: (2, location) for a target, and (2,) for a covariate.
    `known` are the covariates that are given over the horizon too.
    """

    target: str
    counts: bool
    locations: list[str]
    window: int
    steps: int
    yearly: bool
    other_targets: list[str]
    covariates: list[str]
    known: list[str]
    scales: dict[str, Floats]


def plan(model: NeuralSettings, panel: Panel, kind: int, horizon: int) -> Layout:
    """The layout of a network for the panel's target at position `kind`."""
    period, target = panel.calendar.period, panel.targets[kind]
    chosen = chosen_inputs(model, panel)
    others = [other.name for other in panel.targets if other.name in chosen and other != target]
    covariates = [name for name in panel.covariates if name in chosen]
    ahead = {name: values.shape[1] for name, values in panel.future_covariates.items()}
    scales = {
        name: target_scale(model, transformed(model, panel, name))
        for name in (target.name, *others)
    }
    # One scale for all locations keeps what tells them apart, such as altitude.
    scales |= {name: _scale(model.scaling, panel.covariates[name].ravel()) for name in covariates}
    return Layout(
        target=target.name,
        counts=target.kind == "count",
        locations=[location.id for location in panel.locations],
        window=model.window or _WINDOWS[period],
        steps=1 if model.recursive else horizon,
        yearly=has_years(panel),
        other_targets=others,
        covariates=[name for name in covariates if ahead.get(name, 0) < horizon],
        known=[name for name in covariates if ahead.get(name, 0) >= horizon],
        scales=scales,
    )


def has_years(panel: Panel) -> bool:
    """Enough of them for the time of year to be an input."""
    return panel.n_periods >= _YEARS_FOR_A_SEASON * int(panel.calendar.period.per_year)


def chosen_inputs(model: NeuralSettings, panel: Panel) -> list[str]:
    available = [*(target.name for target in panel.targets), *panel.covariates]
    chosen = available if model.inputs == "all" else list(model.inputs or ())
    for name in chosen:
        if name not in available:
            raise SettingError(
                Message(
                    "network.unknown_input",
                    "Unknown input of {model} '{name}'.",
                    model=model.name,
                    name=name,
                    advice=suggestions(name, available),
                )
            )
    return chosen


def transformed(model: NeuralSettings, panel: Panel, name: str) -> Floats:
    """A target by (location, period), logged and differenced as the settings ask."""
    values = panel.cube[:, [target.name for target in panel.targets].index(name)]
    if model.is_logged:
        # Running totals and residuals come unrepaired, and may dip below zero.
        values = np.log1p(np.maximum(values, 0))
    return np.diff(values, prepend=np.nan) if model.difference else values


def target_scale(model: NeuralSettings, values: Floats) -> Floats:
    """Each row's centre and width. Where each window finds its own, this is the floor."""
    if model.scaling not in RELATIVE_SCALINGS:
        return _scale(model.scaling, values)
    changes = np.abs(np.diff(values, prepend=np.nan))
    typical = np.nan_to_num(median_observed(np.where(changes > 0, changes, np.nan)))
    return np.stack([np.zeros_like(typical), typical / 2 + _SMALLEST_CHANGE])


def _scale(scaling: Scaling, values: Floats) -> Floats:
    low, high = np.fmin.reduce(values, axis=-1), np.fmax.reduce(values, axis=-1)
    if scaling == "min-max":
        centre, width = low, high - low
    elif scaling == "symmetric":
        centre, width = (low + high) / 2, (high - low) / 2
    else:
        centre = mean_observed(values)
        width = np.sqrt(mean_observed((values - centre[..., None]) ** 2))
    return np.stack([np.nan_to_num(centre), np.where(high > low, width, 1)])
