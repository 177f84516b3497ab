"""How a model would have done on this very data, beside the flat forecast."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from epivane.core.arrays import sum_observed
from epivane.core.model.contract import Fitted, Model
from epivane.core.model.local import LocalModel
from epivane.core.panel import Panel
from epivane.core.places.totals import without_totals
from epivane.core.replay import Backtest, Protocol, replay, replay_fitted, rolling_origins
from epivane.evaluation.cautions import overlaps_training, saw_later_version
from epivane.evaluation.scoring.cells import Cells
from epivane.models.baselines import Flat

ORIGINS = 12
# An instant model on a small panel can afford the longer record that rare alerts need.
_QUICK_ORIGINS, _QUICK_SERIES = 24, 200
# More would hardly move the figures, whose error comes from the few origins.
MOST_SERIES = 600
_MOST_FORECASTS_AN_ORIGIN = 50_000
# Beyond this many series, refitting each at every origin takes a sample.
_FEWEST_REFITTED = 60


@dataclass(frozen=True, repr=False)
class TrackRecord:
    """Two back-tests at the same origins. Both are empty if the data is too short for any."""

    model: Backtest
    flat: Backtest
    overlaps_training: bool

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def summary(self, *by: str) -> pl.DataFrame:
        """Means for each target and any of `location`, `horizon` and `origin`.

        `relative` is the model's log WIS over the flat forecast's: under 1 is better.
        """
        return self.scores.group_by("target", *by, maintain_order=True).agg(record_means())

    @property
    def later_versions(self) -> int:
        """How many origins had no version of revised data to themselves, and saw a later one."""
        return int(saw_later_version(self.model).sum())

    @cached_property
    def scores(self) -> pl.DataFrame:
        """A row for each past forecast that the model made itself and that has an observation."""
        cells = Cells.of(self.model, self.model.scorable)
        own = cells.scored("log_wis", "cover_50", "cover_95")
        return (
            cells.keys()
            .drop("date")
            .with_columns(
                log_wis=own.pop("log_wis"),
                flat_log_wis=replace(cells, past=self.flat).scored("log_wis")["log_wis"],
                error=np.abs(cells.point - cells.observed),
                **own,
            )
        )


def record_means() -> list[pl.Expr]:
    return [
        pl.len().alias("forecasts"),
        pl.col("log_wis", "flat_log_wis", "error", "cover_50", "cover_95").mean(),
        (pl.mean("log_wis") / pl.mean("flat_log_wis")).fill_nan(1).alias("relative"),
    ]


def track_record(
    judged: Model | Fitted, panel: Panel, horizon: int, seed: int = 0, origins: int | None = None
) -> TrackRecord:
    """Replay the latest origins. A large panel is judged on a sample of its locations.

    Totals that epivane summed are left out, since they would count the same cases again.

    A fitted model is not fitted again, so its record starts at the end of the data that it saw.
    """
    model = judged.model if isinstance(judged, Fitted) else judged
    series = min(MOST_SERIES, _MOST_FORECASTS_AN_ORIGIN // horizon)
    if isinstance(judged, LocalModel) and not model.instant:
        series = min(series, max(_FEWEST_REFITTED, panel.n_series // ORIGINS))
    is_quick = model.instant and panel.n_series <= _QUICK_SERIES
    panel = _sample(without_totals(panel), max(1, series // len(panel.targets)))
    chosen = rolling_origins(panel, horizon, origins or (_QUICK_ORIGINS if is_quick else ORIGINS))
    if isinstance(judged, Fitted):
        chosen = tuple(origin for origin in chosen if panel.calendar.date(origin) >= judged.origin)
    # What is published is a fresh fit. Only a model that comes trained does not go stale.
    comes_trained = model.instant and model.trained_until is not None
    protocol = Protocol(horizon, chosen, refit_every=None if comes_trained else 1)
    if isinstance(judged, Fitted):
        past = replay_fitted(judged, panel, protocol)
    else:
        past = replay(model, panel, protocol, seed)
    overlaps = overlaps_training(past, model.trained_until)
    return TrackRecord(past, replay(Flat(), panel, replace(protocol, refit_every=None)), overlaps)


def _sample(panel: Panel, count: int) -> Panel:
    """Evenly spaced by size."""
    if len(panel.locations) <= count:
        return panel
    by_size = np.argsort(sum_observed(panel.cube).sum(1), kind="stable")
    picks = ((np.arange(count) + 0.5) * len(by_size) / count).astype(int)
    return panel.take(np.sort(by_size[picks]))
