"""For planning: the total to expect, the peak, and how the season ranks among past ones."""

import datetime as dt
from collections.abc import Iterator

import polars as pl

from epivane.core.messages.message import ReaderMessage
from epivane.outputs.bulletin import tables
from epivane.outputs.bulletin.charts.seasons import seasons_figure
from epivane.outputs.bulletin.parts import prospects
from epivane.outputs.bulletin.rounding import is_whole, rounded
from epivane.outputs.bulletin.scope import Disease, Scope
from epivane.outputs.bulletin.tallies import Seasons
from epivane.outputs.bulletin.words import periods
from epivane.outputs.bulletin.words.amounts import amount, chance, counted, part_of
from epivane.outputs.kit.report import Fact, Facts, Item, Section
from epivane.outputs.kit.table import Column, Table
from epivane.outputs.kit.text import Text, paragraph


def planning(scope: Scope) -> Section:
    items = [*([_all_diseases(scope)] if scope.has_diseases else []), *_worst(scope, scope.worst)]
    return Section(ReaderMessage("section.planning", "For planning"), items, "planning")


def period_columns(scope: Scope) -> list[Column]:
    """Of a table with a row for each period ahead."""
    return [
        Column(
            "date",
            periods.heading(scope.period),
            lambda date: periods.short(scope.calendar, date),
            key="step",
        ),
        Column("forecast", ReaderMessage("column.forecast", "Forecast"), amount),
        tables.ranged("lower_95", "upper_95"),
        Column("threshold", ReaderMessage("column.threshold", "Threshold"), amount),
        Column("probability", ReaderMessage("column.above", "Chance above it"), chance),
    ]


def _worst(scope: Scope, disease: Disease) -> Iterator[Item]:
    row, seasons = disease.chief, _seasons(scope, disease)
    if row["total"] is None:
        return
    facts = [
        Fact(
            prospects.FORECAST,
            paragraph(prospects.total(scope, row), prospects.course(scope, row)),
        ),
        Fact(prospects.PEAK, prospects.peak(scope, row)),
        Fact(ReaderMessage("fact.season", "Season"), _season_rank(scope, disease, seasons)),
    ]
    items: list[Item] = [
        Facts([fact for fact in facts if fact.value]),
        _periods(scope, row["series"]),
    ]
    if seasons is not None:
        items.append(seasons_figure(scope, row, seasons))
    if scope.has_diseases or disease.whole is None:
        yield Section(scope.label(row), items, is_open=True)
    else:
        yield from items


def _periods(scope: Scope, series: int) -> Table:
    forecast = scope.bulletin.forecast
    row, shown = scope.fans.row(series), ("forecast", "lower_95", "upper_95", "threshold")
    ahead = {name: scope.fans.arrays[name][row, -forecast.horizon :] for name in shown}
    ahead["probability"] = scope.bulletin.chances[series]
    rows = pl.DataFrame({"date": forecast.dates, **ahead}).fill_nan(None).with_row_index("step")
    return Table(
        rows,
        layout=[each for each in period_columns(scope) if rows[each.name].count()],
        name="periods-ahead",
    )


def _seasons(scope: Scope, disease: Disease) -> Seasons | None:
    if disease.measure == "rate":
        return None
    nowcast = scope.bulletin.nowcast
    panel = scope.panel if nowcast is None else nowcast.estimated
    return Seasons.of(panel.values[disease.chief["series"]], scope.calendar)


def _season_rank(scope: Scope, disease: Disease, seasons: Seasons | None) -> Text:
    if seasons is None:
        return ""
    whole = bool(is_whole(scope.panel)[disease.chief["series"]])
    so_far = ReaderMessage(
        "season.so_far",
        "Counted from {start, yMMMM}, this season has had {estimated, select, "
        "true {an estimated {amount}} other {{amount}}}.",
        estimated=scope.bulletin.nowcast is not None,
        start=dt.date(seasons.years[-1], seasons.month, 1),
        amount=counted(float(rounded(seasons.so_far[-1], whole)), disease.measure),
    )
    highest = int(seasons.so_far[:-1].argmax())
    rank = ReaderMessage(
        "season.rank",
        "{earlier, plural, one {The one earlier season had {most} by this point.} other {"
        "Of the # earlier seasons, {higher, plural, =0 {none} other {#}} had more by this point; "
        "the highest was {year}, with {most}.}}",
        earlier=len(seasons.so_far) - 1,
        higher=seasons.higher,
        year=seasons.name(highest),
        most=float(rounded(seasons.so_far[highest], whole)),
    )
    return paragraph(so_far, rank)


def _all_diseases(scope: Scope) -> Table:
    wholes = [each for each in scope.diseases.values() if each.whole is not None]
    ranks = {
        each.target.name: seasons
        for each in wholes
        if (seasons := _seasons(scope, each)) and seasons.so_far[-1]
    }
    order = pl.DataFrame(
        {"series": [each.chief["series"] for each in wholes]},
        {"series": scope.rows["series"].dtype},
    )
    rows = order.join(scope.rows, "series", maintain_order="left").with_columns(
        season=pl.when(pl.col("target").is_in(list(ranks))).then("target"),
        season_rank=pl.col("target").replace_strict(
            {name: each.higher for name, each in ranks.items()}, default=None, return_dtype=pl.Int64
        ),
    )
    layout = tables.layout(scope, rows)
    columns = [
        layout["target"],
        Column("total", layout["total"].heading, amount),
        tables.ranged("total_lower", "total_upper"),
        Column(
            "season",
            ReaderMessage("column.season", "Rank of this season so far"),
            lambda name: part_of(ranks[name].higher + 1, len(ranks[name].so_far)),
            key="season_rank",
        ),
    ]
    return Table(rows, layout=[each for each in columns if rows[each.name].count()], name="totals")
