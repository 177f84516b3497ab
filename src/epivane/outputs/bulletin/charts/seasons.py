"""This season drawn over the earlier ones."""

import numpy as np
import polars as pl

from epivane.core.arrays import Floats
from epivane.core.messages.message import ReaderMessage
from epivane.outputs.bulletin.charts import axes
from epivane.outputs.bulletin.rounding import is_moved
from epivane.outputs.bulletin.scope import Row, Scope
from epivane.outputs.bulletin.tallies import Seasons
from epivane.outputs.kit.chart import BLUE, GREEN, INK, MUTED, Chart, inline
from epivane.outputs.kit.marks import FILLS_WIDTH, category, date, layer, number, where
from epivane.outputs.kit.report import Figure
from epivane.surveillance.reports import as_judged

_EARLIER = 7
_NAMED = 3
_KINDS = {
    ReaderMessage("seasons.earlier", "Earlier seasons"): "#b9c0ca",
    ReaderMessage("seasons.this", "This season"): INK,
    ReaderMessage("fan.forecast", "Forecast"): BLUE,
    ReaderMessage("fan.estimate", "Estimated"): GREEN,
}


def seasons_figure(scope: Scope, row: Row, seasons: Seasons) -> Figure:
    frame = _curves(scope, row, seasons)
    names, colours = zip(*list(_KINDS.items())[: frame["kind"].n_unique()], strict=True)
    target = scope.diseases[row["target"]].target
    y = number("value", axes.unit(target, scope.period), axis={"tickCount": 5, "format": ",~r"})
    point = {"x": date(format="%b"), "y": y}
    key = category("named", scale={"domain": names, "range": colours})
    width = {"condition": {"test": "datum.kind > 0", "value": 2.4}, "value": 1.2}
    lines = point | {"color": key, "detail": {"field": "season"}, "strokeWidth": width}
    title = ReaderMessage("seasons.title", "This season and the ones before")
    spec = FILLS_WIDTH | {
        "title": axes.title(title, scope.panel, scope.label(row)),
        "height": 220,
        "data": inline(frame),
        "params": [{"name": "kinds", "value": names}],
        "transform": [{"calculate": "kinds[datum.kind]", "as": "named"}],
        "layer": [
            layer("line", lines, strokeJoin="round", aria=False),
            where(
                "datum.is_named",
                layer(
                    "text", point | {"text": {"field": "season"}}, dy=-7, color=MUTED, fontSize=11
                ),
            ),
        ],
    }
    return Figure("seasons", Chart(spec))


def _curves(scope: Scope, row: Row, seasons: Seasons) -> pl.DataFrame:
    """All on the present season's dates. The highest earlier ones are named at their peaks."""
    series = row["series"]
    values, length = np.maximum(scope.panel.values[series], 0), int(scope.period.per_year)
    present, last = seasons.starts[-1], len(seasons.starts) - 1

    def curve(season: int, kind: int, first: int, heights: Floats) -> pl.DataFrame:
        dates = scope.calendar.starts(first + np.arange(len(heights)))
        frame = pl.DataFrame({"date": dates, "value": heights}).fill_nan(None)
        return frame.with_columns(season=pl.lit(seasons.name(season)), kind=kind)

    curves = [
        curve(season, 0, present, values[seasons.starts[season] :][:length])
        for season in range(max(last - _EARLIER, 0), last)
    ]
    now = values[-1]
    if row["estimate"] is not None:
        judged = as_judged(scope.panel).values[series]
        first = max(len(values) - 1 - int(is_moved(judged, values)[::-1].argmin()), present)
        curves.append(curve(last, 3, first, judged[first:]))
        now = judged[-1]
    ahead = np.append(now, scope.bulletin.forecast.point[series])
    curves += [curve(last, 1, present, values[present:]), curve(last, 2, len(values) - 1, ahead)]
    earlier = pl.when(pl.col("kind") == 0).then("value")
    is_peak = (earlier == earlier.max().over("season")) & pl.struct(
        "season", "value"
    ).is_first_distinct()
    frame = pl.concat(curves).with_columns(is_peak=is_peak)
    rank = pl.when("is_peak").then("value").rank("ordinal", descending=True)
    return frame.with_columns(
        is_named=(rank == 1) | (rank <= _NAMED) & (earlier > 0.3 * pl.max("value"))
    ).drop("is_peak")
