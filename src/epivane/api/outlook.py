"""From a forecast to decisions."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from epivane.api.fitted_forecast import FittedForecast
from epivane.api.keywords import takes
from epivane.core.errors import SettingError
from epivane.core.messages.message import Message
from epivane.core.work.workers import workers
from epivane.outputs.bulletin.plots import plot
from epivane.outputs.folder.previous import Previous
from epivane.outputs.kit.chart import Chart
from epivane.spec.options.alerts import AlertOptions
from epivane.spec.options.declaration import FilePath, options_of
from epivane.surveillance.assessment import Assessment, assess
from epivane.surveillance.record import AlertRecord, alert_record
from epivane.surveillance.rules import Rule


@dataclass(frozen=True, eq=False, repr=False)
class Outlook:
    """What a forecast means for each location."""

    result: FittedForecast
    rule: Rule
    previous: Previous | None = None

    def __repr__(self) -> str:
        return repr(self.alerts)

    def _repr_html_(self) -> str:
        return self.alerts._repr_html_()

    @cached_property
    def with_whole(self) -> Assessment:
        """Of `result.with_whole`, so with rows for all places together."""
        earlier = None if self.previous is None else self.previous.earlier
        with workers(self.result.jobs):
            return assess(self.result.with_whole, self.rule, earlier)

    @cached_property
    def assessment(self) -> Assessment:
        return self.with_whole.of_first(self.result.panel.n_series)

    @property
    def alerts(self) -> pl.DataFrame:
        """A row for each series, by status and then by burden: risk, growth, Rt and peak."""
        return self.assessment.alerts

    @property
    def periods(self) -> pl.DataFrame:
        """By series and period: the threshold, and the chances of passing it and of the peak."""
        return self.assessment.periods

    @cached_property
    def track_record(self) -> AlertRecord:
        """How alerts by this rule would have done on this data lately."""
        with workers(self.result.jobs):
            return alert_record(self.result.track_record.model, self.rule, self.result.seed)

    def plot(self, *locations: str) -> Chart:
        """Fan charts over the endemic channel, of these locations or else the six most at risk."""
        return plot(self.result, locations, self.assessment.series.to_numpy(), self.rule)


@takes(options_of(AlertOptions).values())
def outlook(
    result: FittedForecast, threshold: FilePath | float | None = None, **options: Any
) -> Outlook:
    """Who is likely to pass their outbreak threshold, with each location's trend and peak.

    Args:
        result: What `forecast` returned.
        threshold: A method's name, a count, a rate or a file, as `forecast` takes it.

    Example:
        epivane.outlook(epivane.forecast("cases.csv"), "quartiles").alerts
    """
    if not isinstance(result, FittedForecast):
        raise SettingError(
            Message(
                "outlook.no_forecast",
                "outlook takes a forecast: epivane.outlook(epivane.forecast(data)).",
            )
        )
    given = AlertOptions.of(options if threshold is None else options | {"threshold": threshold})
    earlier = None if given.previous is None else Previous.read(Path(given.previous), result.panel)
    return Outlook(result, Rule.of(result.panel, given), earlier)
