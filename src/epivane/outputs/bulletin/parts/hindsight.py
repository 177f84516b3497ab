"""The nowcast's track record, and the last bulletin's forecast against what then happened."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import polars as pl

from epivane.core.messages.message import ReaderMessage
from epivane.core.nowcasting.record import NowcastRecord
from epivane.core.panel import KEYS
from epivane.outputs.bulletin import tables
from epivane.outputs.bulletin.parts.record import IN_95, SHARE, by_disease
from epivane.outputs.bulletin.rounding import is_whole, rounded
from epivane.outputs.bulletin.scope import Scope
from epivane.outputs.bulletin.words import periods
from epivane.outputs.bulletin.words.amounts import amount
from epivane.outputs.kit.report import Item, Section
from epivane.outputs.kit.table import Column, Table
from epivane.outputs.kit.text import Text, paragraph

_MOST_ROWS = 200
_PRINTED = 20
_OLDEST = 3


def hindsight(scope: Scope) -> Iterator[Section]:
    if (record := scope.bulletin.nowcast_record) is not None:
        title = ReaderMessage("nowcast.title", "Estimates of late reports")
        yield Section(
            title, list(_nowcasts(scope, NowcastRecord(scope.own(record.scores)))), is_open=True
        )
    if scope.bulletin.previous is not None:
        title = ReaderMessage("previous.title", "The last forecast against what happened")
        yield Section(title, [previous_sentence(scope), previous_table(scope)], is_open=True)


def _nowcasts(scope: Scope, record: NowcastRecord) -> Iterator[Item]:
    latest = record.scores.filter(back=0)
    if not (final := latest["final"].sum()):
        yield ReaderMessage(
            "nowcast.none", "There are too few earlier versions of the data for a track record."
        )
        return
    yield ReaderMessage(
        "nowcast.record",
        "In the past, the first report of a period was off by {reported, percent} of its final "
        "count, and the estimate by {estimated, percent}. The estimate's 95% ranges held "
        "{cover, percent} of the final counts.",
        reported=float((latest["reported"] - latest["final"]).abs().sum()) / float(final),
        estimated=float((latest["nowcast"] - latest["final"]).abs().sum()) / float(final),
        cover=latest["cover_95"].mean(),
    )
    back = ReaderMessage(
        "nowcast.back",
        "{period, select, day {Days before the latest} week {Weeks before the latest} "
        "other {Months before the latest}}",
        period=scope.period,
    )
    columns = [
        Column("back", back),
        Column("reported_error", ReaderMessage("nowcast.reported", "Error of the report"), SHARE),
        Column("error", ReaderMessage("nowcast.error", "Error of the estimate"), SHARE),
        IN_95,
    ]
    yield by_disease(scope, record.summary("back").filter(pl.col("back") <= _OLDEST), columns, "")


def previous_sentence(scope: Scope) -> Text:
    if (previous := scope.bulletin.previous) is None:
        return ""
    seen = scope.own(previous.observed)
    estimates = ReaderMessage(
        "previous.estimates", "Where reports are still coming in, their estimate was used."
    )
    held = ReaderMessage(
        "previous.held",
        "The last bulletin had data up to {origin}. {count, plural, "
        "=0 {None of its periods has been reported yet.} "
        "one {Its 95% ranges held {held} of the # value reported since.} "
        "other {Its 95% ranges held {held} of the # values reported since.}}",
        origin=periods.dated(scope.calendar, previous.origin),
        count=len(seen),
        held=seen["within_95"].sum(),
    )
    return paragraph(held, estimates if seen["estimate"].count() else None)


def previous_table(scope: Scope, most: int | None = _MOST_ROWS) -> Table:
    """In the order of the ranking."""
    assert scope.bulletin.previous is not None
    seen = scope.bulletin.previous.observed.drop("series")
    rows = scope.rows.select("location", "target", "series", "link")
    rows = rows.join(seen, KEYS, maintain_order="left_right")[:most]
    whole = is_whole(scope.panel)[rows["series"].to_numpy()]
    numbers = ("forecast", "lower_95", "upper_95", "observed", "estimate")
    rows = rows.with_columns(
        *(
            pl.Series(name, rounded(rows[name].to_numpy(), whole), nan_to_null=True)
            for name in numbers
        ),
        outside=pl.when(~pl.col("within_95")).then(True),
    )
    layout = tables.layout(scope, scope.rows.head(1).select("location"))
    outside = ReaderMessage("previous.outside", "outside the range")
    columns = [
        *([layout["location"]] if scope.has_places else []),
        *([layout["target"]] if scope.has_diseases else []),
        Column(
            "date",
            periods.heading(scope.period),
            partial(periods.short, scope.calendar),
            key="horizon",
        ),
        Column("forecast", ReaderMessage("column.forecast", "Forecast"), amount),
        tables.ranged("lower_95", "upper_95"),
        Column("observed", ReaderMessage("fan.reported", "Reported"), amount),
    ]
    if rows["estimate"].count():
        columns.append(Column("estimate", ReaderMessage("column.estimate", "Estimated"), amount))
    remark = Column("outside", ReaderMessage("column.remark", "Remark"), lambda _: outside)
    columns[-1] = replace(columns[-1], aside=remark)
    return Table(rows, layout=columns, printed=_PRINTED, name="last-forecast")
