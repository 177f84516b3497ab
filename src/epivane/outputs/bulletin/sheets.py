"""`bulletin.xlsx`: the first page, and tables whose rows name their place, disease and unit."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from epivane.core.arrays import Dates
from epivane.core.messages.message import Message, ReaderMessage, Wording
from epivane.outputs.bulletin import tables
from epivane.outputs.bulletin.document import Document
from epivane.outputs.bulletin.parts import quality, record
from epivane.outputs.bulletin.parts.breakdowns import breakdowns
from epivane.outputs.bulletin.parts.diseases import disease_table
from epivane.outputs.bulletin.parts.hindsight import previous_table
from epivane.outputs.bulletin.parts.planning import period_columns
from epivane.outputs.bulletin.rounding import is_whole, rounded
from epivane.outputs.bulletin.scope import Scope
from epivane.outputs.bulletin.words import names
from epivane.outputs.bulletin.words.amounts import amount, chance, fine_share
from epivane.outputs.kit.report import Fact
from epivane.outputs.kit.table import Column, Table
from epivane.outputs.kit.text import Text, said
from epivane.outputs.locales.languages import translation_notice
from epivane.outputs.office.fields import Styles
from epivane.outputs.office.workbook import workbook

MOST_ROWS = 50_000
"""Of a sheet, so that the workbook, which the page holds too, can still be e-mailed."""

_STYLES: Styles = {amount: None, chance: '[<0.01]"<1%";[>0.99]">99%";0%', fine_share: "0.00%"}
_KEYS = ("series", "location", "within", "code", "level", "target", "unit", "link")
_REPORTS = ("observed", "estimate", "threshold", "previous", "incidence")
_SUMS = ("to_date", "last_year", "incidence_to_date", "deaths_to_date", "fatality")
_OUTLOOK = ("rt", "chance", "total", "excess")
_RANGES = ("forecast", "lower_50", "upper_50", "lower_95", "upper_95")
_BOUNDS = (
    Column("first_day", ReaderMessage("sheet.first_day", "From")),
    Column("last_day", ReaderMessage("sheet.last_day", "To")),
)


def bulletin_workbook(document: Document, wording: Wording) -> bytes:
    sheets = list(_sheets(document.scope, wording))
    cut = [
        ReaderMessage(
            "sheet.cut",
            "The sheet {name} has the first {kept} of {rows} rows.",
            name=sheet.title,
            kept=MOST_ROWS,
            rows=len(sheet.frame),
        )
        for sheet in sheets
        if len(sheet.frame) > MOST_ROWS
    ]
    lines = [*_summary(document), *cut, document.credit, translation_notice(wording)]
    kept = [replace(sheet, frame=sheet.frame.head(MOST_ROWS)) for sheet in sheets]
    running_title = names.qualified(document.title, document.dateline)
    return workbook(running_title, [line for line in lines if line], kept, _STYLES, wording)


def _summary(document: Document) -> Iterator[Text | Fact]:
    opening, bulletin = document.opening, document.scope.bulletin
    yield from (opening.headline, *opening.lead, *opening.figures, *opening.alerts)
    yield from opening.cautions
    threshold = ReaderMessage("column.threshold", "Threshold")
    yield Fact(threshold, bulletin.rule.describe(bulletin.panel))


def _sheets(scope: Scope, wording: Wording) -> Iterator[Table]:
    layout = tables.layout(scope, scope.rows)
    rows, keys = _identified(scope, layout)
    figures = [
        *(layout[name] for name in ("status", *_REPORTS, *_SUMS)),
        replace(layout["trend"], aside=None),
        Column("doubling", ReaderMessage("sheet.doubling", "Days to double")),
        Column("halving", ReaderMessage("sheet.halving", "Days to halve")),
        *(layout[name] for name in _OUTLOOK),
    ]
    dated = _with_bounds(scope, rows, np.repeat(scope.panel.dates[-1], len(rows)))
    pace = pl.col("pace")
    dated = dated.with_columns(
        doubling=pl.when(pace > 0).then(pace.round(1)),
        halving=pl.when(pace < 0).then(-pace.round(1)),
    )
    alerts = ReaderMessage("sheet.alerts", "Alerts")
    yield Table(dated, alerts, layout=[*keys, *_BOUNDS, *figures])
    yield _forecast(scope, rows, keys)
    if scope.has_diseases and scope.has_places:
        yield replace(disease_table(scope), title=ReaderMessage("sheet.diseases", "Diseases"))
    for table in breakdowns(scope, rows["series"].to_list()):
        yield _keyed(table, table.title, rows, keys)
    if scope.bulletin.previous is not None:
        table = previous_table(scope, most=None)
        yield _keyed(table, ReaderMessage("sheet.previous", "Last forecast"), rows, keys)
    for table, title in (
        (record.forecast_table(scope), ReaderMessage("section.record", "Track record")),
        (record.alert_table(scope), ReaderMessage("sheet.alert_record", "Alert record")),
    ):
        yield replace(table, title=title, layout=[layout["target"], *_unkeyed(table)])
    yield _quality(scope, wording)


def _identified(scope: Scope, layout: dict[str, Column]) -> tuple[pl.DataFrame, list[Column]]:
    """The figures, with each total before its parts, and the columns that say what a row is."""
    places = {place.id: place for place in scope.panel.tree}
    levels = {word: names.level(word) for word in {place.level for place in places.values()}}
    listed = [places[place] for place in scope.rows["location"].to_list()]
    rows = scope.rows.with_columns(
        code=pl.Series(
            [None if each.summed or each.name in each.id else each.id for each in listed],
            dtype=pl.String,
        ),
        level=pl.when("is_lowest").then(pl.Series([levels[each.level] for each in listed])),
        unit=pl.col("target").replace_strict(
            {name: disease.measure for name, disease in scope.diseases.items()}
        ),
    ).sort(pl.when(~pl.col("is_lowest")).then("depth"), nulls_last=True, maintain_order=True)
    place = replace(layout["location"], heading=names.level_heading("place"))
    about_place = [
        place,
        Column("code", ReaderMessage("sheet.code", "Code")),
        Column("level", ReaderMessage("sheet.level", "Level"), _level),
    ]
    has_totals = not rows["is_lowest"].all()
    rows = rows.with_columns(level=pl.col("level").fill_null("total") if has_totals else None)
    return rows, [
        *about_place,
        layout["target"],
        Column("unit", ReaderMessage("sheet.unit", "Unit"), _unit),
    ]


def _level(level: str) -> Message:
    return ReaderMessage("sheet.total", "Total") if level == "total" else names.level_heading(level)


def _unit(measure: str) -> Message:
    return ReaderMessage(
        "sheet.measure",
        "{measure, select, cases {cases} deaths {deaths} rate {rate} other {count}}",
        measure=measure,
    )


def _with_bounds(scope: Scope, rows: pl.DataFrame, dates: Dates) -> pl.DataFrame:
    """With the first and last day of each row's period."""
    periods = scope.calendar.indices(dates)
    first, following = scope.calendar.starts(periods), scope.calendar.starts(periods + 1)
    return rows.with_columns(first_day=first, last_day=following - np.timedelta64(1, "D"))


