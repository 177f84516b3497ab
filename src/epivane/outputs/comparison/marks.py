"""The pieces of Vega-Lite that the charts of comparisons and studies share."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import polars as pl

from epivane.evaluation.trials import BASELINE
from epivane.outputs.charts import MUTED, PALETTE, Chart, Spec, inline

WIDTH = 980
_MORE_COLOURS = ("#8a5a2b", "#9bb52c", "#00464f", "#f28e8e", "#b3a2e0", "#7f1d3f")
_FIXED_COLOURS = {"auto": PALETTE[0], BASELINE: PALETTE[-1]}


def number(field: str, title: str | None = None, **more: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title, **more}


def category(field: str, order: Sequence[str] | None = None, **more: Any) -> Spec:
    """In the order given, or else that of the data."""
    return {"field": field, "type": "nominal", "title": None, "sort": order and list(order), **more}


def date(field: str = "date", ticks: int = 4) -> Spec:
    formats = {
        "year": "%Y",
        "quarter": "%b %Y",
        "month": "%b %Y",
        "week": "%-d %b",
        "date": "%-d %b",
        "hours": " ",
    }
    axis = {"tickCount": ticks, "format": formats}
    return {
        "field": field,
        "type": "temporal",
        "title": None,
        "scale": {"type": "utc"},
        "axis": axis,
    }


def counts(field: str, title: str | None = None, zero: bool = True) -> Spec:
    """An axis on which 2,000 is 2k, and 0.5 stays so."""
    label = "abs(datum.value) >= 1000 ? format(datum.value, '~s') : format(datum.value, ',~r')"
    return number(
        field, title, axis={"tickCount": 4, "labelExpr": label}, scale={"nice": 4, "zero": zero}
    )


def model_colour(labels: Sequence[str], field: str = "model", **more: Any) -> Spec:
    """Each model keeps its colour from chart to chart, with flat grey and auto blue."""
    colours = cycle((*PALETTE["auto" in labels : -1], *_MORE_COLOURS))
    used = [_FIXED_COLOURS.get(label) or next(colours) for label in labels]
    scale = {"domain": list(labels), "range": used}
    return category(field, scale=scale, legend={"columns": 9}) | more


def layer(mark: str, encoding: Spec, **style: Any) -> Spec:
    return {"mark": {"type": mark, **style}, "encoding": encoding}


def guide(channel: str, value: float) -> Spec:
    """A dashed line at a value that means no difference."""
    line = layer("rule", {channel: {"datum": value}}, color=MUTED, strokeDash=[4, 3])
    return line | {"transform": [{"aggregate": [{"op": "count", "as": "rows"}]}]}


def single(frame: pl.DataFrame, title: str, layers: Sequence[Spec], height: int = 260) -> Chart:
    spec = {"title": title, "data": inline(frame), "width": "container", "height": height}
    return Chart(
        spec | {"autosize": {"type": "fit-x", "contains": "padding"}, "layer": list(layers)}
    )


def panels(
    frame: pl.DataFrame,
    title: str,
    layers: Sequence[Spec],
    columns: int = 3,
    own_scales: str = "y",
    height: int | None = None,
) -> Chart:
    """A small chart for each value of the column `panel`."""
    names = frame["panel"].unique(maintain_order=True).to_list()
    columns = 2 if len(names) == 4 and columns == 3 else min(columns, len(names))
    width = WIDTH // columns - 50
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
