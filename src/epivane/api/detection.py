"""Whether what has been reported is unusual."""

from numbers import Integral
from typing import Any

import polars as pl

from epivane.api.keywords import takes
from epivane.api.reading import read
from epivane.core.errors import SettingError
from epivane.core.messages.message import Message
from epivane.core.places.totals import with_totals
from epivane.core.work.workers import workers
from epivane.spec.options.alerts import AlertOptions
from epivane.spec.options.data import DataOptions, Source
from epivane.spec.options.declaration import options_of, refuse_unknown
from epivane.surveillance.detection import detections
from epivane.surveillance.rules import Rule

_FOR_FORECASTS = ("alert_at", "previous", "generation_interval")
_OF_RULE = {
    name: each for name, each in options_of(AlertOptions).items() if name not in _FOR_FORECASTS
}


@takes([*_OF_RULE.values(), *options_of(DataOptions).values()])
def detect(data: Source, periods: int | None = None, **options: Any) -> pl.DataFrame:
    """Judge each of the latest periods against what was expected, from the data up to it alone.

    The columns are `location, target, date, observed, expected, threshold, alarm`. An alarm is a
    value above its threshold or, by the default method, a few periods that are together too high.

    Args:
        data: A panel, or whatever `read` takes.
        periods: How many of the latest periods to judge; by default, a year's.

    Example:
        epivane.detect("cases.csv", periods=49).filter("alarm")
    """
    refuse_unknown(options, [*_OF_RULE, *options_of(DataOptions)])
    if periods is not None and not (isinstance(periods, Integral) and periods >= 1):
        raise SettingError(
            Message(
                "detect.periods",
                "periods is how many to judge, from 1 up, not {given, quoted}.",
                given=str(periods),
            )
        )
    given = AlertOptions.of({name: options.pop(name) for name in _OF_RULE.keys() & options.keys()})
    panel = with_totals(read(data, **options))
    count = round(panel.calendar.period.per_year) if periods is None else periods
    with workers(None):
        return detections(panel, Rule.of(panel, given), count)
