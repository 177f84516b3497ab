"""A place's cases by age and by sex."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from epivane.core.messages.message import ReaderMessage
from epivane.core.panel import Panel
from epivane.core.work.memo import once_for_each
from epivane.outputs.bulletin import tables, tallies
from epivane.outputs.bulletin.rounding import is_whole, per_head, rounded
from epivane.outputs.bulletin.scope import Disease, Scope
from epivane.outputs.bulletin.words import names
from epivane.outputs.kit.table import Column, Table

_HEADINGS = {
    "age": (ReaderMessage("breakdown.by_age", "By age"), ReaderMessage("breakdown.age", "Age")),
    "sex": (ReaderMessage("breakdown.by_sex", "By sex"), ReaderMessage("breakdown.sex", "Sex")),
}
_SUMS = ("last_year", "incidence_to_date", "deaths_to_date", "fatality")


def breakdown_tables(scope: Scope, disease: Disease) -> Iterator[Table]:
    """Of the disease's whole."""
    if disease.whole is not None:
        yield from breakdowns(scope, [disease.whole["series"]])


def breakdowns(scope: Scope, series: list[int]) -> Iterator[Table]:
    """A table for each kind of group, with a row for each `series` and `group`."""
    layout = tables.layout(scope, scope.rows.head(1).select("location"))
    share = Column("share", ReaderMessage("column.share", "Share"), "{:.0%}")
    # A group is set beside last year only where its whole is.
    compared = scope.bulletin.figures.drop_nulls("last_year")["series"].implode()
    last_year = pl.when(pl.col("series").is_in(compared)).then("last_year")
    for kind, groups in scope.panel.breakdowns.items():
        rows = _rows(groups, series).with_columns(last_year)
        if kind not in _HEADINGS or not (rows["observed"].count() or rows["to_date"].count()):
            continue
        title, heading = _HEADINGS[kind]
        columns = [
            Column("group", heading, names.group, key="order"),
            layout["observed"],
            replace(layout["to_date"], minor=False),
            share,
            *(layout[name] for name in _SUMS),
        ]
        yield Table(rows, title, layout=[each for each in columns if rows[each.name].count()])


def _rows(groups: Mapping[str, Panel], series: list[int]) -> pl.DataFrame:
    rows = pl.concat([_figures(panel)[series] for panel in groups.values()])
    order = np.repeat(np.arange(len(groups)), len(series))
    return rows.with_columns(
        group=pl.Series(list(groups)).gather(order),
        order=-order,
        share=(pl.col("to_date") / pl.sum("to_date").over("series")).fill_nan(None),
    )


@once_for_each
def _figures(group: Panel) -> pl.DataFrame:
    whole, sums = is_whole(group), tallies.year_to_date(group)
    counts = {key: sums.pop(key) for key in ("to_date", "last_year", "deaths_to_date")}
    counts["observed"] = group.values[:, -1]
    sums["incidence_to_date"] = per_head(sums["incidence_to_date"])
    numbers = sums | {key: rounded(values, whole) for key, values in counts.items()}
    return pl.DataFrame({"series": np.arange(group.n_series), **numbers}).fill_nan(None)
