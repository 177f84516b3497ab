"""Panel: series (location × target) on one regular calendar."""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from epivane.core.arrays import Bools, Dates, Floats, Ints, sum_observed
from epivane.core.messages.message import Message
from epivane.core.periods import Calendar
from epivane.core.places.tree import Location as Location
from epivane.core.places.tree import PlaceTree
from epivane.core.revisions import Revisions

KEYS = ["location", "target"]
"""The columns that name a series in a table."""

SHOWN_CUT_OFF = dt.timedelta(14)
"""The first reports of a list, by which it is seen to have been chosen by their dates."""


@dataclass(frozen=True, slots=True)
class Target:
    """What is forecast: a count, such as cases or deaths, or a rate.

    `bound` is the most that a share can be, such as 1 or 100. `deaths_among` names the target
    that counts the cases whose deaths this one counts. `disease` is the one that the file
    names, where the target's name does not.
    """

    name: str
    kind: Literal["count", "rate"] = "count"
    bound: float | None = None
    deaths_among: str | None = None
    disease: str | None = None


@dataclass(frozen=True, slots=True)
class Note:
    """A line in the log of how data was read: the `topic`, then what was done and why."""

    topic: str
    said: Message
    location: str | None = None
    target: str | None = None
    date: dt.date | None = None
    warning: bool = False

    @property
    def message(self) -> str:
        """What it says, in English."""
        return str(self.said)


