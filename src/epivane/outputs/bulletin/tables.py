"""The tables of places and diseases: some columns of the figures, under their headings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from epivane.core.messages.message import ReaderMessage
from epivane.outputs.bulletin.scope import Scope
from epivane.outputs.bulletin.tallies import late_start
from epivane.outputs.bulletin.words import labels, names, periods
from epivane.outputs.bulletin.words.amounts import amount, chance, fine_share
from epivane.outputs.kit.table import Column, Format, Table
from epivane.outputs.kit.text import Text

RANKING = (
    "status",
    "observed",
    "estimate",
    "threshold",
    "incidence",
    "to_date",
    "deaths_to_date",
    "trend",
    "rt",
    "chance",
    "total",
)
"""What a list of places says of each."""

RANGE = ReaderMessage("column.range", "95% range")


def table(scope: Scope, rows: pl.DataFrame, columns: Sequence[str], **details: Any) -> Table:
    """With those of the columns that hold anything. `details` are the Table's own."""
    known = layout(scope, rows)
    rows = rows.with_columns(
        pl.when(pl.col("series").is_in(scope.charted["series"].implode())).then("link")
    )
    shown = [known[name] for name in columns if rows[name].count()]
    # A phone has room for four.
    for at in [at for at, column in enumerate(shown) if not column.minor][4:]:
        shown[at] = replace(shown[at], minor=True)
    return Table(rows, layout=shown, **details)


def layout(scope: Scope, rows: pl.DataFrame) -> dict[str, Column]:
    """How each column of the figures is shown."""
    columns = [*_names(scope, rows), *_reports(scope, rows), *_sums(scope), *_outlook(scope, rows)]
    return {column.name: column for column in columns}


def to_date_heading(scope: Scope) -> Text:
    if start := late_start(scope.calendar, scope.panel.n_periods):
        return ReaderMessage("column.since", "Since {start, MMMd}", start=start)
    return ReaderMessage("column.to_date", "Year to date")


def disease_heading(scope: Scope) -> Text:
    if scope.is_one_disease:
        return ReaderMessage("column.indicator", "Indicator")
    return ReaderMessage("column.disease", "Disease")


def ranged(lower: str, upper: str) -> Column:
    return Column(lower, RANGE, amount, upper=upper)


def _minor(name: str, heading: Text, shown: Format = amount, **details: Any) -> Column:
    return Column(name, heading, shown, minor=True, **details)


def _names(scope: Scope, rows: pl.DataFrame) -> list[Column]:
    level = scope.level(rows)
    place = Column("location", names.level_heading(level), scope.place_name, link="link")
    # Where the place above is the same for all, it says nothing.
    if "within" in rows and rows["within"].drop_nulls().n_unique() > 1:
        heading = ReaderMessage("column.within", "Part of")
        place = replace(place, aside=Column("within", heading, scope.place_name))
    remark = Column("remark", ReaderMessage("column.remark", "Remark"), labels.REMARKS.__getitem__)
    return [
        place,
        Column(
            "target",
            disease_heading(scope),
            scope.disease_name,
            link="anchor" if "anchor" in rows else None,
        ),
        Column(
            "status",
            ReaderMessage("column.status", "Status"),
            labels.STATUSES.__getitem__,
            aside=remark,
            mark="badge",
            key="urgency",
        ),
        Column("alerts", ReaderMessage("column.alerts", "On alert"), amount, mark="alerted"),
        Column("watches", ReaderMessage("column.watches", "On watch"), amount),
    ]


def _reports(scope: Scope, rows: pl.DataFrame) -> list[Column]:
    short = partial(periods.short, scope.calendar)
    lagging = Column("lagging", ReaderMessage("column.last_report", "Last report"), short)
    return [
        Column(
            "observed",
            ReaderMessage(
                "column.observed",
                "{period, select, week {Reported in week\xa0{number}} "
                "month {Reported in {end, yMMM}} "
                "other {Reported on {end, MMMd}}}",
                **periods.described(scope.calendar, scope.panel.last_date),
            ),
            amount,
            aside=lagging if "lagging" in rows else None,
            mark="above" if "above" in rows else None,
        ),
        _minor(
            "estimate",
            ReaderMessage("column.estimate", "Estimated"),
            aside=ranged("estimate_lower", "estimate_upper"),
            mark="estimate_above",
        ),
        _minor("threshold", ReaderMessage("column.threshold", "Threshold")),
        _minor("previous", previous_heading(scope)),
        _minor("incidence", ReaderMessage("column.incidence", "Per 100,000")),
    ]


def previous_heading(scope: Scope) -> Text:
    return ReaderMessage(
        "column.previous",
        "{period, select, day {Day before} week {Week before} other {Month before}}",
        period=scope.period,
    )


def _sums(scope: Scope) -> list[Column]:
    return [
        _minor("to_date", to_date_heading(scope)),
        _minor("last_year", ReaderMessage("column.last_year", "Same span last year")),
        _minor(
            "incidence_to_date",
            ReaderMessage("column.incidence_to_date", "Per 100,000 this year"),
        ),
        _minor("deaths_to_date", ReaderMessage("column.deaths_to_date", "Deaths this year")),
        _minor("fatality", ReaderMessage("column.fatality", "Case fatality"), shown=fine_share),
    ]


def _outlook(scope: Scope, rows: pl.DataFrame) -> list[Column]:
    pace = Column("pace", ReaderMessage("column.pace", "Pace"), partial(periods.pace, scope.period))
    return [
        _minor(
            "trend",
            ReaderMessage("column.trend", "Recent trend"),
            shown=labels.trend_with_arrow,
            aside=pace,
            key="growth_rate",
        ),
        _minor(
            "rt",
            ReaderMessage("column.rt", "Rt"),
            shown="{:.2f}",
            aside=replace(ranged("rt_lower_95", "rt_upper_95"), format="{:.2f}"),
        ),
        Column("chance", ReaderMessage("column.chance", "Chance of an outbreak"), chance),
        _minor(
            "total",
            ReaderMessage("column.mean", "Average expected {ahead}", ahead=scope.ahead)
            if all(each.measure == "rate" for each in scope.diseases.values())
            else ReaderMessage("column.total", "Expected {ahead}", ahead=scope.ahead),
            aside=ranged("total_lower", "total_upper"),
        ),
        _minor("excess", ReaderMessage("column.excess", "Above the usual")),
    ]
