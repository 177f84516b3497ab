"""Many series at a glance: a grid of their periods, each against its threshold."""

import numpy as np
import polars as pl

from epivane.core.arrays import Floats
from epivane.core.messages.message import ReaderMessage
from epivane.core.periods import Period
from epivane.outputs.bulletin.charts import axes, colours
from epivane.outputs.bulletin.scope import Scope
from epivane.outputs.bulletin.words import labels
from epivane.outputs.kit.chart import ALERT_FILL, INK, WATCH_FILL, Chart, Rows
from epivane.outputs.kit.marks import FILLS_WIDTH, date, layer
from epivane.outputs.kit.report import Figure
from epivane.outputs.kit.text import Text
from epivane.surveillance.status import NO_THRESHOLD, SILENT

_ROWS = 25
_PERIODS = {Period.DAY: 42, Period.WEEK: 26, Period.MONTH: 24}
_CUTS = (0.5, 1, 2)
_FILLS = {
    ReaderMessage("grid.low", "under half"): "#e8f1f8",
    ReaderMessage("grid.near", "approaching"): "#b5d4e9",
    ReaderMessage("grid.above", "above"): WATCH_FILL,
    ReaderMessage("grid.double", "over double"): ALERT_FILL,
    labels.STATUSES[NO_THRESHOLD]: colours.PALE,
    labels.STATUSES[SILENT]: colours.GREY,
}


def grid_figure(scope: Scope, rows: pl.DataFrame) -> Figure | Text:
    """Of the first rows. Nothing, if they have no thresholds."""
    top = rows.join(scope.charted, "series", "semi", maintain_order="left").head(_ROWS).to_dicts()
    values, thresholds = _values(scope, [row["series"] for row in top])
    if len(top) < 2 or np.isnan(thresholds).all():
        return ""
    classes = sum(values > cut * thresholds for cut in _CUTS)
    classes = np.where(np.isnan(values), 5, np.where(np.isnan(thresholds), 4, classes))
    end = scope.panel.n_periods + min(scope.fans.horizon, _PERIODS[scope.period])
    edges = scope.calendar.starts(np.arange(end - values.shape[1], end + 1)).astype(str).tolist()
    name = scope.place_name if scope.has_places else scope.disease_name
    records = [
        {
            "label": name(row["location" if scope.has_places else "target"]),
            "link": row["link"] if scope.has_places else f"#{scope.diseases[row['target']].anchor}",
            "class": Rows(own),
            "date": Rows(edges[:-1]),
            "end": Rows(edges[1:]),
        }
        for row, own in zip(top, classes.tolist(), strict=True)
    ]
    x = date(orient="top", domain=False)
    limit = {"expr": "clamp((containerSize()[0] || 720) * 0.33, 90, 240)"}
    y = {
        "field": "label",
        "type": "nominal",
        "sort": None,
        "title": None,
        "axis": {"labelLimit": limit, "labelColor": INK},
    }
    fills = {key: fill for at, (key, fill) in enumerate(_FILLS.items()) if at < 4 or at in classes}
    cells = {"x": x, "x2": {"field": "end"}, "y": y, "color": colours.key("class", fills)}
    unfolded = [
        {"flatten": ["date", "end", "class"]},
        {"calculate": "toDate(datum.date)", "as": "date"},
        {"calculate": "toDate(datum.end)", "as": "end"},
        {"calculate": "classes[datum.class]", "as": "class"},
    ]
    start = {"data": {"values": [{"date": str(scope.calendar.bounds(scope.panel.n_periods)[0])}]}}
    corner = {"x": "width", "y": "height", "dy": 4, "align": "right", "baseline": "top"}
    about = scope.subject(top[0]["target"]) if scope.has_places else None
    spec = FILLS_WIDTH | {
        "title": axes.title(
            ReaderMessage("grid.title", "Against the threshold, over time"), scope.panel, about
        ),
        "height": 17 * len(top),
        "params": [{"name": "classes", "value": list(_FILLS)}],
        "layer": [
            layer("rect", cells, stroke="white", strokeWidth=1, cursor="pointer", aria=False)
            | {"data": {"values": records, "format": {"parse": None}}, "transform": unfolded},
            layer("rule", {"x": x}, color=INK, strokeWidth=2) | start,
            layer("text", {}, text=ReaderMessage("fan.forecast", "Forecast"), color=INK, **corner)
            | start,
        ],
    }
    caption = ReaderMessage("grid.caption", "The first {count} of the ranking.", count=len(top))
    return Figure("over-time", Chart(spec), caption if len(top) < len(rows) else "")


def _values(scope: Scope, series: list[int]) -> tuple[Floats, Floats]:
    """Reports or their estimates, then the central forecast; and the thresholds of all."""
    rows, count = list(map(scope.fans.row, series)), _PERIODS[scope.period]
    arrays = {name: values[rows] for name, values in scope.fans.arrays.items()}
    past = np.fmax(arrays["observed"], arrays.get("estimate", np.nan))
    ahead = np.where(
        np.isnan(past[:, -count:]).all(1, keepdims=True), np.nan, arrays["forecast"][:, 1:]
    )
    shown = slice(max(past.shape[1] - count, 0), past.shape[1] + count)
    return np.hstack([past, ahead])[:, shown], arrays["threshold"][:, shown]
