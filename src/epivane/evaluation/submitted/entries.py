"""Submitted forecasts as trials, ready to be ranked beside epivane's own."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.core.model.contract import check_horizon
from epivane.core.panel import Panel
from epivane.core.quantiles import LEVELS, MEDIAN
from epivane.core.replay import Backtest, Protocol
from epivane.evaluation.spans import ALL, FEWEST_TRAINING_PERIODS
from epivane.evaluation.submitted import placing
from epivane.evaluation.trials import Entry, Submitted, Trial

_FORECAST = ("model", "kind", "place", "origin", "period")


@dataclass(frozen=True, eq=False)
class Entries:
    """The quantiles that can be scored against `panel`, and `notes` on those that cannot.

    `panel` has only the targets that were forecast, and `levels` are those that every model gives.
    """

    panel: Panel
    table: pl.DataFrame
    levels: tuple[float, ...]
    notes: tuple[Message, ...]

    @classmethod
    def of(cls, table: pl.DataFrame, panel: Panel, targets: Sequence[str] = ()) -> Self:
        """From what `read_entries` gives. `targets` narrows it to some of the entries' own."""
        notes: list[Message] = []
        if table.filter(level=0.5)["model"].n_unique() < table["model"].n_unique():
            raise InputError(
                Message("entries.no_median", "Every entry must give its median, the quantile 0.5.")
            )
        table = placing.with_periods(placing.with_places(table, panel, notes), panel)
        table = placing.with_targets(_testable(table, panel, notes), panel, targets, notes)
        table, levels = _at_shared_levels(table, notes)
        kinds = table["kind"].unique().sort()
        table = table.with_columns(pl.col("kind").rank("dense").cast(pl.Int64) - 1)
        if len(kinds) < len(panel.targets):
            panel = panel.take(targets=kinds.to_numpy())
        return cls(panel, table, levels, tuple(notes))

    @property
    def names(self) -> list[str]:
        return self.table["model"].unique(maintain_order=True).to_list()

    @property
    def protocol(self) -> Protocol:
        """Every round that anyone entered, as far ahead as anyone looked."""
        horizon = int(self.table.select((pl.col("period") - pl.col("origin")).max()).item())
        check_horizon(horizon)
        return Protocol(horizon, tuple(self.table["origin"].unique().sort()))

    @property
    def rounds(self) -> tuple[dt.date, ...]:
        """The dates of the protocol's origins."""
        return tuple(self.panel.calendar.dates(self.protocol.origins).tolist())

    def trials(self) -> Iterator[Trial]:
        protocol = self.protocol
        for (name,), own in self.table.partition_by("model", as_dict=True).items():
            entry = Entry(str(name), ALL, Submitted(), protocol)
            yield Trial(entry.label, entry, self._backtest(entry.label, own, protocol))

    def _backtest(self, name: str, own: pl.DataFrame, protocol: Protocol) -> Backtest:
        """What was not submitted is NaN, in `observed` too, so that it is never scored."""
        kind, place, origin, period = (own[column].to_numpy() for column in _FORECAST[1:])
        rows = place * len(self.panel.targets) + kind
        cells = np.searchsorted(protocol.origins, origin), rows, period - origin - 1
        observed = np.full((len(protocol.origins), self.panel.n_series, protocol.horizon), np.nan)
        grid = np.full((*observed.shape, len(LEVELS)), np.nan)
        grid[(*cells, np.searchsorted(LEVELS, own["level"].to_numpy()))] = own["value"].to_numpy()
        observed[cells] = self.panel.values[rows, period]
        observed[observed < 0] = np.nan
        return Backtest(name, self.panel, protocol, grid[..., MEDIAN], grid, observed, {}, 0.0)


