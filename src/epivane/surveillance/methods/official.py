"""Thresholds that an authority has set, from a file."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import polars as pl

from epivane.core.arrays import Floats
from epivane.core.errors import InputError
from epivane.core.messages.message import Message, ReaderMessage
from epivane.core.panel import Panel, Target
from epivane.core.periods import Period
from epivane.core.places.matching import PlaceMatcher
from epivane.core.places.names import by_fold, folded
from epivane.reading.formats.files import tables_in
from epivane.reading.formats.numbers import read_numbers
from epivane.reading.formats.table import Table
from epivane.reading.log import Log
from epivane.spec.options.data import DataOptions
from epivane.surveillance.methods.seasons import numbered
from epivane.surveillance.thresholds import Cells, Channel, Method

_LAST_NUMBER = {"week": 53, "month": 12}
_LAYOUT = Message(
    "official.layout",
    "It needs the columns location and threshold, and may have target, and week or month.",
)


@dataclass(frozen=True, eq=False)
class Official(Method):
    """`rows` has location, target, number (of the week or month that it is `by`) and threshold."""

    name: str
    rows: pl.DataFrame
    by: str | None
    uses_history: ClassVar[bool] = False
    is_decisive: ClassVar[bool] = True

    @cached_property
    def label(self) -> str:
        """By its content, which can change while its name does not."""
        return f"file {zlib.crc32(self.rows.sort(pl.all()).write_csv().encode()):08x}"

    @classmethod
    def read(cls, path: Path) -> "Official":
        table = first_table(path)
        place, level, target = map(table.find, ("location", "threshold", "target"))
        if place is None or level is None:
            raise InputError(
                Message(
                    "official.columns",
                    "{name} has the columns {columns}.",
                    name=path.name,
                    columns=table.columns,
                    advice=_LAYOUT,
                )
            )
        by = next(filter(table.find, _LAST_NUMBER), None)
        rows = pl.DataFrame({"threshold": _numbers(table, level, 0, np.inf)}).with_columns(
            location=_texts(table, place),
            target=_texts(table, target) if target else pl.lit(""),
            number=_numbers(table, table.named(by)[0], 1, _LAST_NUMBER[by]) if by else None,
        )
        return cls(path.name, rows.drop_nulls("threshold"), by)

    def applied_to(self, panel: Panel) -> Self:
        period = panel.calendar.period
        if self.by and (self.by == "month") != (period is Period.MONTH):
            raise InputError(
                Message(
                    "official.period",
                    "{name} is {by, select, week {by week} other {by month}}, but the data is "
                    "{period, select, day {daily} week {weekly} other {monthly}}.",
                    name=self.name,
                    by=self.by,
                    period=period,
                )
            )
        if len(panel.targets) > 1 and "" in self.rows["target"]:
            raise InputError(
                Message(
                    "official.which_target",
                    "The data has several targets, but {name} does not say which its thresholds "
                    "are for.",
                    name=self.name,
                    advice=Message(
                        "official.name_target",
                        "Give it a column called target, or choose one with `target`.",
                    ),
                )
            )
        matcher, names = PlaceMatcher(panel.tree), by_fold(each.name for each in panel.targets)
        found = {text: matcher.row(text) for text in self.rows["location"].unique()}
        places = {text: panel.locations[at].id for text, at in found.items() if at is not None}
        targets = {text: names.get(folded(text)) for text in self.rows["target"].unique()}
        matched = self.rows.with_columns(
            pl.col("location").replace_strict(places, default=None),
            pl.col("target").replace_strict(targets | {"": panel.targets[0].name}, default=None),
        )
        rows = matched.drop_nulls(["location", "target"]).unique(maintain_order=True)
        if rows.is_empty():
            place, target = panel.keys[0]
            raise InputError(
                Message(
                    "official.no_match",
                    "{name} has no threshold for the data's series, such as {target} in {place}.",
                    name=self.name,
                    target=target,
                    place=place,
                )
            )
        if len(twice := rows.filter(pl.struct("location", "target", "number").is_duplicated())):
            raise InputError(
                Message(
                    "official.twice",
                    "{name} gives {place} two thresholds.",
                    name=self.name,
                    place=twice[0, "location"],
                    advice=_LAYOUT,
                )
            )
        # Rows for the whole year come first, so that those for one week or month replace them.
        return replace(self, rows=rows.sort("number"))

    def covers(self, target: Target) -> bool:
        return target.name in self.rows["target"]

    def channel(self, cells: Cells) -> Channel:
        panel, periods = cells.panel, cells.periods
        numbers = numbered(panel.calendar, periods)[1] if self.by else np.zeros_like(periods)
        return Channel.level(self._by_number(panel)[cells.rows][:, numbers])

    def describe(self, panel: Panel) -> Message:
        return ReaderMessage(
            "threshold.official",
            "{by, select, week {Set for each location and week in {name}.} "
            "month {Set for each location and month in {name}.} "
            "other {Set for each location in {name}.}}",
            by=self.by,
            name=self.name,
        )

    def _by_number(self, panel: Panel) -> Floats:
        levels = np.full((panel.n_series, _LAST_NUMBER[self.by] + 1 if self.by else 1), np.nan)
        series = {key: row for row, key in enumerate(panel.keys)}
        for threshold, place, target, number in self.rows.iter_rows():
            if (place, target) in series:
                levels[series[place, target], slice(None) if number is None else int(number)] = (
                    threshold
                )
        if self.by == "week":
            levels[:, 53] = np.where(np.isnan(levels[:, 53]), levels[:, 52], levels[:, 53])
        return levels


def first_table(path: Path) -> Table:
    return tables_in(path, path.name, DataOptions(), Log())[0]


def _texts(table: Table, column: str) -> pl.Series:
    texts, codes = table.labels(column)
    return pl.Series(texts, dtype=pl.String).gather(codes)


def _numbers(table: Table, column: str, low: float, high: float) -> pl.Series:
    numbers = read_numbers(table, column, "either", None, Log()).values
    for row in np.flatnonzero((numbers < low) | (numbers > high))[:1].tolist():
        raise InputError(
            Message(
                "official.range",
                "{cell}: {number} is out of range.",
                cell=table.cell(column, row),
                number=numbers[row],
            )
        )
    return pl.Series(numbers, nan_to_null=True)
