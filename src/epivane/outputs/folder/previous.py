"""An earlier run: its forecast against what happened, and how the alerts have changed since."""

import datetime as dt
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from epivane.core.arrays import Floats, at_periods
from epivane.core.errors import EpivaneError, InputError
from epivane.core.messages.message import Message
from epivane.core.nowcasting.estimation import estimated
from epivane.core.panel import KEYS, Panel
from epivane.core.places.totals import with_whole
from epivane.outputs.folder.manifest import recorded_tables
from epivane.outputs.kit.table_files import read_table
from epivane.spec.options.alerts import AlertOptions
from epivane.spec.run_file import RUN_FILE, RunFile, read_run_file
from epivane.surveillance.changes import NEW, UNKNOWN, Earlier
from epivane.surveillance.rules import Rule
from epivane.surveillance.status import ALERT, CORRECTED, STATUSES

_TEXT = dict.fromkeys(KEYS, pl.String)
_VALUES = dict.fromkeys(("forecast", "lower_95", "upper_95"), pl.Float64)
_CELLS = pl.Schema({**_TEXT, "date": pl.Date, "horizon": pl.Int64})
_FORECAST = pl.Schema([*_CELLS.items(), *_VALUES.items()])
_STATE = {"status": pl.String, "change": pl.String, "observed": pl.Float64, "last_report": pl.Date}
_ALERTS = pl.Schema([*_TEXT.items(), *_STATE.items()])
_LATER_TEXT = dict.fromkeys(("reason", "rule", "previous_rule"), pl.String)
_RULES = pl.Schema({"alert_since": pl.Date, **_LATER_TEXT})


@dataclass(frozen=True)
class Previous:
    """`forecast` has the earlier forecast with `observed`; `earlier` each series' status then.

    A period that is still coming in is scored by its nowcast, the `estimate`.
    """

    forecast: pl.DataFrame
    earlier: Earlier

    @classmethod
    def read(cls, folder: Path, panel: Panel) -> "Previous":
        if not os.path.isfile(folder / RUN_FILE):  # noqa: PTH113 (a path raises if it is too long)
            raise InputError(
                Message(
                    "previous.no_run",
                    "{folder} is not the folder of an earlier run: it has no {name}.",
                    folder=folder,
                    name=RUN_FILE,
                )
            )
        run = read_run_file(folder)
        tables = recorded_tables(folder, "alerts", "exceedance", "forecast", "previous", "whole")
        if not {"alerts", "exceedance", "forecast"} <= set(tables):
            raise InputError(
                Message(
                    "previous.no_tables",
                    "{folder} lacks the alerts, exceedance or forecast table of a forecast's run.",
                    folder=folder,
                )
            )
        alerts, forecast = _table(tables["alerts"], _ALERTS), _table(tables["forecast"], _FORECAST)
        _check_complete(tables, alerts, forecast)
        alerts = alerts.hstack(_rules(tables["alerts"], alerts, run, panel))
        judged = panel
        if "whole" in tables:
            judged = with_whole(panel)
            alerts = alerts.vstack(_table(tables["whole"], pl.Schema(_ALERTS | _RULES)))
        change, rule = pl.col("change"), pl.col("rule")
        was_alert = (pl.col("status") == ALERT) | (change == UNKNOWN)
        was_corrected = pl.lit(_now_reported(alerts, judged)) <= pl.col("observed") / 2
        was_corrected &= pl.col("observed") > 0
        was_corrected |= pl.lit(_cut_since_the_alert(alerts, panel))
        # Run again on the same data, the run to compare with is still the one before both.
        if run.record.get("last-date") == panel.last_date and "previous" in tables:
            forecast = _table(tables["previous"], _FORECAST)
            if not _is_whole(forecast):
                raise _altered(tables["previous"])
            was_alert, rule = change != NEW, pl.coalesce("previous_rule", "rule")
            was_corrected = pl.col("reason") == CORRECTED
        shared = _beside_observed(forecast, panel, folder)
        series = alerts.select(
            *KEYS,
            "alert_since",
            was_alert=was_alert.fill_null(False),
            was_corrected=was_corrected,
            rule=rule,
        )
        origin = _origin(shared, panel, folder)
        return cls(shared, Earlier(origin, _corrected_above(series, judged)))

    @property
    def origin(self) -> dt.date:
        return self.earlier.origin

    @property
    def alerted(self) -> pl.DataFrame:
        """The series that were then on alert."""
        return self.earlier.series.filter("was_alert").select(KEYS)

    @property
    def observed(self) -> pl.DataFrame:
        """The forecasts whose period has since been reported."""
        return self.forecast.drop_nulls("observed")


def _numbered(panel: Panel) -> pl.DataFrame:
    return pl.DataFrame(panel.key_columns(np.arange(panel.n_series))).with_row_index("series")


def _now_reported(alerts: pl.DataFrame, panel: Panel) -> pl.Series:
    """What this data has for each of the earlier run's latest reports."""
    rows = alerts.join(_numbered(panel), KEYS, "left", maintain_order="left")["series"]
    dates = alerts["last_report"]
    periods = panel.calendar.indices(dates.fill_null(panel.last_date).to_numpy())
    periods[(rows.is_null() | dates.is_null()).to_numpy()] = -1
    values = at_periods(panel.values, rows.fill_null(0).to_numpy(), periods)
    return pl.Series(values, nan_to_null=True)


