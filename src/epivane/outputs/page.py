"""Pages: one offline HTML file from a template, with its styles, scripts and data inside."""

import datetime as dt
import math
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from epivane import __version__

MISSING = "–"


def render_page(template: str, **context: Any) -> str:
    """Fill a template of `outputs/templates`. Whatever it is given is escaped."""
    return _environment().get_template(template).render(**context)


def number(value: float | None) -> str:
    """Whole numbers in full, and others to about three figures."""
    if value is None or not math.isfinite(value):
        return MISSING
    if value == round(value) or abs(value) >= 100:
        return f"{value:,.0f}"
    if abs(value) >= 1:
        return f"{value:.{1 if abs(value) >= 10 else 2}f}"
    return f"{value:.3f}" if abs(value) >= 0.001 else f"{value:.1e}"


def percent(share: float | None) -> str:
    return MISSING if share is None or math.isnan(share) else f"{share:.0%}"


def long_date(date: dt.date) -> str:
    return f"{date.day} {date:%B %Y}"


def cell(value: object) -> str:
    """Any value of a table, as text."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return number(value) if value is None or isinstance(value, int | float) else str(value)


def _script_json(value: Any) -> Markup:
    """JSON in which no text can close the script element around it. NaN becomes null."""
    return Markup(msgspec.json.encode(value).decode().replace("<", "\\u003c"))


def _asset(name: str) -> Markup:
    """A style sheet or script as it is; as a template, its braces would be read as Jinja."""
    return Markup((Path(__file__).parent / "templates" / name).read_text(encoding="utf-8"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("epivane.outputs"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"asset": _asset, "version": __version__}
    environment.filters |= {
        "number": number,
        "percent": percent,
        "long_date": long_date,
        "cell": cell,
        "script_json": _script_json,
    }
    return environment