def _testable(table: pl.DataFrame, panel: Panel, notes: list[Message]) -> pl.DataFrame:
    is_ahead = pl.col("period") > pl.col("origin")
    is_covered = (pl.col("origin") >= FEWEST_TRAINING_PERIODS - 1) & (
        pl.col("period") < panel.n_periods
    )
    if len(table.filter(~is_ahead)):
        notes.append(
            Message(
                "entries.nowcasts",
                "Estimates of periods that had been reported already, such as a hub's horizon -1, "
                "are not scored.",
            )
        )
    ahead = table.filter(is_ahead)
    covered = ahead.filter(is_covered)
    span: dict[str, Any] = {"first": panel.calendar.start, "last": panel.last_date}
    if covered.is_empty():
        raise InputError(
            Message(
                "entries.no_overlap",
                "The data, from {first, iso} to {last, iso}, covers none of the entries' "
                "forecasts.",
                **span,
            )
        )
    if len(covered) < len(ahead):
        notes.append(
            Message(
                "entries.beyond_data",
                "Some forecasts are not scored, since the data runs only from {first, iso} "
                "to {last, iso}.",
                **span,
            )
        )
    return covered


def _at_shared_levels(
    table: pl.DataFrame, notes: list[Message]
) -> tuple[pl.DataFrame, tuple[float, ...]]:
    """WIS depends on the levels, so all are scored on the same."""
    table = table.filter(pl.col("level").is_in(LEVELS.tolist()))
    givers = table.group_by("level").agg(pl.n_unique("model")).sort("level")
    levels = tuple(givers.filter(model=table["model"].n_unique())["level"])
    if len(levels) < len(LEVELS):
        notes.append(
            Message(
                "entries.fewer_levels",
                "Scores rest on {count} of the hubs' 23 quantiles, all that {model} shares with "
                "the others, so they cannot be set beside those of other tests.",
                count=len(levels),
                model=table.group_by("model", maintain_order=True)
                .agg(pl.n_unique("level"))
                .sort("level", maintain_order=True)["model"][0],
            )
        )
    return _sound(table.filter(pl.col("level").is_in(levels)), len(levels), notes), levels


def _sound(table: pl.DataFrame, levels: int, notes: list[Message]) -> pl.DataFrame:
    """Without repeated rows, and without the forecasts that are broken."""
    # One number for each forecast sorts and groups far faster than five columns.
    models = pl.col("model").cast(pl.Enum(table["model"].unique(maintain_order=True))).to_physical()
    keys = table.select(models, *_FORECAST[1:]).to_numpy().T
    ids = np.asarray(np.ravel_multi_index(tuple(keys), tuple(keys.max(1) + 1)))
    order = np.argsort(ids + table["level"].to_numpy(), kind="stable")
    table = table.with_columns(id=ids)[order]
    value, follows = pl.col("value"), pl.col("id").diff().eq_missing(0)
    is_repeat = follows & (pl.col("level").diff() == 0)
    if len(twice := table.filter(is_repeat & value.ne_missing(value.shift()))):
        raise InputError(
            Message(
                "entries.twice",
                "{model} gives two different forecasts of one target, place and period "
                "({place}, {day, iso}). If they are for different groups, score one group at a "
                "time.",
                model=twice["model"][0],
                place=twice["location"][0],
                day=twice["date"][0] or twice["round"][0],
            )
        )
    table = table.filter(~is_repeat)
    is_fine = value.is_finite() & (value >= 0) & ~(follows & (value.diff() < -1e-9 * value))
    table = table.with_columns(is_fine=is_fine.fill_null(False))
    table = table.with_columns(is_sound=pl.sum("is_fine").over("id") == levels)
    if len(broken := table.filter(~pl.col("is_sound")).unique("id", maintain_order=True)):
        notes.append(
            Message(
                "entries.broken",
                "{count, plural, one {# forecast} other {# forecasts}} by {models, some} had "
                "missing, negative or decreasing quantiles, and {count, plural, one {is} other "
                "{are}} not scored.",
                count=len(broken),
                models=broken["model"].unique(maintain_order=True).to_list(),
            )
        )
    if not table["is_sound"].any():
        raise InputError(notes[-1])
    return table.filter("is_sound")
