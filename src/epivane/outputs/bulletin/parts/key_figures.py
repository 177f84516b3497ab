"""The tiles under the headline."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from epivane.core.messages.message import Message, ReaderMessage
from epivane.outputs.bulletin import tables
from epivane.outputs.bulletin.parts.headline import JUDGED
from epivane.outputs.bulletin.parts.sentences import is_catch_up
from epivane.outputs.bulletin.scope import ON_ALERT, ON_WATCH, Row, Scope
from epivane.outputs.bulletin.words import names
from epivane.outputs.bulletin.words.amounts import fine_share, part_of, spread
from epivane.outputs.kit.report import Fact
from epivane.outputs.kit.text import Text


def key_figures(scope: Scope) -> list[Fact]:
    """The counts are of the worst disease, or of its cases if the worst are its deaths."""
    disease = scope.diseases.get(scope.worst.target.deaths_among or "", scope.worst)
    counts = [] if disease.whole is None else list(_counts(scope, disease.whole))
    if scope.needs_name(scope.worst.target.name):
        counts = [replace(each, label=names.labelled(disease.name, each.label)) for each in counts]
    return [*_alerts(scope), *counts, *_reporting(scope)]


def _alerts(scope: Scope) -> Iterator[Fact]:
    if len(scope.places) > 1 and len(scope.places.filter(JUDGED)):
        alerts, watched = (len(scope.places.filter(each)) for each in (ON_ALERT, ON_WATCH))
        watch = ReaderMessage("tile.watch", "{count} on watch", count=watched)
        yield Fact(ReaderMessage("tile.alerts", "On alert"), _number(alerts), watch)


def _counts(scope: Scope, row: Row) -> Iterator[Fact]:
    heading = {
        name: column.heading for name, column in tables.layout(scope, scope.rows.head(1)).items()
    }

    def beside(name: str, label: Text | None = None) -> Text:
        return (
            ""
            if row[name] is None
            else names.labelled(label or heading[name], scope.figure(row, name))
        )

    if row["observed"] is not None and row["lagging"] is None:
        yield Fact(heading["observed"], _number(scope.figure(row, "observed")), beside("previous"))
    if row["estimate"] is not None:
        label = ReaderMessage("tile.estimate", "Estimated, with late reports")
        if is_catch_up(row):
            label = ReaderMessage("tile.own_share", "Estimated, without the backlog")
        bounds = scope.figure(row, "estimate_lower"), scope.figure(row, "estimate_upper")
        detail = "" if row["estimate_lower"] is None else spread(*bounds)
        yield Fact(label, _number(scope.figure(row, "estimate")), detail)
    if row["week"] is not None:
        before = ReaderMessage("tile.week_before", "The 7 before")
        detail = beside("week_before", before) if row["estimate"] is None else ""
        yield Fact(
            ReaderMessage("tile.week", "Reported in the last 7 days"),
            _number(scope.figure(row, "week")),
            detail,
        )
    if row["to_date"] is not None:
        yield Fact(heading["to_date"], _number(scope.figure(row, "to_date")), beside("last_year"))
    if row["incidence"] is not None:
        label = ReaderMessage("tile.incidence", "Per 100,000 people")
        yield Fact(
            label, _number(row["incidence"]), beside("incidence_to_date", heading["to_date"])
        )
    if row["deaths_to_date"] is not None:
        fatality = (
            ""
            if row["fatality"] is None
            else names.labelled(heading["fatality"], fine_share(row["fatality"]))
        )
        yield Fact(heading["deaths_to_date"], _number(row["deaths_to_date"]), fatality)


def _reporting(scope: Scope) -> Iterator[Fact]:
    """Where no row means no case, nobody can tell a zero from a report that was never sent."""
    places = scope.places
    if (total := places["location"].n_unique()) == 1:
        return
    is_in = pl.col("observed").is_not_null() & pl.col("lagging").is_null()
    label = ReaderMessage("tile.reporting", "Places reporting")
    if scope.panel.absent_is_zero:
        is_in &= pl.col("observed") > 0
        label = ReaderMessage("tile.with_cases", "Places reporting cases")
        if places["week"].count():
            is_in = pl.col("week") > 0
            label = ReaderMessage("tile.with_cases_lately", "Places with cases in the last 7 days")
    count = places.filter(is_in)["location"].n_unique()
    # Short of all of them is never 100%.
    share = ReaderMessage(
        "tile.share", "{share, percent}", share=min(count / total, 0.99 + (count == total) / 100)
    )
    yield Fact(label, part_of(count, total), share)


def _number(value: float | Message) -> Message:
    return ReaderMessage("tile.number", "{value}", value=value)
