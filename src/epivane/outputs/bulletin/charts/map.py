"""The map of statuses. Names stand beside it, where they cover no area and take no click."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np
import polars as pl

from epivane.core.messages.message import ReaderMessage
from epivane.outputs.bulletin.boundaries import Area
from epivane.outputs.bulletin.charts import axes, colours
from epivane.outputs.bulletin.scope import Row, Scope
from epivane.outputs.bulletin.words import labels, names
from epivane.outputs.kit.chart import INK, Chart, Rows, Spec
from epivane.outputs.kit.marks import FILLS_WIDTH, layer
from epivane.outputs.kit.report import Figure
from epivane.outputs.kit.text import Text
from epivane.surveillance.status import ALERT, WATCH

_ABSENT = "absent"
_KEY = {**labels.STATUSES, _ABSENT: ReaderMessage("map.absent", "not in the data")}
_NAMED, _GUTTER, _NAME_LENGTH = 6, 105, 16
_HEIGHT = 290
# Between names, as a share of the height.
_GAP = 0.14
# Of outlines, in all of a page's maps together.
_MOST_POINTS = 300_000


def maps_that_fit(scope: Scope) -> int:
    """Besides that of the first page."""
    points = sum(
        len(ring) for area in scope.bulletin.areas for part in area.polygons for ring in part
    )
    return _MOST_POINTS // max(points, 1) - 1


def map_figure(scope: Scope, rows: pl.DataFrame) -> Figure | None:
    """Each area has the status of the first of its rows, which is the worst among diseases."""
    mapped = rows.filter(pl.col("location").is_in([area.place for area in scope.bulletin.areas]))
    first = mapped.unique("location", keep="first", maintain_order=True)
    worst = {row["location"]: row for row in first.to_dicts()}
    areas = [area for area in scope.bulletin.areas if not scope.place or area.place in worst]
    if len(areas) < 2 or not any(area.place in worst for area in areas):
        return None
    points = np.concatenate([part[0] for area in areas for part in area.polygons])
    corner, (across, down) = points.min(0), np.maximum(np.ptp(points, axis=0), 1).tolist()
    callouts = _callouts(scope, areas, worst, (corner[1], down), corner[0] + 1.05 * across)
    room = f"(width - {_GUTTER if callouts else 0})"
    params = {
        "k": f"min({room} / {across}, height / {down})",
        "left": f"({room} - k * {across}) / 2 - k * {corner[0]}",
        "over": f"(height - k * {down}) / 2 - k * {corner[1]}",
        "edge": f"({room} + k * {across}) / 2 + 14",
    }
    is_one = rows["target"].n_unique() == 1
    about = (
        scope.subject(rows[0, "target"])
        if is_one
        else ReaderMessage("map.worst", "Worst of all diseases")
    )
    spec = FILLS_WIDTH | {
        "title": axes.title(ReaderMessage("map.title", "Status"), scope.panel, about),
        "description": ReaderMessage("map.description", "Map of the statuses"),
        "height": round(
            np.clip(400 * down / across, 200, _HEIGHT * min(max(down / across, 1), 1.25))
        ),
        "params": [{"name": name, "expr": value} for name, value in params.items()],
        "layer": [_areas(scope, areas, worst), *(_names(callouts) if callouts else ())],
    }
    return Figure("map", Chart(spec), _unmapped(scope, rows))


def _areas(scope: Scope, areas: Sequence[Area], worst: Mapping[str, Row]) -> Spec:
    features = []
    for area in areas:
        row = worst.get(area.place or "")
        features.append(
            {
                "type": "Feature",
                "geometry": {"type": "MultiPolygon", "coordinates": Rows(area.polygons)},
                "status": _KEY[row["status"] if row else _ABSENT],
                "name": scope.label(row) if row else "–",
                "link": row and row["link"],
            }
        )
    present = {row["status"] if (row := worst.get(area.place or "")) else _ABSENT for area in areas}
    fills = {
        _KEY[status]: fill
        for status, fill in (colours.STATUSES | {_ABSENT: "white"}).items()
        if status in present
    }
    tooltip = [
        {"field": "name", "title": names.level_heading("place")},
        {"field": "status", "title": ReaderMessage("column.status", "Status")},
    ]
    encoding = {"color": colours.key("status", fills), "tooltip": tooltip}
    return layer("geoshape", encoding, stroke="#6f7885", strokeWidth=0.4, cursor="pointer") | {
        "data": {"values": features},
        "projection": {
            "type": "identity",
            "scale": {"expr": "k"},
            "translate": {"expr": "[left, over]"},
        },
    }


def _callouts(
    scope: Scope,
    areas: Sequence[Area],
    worst: Mapping[str, Row],
    span: tuple[float, float],
    edge: float,
) -> list[Spec]:
    """The most urgent, each as nearly level with its area as the others leave room for."""
    centres = {area.place: area.centre for area in reversed(areas)}
    urgent = [
        place
        for place, row in worst.items()
        if row["status"] in (ALERT, WATCH) and place in centres
    ]
    named = sorted(urgent[:_NAMED], key=lambda place: centres[place][1])
    steps = np.arange(len(named)) * _GAP
    wanted = (np.array([centres[place][1] for place in named]) - span[0]) / span[1] - steps
    pushed = np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]
    slots = np.clip(pushed / 2, _GAP / 2, 1 - _GAP * (len(named) - 0.5)) + steps
    ends = [(edge, span[0] + slot * span[1]) for slot in slots]
    # Of all the ways to join areas to slots, the shortest has no lines that cross.
    named = list(
        min(
            permutations(named),
            key=lambda order: sum(map(math.dist, map(centres.__getitem__, order), ends)),
        )
    )
    return [
        {
            "x": centres[place][0],
            "y": centres[place][1],
            "slot": round(slot, 3),
            "lines": textwrap.wrap(
                scope.panel.tree[place].name, _NAME_LENGTH, max_lines=3, placeholder="…"
            ),
        }
        for place, slot in zip(named, slots.tolist(), strict=True)
    ]


def _names(callouts: list[Spec]) -> list[Spec]:
    def at(**channels: str) -> Spec:
        return {channel: {"value": {"expr": expr}} for channel, expr in channels.items()}

    centre, level = at(x="left + k * datum.x", y="over + k * datum.y"), "datum.slot * height"
    text = at(x="edge", y=level) | {"text": {"field": "lines"}}
    lift = {"expr": "-6 * (length(datum.lines) - 1)"}
    drawn = [
        layer("rule", centre | at(x2="edge - 3", y2=level), color=INK, strokeWidth=0.6, aria=False),
        layer(
            "point",
            centre,
            size=14,
            fill="white",
            stroke=INK,
            strokeWidth=0.6,
            opacity=1,
            aria=False,
        ),
        layer("text", text, color=INK, align="left", fontSize=11, lineHeight=12, dy=lift),
    ]
    return [each | {"data": {"values": callouts}} for each in drawn]


def _unmapped(scope: Scope, rows: pl.DataFrame) -> Text:
    """Of the lowest level, those that lie in no area."""
    mapped, tree = {area.place for area in scope.bulletin.areas}, scope.panel.tree
    missing = [
        scope.place_name(place)
        for place in rows.filter("is_lowest")["location"].unique(maintain_order=True)
        if mapped.isdisjoint([place, *(each.id for each in tree.ancestors(place))])
    ]
    if not missing:
        return ""
    return ReaderMessage("map.lacks", "The map lacks {names}.", names=names.first_few(missing, 3))
