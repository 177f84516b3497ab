"""The alerts' own track record: those that past forecasts would have raised, and what followed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from epivane.core.forecast import Forecast
from epivane.core.panel import KEYS, Panel
from epivane.core.replay import Backtest
from epivane.surveillance.exceedance import exceedance, outbreak_ahead, path_count
from epivane.surveillance.places import is_total
from epivane.surveillance.reports import as_judged
from epivane.surveillance.rules import Rule
from epivane.surveillance.status import ALERT, Standing, classified, standing
from epivane.surveillance.thresholds import QUIET

_BANDS = (0.05, 0.2, 0.5, 0.8)
# Sampling adds at most 1 / (4 × paths) to a Brier score.
_PATHS = 200
_CELL = {"location": pl.String, "target": pl.String, "origin": pl.Date, "horizon": pl.Int64}
_CHANCES = dict.fromkeys(("probability", "outbreak_probability"), pl.Float64)
_STATES = dict.fromkeys(("above", "outbreak", "was_above", "alert"), pl.Boolean)
_SCHEMA = pl.Schema([*_CELL.items(), *_CHANCES.items(), *_STATES.items()])


@dataclass(frozen=True, repr=False)
class AlertRecord:
    """`periods` has a row for each past forecast, of a series and period, that can be judged.

    `above` is what happened, and `outbreak` whether it had by then lasted long enough to be one.
    `was_above` and `alert` are the state and the status at the origin. Each origin stands for
    `years` of watching a place. Totals are left out.
    """

    periods: pl.DataFrame
    years: float

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    @cached_property
    def windows(self) -> pl.DataFrame:
        """A row for each series and origin.

        `probability` is that of an outbreak, and `above` whether one followed. `lead` is the
        horizon of the first period above the threshold, if there was one.
        """
        return self.periods.group_by(*KEYS, "origin", maintain_order=True).agg(
            probability=pl.col("outbreak_probability").first(),
            above=pl.col("outbreak").any(),
            was_above=pl.col("was_above").first(),
            lead=pl.col("horizon").filter("above").min(),
            alert=pl.col("alert").first(),
            share_above=pl.mean("above"),
        )

    def summary(self) -> pl.DataFrame:
        """For each target, over whole horizons. An onset is an outbreak from below the threshold.

        An alert came true if a period of its horizon was above the threshold. A false alert is an
        unbroken run of alerts of which none did. `brier_persistence` scores the rule that the
        state at the origin continues.
        """
        alert, above, was_above = pl.col("alert"), pl.col("above"), pl.col("was_above")
        is_true, is_ahead = pl.col("lead").is_not_null(), above & ~was_above
        onset, warned = pl.col("onset"), pl.col("onset") & pl.col("warning").is_not_null()
        is_false = alert & (pl.col("origin") == pl.min("origin")) & ~is_true.any()
        windows = self.windows.with_columns(
            spell=alert.rle_id().over(KEYS), approach=is_ahead.rle_id().over(KEYS)
        )
        # One outbreak lies within the horizons of several origins in a row.
        windows = windows.with_columns(
            is_false=is_false.over(*KEYS, "spell"),
            onset=(is_ahead & (pl.col("origin") == pl.min("origin"))).over(*KEYS, "approach"),
            warning=pl.col("lead").filter(alert).first().over(*KEYS, "approach"),
        )
        return windows.group_by("target", maintain_order=True).agg(
            onsets=onset.sum(),
            onsets_warned=warned.sum(),
            onset_sensitivity=warned.filter(onset).mean(),
            lead_time=pl.col("warning").filter(onset).mean(),
            forecasts=pl.len(),
            crossings=above.sum(),
            alerts=alert.sum(),
            alerts_true=(alert & is_true).sum(),
            sensitivity=alert.filter(above).mean(),
            positive_predictive_value=is_true.filter(alert).mean(),
            false_alerts=pl.sum("is_false"),
            false_alerts_per_place_year=pl.mean("is_false") / self.years,
            share_above=pl.mean("share_above"),
            **brier_scores(),
        )


def brier_scores() -> dict[str, pl.Expr]:
    """Of the probabilities, and of persistence, over a record's `periods` or `windows`."""
    above = pl.col("above").cast(float)
    return {
        "brier": ((pl.col("probability") - above) ** 2).mean(),
        "brier_persistence": ((pl.col("was_above").cast(float) - above) ** 2).mean(),
    }


