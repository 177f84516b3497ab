"""The fan chart: reports and a forecast with its ranges, over the usual range if there is one.

Its data has a row for each `date`. Rows that hold a `forecast` stand apart from those that do not,
so that a date can have both a report and any number of forecasts.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

from epivane.core.messages.message import ReaderMessage
from epivane.outputs.kit.chart import BLUE, GREEN, INK, PURPLE, VERMILION, Spec
from epivane.outputs.kit.marks import date, layer, where

_LINE, _DASHES = "M-1,-.14H1V.14H-1Z", "M-1,-.14h.75v.28H-1ZM.25,-.14H1v.28H.25Z"
_ESTIMATES_RANGE = "#c7e9df"


class _Key(NamedTuple):
    label: ReaderMessage
    colour: str
    symbol: str = "square"


# By the field that each stands for.
_KEYS = {
    "observed": _Key(ReaderMessage("fan.reported", "Reported"), INK, _LINE),
    "estimate": _Key(ReaderMessage("fan.estimate", "Estimated"), GREEN, _DASHES),
    "forecast": _Key(ReaderMessage("fan.forecast", "Forecast"), BLUE, _LINE),
    "lower_50": _Key(ReaderMessage("fan.range_50", "50% range"), "#8fc1e0"),
    "lower_95": _Key(ReaderMessage("fan.range_95", "95% range"), "#d0e5f3"),
    "threshold": _Key(ReaderMessage("fan.threshold", "Threshold"), VERMILION, _DASHES),
    "lower": _Key(ReaderMessage("fan.usual", "Usual range"), "#e9e6df"),
    "earlier": _Key(ReaderMessage("fan.earlier", "Last forecast"), PURPLE, _DASHES),
}


def layers(
    fields: Collection[str], y: Spec, by: str | None = None, lone: bool = False, weight: float = 1
) -> list[Spec]:
    """Those that the fields can fill, from the back to the front.

    Args:
        fields: The data's: those in `_KEYS`, `estimate_lower`, and the ranges' upper ends.
        y: The vertical axis.
        by: The field that tells one forecast from another.
        lone: Whether a forecast has a single date, and so no area to fill.
        weight: Of the lines.
    """

    def drawn(mark: str, field: str, upper: str | None = None, **style: Any) -> tuple[str, Spec]:
        is_ahead = field in ("forecast", "lower_50", "lower_95")
        encoding = {"x": date(), "y": y | {"field": field}}
        encoding |= {"y2": {"field": upper}} if upper else {}
        encoding |= {"detail": {"field": by}} if by and is_ahead else {}
        colour = _KEYS[field].colour if field in _KEYS else _ESTIMATES_RANGE
        marks = layer(
            mark, encoding, color=colour, strokeJoin="round", aria=False, clip=True, **style
        )
        return field, where(f"{'' if is_ahead else '!'}isValid(datum.forecast)", marks)

    band = "rule" if lone else "area"
    every = [
        drawn("area", "lower", "threshold"),
        drawn("area", "estimate_lower", "estimate_upper"),
        drawn(band, "lower_95", "upper_95", strokeWidth=8, opacity=0.9),
        drawn(band, "lower_50", "upper_50", strokeWidth=8),
        drawn("line", "threshold", strokeWidth=1.6, strokeDash=[5, 3]),
        drawn("line", "earlier", strokeWidth=2.2, strokeDash=[3, 2]),
        drawn("line", "estimate", strokeWidth=2.2, strokeDash=[4, 2]),
        drawn("line", "forecast", strokeWidth=2.2 * weight, point=lone),
        drawn("line", "observed", strokeWidth=1.6 * weight),
    ]
    return [each for field, each in every if field in fields]


def key(fields: Collection[str], fits_width: bool = True) -> Spec:
    """Lines and areas cannot share a legend, so unseen points carry one for them all.

    Unless it `fits_width`, it has as many columns as the chart's layout allows.
    """
    names, colours, shapes = zip(*(_KEYS[field] for field in _KEYS if field in fields), strict=True)
    longest = ", ".join(f"length(domain('color')[{at}])" for at in range(len(names)))
    # Not `width`, which shrinks to make room for the axis only after the legend is measured.
    room = "((containerSize()[0] || width + 70) - 70)"
    fitting = {"expr": f"clamp(floor({room} / (32 + 5.6 * max(0, {longest}))), 1, 8)"}
    legend: Spec = {"title": None, "symbolOpacity": 1, "symbolSize": 220}
    legend |= {"columns": fitting} if fits_width else {}
    entry = {"field": "key", "type": "nominal", "legend": legend}
    encoding = {
        "color": entry | {"scale": {"domain": names, "range": colours}},
        "shape": entry | {"scale": {"domain": names, "range": shapes}},
    }
    return where("false", layer("point", encoding, filled=True, aria=False))
