"""A series' fan chart, on a plain or a logarithmic axis."""

from collections.abc import Collection
from typing import Any

from epivane.core.messages.message import Message, ReaderMessage
from epivane.core.periods import Period
from epivane.outputs.bulletin.charts import axes
from epivane.outputs.bulletin.charts.fan_data import Fans
from epivane.outputs.bulletin.scope import Row, Scope
from epivane.outputs.bulletin.words import names, periods
from epivane.outputs.kit import fan
from epivane.outputs.kit.chart import INK, MUTED, Chart, Spec
from epivane.outputs.kit.marks import FILLS_WIDTH, date, layer, number, where
from epivane.outputs.kit.report import Figure

_FINE_TICKS = [0, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000]
_COARSE_TICKS = [0, *(10**power for power in range(1, 10))]


def fan_figure(
    scope: Scope, row: Row, name: str, small: bool = False, log: bool | None = None
) -> Figure:
    """The axis is logarithmic if `log`, and by default if the threshold would else lie on zero."""
    target = scope.diseases[row["target"]].target
    spec = fan_chart(scope.fans, row["series"], axes.unit(target, scope.period), scope.period, log)
    spec["title"] = heading(scope, row["location"], row["target"])
    return Figure(name, Chart(spec | FILLS_WIDTH | {"height": 150 if small else 250}))


def heading(scope: Scope, place: str, target: str) -> Spec:
    name, subject = scope.place_name(place), scope.subject(target)
    if scope.has_places:
        return axes.title(name, scope.panel, subject)
    return axes.title(subject, scope.panel, None if name == names.ALL_PLACES else name)


def fan_chart(
    fans: Fans,
    series: int,
    unit: Message,
    period: Period,
    log: bool | None = None,
    suffix: str = "",
) -> Spec:
    rows = [fans.row(series)]
    (record,) = fans.records(rows)
    view = record["top"], record["log"] if log is None else log
    spec = fan_spec(fans.fields(rows), unit, period, view, suffix)
    return spec | {"data": {"values": fans.unfolded(record)}}


def fan_spec(
    fields: Collection[str],
    unit: Message,
    period: Period,
    view: tuple[float, bool] = (1, False),
    suffix: str = "",
) -> Spec:
    """Without data. `view` has the values of the parameters `top` and `log`, which a page changes.

    Charts that share a specification need a `suffix` each, to tell their parameters apart.
    """
    top, log, words = (name + suffix for name in ("top", "log", "words"))
    texts = {
        "plain": unit,
        "log": ReaderMessage("chart.log_unit", "{unit} (log scale)", unit=unit),
        "cut": ReaderMessage("chart.cut", "The 95% range reaches {top}", top="{top}"),
    }
    ceiling = f"({log} ? 3 : 1) * {top}"
    # A vast constant makes the scale a plain one, so one parameter can switch between the two.
    scale = {"type": "symlog", "constant": {"expr": f"{log} ? min(1, {top} / 100) : 1e9 * {top}"}}
    scale |= {"domain": {"expr": f"[0, {ceiling}]"}}
    axis = {
        "tickCount": {"expr": f"{log} ? 12 : 5"},
        "format": ",~r",
        "values": {"expr": f"!{log} ? null : {top} < 200 ? {_FINE_TICKS} : {_COARSE_TICKS}"},
        "title": {"expr": f"{log} ? {words}.log : {words}.plain"},
        "labelOverlap": "greedy",
    }
    y = {"field": "observed", "type": "quantitative", "scale": scale, "axis": axis}
    values = zip((top, log, words), (*view, texts), strict=True)
    return {
        "description": ReaderMessage("chart.fan", "Chart of the reports and the forecast"),
        "params": [{"name": name, "value": value} for name, value in values],
        "layer": [
            *fan.layers(fields, y),
            _points(y, period),
            _cut_off(ceiling, words),
            fan.key(fields),
        ],
    }


def _points(y: Spec, period: Period) -> Spec:
    """They show a report that has no neighbour, and give each its tooltip."""
    day = {
        "field": "date",
        "type": "temporal",
        "formatType": "utc",
        "title": periods.heading(period),
    }
    value = number("observed", ReaderMessage("fan.reported", "Reported"), format=",")
    encoding: dict[str, Any] = {"x": date(), "y": y}
    encoding["tooltip"] = [
        day | {"format": "%b %Y" if period is Period.MONTH else "%-d %b %Y"},
        value,
    ]
    return where(
        "isValid(datum.observed)",
        layer("circle", encoding, size=11, color=INK, opacity=1, aria=False),
    )


def _cut_off(ceiling: str, words: str) -> Spec:
    """Says so where the widest range runs off the top."""
    text = f"replace({words}.cut, '{{top}}', format(datum.highest, ',')) + ' ↑'"
    corner = {"x": "width", "y": -2, "align": "right", "baseline": "bottom"}
    return layer("text", {"text": {"field": "text"}}, color=MUTED, fontSize=11, **corner) | {
        "transform": [
            {"aggregate": [{"op": "max", "field": "upper_95", "as": "highest"}]},
            {"filter": f"datum.highest > {ceiling}"},
            {"calculate": text, "as": "text"},
        ]
    }