@dataclass(frozen=True, eq=False, repr=False)
class Panel:
    """Incident values as reported: missing is NaN, and a downward correction is negative.

    Attributes:
        values: A row for each series, location by location, and a column for each period.
        covariates: A row for each location, as has `population`.
        future_covariates: The periods known beyond the last.
        releases: For a covariate with versions, the day (since 1970) on which each period came out.
        opening: Each series' running total before its first value.
        opened_on: The period in which each series reported that total; NaT if it did not.
        accrues: Whether the values came from running totals, so one after a gap covers the gap too.
        excluded: The first and last period of each range that the user left out.
        absent_is_zero: Whether a period without a row was read as zero, which may hide silence.
        filled: Like `values`, the cells that are zero for that reason.
        is_list: Whether the values count the rows of a line list.
        reported_since: The first day of a list that was chosen by date of report, and so has only
            the late cases of the periods before.
        runs_to: The file's last day, where that lies in a period which was left out as unfinished.
        is_rescaled: Whether rates have been brought to the size that models work at.
        doubt: Where the latest values are a nowcast, their expected log error by (series, age).
        wider: The places that contain locations, but have no rows of their own.
        breakdowns: The same series for each group, as in `breakdowns["age"]["0-4"]`.

    Example:
        panel = epivane.read("cases.csv")
        panel.to_frame()
        panel.until(panel.n_periods - 5)  # As it stood four periods ago.
    """

    calendar: Calendar
    locations: tuple[Location, ...]
    targets: tuple[Target, ...]
    values: Floats
    covariates: Mapping[str, Floats] = field(default_factory=dict)
    future_covariates: Mapping[str, Floats] = field(default_factory=dict)
    releases: Mapping[str, Floats] = field(default_factory=dict)
    population: Floats | None = None
    opening: Floats | None = None
    revisions: Revisions | None = None
    notes: tuple[Note, ...] = ()
    is_repaired: bool = False
    accrues: bool = False
    opened_on: Dates | None = None
    excluded: tuple[tuple[dt.date, dt.date], ...] = ()
    absent_is_zero: bool = False
    filled: Bools | None = None
    is_list: bool = False
    is_rescaled: bool = False
    doubt: Floats | None = None
    wider: tuple[Location, ...] = ()
    breakdowns: Mapping[str, Mapping[str, "Panel"]] = field(default_factory=dict)
    reported_since: dt.date | None = None
    runs_to: dt.date | None = None

    def __post_init__(self) -> None:
        if self.values.ndim != 2 or len(self.values) != len(self.locations) * len(self.targets):
            raise ValueError("values needs one row for each pair of location and target")

    def __repr__(self) -> str:
        names = [target.name for target in self.targets]
        targets = f"{len(names):,} targets" if names[4:] else ", ".join(names)
        places = (
            f"{len(self.locations):,} locations" if self.locations[1:] else self.locations[0].name
        )
        return (
            f"<Panel of {targets} in {places}: {self.n_periods:,} "
            f"{self.calendar.period}s from {self.calendar.start} to {self.last_date}>"
        )

    @property
    def n_series(self) -> int:
        return len(self.values)

    @property
    def n_periods(self) -> int:
        return int(self.values.shape[1])

    @property
    def dates(self) -> Dates:
        return self.calendar.dates(np.arange(self.n_periods))

    @property
    def last_date(self) -> dt.date:
        return self.calendar.date(self.n_periods - 1)

    @property
    def n_cut_off(self) -> int:
        """The first periods that `reported_since` leaves incomplete, once the list has shown it."""
        since, period = self.reported_since, self.calendar.period
        if since is None or self.calendar.bounds(self.n_periods - 1)[1] < since + SHOWN_CUT_OFF:
            return 0
        day = np.datetime64(since) + round(0.75 * period.days) - 1
        return int(np.clip(self.calendar.holding(day), 0, self.n_periods - 1))

    @property
    def cube(self) -> Floats:
        """The values by location, target and period."""
        return self.values.reshape(len(self.locations), len(self.targets), self.n_periods)

    @property
    def keys(self) -> list[tuple[str, str]]:
        """The location's id and the target's name for each row of `values`."""
        return [(place.id, target.name) for place in self.locations for target in self.targets]

    @cached_property
    def is_count(self) -> Bools:
        """By series."""
        return np.tile([target.kind == "count" for target in self.targets], len(self.locations))

    @cached_property
    def bounds(self) -> Floats:
        """By series, the most that it can be."""
        return np.tile([target.bound or np.inf for target in self.targets], len(self.locations))

    @cached_property
    def tree(self) -> PlaceTree:
        """The locations, and the places that contain them."""
        return PlaceTree(self.locations, self.wider)

    def adds_up(self, target: Target) -> bool:
        """Whether a target has totals: a count, or a rate of a known population."""
        return target.kind == "count" or (self.population is not None and target.bound is None)

    def parts_of(self, place_id: str, target: int) -> Ints:
        """The series that make up a place. One with reports of its own stands for its parts."""
        rows: list[int] = []
        width, with_parts = len(self.targets), self.tree.rows_with_parts
        for position in self.tree.outermost_within(place_id):
            row = position * width + target
            if position in with_parts and np.isnan(self.values[row]).all():
                rows += self.parts_of(self.locations[position].id, target).tolist()
            else:
                rows.append(row)
        return np.array(rows, dtype=np.int64)

    def running_totals(self) -> Floats:
        """Cumulative values, missing where the period is."""
        totals = np.nancumsum(self.values, axis=1)
        if self.opening is not None:
            totals += self.opening[:, None]
        return np.where(np.isnan(self.values), np.nan, totals)

    def as_totals(self) -> Self:
        """With the running totals as values, which need no repairs."""
        totals = self.running_totals()
        return replace(
            self, values=totals, opening=None, revisions=None, is_repaired=True, doubt=None
        )

    def with_future(self, covariate: str) -> Floats:
        """A covariate by location, over the periods and on as far as it is known."""
        past = self.covariates[covariate]
        return np.hstack([past, self.future_covariates.get(covariate, past[:, :0])])

    def with_values(self, values: Floats) -> Self:
        return replace(self, values=values)

    def each_group(self, change: Callable[["Panel"], "Panel"]) -> dict[str, dict[str, "Panel"]]:
        """The breakdowns, with a change made to every group."""
        return {
            by: {group: change(panel) for group, panel in groups.items()}
            for by, groups in self.breakdowns.items()
        }

    def until(self, origin: int, as_of: dt.date | None = None, known_ahead: int = 0) -> Self:
        """What could be known at an origin, which is the index of the last period kept.

        Revised data goes back to `as_of`, by default the version that first held the origin.
        Covariates are revealed `known_ahead` periods past it.
        """
        end = origin + 1
        values, revisions = self.values[:, :end], self.revisions
        covariates = {name: past[:, :end] for name, past in self.covariates.items()}
        if revisions is not None:
            as_of = as_of or revisions.first_published(origin)
            values, revisions = revisions.undo(values, as_of), revisions.until(origin, as_of)
        if as_of and revisions is not None and not known_ahead:
            for name in self.releases.keys() & covariates.keys():
                is_late = self.releases[name][:end] > np.datetime64(as_of).astype(int)
                covariates[name] = np.where(is_late, np.nan, covariates[name])
        ahead = {name: self.with_future(name) for name in self.covariates if known_ahead}
        return replace(
            self,
            values=values,
            revisions=revisions,
            covariates=covariates,
            releases={name: days[:end] for name, days in self.releases.items()},
            future_covariates={name: x[:, end : end + known_ahead] for name, x in ahead.items()},
            population=None if self.population is None else self.population[:, :end],
            filled=None if self.filled is None else self.filled[:, :end],
            doubt=None,
            runs_to=self.runs_to if end >= self.n_periods else None,
            breakdowns=self.each_group(lambda group: group.until(origin, as_of)),
        )

    def latest(self, count: int | None) -> Self:
        """So many of the last periods; with 0 or None, all."""
        return self.since(self.n_periods - count) if count else self

    def since(self, first: int) -> Self:
        """The periods from an index on."""
        if first <= 0:
            return self
        dropped = sum_observed(self.values[:, :first])
        return replace(
            self,
            calendar=self.calendar.shifted(first),
            values=self.values[:, first:],
            covariates={name: past[:, first:] for name, past in self.covariates.items()},
            releases={name: days[first:] for name, days in self.releases.items()},
            population=None if self.population is None else self.population[:, first:],
            filled=None if self.filled is None else self.filled[:, first:],
            opening=dropped if self.opening is None else self.opening + dropped,
            revisions=self.revisions and self.revisions.since(first),
            breakdowns=self.each_group(lambda group: group.since(first)),
        )

    def take(self, locations: ArrayLike | None = None, targets: ArrayLike | None = None) -> Self:
        """Some of the locations or targets, by position."""
        places = np.arange(len(self.locations)) if locations is None else np.asarray(locations)
        kinds = np.arange(len(self.targets)) if targets is None else np.asarray(targets)
        rows = (places[:, None] * len(self.targets) + kinds).ravel()
        kept, wider = self.locations, self.wider
        if locations is not None:
            kept, wider = self.tree.narrowed(places.tolist())
        return replace(
            self,
            locations=kept,
            targets=tuple(self.targets[index] for index in kinds),
            values=self.values[rows],
            covariates={name: x[places] for name, x in self.covariates.items()},
            future_covariates={name: x[places] for name, x in self.future_covariates.items()},
            population=None if self.population is None else self.population[places],
            opening=None if self.opening is None else self.opening[rows],
            revisions=self.revisions and self.revisions.take(rows, self.n_series),
            opened_on=None if self.opened_on is None else self.opened_on[rows],
            filled=None if self.filled is None else self.filled[rows],
            doubt=None if self.doubt is None else self.doubt[rows],
            wider=wider,
            breakdowns=self.each_group(lambda group: group.take(locations, targets)),
        )

    def key_columns(self, rows: Ints | Sequence[int]) -> dict[str, pl.Series]:
        """The `location` and `target` columns of a table whose lines belong to these series."""
        places, kinds = np.divmod(np.asarray(rows, dtype=np.int64), len(self.targets))
        return {
            "location": self._ids.gather(places),
            "target": pl.Series([target.name for target in self.targets]).gather(kinds),
        }

    @cached_property
    def _ids(self) -> pl.Series:
        return pl.Series([place.id for place in self.locations])

    def to_frame(self) -> pl.DataFrame:
        """`location, target, date, value`, with null for missing."""
        rows = np.repeat(np.arange(self.n_series), self.n_periods)
        return pl.DataFrame(
            {
                **self.key_columns(rows),
                "date": np.tile(self.dates, self.n_series),
                "value": pl.Series(self.values.ravel(), nan_to_null=True),
            }
        )