def _cut_since_the_alert(alerts: pl.DataFrame, panel: Panel) -> pl.Series:
    """Whether the latest version has halved any report of each of the earlier run's alerts."""
    latest = np.full(panel.n_series, -1)
    if (revisions := panel.revisions) is not None:
        before, after = revisions.previous, panel.values[revisions.series, revisions.period]
        is_cut = (revisions.replaced_on == revisions.versions[-1]) & (before >= 2 * after + 5)
        np.maximum.at(latest, revisions.series[is_cut], revisions.period[is_cut])
    cuts = _numbered(panel).with_columns(cut=panel.calendar.dates(latest)).filter(latest >= 0)
    found = alerts.join(cuts, KEYS, "left", maintain_order="left")
    return (found["cut"] >= found["alert_since"]).fill_null(False)


def _rules(path: Path, alerts: pl.DataFrame, run: RunFile, panel: Panel) -> pl.DataFrame:
    """The first release's table does not name its rule, so that is found from the run's options."""
    if run.format > 1:
        return _table(path, _RULES)
    names = ("threshold", "min-cases", "skip-years", "alert-at")
    given = {name.replace("-", "_"): run.options[name] for name in names if name in run.options}
    try:
        rule = Rule.of(panel, AlertOptions.of({"threshold": "mean+2sd"} | given))
        labels = {name: rule.label_of(own) for name, own in rule.targets.items()}
    except EpivaneError:
        labels = dict.fromkeys(alerts["target"], UNKNOWN)
    rules = alerts["target"].replace_strict(labels, default=None, return_dtype=pl.String)
    return pl.DataFrame(dict.fromkeys(_RULES) | {"rule": rules}).cast(_RULES)


def _table(path: Path, schema: pl.Schema) -> pl.DataFrame:
    try:
        table, is_cut = read_table(path, schema), path.suffix == ".csv" and _ends_mid_line(path)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise _altered(path) from error
    if is_cut or table.is_empty():
        raise _altered(path)
    return table


def _ends_mid_line(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() != b"\n"


def _is_whole(forecast: pl.DataFrame) -> bool:
    """Whether each series has each horizon once, with no empty cell."""
    series, horizons = forecast.n_unique(KEYS), forecast["horizon"].n_unique()
    cells = forecast.drop_nulls().n_unique([*KEYS, "horizon"])
    return cells == len(forecast) == series * horizons


def _check_complete(tables: dict[str, Path], alerts: pl.DataFrame, forecast: pl.DataFrame) -> None:
    """The first release recorded no checksums, so its tables must vouch for each other."""
    cells = _table(tables["exceedance"], _CELLS)
    if not _is_whole(forecast) or len(cells.join(forecast, _CELLS.names(), "anti")):
        raise _altered(tables["forecast"])
    if len(cells) != len(forecast):
        raise _altered(tables["exceedance"])
    judged = alerts.filter(pl.col("status").is_in(STATUSES)).join(forecast, KEYS, "semi")
    if not judged.n_unique(KEYS) == len(alerts) == forecast.n_unique(KEYS):
        raise _altered(tables["alerts"])


def _altered(path: Path) -> InputError:
    return InputError(
        Message(
            "previous.altered",
            "{path} is not as epivane wrote it: it has been cut short or changed.",
            path=path,
            advice=Message("previous.restore", "Repeat that run, or leave out `previous`."),
        )
    )


def _corrected_above(series: pl.DataFrame, panel: Panel) -> pl.DataFrame:
    """A corrected report that raised a place's alert was in its totals too."""
    above = [
        (wider.id, target)
        for place, target in series.filter("was_alert", "was_corrected").select(KEYS).rows()
        if place in panel.tree.rows
        for wider in panel.tree.ancestors(place)
    ]
    totals = pl.DataFrame(above, series.select(KEYS).schema, orient="row")
    is_above = pl.struct(KEYS).is_in(totals.to_struct().implode())
    return series.with_columns(pl.col("was_corrected") | is_above)


def _beside_observed(forecast: pl.DataFrame, panel: Panel, folder: Path) -> pl.DataFrame:
    shared = forecast.join(_numbered(panel), KEYS, maintain_order="left")
    if shared.is_empty():
        raise InputError(
            Message(
                "previous.unrelated",
                "The run in {folder} has no location and target in common with this data.",
                folder=folder,
            )
        )
    periods = panel.calendar.indices(shared["date"].to_numpy())

    def then(values: Floats) -> pl.Series:
        found = at_periods(values, shared["series"].to_numpy(), periods)
        return pl.Series(np.where(found >= 0, found, np.nan), nan_to_null=True)

    observed, judged = then(panel.values), pl.lit(then(estimated(panel).values))
    return shared.with_columns(
        observed=observed,
        within_95=judged.is_between(pl.col("lower_95"), pl.col("upper_95")),
        estimate=pl.when(judged != observed).then(judged),
    )


def _origin(forecast: pl.DataFrame, panel: Panel, folder: Path) -> dt.date:
    calendar, dates, horizons = panel.calendar, forecast["date"], forecast["horizon"].to_numpy()
    origin = calendar.index(dates[0]) - int(horizons[0])
    if (calendar.dates(origin + horizons) != dates.to_numpy()).any():
        raise InputError(
            Message(
                "previous.other_periods",
                "The dates in {folder} are not this data's "
                "{period, select, day {days} week {weeks} other {months}}.",
                folder=folder,
                period=calendar.period,
            )
        )
    if origin >= panel.n_periods:
        raise InputError(
            Message(
                "previous.later",
                "The run in {folder} had data up to {then, iso}, later than this data's "
                "{now, iso}. `previous` takes an earlier run.",
                folder=folder,
                then=calendar.date(origin),
                now=panel.last_date,
            )
        )
    return calendar.date(origin)
