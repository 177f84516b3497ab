"""What is still to be reported."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from epivane.api.reading import read
from epivane.core.errors import InputError
from epivane.core.messages.message import Message
from epivane.core.nowcasting.estimation import nowcast_of
from epivane.core.nowcasting.nowcast import Nowcast
from epivane.core.nowcasting.record import NowcastRecord, nowcast_record
from epivane.core.places.totals import with_totals


@dataclass(frozen=True, eq=False, repr=False)
class NowcastResult(Nowcast):
    """A nowcast, with how it has done on this data.

    Example:
        found = epivane.nowcast("linelist.csv", period="week")
        found.table()
        found.track_record.summary("back")
    """

    @cached_property
    def track_record(self) -> NowcastRecord:
        """Its estimates from earlier versions, beside what those periods came to."""
        return nowcast_record(self)


def nowcast(data: Any, **options: Any) -> NowcastResult:
    """Estimate what the latest periods will come to, once all their reports are in.

    Args:
        data: A line list with dates of onset and of report, a table with `as_of`, or such a panel.
        options: Those of `read`.

    Example:
        epivane.nowcast("linelist.csv", period="week").quantiles([0.025, 0.5, 0.975])
    """
    found = nowcast_of(with_totals(read(data, **options)))
    if found is None:
        advice = Message(
            "nowcast.no_versions.advice",
            "Give a line list with dates of onset and of report, or a table with a column as_of "
            "that has versions at least one period apart.",
        )
        raise InputError(
            Message(
                "nowcast.no_versions",
                "A nowcast learns from how earlier reports were revised, and this data has only "
                "one version.",
                advice=advice,
            )
        )
    return NowcastResult(found.panel, found.grid)
