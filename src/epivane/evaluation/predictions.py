"""A trial's forecasts: those of its back-test as tables, and one beyond the data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from epivane.core.forecast import Forecast
from epivane.core.messages.message import as_message
from epivane.core.panel import Panel
from epivane.core.quantiles import INTERVALS, LEVELS, MEDIAN
from epivane.core.replay import replay
from epivane.evaluation.cautions import saw_later_version
from epivane.evaluation.scoring.cells import Cells
from epivane.evaluation.scoring.metrics import ALL_LEVELS
from epivane.evaluation.scoring.scoresheet import Scoresheet
from epivane.evaluation.trials import Entry, Trial


def table(trial: Trial, sheets: Mapping[str, Scoresheet]) -> pl.DataFrame:
    """`ranked` marks the forecasts that the scores are made of.

    `later_version` marks those whose origin has no version of the data to itself.
    """
    past = trial.backtest
    cells = _made(trial, next(iter(sheets.values())).scoring.levels)
    counted = np.stack([sheet.counted(trial) for sheet in sheets.values()], axis=2)
    levels = np.searchsorted(LEVELS, list(INTERVALS.values()))
    values = {
        "observed": cells.observed,
        "forecast": cells.point,
        **dict(zip(INTERVALS, cells.pick(past.grid[..., levels]).T, strict=True)),
        **cells.scored("wis", "log_wis"),
        "ranked": cells.pick(counted.reshape(past.point.shape)),
        "later_version": saw_later_version(past)[cells.origins],
    }
    return _keys(trial, cells).hstack(pl.DataFrame(values, nan_to_null=True))


def quantiles(trial: Trial) -> pl.DataFrame:
    """The keys of `table`, and then `quantile, value`. Running totals are named as such."""
    cells = _made(trial)
    prefix = "cumulative " if trial.entry.protocol.scale == "cumulative" else ""
    named = _keys(trial, cells).with_columns(target=prefix + pl.col("target"))
    keys = named[np.repeat(np.arange(len(cells.rows)), len(LEVELS))]
    values = cells.pick(trial.backtest.grid).ravel()
    return keys.with_columns(quantile=np.tile(LEVELS, len(cells.rows)), value=values).drop_nans(
        "value"
    )


def coverage(trial: Trial, sheet: Scoresheet, kind: int) -> pl.DataFrame:
    """Of the forecasts that count, over all locations together."""
    past, counted = trial.backtest, sheet.counted(trial)
    rows = slice(kind, None, len(past.panel.targets))
    grid, observed = past.grid[:, rows][counted], past.observed[:, rows][counted][:, None]
    lower, upper = grid[:, :MEDIAN], grid[:, :MEDIAN:-1]
    is_given = np.isin(LEVELS, sheet.scoring.levels)
    inside = ((lower <= observed) & (observed <= upper)).sum(0) / max(len(grid), 1)
    table = pl.DataFrame({"width": np.round(1 - 2 * LEVELS[:MEDIAN], 6), "inside": inside})
    names = pl.lit(trial.entry.label).alias("model"), pl.lit(trial.entry.window).alias("window")
    return table.filter(is_given[:MEDIAN] & is_given[:MEDIAN:-1]).select(*names, pl.all()).reverse()


def _made(trial: Trial, levels: tuple[float, ...] = ALL_LEVELS) -> Cells:
    past = trial.backtest
    return Cells.of(past, ~past.failed[..., None] & ~np.isnan(past.point), levels)


def _keys(trial: Trial, cells: Cells) -> pl.DataFrame:
    keys, names = cells.keys(), {"model": trial.entry.label, "window": trial.entry.window}
    named = keys.with_columns(pl.lit(text).alias(name) for name, text in names.items())
    return named.select(*names, *keys.columns)


def failures(trials: Sequence[Trial], flat: Trial) -> pl.DataFrame:
    """A series that even the flat model could not forecast had no data yet, and is left out."""
    panel, keys = flat.backtest.panel, flat.backtest.panel.keys
    origins = [panel.calendar.date(origin) for origin in flat.entry.protocol.origins]
    rows = [
        (trial.entry.label, trial.entry.window, *keys[row], origins[at], why)
        for trial in trials
        for (at, row), why in trial.backtest.failures.items()
        if (at, row) not in flat.backtest.failures
    ]
    names = dict.fromkeys(("model", "window", "location", "target"), pl.String)
    schema = pl.Schema({**names, "origin": pl.Date, "reason": pl.String})
    return pl.DataFrame(rows, schema=schema, orient="row")


def beyond(trial: Trial, panel: Panel, horizon: int, seed: int) -> Forecast:
    """From the end of the data, with the trial's window and on its scale."""
    entry = trial.entry
    protocol = replace(entry.protocol, horizon=horizon, origins=(panel.n_periods - 1,))
    made = replay(entry.model, panel, protocol, seed)
    cumulative = protocol.scale == "cumulative"
    return Forecast(
        model=trial.name,
        panel=panel.as_totals() if cumulative else panel,
        point=made.point[0],
        grid=made.grid[0].astype(float),
        failures={row: as_message(why) for (_, row), why in made.failures.items()},
        seed=seed,
    )


def latest(entry: Entry, panel: Panel) -> Panel:
    """What the entry's model is fitted to at the end of the data."""
    recent = panel.latest(entry.protocol.window)
    on_totals = entry.protocol.fit_totals and not entry.model.needs_incidence
    return recent.as_totals() if on_totals else recent
