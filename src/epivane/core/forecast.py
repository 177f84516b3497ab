"""Forecast: a point and quantiles for each series and horizon, and joint paths drawn from them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from epivane.core.arrays import Dates, Floats, Ints
from epivane.core.copula import Dependence as Dependence
from epivane.core.copula import R, over_draws
from epivane.core.errors import SettingError
from epivane.core.messages.message import Message
from epivane.core.model.flat import flat_quantiles
from epivane.core.nowcasting.estimation import nowcast_of
from epivane.core.nowcasting.nowcast import Nowcast
from epivane.core.panel import Panel
from epivane.core.places import totals
from epivane.core.quantiles import INTERVALS, LEVELS, MEDIAN, at_levels, of_draws

STAND_IN = "flat"
_DRAWS_FOR_TOTALS = 10_000_000


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Forecast:
    """What a model expects after the last period of `panel`; finite, ordered and non-negative.

    `point` is (series, horizon) and `grid` is (series, horizon, level), at `LEVELS`. `failures`
    gives the reason for each series that the model could not forecast; the flat forecast stands in.
    `sums` gives, for each series whose paths are the sum of others', the rows of those.
    The paths of a sparse count are given its entry in `means()`, unless that is NaN.

    Example:
        panel = epivane.read("cases.csv")
        made = epivane.model("seasonal").fit(panel, horizon=4).forecast(panel)
        made.table()
        made.paths(1000).sum(axis=1)  # Joint samples of each series' four-week total.
    """

    model: str
    panel: Panel
    point: Floats
    grid: Floats
    failures: Mapping[int, Message] = field(default_factory=dict)
    dependence: Dependence = field(default_factory=Dependence)
    seed: int = 0
    sums: Mapping[int, Ints] = field(default_factory=dict)
    means: Callable[[], Floats] | None = None

    def __repr__(self) -> str:
        return (
            f"<Forecast by {self.model}: {self.panel.n_series:,} series, "
            f"{self.horizon} {self.panel.calendar.period}s after {self.panel.last_date}>"
        )

    @property
    def horizon(self) -> int:
        return int(self.point.shape[1])

    @property
    def dates(self) -> Dates:
        """The periods that are forecast."""
        return self.panel.calendar.dates(self.panel.n_periods + np.arange(self.horizon))

    @cached_property
    def nowcast(self) -> Nowcast | None:
        """What the latest periods of `panel`, which is as reported, are expected to come to."""
        return nowcast_of(self.panel)

    def at(self, levels: Sequence[float], rows: Ints | slice = slice(None)) -> Floats:
        """Quantiles (series, horizon, level) at any levels, of all series or of some."""
        return np.minimum(at_levels(self.grid[rows], levels), self.panel.bounds[rows, None, None])

    def quantiles(self, levels: Sequence[float] | None = None) -> pl.DataFrame:
        """`location, target, date, horizon, quantile, value`; by default at the 23 hub levels."""
        return self.lazy_quantiles(levels).collect()

    def lazy_quantiles(self, levels: Sequence[float] | None = None) -> pl.LazyFrame:
        """The same table, for writing to a file without holding it all in memory."""
        values = self.grid if levels is None else self.at(levels)
        asked = pl.LazyFrame({"quantile": LEVELS if levels is None else np.array(levels, float)})
        cells = self._index().lazy().join(asked, how="cross", maintain_order="left_right")
        return pl.concat([cells, pl.LazyFrame({"value": values.ravel()})], how="horizontal")

    def table(self) -> pl.DataFrame:
        """A row for each series and horizon: the point forecast and its 50% and 95% intervals."""
        columns = self.grid[..., np.searchsorted(LEVELS, list(INTERVALS.values()))].reshape(-1, 4)
        failed = np.isin(np.arange(self.panel.n_series), list(self.failures))
        makers = pl.Series([self.model, STAND_IN]).gather(np.repeat(failed, self.horizon) * 1)
        return self._index().with_columns(
            forecast=self.point.ravel(),
            **dict(zip(INTERVALS, columns.T, strict=True)),
            model=makers,
        )

    def totals(self, periods: int | None = None) -> pl.DataFrame:
        """The count expected over the first periods, by default all, with the whole's last.

        The columns are `location, target, forecast` and the bounds of `table`. A rate is the mean
        over the periods. Example: `result.totals(periods=4)`.
        """
        periods = self.horizon if periods is None else periods
        if not 1 <= periods <= self.horizon:
            raise SettingError(
                Message(
                    "totals.periods",
                    "A total can cover from 1 to {horizon} periods, as many as were forecast, "
                    "not {periods}.",
                    horizon=self.horizon,
                    periods=periods,
                )
            )
        wide, levels = self.with_whole, [0.5, *INTERVALS.values()]
        if periods == 1:
            values = wide.at(levels)[:, 0]
        else:
            sums = wide.along_paths(
                lambda _, paths: of_draws(paths[:, :periods].sum(1), levels), wide._affordable_paths
            )
            values = np.concatenate(sums) / np.where(wide.panel.is_count, 1, periods)[:, None]
        rows = np.flatnonzero(~np.isnan(wide.panel.values).all(1))
        columns = zip(("forecast", *INTERVALS), values[rows].T, strict=True)
        return pl.DataFrame({**wide.panel.key_columns(rows), **dict(columns)})

    @cached_property
    def with_whole(self) -> "Forecast":
        """With a location for all places together, unless it has one or nothing adds up."""
        panel = totals.with_whole(self.panel)
        if panel is self.panel:
            return self
        plain = Forecast(**{field.name: getattr(self, field.name) for field in fields(Forecast)})
        return plain.widened(panel, np.arange(self.panel.n_series), only_summed=not self.sums)

    @cached_property
    def whole(self) -> "Forecast | None":
        """The forecast of all places together, as one location; None if they do not add up."""
        wide, count = self.with_whole, len(self.panel.targets)
        if (position := totals.whole_row(wide.panel)) is None:
            return None
        first = position * count
        rows = slice(first, first + count)
        return Forecast(
            model=self.model,
            panel=wide.panel.take([position]),
            point=wide.point[rows],
            grid=wide.grid[rows],
            failures={
                at: wide.failures[first + at] for at in range(count) if first + at in wide.failures
            },
            dependence=self.dependence,
            seed=self.seed,
        )

    def failure_table(self) -> pl.DataFrame:
        """`location, target, model, reason, stand_in` for each series that the model failed on."""
        return pl.DataFrame(self.panel.key_columns(list(self.failures))).with_columns(
            model=pl.lit(self.model),
            reason=pl.Series(list(map(str, self.failures.values())), dtype=pl.String),
            stand_in=pl.lit(STAND_IN),
        )

    def paths(self, count: int = 1000) -> Floats:
        """Joint sample paths (series, horizon, path) in float32; whole numbers for counts."""
        return np.concatenate(self.along_paths(lambda _, paths: paths, count))

    def along_paths(self, work: Callable[[slice, Floats], R], count: int = 1000) -> list[R]:
        """What `work` makes of each slice of the series and its `paths`, which are not all kept."""
        summed = self._usual_sums if count == self._affordable_paths else self._summed_paths(count)
        at = np.array(list(self.sums), dtype=int)

        def with_sums(rows: slice, paths: Floats) -> R:
            inside = (rows.start <= at) & (at < rows.stop)
            paths[at[inside] - rows.start] = summed[inside]
            return work(rows, paths)

        return self._over_draws(with_sums, count)

    def widened(self, panel: Panel, rows: Ints, only_summed: bool = False) -> Self:
        """For a panel that has these series at `rows`, with its totals summed along the paths.

        With `only_summed`, a total that is a row of the file keeps the forecast that it has.
        """
        sums = totals.totals_and_parts(panel, only_summed)
        if not sums and panel.n_series == len(rows):
            return replace(self, panel=panel)
        point = np.zeros((panel.n_series, self.horizon))
        grid = np.zeros((*point.shape, len(LEVELS)))
        point[rows], grid[rows] = self.point, self.grid
        failures = {int(rows[row]): why for row, why in self.failures.items()}
        if idle := sorted(set(range(panel.n_series)) - {*rows.tolist(), *sums}):
            grid[idle] = flat_quantiles(panel.values[idle], self.horizon)
            point[idle] = grid[idle][..., MEDIAN]
            why = Message("totals.no_parts", "It has no recent parts that can be added up.")
            failures |= dict.fromkeys(idle, why)
        for row, parts in sums.items():
            failures.pop(row, None)
            if all(part in failures for part in parts.tolist()):
                failures[row] = failures[parts[0]]
        failures = dict(sorted(failures.items()))
        means = np.full(point.shape, np.nan)
        means[rows] = self._means
        wide = replace(
            self,
            panel=panel,
            point=point,
            grid=grid,
            sums=sums,
            failures=failures,
            means=means.copy,
        )
        grid[list(sums)] = of_draws(wide._usual_sums, LEVELS)
        point[list(sums)] = grid[list(sums), :, MEDIAN]
        return wide

    @cached_property
    def _means(self) -> Floats:
        return np.full(self.point.shape, np.nan) if self.means is None else self.means()

    @cached_property
    def _usual_sums(self) -> Floats:
        return self._summed_paths(self._affordable_paths)

    def _summed_paths(self, count: int) -> Floats:
        """By (total, horizon, path), in the order of `sums`."""
        summed = np.zeros((len(self.sums), self.horizon, count), np.float32)
        if not self.sums:
            return summed
        totals_of = np.repeat(np.arange(len(self.sums)), list(map(len, self.sums.values())))
        parts = np.concatenate(list(self.sums.values()))
        shares = np.concatenate([totals.shares(self.panel, each) for each in self.sums.values()])
        order = np.argsort(parts, kind="stable")
        ordered = parts[order]

        def added_up(rows: slice, paths: Floats) -> tuple[Ints, Floats]:
            inside = order[slice(*np.searchsorted(ordered, [rows.start, rows.stop]))]
            touched, position = np.unique(totals_of[inside], return_inverse=True)
            weights = np.zeros((len(touched), len(paths)), np.float32)
            weights[position, parts[inside] - rows.start] = shares[inside]
            return touched, np.tensordot(weights, paths, 1)

        for touched, part in self._over_draws(added_up, count):
            summed[touched] += part
        return summed

    def _over_draws(self, work: Callable[[slice, Floats], R], count: int) -> list[R]:
        return over_draws(
            work, self.panel, self.grid, self.dependence, self.seed, count, self._means
        )

    @property
    def _affordable_paths(self) -> int:
        return int(np.clip(_DRAWS_FOR_TOTALS // self.point.size, 200, 2000))

    def _index(self) -> pl.DataFrame:
        rows, steps = np.divmod(np.arange(self.point.size), self.horizon)
        return pl.DataFrame(
            {**self.panel.key_columns(rows), "date": self.dates[steps], "horizon": steps + 1}
        )
