"""Earlier versions of revised data, stored as the values that later versions replaced."""

import datetime as dt
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from epivane.core.arrays import Bools, Dates, Floats, Ints


@dataclass(frozen=True, eq=False)
class Revisions:
    """One entry for each time that a cell changed, ordered by `replaced_on`.

    A cell's first publication is an entry whose `previous` is NaN, unless it was in the first
    version. `versions` are the ascending publication dates; `reaches` is the index of the last
    period that had been published by each. They are `inferred` if they come from a list's dates.
    """

    versions: Dates
    reaches: Ints
    series: Ints
    period: Ints
    replaced_on: Dates
    previous: Floats
    inferred: bool = False

    @classmethod
    def none(cls, day: np.datetime64, reach: int) -> Self:
        """One version, which nothing has changed yet."""
        days, nowhere = np.array([day]), np.empty(0, dtype=int)
        return cls(days, np.array([reach]), nowhere, nowhere, days[:0], np.empty(0))

    def first_published(self, period: int) -> dt.date:
        """The date of the earliest version that reaches a period."""
        version = min(int(np.searchsorted(self.reaches, period)), len(self.versions) - 1)
        day: dt.date = self.versions[version].item()
        return day

    def undo(self, values: Floats, as_of: dt.date) -> Floats:
        """The latest values, put back to what had been published by a date."""
        later = self._where(
            (self.replaced_on > np.datetime64(as_of)) & (self.period < values.shape[1])
        )
        cells = later.series.astype(np.int64) * values.shape[1] + later.period
        cells, earliest = np.unique(cells, return_index=True)
        restored = values.copy()
        restored.flat[cells] = later.previous[earliest]
        return restored

    def following(self, values: Floats) -> Floats:
        """For each entry, the value that took the place of `previous`."""
        cells = self.series.astype(np.int64) * values.shape[1] + self.period
        order = np.argsort(cells, kind="stable")
        following = values[self.series, self.period]
        is_replaced = cells[order[:-1]] == cells[order[1:]]
        following[order[:-1][is_replaced]] = self.previous[order[1:][is_replaced]]
        return following

    def with_entries(
        self, series: Ints, period: Ints, replaced_on: Dates, previous: Floats
    ) -> Self:
        """With more changes, made on dates that are among the versions."""
        days = np.append(self.replaced_on, replaced_on)
        order = np.argsort(days, kind="stable")
        return replace(
            self,
            series=np.append(self.series, series)[order],
            period=np.append(self.period, period)[order],
            replaced_on=days[order],
            previous=np.append(self.previous, previous)[order],
        )

    def with_version(
        self,
        series: Ints,
        period: Ints,
        previous: Floats,
        day: np.datetime64 | None = None,
        reach: int = -1,
    ) -> Self:
        """With a later version, by default the next day's, that changed these cells."""
        day = self.versions[-1] + np.timedelta64(1, "D") if day is None else day
        return replace(
            self.with_entries(series, period, np.full(len(series), day), previous),
            versions=np.append(self.versions, day),
            reaches=np.append(self.reaches, max(reach, self.reaches[-1])),
        )

    def until(self, origin: int, as_of: dt.date) -> Self:
        day = np.datetime64(as_of)
        known = self._where((self.replaced_on <= day) & (self.period <= origin))
        published = self.versions <= max(day, self.versions[0])
        reaches = np.minimum(self.reaches[published], origin)
        return replace(known, versions=self.versions[published], reaches=reaches)

    def since(self, first: int) -> Self:
        kept = self._where(self.period >= first)
        return replace(kept, period=kept.period - first, reaches=self.reaches - first)

    def take(self, rows: Ints, n_series: int) -> Self:
        position = np.full(n_series, -1)
        position[rows] = np.arange(len(rows))
        kept = self._where(position[self.series] >= 0)
        return replace(kept, series=position[kept.series])

    def _where(self, keep: Bools) -> Self:
        return replace(
            self,
            series=self.series[keep],
            period=self.period[keep],
            replaced_on=self.replaced_on[keep],
            previous=self.previous[keep],
        )
