"""Records laid on a calendar. Where files overlap, the later replaces the earlier."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints, blocks
from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.core.periods import Calendar
from epivane.core.revisions import Revisions
from epivane.reading.columns.measures import declares_cumulative
from epivane.reading.columns.records import Arrivals, Place, Readings, Records
from epivane.reading.cumulative.differences import differences
from epivane.reading.formats.limits import check_grid
from epivane.reading.log import Log
from epivane.reading.merging.lineage import lineages, replaced
from epivane.reading.merging.overlaps import APART, overlap_question
from epivane.reading.merging.precedence import in_order_of_precedence
from epivane.reading.panel.versions import revisions_of
from epivane.reading.periods.cadence import find_calendar
from epivane.reading.places.hierarchy import gather_places
from epivane.reading.words.labels import identity
from epivane.spec.options.data import DataOptions

# A file that is missing from a run of yearly files is a gap, not a year without cases.
_LONGEST_SILENCE_DAYS = 180
_FORTNIGHT, _SURELY_SOME = 14, 20


@dataclass(frozen=True, eq=False)
class Layer:
    """Readings, with what finds the position of each in the grid."""

    table: Records
    readings: Readings
    row_of_place: Ints
    period_of_day: Ints
    first_day: int

    def cells(self, block: slice = slice(None)) -> tuple[Ints, Ints]:
        """The rows and periods of some of the readings."""
        places, days = self.readings.places[block], self.readings.days[block]
        return self.row_of_place[places], self.period_of_day[days - self.first_day]

    @property
    def key(self) -> str:
        return identity(self.readings.name)


class Grid:
    """The places and periods of some tables, and their layers for each measure.

    `order` lists the places as the latest table does. `groups` has the measures of each age and
    sex. `apart` is set once it turns out that each source is a place or a target of its own, and
    `firsts` has the table that each later one of a source goes by. Tables that `are_apart` have
    been named so.
    """

    def __init__(
        self, tables: Sequence[Records], options: DataOptions, log: Log, are_apart: bool = False
    ) -> None:
        self.tables = in_order_of_precedence(tables, log)
        self._options, self.log = options, log
        self.calendar: Calendar
        self.calendar, self._period_of_day = find_calendar(self.tables, options, log)
        self._first_day = min(table.first_day for table in tables)
        self.places: list[Place]
        self.places, positions = gather_places(self.tables, log)
        latest = max(zip((table.last_day for table in self.tables), count()))[1]
        self.order: Ints = positions[latest][positions[latest] >= 0]
        self.shape = (len(self.places), int(self._period_of_day[-1]) + 1)
        names = {identity(readings.name) for table in tables for readings in table.readings}
        check_grid(len(self.places) * len(names), self.shape[1])
        self.measures: dict[str, list[Layer]] = {}
        self.groups: dict[tuple[str, str], dict[str, list[Layer]]] = {}
        self.apart: str | None = None
        self.firsts: dict[Records, Records] = {}
        self._are_apart = are_apart
        self._positions = dict(zip(self.tables, positions, strict=True))
        self._relations: dict[tuple[Records, Records], str] = {}
        period_of_day = self._period_of_day.astype(np.int32)
        for table, rows in self._positions.items():
            for readings in (*table.readings, *table.groups):
                layer = Layer(
                    table, readings, rows.astype(np.int32), period_of_day, self._first_day
                )
                group = readings.group
                measures = self.groups.setdefault(group, {}) if group else self.measures
                measures.setdefault(layer.key, []).append(layer)

    def values(self, layers: list[Layer]) -> Floats:
        """A measure by place and period; as first published, lest a back-test see a revision."""
        if (entries := _newest_first(layers)) is not None:
            return self._laid(*entries[:3])
        if (values := self._by_source(layers)) is not None:
            return values
        values = self._alone(layers[0], layers)
        for earlier, later in pairwise(layers):
            values = self._overlaid(values, self._alone(later, layers), earlier.table, later.table)
        return values

    def stacked(self, targets: list[list[Layer]]) -> Floats:
        """The values of all targets, by series and period."""
        if len(targets) == 1:
            return self.values(targets[0])
        cube = np.empty((self.shape[0], len(targets), self.shape[1]))
        for at, layers in enumerate(targets):
            cube[:, at] = self.values(layers)
        return cube.reshape(-1, self.shape[1])

    def releases(self, layers: list[Layer]) -> Floats | None:
        """The day by which each period of a measure had come out for all its places, if known."""
        if (entries := _newest_first(layers)) is None:
            return None
        rows, periods, values, days = entries
        return np.asarray(
            np.fmax.reduce(self._laid(rows, periods, np.where(np.isnan(values), np.nan, days)))
        )

    def revised(self, targets: list[list[Layer]]) -> tuple[Floats, Revisions]:
        """The latest values of all targets, by series and period, and their revisions."""
        parts = []
        for position, layers in enumerate(targets):
            for layer in layers:
                if layer.readings.versions is None:
                    raise _unversioned(layers)
                rows, periods = layer.cells()
                series = rows * len(targets) + position
                parts.append((series, periods, layer.readings.versions, layer.readings.values))
        series, periods, days, values = map(np.concatenate, zip(*parts, strict=True))
        shape = (self.shape[0] * len(targets), self.shape[1])
        return revisions_of(series, periods, days.astype("datetime64[D]"), values, shape)

    def absent(self, layers: list[Layer]) -> Bools:
        """The cells that have no row, within the time that the files cover."""
        absent = np.zeros(self.shape, dtype=bool)
        reached = self._first_day
        for table in sorted(self.tables, key=lambda table: table.first_day):
            start = (
                reached if table.first_day - reached < _LONGEST_SILENCE_DAYS else table.first_day
            )
            reached = max(reached, table.last_day)
            first, last = self._period_of_day[np.array([start, reached]) - self._first_day]
            absent[:, first : last + 1] = True
        for layer in layers:
            absent[layer.cells()] = False
        return absent

    def _by_source(self, layers: list[Layer]) -> Floats | None:
        """None unless the tables come from several sources that do not replace each other."""
        if len(layers) < 3 or self._are_apart or any(layer.table.is_list for layer in layers):
            return None
        cells = np.concatenate([np.ravel_multi_index(x.cells(), self.shape) for x in layers])
        if np.bincount(cells).max(initial=0) < 2:
            return None
        found = lineages((x.table, self._alone(x, layers), self._places(x.table)) for x in layers)
        if not 1 < len(found) < len(layers):
            return None
        values, pairs = found[0].values, list(pairwise(each.tables[0] for each in found))
        for each, pair in zip(found[1:], pairs, strict=True):
            values = self._overlaid(values, each.values, *pair)
        if all(self._relations.get(pair, "last") == "last" for pair in pairs):
            return None
        self.firsts |= {table: each.tables[0] for each in found for table in each.tables}
        return values

    def _places(self, table: Records) -> Bools:
        return np.isin(np.arange(self.shape[0]), self._positions[table])

    def _alone(self, layer: Layer, layers: list[Layer]) -> Floats:
        """A file headed as running totals is differenced at once, if another has new cases."""
        values = np.full(self.shape, np.nan)
        for block in blocks(len(layer.readings.values)):
            self._laid(*layer.cells(block), layer.readings.values[block], onto=values)
        own, lead = (declares_cumulative(x.readings.heading) for x in (layer, leading(layers)))
        return differences(values, self.calendar).values if own and lead is False else values

    def _laid(
        self, rows: Ints, periods: Ints, values: Floats, onto: Floats | None = None
    ) -> Floats:
        """Of several values for one cell, the last that is not missing stands."""
        grid, missing = np.full(self.shape, np.nan) if onto is None else onto, np.isnan(values)
        seen = ~missing if missing.any() else slice(None)
        grid[rows[seen], periods[seen]] = values[seen]
        return grid

    def _overlaid(self, old: Floats, new: Floats, earlier: Records, later: Records) -> Floats:
        had, has = ~np.isnan(old), ~np.isnan(new)
        spoken_for = has
        if later.is_list and (had.any(1) & has.any(1)).any():
            # A list speaks for every place in the periods that it covers: no row, no case.
            covered = np.flatnonzero(has.any(0))
            spoken_for = np.zeros(has.shape, dtype=bool)
            spoken_for[
                :, covered if not later.is_personal else slice(covered[0], covered[-1] + 1)
            ] = True
        if not (overlap := had & spoken_for).any():
            return np.where(has, new, old)
        if self._are_apart:
            self._relations[earlier, later] = "last"
        elif (earlier, later) not in self._relations:
            question = overlap_question(old, new, overlap, earlier, later)
            self._relations[earlier, later] = self.log.decide(question, self._options.duplicates)
            self._describe(earlier, later, int(overlap.any(0).sum()))
            if self._relations[earlier, later] == "sum" and self._may_lag(earlier, later):
                self._point_out_lag({earlier: had, later: has})
        if (relation := self._relations[earlier, later]) in APART:
            self.apart = relation
        if relation == "sum":
            return np.where(had & has, old + new, np.where(has, new, old))
        if later.is_list:
            return np.where(spoken_for, np.where(has, new, 0), old)
        return replaced(old, new, later, self._places(later))

    def _describe(self, earlier: Records, later: Records, periods: int) -> None:
        message = Message(
            "overlap.said",
            "{later} {relation, select, sum {is added to} other {replaces}} {earlier} where they "
            "overlap, in {count, plural, one {# period} other {# periods}}.",
            later=later.name,
            earlier=earlier.name,
            relation=self._relations[earlier, later],
            count=periods,
        )
        self.log.say("overlap", message)

    def _may_lag(self, one: Records, other: Records) -> bool:
        """Downloads of a list's latest reports add up too, and a quiet list may end on any day."""
        if not other.is_list:
            return True
        lag, span = other.last_day - one.last_day, one.last_day - one.first_day + 1
        since = np.nansum(other.readings[0].values[other.readings[0].days > one.last_day])
        is_busy = min(np.nansum(one.readings[0].values) * lag / span, since) >= _SURELY_SOME
        begin_together = abs(one.first_day - other.first_day) <= _FORTNIGHT
        return bool(other is self.tables[-1] and begin_together and lag > _FORTNIGHT and is_busy)

    def _point_out_lag(self, reported: dict[Records, Bools]) -> None:
        ends = {table: int(np.flatnonzero(cells.any(0))[-1]) for table, cells in reported.items()}
        if (end := min(ends.values())) < max(ends.values()):
            said = Message(
                "overlap.lags",
                "{name} ends at {last}, so the later sums lack its cases.",
                name=min(ends, key=ends.__getitem__).name,
                last=self.calendar.date(end),
            )
            self.log.warn("silent", said)

    def late(self, targets: list[list[Layer]]) -> list[Arrivals]:
        """When the cases of lists were reported, by series."""
        found = []
        for position, layers in enumerate(targets):
            for at, layer in enumerate(layers):
                if (late := layer.readings.arrivals) is None:
                    continue
                for earlier, later in pairwise(layers[at:]):
                    if self._relations.get((earlier.table, later.table)) == "last":
                        days = later.readings.days
                        stands = (late.days < days.min()) | (late.days > days.max())
                        late = late.of(stands)
                rows = self._positions[layer.table].astype(np.int32)[late.places]
                found.append(late._replace(places=rows * len(targets) + position))
        return [late for late in found if len(late.days)]


def leading(layers: list[Layer]) -> Layer:
    """The layer whose heading speaks for a measure."""
    new = (layer for layer in layers if declares_cumulative(layer.readings.heading) is False)
    return next(new, layers[0])


def _newest_first(layers: list[Layer]) -> tuple[Ints, Ints, Floats, Ints] | None:
    """The rows, periods, values and versions of a measure, if it has versions."""
    versions = [days for layer in layers if (days := layer.readings.versions) is not None]
    if not versions:
        return None
    if len(versions) < len(layers):
        raise _unversioned(layers)
    days = np.concatenate(versions)
    order = np.argsort(-days, kind="stable")
    parts = ((*layer.cells(), layer.readings.values) for layer in layers)
    rows, periods, values = (np.concatenate(x)[order] for x in zip(*parts, strict=True))
    return rows, periods, values, days[order]


def _unversioned(layers: list[Layer]) -> InputError:
    name = next(layer.table.name for layer in layers if layer.readings.versions is None)
    return InputError(
        Message("versions.lacking", "{name} has no as_of column, but another file has.", name=name)
    )