def calibration(judged: pl.DataFrame) -> pl.DataFrame:
    """The mean chance given and the share that came true, by band, of `periods` or `windows`."""
    band = pl.sum_horizontal(pl.col("probability") >= cut for cut in _BANDS)
    edges = (0, *_BANDS, 1)
    names = {at: f"{edges[at] * 100:.0f}–{edges[at + 1]:.0%}" for at in range(len(edges) - 1)}
    return (
        judged.group_by(band=band)
        .agg(forecasts=pl.len(), expected=pl.mean("probability"), happened=pl.mean("above"))
        .sort("band")
        .with_columns(pl.col("band").replace_strict(names, return_dtype=pl.String))
    )


def alert_record(past: Backtest, rule: Rule, seed: int = 0) -> AlertRecord:
    """Each origin's thresholds and statuses come from the data up to it, as its forecast did."""
    origins, period = np.array(past.protocol.origins), past.panel.calendar.period
    judged = [
        _judged(past, position, known, then, rule, seed)
        for position, (known, then) in enumerate(_standings(past, rule))
    ]
    # An alert that came and went between two origins is not seen, so nor is that time counted.
    years = np.diff(origins).min(initial=QUIET[period]) / period.per_year
    if not judged:
        return AlertRecord(pl.DataFrame(schema=_SCHEMA), years)
    columns = {name: np.concatenate([each[name] for each in judged]) for name in judged[0]}
    series = columns.pop("series")
    periods = pl.DataFrame({**past.panel.key_columns(series), **columns}).cast(_SCHEMA)
    return AlertRecord(periods.filter(~is_total(past.panel)[series]), years)


def _standings(past: Backtest, rule: Rule) -> Iterator[tuple[Panel, Standing]]:
    """Data that is never revised is gone through once, for all origins."""
    panel, origins, horizon = past.panel, np.array(past.protocol.origins), past.protocol.horizon
    if panel.revisions is None and len(origins):
        every = standing(as_judged(panel), rule, origins, horizon)
        yield from ((panel.until(at), every.at(index)) for index, at in enumerate(origins.tolist()))
        return
    for origin in origins.tolist():
        known = panel.until(origin)
        yield known, standing(as_judged(known), rule, np.array([origin]), horizon).at(0)


def _judged(
    past: Backtest, position: int, known: Panel, then: Standing, rule: Rule, seed: int
) -> dict[str, NDArray[Any]]:
    horizon, observed = past.protocol.horizon, past.observed[position]
    period, counted = known.calendar.period, known.is_count
    # Keeping a horizon with a gap only when it shows a crossing would flatter the alerts.
    usable = ~np.isnan(then.value + then.threshold + (then.threshold_ahead + observed).sum(1))
    rows = np.flatnonzero(usable & ~past.failed[position])
    forecast = Forecast(
        model=past.model,
        panel=known,
        point=past.point[position],
        grid=past.grid[position],
        dependence=past.dependence[position],
        seed=seed,
    )
    parts = forecast.along_paths(
        lambda at, paths: exceedance(paths, then.only(at), period, counted[at]),
        path_count(past.point.size, _PATHS),
    )
    by_period, chance = (
        np.concatenate([part[name] for part in parts])
        for name in ("probability_by_period", "outbreak_probability")
    )
    status, _ = classified(then, chance, rule)
    return {
        "series": np.repeat(rows, horizon),
        "origin": np.full(len(rows) * horizon, np.datetime64(known.last_date)),
        "horizon": np.tile(np.arange(1, horizon + 1), len(rows)),
        "probability": by_period[rows].ravel(),
        "outbreak_probability": np.repeat(chance[rows], horizon),
        "above": (observed > then.threshold_ahead)[rows].ravel(),
        "outbreak": outbreak_ahead(observed[..., None], then, period, counted)[rows].ravel(),
        "was_above": np.repeat((then.value > then.threshold)[rows], horizon),
        "alert": np.repeat(status[rows] == ALERT, horizon),
    }
