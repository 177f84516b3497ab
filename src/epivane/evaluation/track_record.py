"""How a model would have done on this very data, beside the flat forecast."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from epivane.core.model import Model
from epivane.core.panel import Panel
from epivane.core.replay import Backtest, Protocol, replay, rolling_origins
from epivane.core.scores import covered, log_wis
from epivane.models.baselines import Flat

ORIGINS = 12
MOST_LOCATIONS = 4000


@dataclass(frozen=True)
class TrackRecord:
    """Two back-tests at the same origins. Both are empty if the data is too short for any."""

    model: Backtest
    flat: Backtest
    overlaps_training: bool

    def summary(self, *by: str) -> pl.DataFrame:
        """Means for each target and any of `location`, `horizon` and `origin`.

        `relative` is the model's log WIS over the flat forecast's: under 1 is better.
        """
        return (
            self.scores.group_by("target", *by, maintain_order=True)
            .agg(
                pl.len().alias("forecasts"),
                pl.col("log_wis", "flat_log_wis", "error", "cover_50", "cover_95").mean(),
            )
            .with_columns(relative=(pl.col("log_wis") / pl.col("flat_log_wis")).fill_nan(1))
        )

    @cached_property
    def scores(self) -> pl.DataFrame:
        """A row for each past forecast that the model made itself and that has an observation."""
        past, cells = self.model, np.nonzero(self.model.scorable)
        grid, observed = past.grid[cells], past.observed[cells]
        origins, rows, steps = cells
        return pl.DataFrame(
            {
                **past.panel.key_columns(rows),
                "origin": past.panel.calendar.dates(past.protocol.origins)[origins],
                "horizon": steps + 1,
                "log_wis": log_wis(grid, observed),
                "flat_log_wis": log_wis(self.flat.grid[cells], observed),
                "error": np.abs(past.point[cells] - observed),
                "cover_50": covered(grid, observed, 0.5),
                "cover_95": covered(grid, observed, 0.95),
            }
        )


def track_record(
    model: Model, panel: Panel, horizon: int, seed: int = 0, origins: int = ORIGINS
) -> TrackRecord:
    """Replay the latest origins. A very large panel is judged on evenly spaced locations."""
    if len(panel.locations) > MOST_LOCATIONS:
        panel = panel.take(np.linspace(0, len(panel.locations) - 1, MOST_LOCATIONS, dtype=int))
    chosen = rolling_origins(panel, horizon, origins)
    # Fitting once, before the first origin, keeps a slow model's record as cheap as its forecast.
    protocol = Protocol(horizon, chosen, refit_every=None)
    first = panel.calendar.date(chosen[0] + 1) if chosen else None
    overlaps = bool(first and model.trained_until and first <= model.trained_until)
    return TrackRecord(
        replay(model, panel, protocol, seed), replay(Flat(), panel, protocol), overlaps
    )
