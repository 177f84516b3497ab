"""Charts as Vega-Lite dictionaries, with one look in pages, image files and notebooks."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import polars as pl

from epivane.core.errors import EpivaneError, SettingError
from epivane.core.messages.message import ENGLISH, Message, Wording
from epivane.outputs.kit.layouts import for_width, merged
from epivane.outputs.kit.text import localised, said

Spec = dict[str, Any]

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
PURPLE, SKY = "#cc79a7", "#56b4e9"
ALERT_FILL, WATCH_FILL = "#a63603", "#f5a65b"
INK, MUTED, RULE = "#1b2430", "#5b6675", "#e3e7ec"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, "#6b4c9a", "#8c8c8c")

_TEXT = {"labelColor": MUTED, "titleColor": MUTED, "labelFontSize": 12, "titleFontSize": 12}
THEME: Spec = {
    "font": "Helvetica, Arial, sans-serif",
    "background": "white",
    "view": {"stroke": None},
    "title": {"anchor": "start", "color": INK, "fontSize": 15, "subtitleColor": MUTED},
    "axis": {
        **_TEXT,
        "titleFontWeight": "normal",
        "gridColor": RULE,
        "domainColor": "#b4bcc7",
        "tickColor": "#b4bcc7",
    },
    "axisX": {"grid": False, "labelAngle": 0, "labelOverlap": True, "labelSeparation": 8},
    "axisY": {"domain": False, "ticks": False, "labelPadding": 6, "labelLimit": 280},
    "legend": {**_TEXT, "titleFontWeight": "normal", "orient": "bottom", "columns": 5},
    "header": {"labelColor": INK, "labelFontSize": 13, "labelFontWeight": "bold", "title": None},
    "range": {"category": list(PALETTE)},
    "mark": {"color": BLUE},
}

NO_FILES = Message(
    "chart.no_converter",
    "There are no chart files, since the library vl-convert is not installed. A page's buttons can "
    "still save its charts.",
)

_FILE_WIDTH = 720
_NARROW_PAGES = (330, 640)
# At this many pixels to a millimetre, a label is printed at 8 points.
_PIXELS_PER_MM, _POINTS_PER_MM = 4.25, 72 / 25.4
_SVG_SIZE = re.compile(r'width="([\d.]+)" height="([\d.]+)"')
_SMALLEST_MM, _LARGEST_MM = 40, 600
# In pixels: a title, an axis and a legend, and what each row of panels adds.
_MARGINS, _ROW_MARGINS = 80, 70


@dataclass(frozen=True, repr=False)
class Chart:
    """A Vega-Lite chart, in which any text may be a message.

    One with `"width": "container"` fills the width of a page.

    Example:
        chart = epivane.forecast("cases.csv").plot()
        chart.save("forecast.png")
        chart.sized(width=85).save("forecast.pdf")
    """

    spec: Mapping[str, Any]
    millimetres: tuple[float, float | None] | None = None

    def __repr__(self) -> str:
        return "<Chart: show it in a notebook, or .save('chart.png')>"

    def themed(self, wording: Wording = ENGLISH) -> Spec:
        """The complete specification; sections of its own `config` replace the theme's."""
        config = THEME | {"locale": _d3_locale(wording.locale)} | self.spec.get("config", {})
        spec = dict(_worded({**self.spec, "config": config}, wording))
        layouts = [(width, for_width(spec, width)) for width in _NARROW_PAGES]
        return merged(spec, {"usermeta": {"layouts": layouts}})

    def sized(self, width: float, height: float | None = None) -> Self:
        """For a file of this many millimetres, with labels of about 8 points."""
        if not all(_SMALLEST_MM <= size <= _LARGEST_MM for size in (width, height or width)):
            raise SettingError(
                Message(
                    "chart.size",
                    "A chart's sides can be {least} to {most} millimetres.",
                    least=_SMALLEST_MM,
                    most=_LARGEST_MM,
                )
            )
        return replace(self, millimetres=(width, height))

    def save(self, path: str | Path, wording: Wording = ENGLISH) -> None:
        """Write a PNG, SVG or PDF file, as the name ends."""
        path = Path(path)
        match path.suffix.lower():
            case ".png":
                path.write_bytes(self.png(wording))
            case ".svg":
                path.write_text(self.svg(wording), encoding="utf-8")
            case ".pdf":
                path.write_bytes(_converter().svg_to_pdf(self._drawn(wording, _POINTS_PER_MM)))
            case _:
                raise SettingError(
                    Message(
                        "chart.suffix",
                        "A chart is saved as .png, .svg or .pdf, not as {name, quoted}.",
                        name=path.name,
                    )
                )

    def png(self, wording: Wording = ENGLISH) -> bytes:
        """At twice its size on a page, or if it is `sized`, at 600 dots an inch."""
        size = {"scale": 2} if self.millimetres is None else {"ppi": 600}
        image: bytes = _converter().svg_to_png(self._drawn(wording, _POINTS_PER_MM), **size)
        return image

    def svg(self, wording: Wording = ENGLISH) -> str:
        return self._drawn(wording, 1, "mm")

    def _repr_svg_(self) -> str | None:
        return self.svg() if can_draw() else None

    def _drawn(self, wording: Wording, per_mm: float, unit: str = "") -> str:
        """As SVG. A `sized` one is scaled to its size exactly, in these units."""
        svg: str = _converter().vegalite_to_svg(self._laid_out(wording), allowed_base_urls=[])
        if self.millimetres is None:
            return svg
        (width, height), drawn = self.millimetres, _SVG_SIZE.search(svg)
        assert drawn is not None
        height = height or width * float(drawn[2]) / float(drawn[1])
        size = f'width="{width * per_mm:.2f}{unit}" height="{height * per_mm:.2f}{unit}"'
        return svg[: drawn.start()] + size + svg[drawn.end() :]

    def _laid_out(self, wording: Wording) -> Spec:
        spec = self.themed(wording)
        if self.millimetres is None:
            return spec | {"width": _FILE_WIDTH} if spec.get("width") == "container" else spec
        width, height = (size and round(size * _PIXELS_PER_MM) for size in self.millimetres)
        spec = merged(spec, for_width(spec, int(width or 0)))
        if "facet" in spec and height:
            panels = len({row[spec["facet"]["field"]] for row in spec["data"]["values"]})
            rows = -(-panels // spec["columns"])
            return merged(
                spec, {"spec": {"height": max((height - _MARGINS) / rows - _ROW_MARGINS, 40)}}
            )
        if "facet" not in spec and (height or spec.get("width") == "container"):
            fit = {"type": "fit" if height else "fit-x", "contains": "padding"}
            return spec | {"width": width, "autosize": fit} | ({"height": height} if height else {})
        return spec


def can_draw() -> bool:
    """Whether charts can be made into files. Pages draw their own."""
    return find_spec("vl_convert") is not None


def _converter() -> Any:
    if not can_draw():
        raise EpivaneError(NO_FILES)
    return import_module("vl_convert")


class Rows(list[Any]):
    """Data that holds no message, and is too long to be searched for one."""


def inline(frame: pl.DataFrame) -> Spec:
    """A chart's `data`. Dates become UTC midnights, which is how `marks.date` draws them."""
    plain = frame.with_columns(
        pl.col(pl.Date).cast(pl.String),
        pl.col(pl.Float32, pl.Float64).cast(pl.Float64).fill_nan(None).round_sig_figs(6),
    )
    return {"values": Rows(plain.to_dicts())}


def _worded(part: Any, wording: Wording) -> Any:
    match part:
        case Message() | str():
            return said(part, wording)
        case Rows():
            return list(part)
        case dict():
            return {key: _worded(value, wording) for key, value in part.items()}
        case list() | tuple():
            return [_worded(value, wording) for value in part]
    return part


@cache
def _d3_locale(name: str) -> Spec:
    """The language's signs and names of months and days, as Vega's axes need them."""
    from babel.dates import get_day_names, get_month_names

    def months(width: Any) -> list[str]:
        return [get_month_names(width, locale=name)[month] for month in range(1, 13)]

    def days(width: Any) -> list[str]:
        return [get_day_names(width, locale=name)[day] for day in (6, *range(6))]

    group, decimal, percent = (localised(sign, Wording(name)) for sign in ",.%")
    return {
        "number": {"thousands": group, "decimal": decimal, "percent": percent, "grouping": [3]},
        "time": {
            "dateTime": "%x %X",
            "date": "%-d %b %Y",
            "time": "%H:%M",
            "periods": ["", ""],
            "days": days("wide"),
            "shortDays": days("abbreviated"),
            "months": months("wide"),
            "shortMonths": months("abbreviated"),
        },
    }
