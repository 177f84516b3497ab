"""Charts over time: forecasts beside what happened, and the periods that trained and tested."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from epivane.core.panel import Panel
from epivane.core.quantiles import INTERVALS
from epivane.outputs.comparison.colours import OBSERVED, model_lines
from epivane.outputs.kit import fan, marks
from epivane.outputs.kit.chart import BLUE, INK, MUTED, ORANGE, Chart, Spec
from epivane.outputs.kit.layouts import merged
from epivane.outputs.kit.marks import counts, date, layer, where

_FORECAST = ("forecast", *INTERVALS)
# Forecasts that pass this multiple of the observations would flatten them into a straight axis.
_HEADROOM = 3
_MOST_IN_A_NARROW_PANEL = 120
_DATES = date() | {"title": "Date"}


class Axis(NamedTuple):
    """What a vertical axis measures. Without `log`, it is a log only if that is needed."""

    title: str
    log: bool | None = None

    def of(self, field: str, observed: pl.DataFrame, forecasts: pl.DataFrame) -> Spec:
        """Nothing is cut off. `forecasts` has the `top` of whatever is drawn in each `panel`."""
        seen = observed["observed"].cast(pl.Float64)
        least = seen.filter(seen > 0).min()
        unit = 10.0 ** math.floor(math.log10(least)) if isinstance(least, float) else 1.0
        highest = observed.group_by("panel").agg(pl.max("observed"), least=pl.min("observed"))
        is_wild = pl.col("top") > _HEADROOM * (pl.col("observed") + 3 * min(unit, 1))
        if (
            forecasts.join(highest, "panel").select(is_wild.any()).item()
            if self.log is None
            else self.log
        ):
            is_narrow = self.log and (highest["observed"] < 10 * highest["least"]).any()
            return marks.logs(field, f"{self.title} (log scale)", min(unit, 1), bool(is_narrow))
        return counts(field, self.title, zero=False)


def observations(panel: Panel, target: str, locations: Sequence[str], totals: bool) -> pl.DataFrame:
    """`location, date, observed`, on the scale that was scored."""
    places = {place.id: at for at, place in enumerate(panel.locations)}
    kind = [each.name for each in panel.targets].index(target)
    chosen = panel.take([places[name] for name in locations], [kind])
    frame = (chosen.as_totals() if totals else chosen).to_frame()
    return frame.select("location", "date", observed=pl.when(pl.col("value") >= 0).then("value"))


def fans(
    observed: pl.DataFrame, predicted: pl.DataFrame, title: str, axis: Axis, columns: int = 3
) -> Chart:
    """Each `panel`'s observations, and the forecasts from each `origin` with their intervals."""
    made = predicted.select("panel", "date", "origin", *_FORECAST)
    one_step = made.select(pl.len() == pl.struct("panel", "origin").n_unique()).item()
    lone = made.select(pl.len() == pl.col("panel").n_unique()).item()
    crowded = observed["date"].n_unique() > _MOST_IN_A_NARROW_PANEL
    fields = ["observed", *(name for name in _FORECAST if made[name].is_not_null().any())]
    layers = fan.layers(
        fields,
        axis.of("observed", observed, made.select("panel", top=pl.max_horizontal(_FORECAST))),
        by=None if one_step else "origin",
        lone=lone,
        weight=0.6 if crowded else 0.9,
    )
    layers = [merged(each, {"encoding": {"x": _DATES}}) for each in layers]
    key = fan.key(fields, fits_width=False)
    frame = pl.concat([observed.select("panel", "date", "observed"), made], how="diagonal_relaxed")
    return marks.panels(frame, title, [*layers, key], 2 if crowded else columns, own_scales="xy")


def rivals(
    observed: pl.DataFrame, predicted: pl.DataFrame, title: str, axis: Axis, labels: Sequence[str]
) -> Chart:
    """Each `panel`'s observations, and each `model`'s point forecasts from each `origin`."""
    one_step = predicted.select(pl.len() == pl.struct("panel", "model", "origin").n_unique()).item()
    run = pl.lit(0) if one_step else pl.col("origin").rank("dense").cast(pl.Int32)
    lines = predicted.select("panel", "date", "model", value="forecast", run=run)
    truth = observed.select("panel", "date", model=pl.lit(OBSERVED), value="observed", run=0)
    encoding = {
        "x": _DATES,
        "y": axis.of("value", observed, lines.select("panel", top="value")),
        "detail": {"field": "run"},
        "size": {"condition": {"test": f"datum.model == '{OBSERVED}'", "value": 2.2}, "value": 1.5},
        **model_lines([OBSERVED, *labels]),
    }
    frame = pl.concat([truth, lines], how="vertical_relaxed")
    drawn = [layer("line", encoding, aria=False)]
    if lines["date"].n_unique() == 1:
        dots = {name: encoding[name] for name in ("x", "y", "color")}
        drawn.append(where(f"datum.model != '{OBSERVED}'", layer("circle", dots, opacity=1)))
    return marks.panels(frame, title, drawn, own_scales="xy")


def with_chooser(chart: Chart) -> Chart:
    """A chart of panels that shows one at a time, the first until a page's reader picks another."""
    spec, names = chart.spec, chart.spec["facet"]["sort"]
    chooser = {"input": "select", "options": names, "name": "Location: "}
    alone = marks.single(pl.DataFrame(), "", spec["spec"]["layer"], height=300)
    changes = {
        "title": {"text": spec["title"]["text"], "subtitle": {"expr": "place"}},
        "data": spec["data"],
        "params": [{"name": "place", "value": names[0], "bind": chooser}],
        "transform": [{"filter": "datum.panel === place"}],
    }
    return Chart({**alone.spec, **changes})


def windows(observed: pl.DataFrame, spans: pl.DataFrame, title: str, measure: str) -> Chart:
    """Each `panel`'s series under a bar for each span `label, date, until`, the test's last."""
    tested = pl.int_range(pl.len()) == pl.len() - 1
    bars = spans.with_columns(slot=pl.int_range(pl.len()) * 13 + 7, tested=tested)
    bars = observed.select("panel").unique(maintain_order=True).join(bars, how="cross")
    dates = date(ticks=5) | {"title": "Date"}
    across = {"x": dates, "x2": {"field": "until"}}
    slot = {"y": {"field": "slot", "type": "quantitative", "scale": None, "axis": None}}
    text = {"x": dates | {"field": "until"}, "text": {"field": "label"}, **slot}
    room, height = 13 * len(spans) + 4, 130
    series = counts("observed", measure) | {"scale": {"range": [height + room, room]}}
    layers = [
        where("datum.tested", layer("rect", across, color=ORANGE, opacity=0.16)),
        where(
            "!isValid(datum.slot)",
            layer("line", {"x": dates, "y": series}, color=INK, strokeWidth=0.8),
        ),
        where("datum.tested === false", layer("rule", across | slot, color=BLUE, strokeWidth=3)),
        where("datum.tested", layer("rule", across | slot, color=ORANGE, strokeWidth=3)),
        where(
            "isValid(datum.slot)", layer("text", text, color=MUTED, align="left", dx=4, fontSize=11)
        ),
    ]
    frame = pl.concat([observed.select("panel", "date", "observed"), bars], how="diagonal_relaxed")
    return marks.panels(frame, title, layers, columns=2, height=height + room)
