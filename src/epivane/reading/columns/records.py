"""Records: what any layout comes down to, before it is laid on a calendar."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints
from epivane.core.periods import Period, WeekSystem

Kind = Literal["count", "rate", "covariate", "population"]
TARGETS = ("count", "rate")

JOHNS_HOPKINS = "(Johns Hopkins)"
"""A hint: their time series, and the many files made after them, hold running totals unsaid."""


class Place(NamedTuple):
    """`path` runs from the widest level down, and `levels` has the heading of each step.

    `code` serves as the id; `aliases` help joins.
    """

    path: tuple[str, ...]
    code: str | None = None
    aliases: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()


class Arrivals(NamedTuple):
    """How many cases of a place and day were reported on each day."""

    places: Ints
    days: Ints
    reported: Ints
    counts: Floats

    def of(self, rows: Ints | Bools) -> "Arrivals":
        return Arrivals(self.places[rows], self.days[rows], self.reported[rows], self.counts[rows])


class Fingerprints(NamedTuple):
    """Of each case of a list: its row's number, its day, the day of its report, and a digest.

    `ids` has a digest of each case's id and person, and `every_id` those of the discarded records
    too. `fields` has one of each part of that, by case, with the id's first.
    """

    rows: Ints
    days: Ints
    reported: Ints
    digests: Ints
    ids: Ints | None = None
    every_id: Ints | None = None
    fields: Ints | None = None
    is_serial: bool = False

    def within(self, other: "Fingerprints") -> Bools:
        """The cases that another list should have too, whichever date it was exported by."""
        is_covered = (self.days >= other.days.min()) & (self.days <= other.days.max())
        return np.asarray(is_covered & (self.reported >= other.reported.min()))


@dataclass(frozen=True, eq=False)
class Readings:
    """One measure in one table, with at most one value for each place, day and version.

    Attributes:
        column: Where its values stand. Measures of one column are alike in their conventions.
        heading: All that the file says of it.
        group: The breakdown and the group in it, if it covers only those: `("sex", "female")`.
        disease: The one disease that the file names, where the name does not.
        trusted: Whether a program supplied it, so that it is taken as it is.
    """

    name: str
    kind: Kind
    places: Ints
    days: Ints
    values: Floats
    versions: Ints | None = None
    column: str = ""
    heading: str = ""
    group: tuple[str, str] | None = None
    disease: str | None = None
    arrivals: Arrivals | None = None
    trusted: bool = False


@dataclass(frozen=True, eq=False)
class Records:
    """A table's readings. Days count from 1970, and `period` is set if the table states it.

    Attributes:
        groups: The readings of each age and sex.
        is_list: Whether rows are cases or outbreaks, which add up.
        is_personal: Whether they are cases.
        is_void: Whether all of them are discarded, so that it only strikes cases off other lists.
        omits_zeros: Whether its source is known to store no zeros unless told to, as DHIS2.
        hints: Its titles, and whatever else speaks of the whole table.
        levels: How many steps its paths have at most.
        depth: How many of those are wanted: deeper places are to be summed.
        reaches: The last day of a list, if that is later than its last case.
        fingerprints: To tell a list's cases from another's.
    """

    name: str
    places: list[Place]
    readings: list[Readings] = field(default_factory=list)
    groups: list[Readings] = field(default_factory=list)
    period: Period | None = None
    weeks: WeekSystem | None = None
    assumed_weeks: bool = False
    is_list: bool = False
    is_personal: bool = False
    is_void: bool = False
    omits_zeros: bool = False
    hints: tuple[str, ...] = ()
    levels: int = 1
    depth: int | None = None
    reaches: int | None = None
    fingerprints: Fingerprints | None = None

    @cached_property
    def first_day(self) -> int:
        return min(int(readings.days.min()) for readings in self.readings)

    @cached_property
    def last_day(self) -> int:
        days = [int(readings.days.max()) for readings in self.readings]
        return max(days if self.reaches is None else [*days, self.reaches])
