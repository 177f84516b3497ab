"""Charts as Vega-Lite dictionaries, with one look in pages, image files and notebooks."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from epivane.core.errors import SettingError
from epivane.core.periods import Period

Spec = dict[str, Any]

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, VERMILION, GREEN, ORANGE = "#0072b2", "#d55e00", "#009e73", "#e69f00"
PURPLE, SKY = "#cc79a7", "#56b4e9"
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
    "axisY": {"domain": False, "ticks": False, "labelPadding": 6},
    "legend": {**_TEXT, "titleFontWeight": "normal", "orient": "bottom"},
    "header": {"labelColor": INK, "labelFontSize": 13, "labelFontWeight": "bold", "title": None},
    "range": {"category": list(PALETTE)},
    "mark": {"color": BLUE},
}

_FILE_WIDTH = 720


@dataclass(frozen=True, repr=False)
class Chart:
    """A Vega-Lite chart. One with `"width": "container"` fills the width of a page."""

    spec: Mapping[str, Any]

    def __repr__(self) -> str:
        return "<Chart: show it in a notebook, or .save('chart.png')>"

    def themed(self) -> Spec:
        """The complete specification; sections of its own `config` replace the theme's."""
        return {**self.spec, "config": THEME | self.spec.get("config", {})}

    def save(self, path: str | Path) -> None:
        """Write a PNG or SVG file, as the name ends."""
        path = Path(path)
        if path.suffix.lower() not in (".png", ".svg"):
            raise SettingError(f"A chart is saved as .png or .svg, not as '{path.name}'.")
        path.write_bytes(self.png() if path.suffix.lower() == ".png" else self.svg().encode())

    def png(self) -> bytes:
        import vl_convert

        return vl_convert.vegalite_to_png(self._sized(), scale=2, allowed_base_urls=[])

    def svg(self) -> str:
        import vl_convert

        return vl_convert.vegalite_to_svg(self._sized(), allowed_base_urls=[])

    def _repr_svg_(self) -> str:
        return self.svg()

    def _sized(self) -> Spec:
        spec = self.themed()
        return spec | {"width": _FILE_WIDTH} if spec.get("width") == "container" else spec


def inline(frame: pl.DataFrame) -> Spec:
    """A chart's `data`. Dates become UTC midnights, so draw them on `"scale": {"type": "utc"}`."""
    plain = frame.with_columns(
        pl.col(pl.Date).cast(pl.String),
        pl.col(pl.Float32, pl.Float64).cast(pl.Float64).fill_nan(None).round_sig_figs(6),
    )
    return {"values": plain.to_dicts()}


def date_axis(period: Period) -> Spec:
    """An encoding's type, scale and axis for dates, with as many labels as the width allows."""
    axis = {
        "format": "%-d %b" if period is Period.DAY else "%b %Y",
        "tickCount": {"expr": "max(4, width / 110)"},
    }
    return {"type": "temporal", "scale": {"type": "utc"}, "title": None, "axis": axis}
