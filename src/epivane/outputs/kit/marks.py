"""The pieces of Vega-Lite from which every chart is made."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from epivane.outputs.kit.chart import MUTED, Chart, Spec, inline
from epivane.outputs.kit.text import Text

WIDTH = 980
FILLS_WIDTH = {"width": "container", "autosize": {"type": "fit-x", "contains": "padding"}}
# Each tick is labelled as finely as it needs to be, whatever the period and the span.
_DATE_FORMATS = {
    "year": "%Y",
    "quarter": "%b %Y",
    "month": "%b %Y",
    "week": "%-d %b",
    "date": "%-d %b",
    "hours": " ",
}


def number(field: str, title: Text | list[Text] | None = None, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **more}


def category(field: str, order: Sequence[str] | None = None, **more: Any) -> Spec:
    """In the order given, or else that of the data."""
    return {"field": field, "type": "nominal", "title": None, "sort": order and list(order), **more}


def date(field: str = "date", ticks: int | None = None, **axis: Any) -> Spec:
    """An axis of dates, by default with as many labels as the width allows."""
    count = ticks or {"expr": "max(4, width / 110)"}
    return {
        "field": field,
        "type": "temporal",
        "title": None,
        "scale": {"type": "utc"},
        "axis": {"tickCount": count, "format": _DATE_FORMATS, **axis},
    }


def counts(field: str, title: Text | None = None, zero: bool = True) -> Spec:
    """An axis on which 2,000 is 2k, and 0.5 stays so."""
    label = "abs(datum.value) >= 1000 ? format(datum.value, '~s') : format(datum.value, ',~r')"
    return number(
        field, title, axis={"tickCount": 4, "labelExpr": label}, scale={"nice": 4, "zero": zero}
    )


def logs(field: str, title: Text, unit: float = 1, is_narrow: bool = False) -> Spec:
    """An axis of powers of ten that is straight below `unit`, and so can show a zero.

    One that `is_narrow`, spanning less than a power, has more ticks within it.
    """
    drawn = counts(field, title)
    steps = (1, 1.5, 2, 3, 5, 7) if is_narrow else (1, 3)
    ticks = [0, *(step * unit * 10**power for power in range(13) for step in steps)]
    axis = drawn["axis"] | {
        "values": ticks,
        "tickCount": len(ticks),
        "labelOverlap": "greedy",
        "grid": False,
        "ticks": True,
    }
    return drawn | {
        "axis": axis,
        "scale": {"type": "symlog", "constant": unit, "nice": False, "zero": False, "padding": 4},
    }


def layer(mark: str, encoding: Spec, **style: Any) -> Spec:
    return {"mark": {"type": mark, **style}, "encoding": encoding}


def where(test: str, drawn: Spec) -> Spec:
    """A layer for only the rows that pass a Vega expression."""
    return drawn | {"transform": [{"filter": test}]}


def guide(channel: str, value: float) -> Spec:
    """A dashed line at a value that means no difference."""
    line = layer("rule", {channel: {"datum": value}}, color=MUTED, strokeDash=[4, 3])
    return line | {"transform": [{"aggregate": [{"op": "count", "as": "rows"}]}]}


def single(frame: pl.DataFrame, title: Text, layers: Sequence[Spec], height: int = 260) -> Chart:
    spec = {"title": title, "data": inline(frame), "height": height, "layer": list(layers)}
    return Chart(spec | FILLS_WIDTH)


def panels(
    frame: pl.DataFrame,
    title: Text,
    layers: Sequence[Spec],
    columns: int = 3,
    own_scales: str = "y",
    height: int | None = None,
) -> Chart:
    """A small chart for each value of the column `panel`."""
    names = frame["panel"].unique(maintain_order=True).to_list()
    columns = 2 if len(names) == 4 and columns == 3 else min(columns, len(names))
    width = WIDTH // columns - 70
    header = {"labelAnchor": "start", "labelLimit": width, "labelPadding": 4}
    return Chart(
        {
            "title": {"text": title, "offset": 12},
            "data": inline(frame),
            "facet": category("panel", names, header=header),
            "columns": columns,
            "spacing": {"row": 22, "column": 18},
            "spec": {
                "width": width,
                "height": height or {1: 260, 2: 180}.get(columns, 150),
                "layer": list(layers),
            },
            "resolve": {
                "scale": dict.fromkeys(own_scales, "independent"),
                "axis": {"x": "independent"},
            },
        }
    )
