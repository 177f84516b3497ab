"""The track record, for the analyst: the alerts first, and the hardest of those before the rest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from epivane.core.messages.message import Message, ReaderMessage
from epivane.core.places.totals import without_totals
from epivane.outputs.bulletin import tables
from epivane.outputs.bulletin.charts.record import errors_by_horizon, reliability
from epivane.outputs.bulletin.scope import Scope
from epivane.outputs.bulletin.words import periods
from epivane.outputs.kit.report import Gallery, Item
from epivane.outputs.kit.table import Column, Table
from epivane.outputs.kit.text import Text, paragraph

SHARE = "{:.0%}"
_SIZES = {-1: "smaller", 0: "same", 1: "larger"}
IN_95 = Column("cover_95", ReaderMessage("record.in_95", "In the 95% range"), SHARE)


def record_items(scope: Scope) -> Iterator[Item]:
    yield alert_sentence(scope)
    yield paragraph(
        forecast_sentence(scope), _sample(scope), _overlap(scope), _later_versions(scope)
    )
    scores, windows = scope.scores, scope.alert_record.windows
    charts = [errors_by_horizon(scores, scope.period)] if len(scores) else []
    charts += [reliability(windows)] if len(windows) else []
    if charts:
        yield Gallery(charts)
    yield alert_table(scope)
    yield forecast_table(scope)


def alert_sentence(scope: Scope) -> Text:
    summary = scope.alert_record.summary()
    if summary.is_empty():
        return ReaderMessage("record.no_alerts", "The alerts have no track record yet.")
    onsets, warned, alerts, true = (
        summary.select("onsets", "onsets_warned", "alerts", "alerts_true").sum().row(0)
    )
    crossings = ReaderMessage(
        "record.onsets",
        "Replayed on this data's past, {onsets, plural, "
        "=0 {no outbreak began from below the threshold} "
        "one {an alert came ahead of {warned} of # new outbreak} "
        "other {an alert came ahead of {warned} of # new outbreaks}}.",
        onsets=onsets,
        warned=warned,
    )
    raised = ReaderMessage(
        "record.alerts",
        "{alerts, plural, =0 {No alert would have been raised up to {last}.} "
        "other {Of all alerts, {true} of # came true; that counts outbreaks already under way.}}",
        alerts=alerts,
        true=true,
        last=periods.dated(
            scope.calendar, scope.alert_record.periods.select(pl.max("origin")).item()
        ),
    )
    return paragraph(crossings, raised)


def forecast_sentence(scope: Scope) -> Message:
    if (scores := scope.scores).is_empty():
        return ReaderMessage(
            "record.none",
            "The forecast has no track record yet.",
        )
    origins = scores["origin"].unique().sort()
    relative = (pl.mean("log_wis") / pl.mean("flat_log_wis")).fill_nan(1)
    change = round(scores.select(relative).item() - 1, 2)
    return ReaderMessage(
        "record.forecasts",
        "From {origins, plural, one {# earlier date} other {# earlier dates}} since {first}, "
        "the forecast's errors were {size, select, smaller {{change, percent} smaller than} "
        "larger {{change, percent} larger than} double {more than twice} other {the same as}} "
        "those of assuming no change, and its 95% ranges held {cover, percent} of what was then "
        "reported.",
        origins=len(origins),
        first=periods.dated(scope.calendar, origins[0]),
        size="double" if change > 1 else _SIZES[(change > 0) - (change < 0)],
        change=abs(change),
        cover=scores["cover_95"].mean(),
    )


def alert_table(scope: Scope) -> Table:
    lead = ReaderMessage(
        "record.lead",
        "{period, select, day {Days of warning} week {Weeks of warning} other {Months of warning}}",
        period=scope.period,
    )
    columns = [
        Column("onsets", ReaderMessage("record.onset_count", "New outbreaks")),
        Column("onset_sensitivity", ReaderMessage("record.warned", "Warned of in time"), SHARE),
        Column("lead_time", lead, "{:.1f}", minor=True),
        Column("alerts", ReaderMessage("record.alert_count", "Alerts"), minor=True),
        Column("positive_predictive_value", ReaderMessage("record.happened", "Came true"), SHARE),
        Column(
            "false_alerts_per_place_year",
            ReaderMessage("record.false", "False alerts per place and year"),
            "{:.2f}",
            minor=True,
        ),
        Column(
            "share_above",
            ReaderMessage("record.share_above", "Reports above the threshold"),
            "{:.1%}",
            minor=True,
        ),
        Column("brier", ReaderMessage("record.brier", "Brier score"), "{:.3f}", minor=True),
        Column(
            "brier_persistence",
            ReaderMessage("record.brier_same", "Brier score if nothing changes"),
            "{:.3f}",
            minor=True,
        ),
    ]
    title = ReaderMessage("record.alert_count", "Alerts")
    return by_disease(scope, scope.alert_record.summary(), columns, title)


def forecast_table(scope: Scope) -> Table:
    relative = pl.col("relative")
    rows = scope.record.with_columns(pl.when(relative.is_finite()).then(relative))
    columns = [
        Column("forecasts", ReaderMessage("record.forecast_count", "Forecasts"), minor=True),
        Column("relative", ReaderMessage("record.relative", "Error (no change = 1)"), "{:.2f}"),
        Column("error", ReaderMessage("record.error", "Mean absolute error"), minor=True),
        Column("cover_50", ReaderMessage("record.in_50", "In the 50% range"), SHARE, minor=True),
        IN_95,
    ]
    note = ReaderMessage(
        "record.ends",
        "A range includes its ends, so with small counts it holds more than its share.",
    )
    return replace(
        by_disease(scope, rows, columns, ReaderMessage("record.forecast_count", "Forecasts")),
        note=note,
    )


def by_disease(scope: Scope, rows: pl.DataFrame, columns: Sequence[Column], title: Text) -> Table:
    """In the bulletin's order of diseases, which are named if there are several."""
    order = pl.DataFrame({"target": list(scope.diseases)})
    rows = order.join(rows, "target", maintain_order="left_right").fill_nan(None)
    named = [tables.layout(scope, scope.rows.head(1))["target"]] if scope.has_diseases else []
    return Table(rows, title, layout=[*named, *columns])


def _sample(scope: Scope) -> Text:
    bulletin = scope.bulletin
    count, total = (
        len(without_totals(bulletin.record.model.panel).locations),
        len(bulletin.as_read.locations),
    )
    if count >= total:
        return ""
    return ReaderMessage(
        "record.sample",
        "To save time, the record is of a sample: {count} of {total} places.",
        count=count,
        total=total,
    )


def _later_versions(scope: Scope) -> Text:
    if not (count := scope.bulletin.record.later_versions):
        return ""
    return ReaderMessage(
        "record.later_versions",
        "{count, plural, one {# of those dates has} other {# of those dates have}} no version of "
        "the data, so a later and more complete one was used.",
        count=count,
    )


def _overlap(scope: Scope) -> Text:
    until = scope.bulletin.model.trained_until
    if not scope.bulletin.record.overlaps_training or until is None:
        return ""
    return ReaderMessage(
        "record.overlap",
        "The model was trained on public data up to {until}, and this record reaches back into "
        "that time. If that data held these series, the record flatters the model.",
        until=until,
    )