def _forecast(scope: Scope, rows: pl.DataFrame, keys: list[Column]) -> Table:
    """Each period ahead beside its own threshold, in the order of the alerts."""
    bulletin, horizon = scope.bulletin, scope.bulletin.forecast.horizon
    rows = rows.select(*_KEYS, "total").drop_nulls("total")
    series = np.repeat(rows["series"].to_numpy(), horizon)
    cells = series * horizon + np.tile(np.arange(horizon), len(rows))
    ahead, whole = bulletin.forecast.table()[cells], is_whole(scope.panel)[series]
    numbers = {name: rounded(ahead[name].to_numpy(), whole) for name in _RANGES}
    threshold = bulletin.assessment.periods["threshold"].to_numpy()[cells]
    numbers["threshold"] = rounded(threshold, whole, down=True)
    numbers["probability"] = bulletin.chances.ravel()[cells]
    frame = rows[np.arange(len(series)) // horizon].with_columns(ahead["date"], **numbers)
    frame = _with_bounds(scope, frame, frame["date"].to_numpy())
    _, point, *others = period_columns(scope)
    half = Column("lower_50", ReaderMessage("sheet.range_50", "50% range"), upper="upper_50")
    title = ReaderMessage("column.forecast", "Forecast")
    return Table(frame, title, layout=[*keys, *_BOUNDS, point, half, *others])


def _keyed(table: Table, title: Text, rows: pl.DataFrame, keys: list[Column]) -> Table:
    """With each row's place, disease and unit, in the order of the alerts."""
    known = rows.select(_KEYS)
    own = table.frame.select("series", pl.exclude(known.columns))
    frame = known.join(own, "series", maintain_order="left_right")
    return Table(frame, title, layout=[*keys, *_unkeyed(table)])


def _unkeyed(table: Table) -> list[Column]:
    return [column for column in table.columns if column.name not in ("location", "target")]


def _quality(scope: Scope, wording: Wording) -> Table:
    notes = [
        (said(text, wording), kind) for kind in (True, False) for text in quality.notes(scope, kind)
    ]
    frame = pl.DataFrame(notes, {"note": pl.String, "warning": pl.Boolean}, orient="row")
    layout = [
        Column("note", ReaderMessage("sheet.note", "Note")),
        Column("warning", ReaderMessage("sheet.warning", "Needs a look")),
    ]
    return Table(frame, ReaderMessage("section.quality", "Data quality"), layout=layout)
