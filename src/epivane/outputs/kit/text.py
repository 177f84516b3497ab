"""Messages and numbers as the text of a page, a chart or a sheet, in any language."""

import math
import re
from functools import cache

from epivane.core.messages.message import Message, ReaderMessage, Wording

Text = Message | str
"""A plain string is shown as it is: a name, or what the user typed."""

MISSING = "–"
_SURROGATES = re.compile("[\ud800-\udfff]+")


def said(text: Text, wording: Wording) -> str:
    """As a string that can be written to a file."""
    return encodable(wording(text))


def paragraph(*sentences: Text | None) -> Text:
    """Whole sentences, one after the other. Any that is None or empty is left out."""
    first, *others = [sentence for sentence in sentences if sentence] or [""]
    if not others:
        return first
    return ReaderMessage("text.paragraph", "{first} {rest}", first=first, rest=paragraph(*others))


def encodable(text: str) -> str:
    """Python keeps the bytes of a name that it cannot decode as surrogates, which no file takes."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return _SURROGATES.sub("\N{REPLACEMENT CHARACTER}", text)
    return text


def number(value: float | None) -> str:
    """Whole numbers in full, and others to about three figures: 1,250 or 3.14."""
    if value is None or not math.isfinite(value):
        return MISSING
    if value == round(value) or abs(value) >= 100:
        return f"{value + 0:,.0f}"
    if abs(value) >= 1:
        return f"{value:.{1 if abs(value) >= 10 else 2}f}"
    return f"{value:.3f}" if abs(value) >= 0.001 else f"{value:.1e}"


def localised(figure: str, wording: Wording) -> str:
    """A number that Python formatted, with the language's own signs: 1,234.5 becomes 1.234,5.

    For the cells of a large table, this is thirty times as fast as Babel's own formatting.
    """
    return figure.translate(_signs(wording.locale))


@cache
def _signs(locale: str) -> dict[int, str]:
    from babel.numbers import format_percent, get_decimal_symbol, get_group_symbol

    percent = format_percent(0, locale=locale).replace("0", "")
    return str.maketrans(
        {",": get_group_symbol(locale), ".": get_decimal_symbol(locale), "%": percent}
    )
