"""Message: a code and its parameters, which become a sentence only where one is shown."""

import datetime as dt
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from epivane.core.messages.syntax import Fork, OptionName, Pattern, Slot, parse

if TYPE_CHECKING:
    from babel import Locale

_EXAMPLES, _QUOTED_EXAMPLES, _LONGEST_QUOTE = 3, 8, 60


class Message:
    """Something for the analyst: `Message("file.empty", "{name} is empty.", name=name)`.

    The code names it for programs and translators, and `pattern` is its English, in whole
    sentences. `advice` says what to do about it, and is left out where the reader cannot act.
    """

    audience: ClassVar[Literal["analyst", "reader"]] = "analyst"
    __slots__ = ("advice", "code", "parameters", "pattern")

    def __init__(
        self, code: str, pattern: str, /, *, advice: "Message | None" = None, **parameters: Any
    ) -> None:
        self.code, self.pattern, self.advice, self.parameters = code, pattern, advice, parameters

    def __str__(self) -> str:
        return ENGLISH(self)

    def __repr__(self) -> str:
        return f"<{self.code}: {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Message) and all(
            getattr(self, part) == getattr(other, part) for part in Message.__slots__
        )

    def __hash__(self) -> int:
        return hash(self.code)


class ReaderMessage(Message):
    """Something for whoever receives the bulletin, who has neither the file nor the options."""

    audience = "reader"
    __slots__ = ()


def as_message(said: Message | str) -> Message:
    """Plain text, such as a user's own model gives, is shown as it is in every language."""
    return Message("text", "{text}", text=said) if isinstance(said, str) else said


def as_keyword(name: str, value: str | None) -> str:
    """An option as Python and `run.toml` know it."""
    return f"`{name}`" if value is None else f"`{name}={value}`"


@dataclass(frozen=True)
class Wording:
    """Turns messages into text, in one language and for one front end.

    A parameter is written by its type: numbers, dates and lists as the locale has them, and a
    message by this same wording. The styles are `plain` (no grouping, as for a year), `percent`,
    `quoted`, and for lists `or`, `some` (the first few) and `quoted`. On a date, a style is a
    CLDR skeleton such as `yMMMM`, or `iso`.

    Attributes:
        catalogue: Translations by code and English pattern, so that a stale one matches nothing.
        option: Writes an option's name, and perhaps its value.
    """

    locale: str = "en_GB"
    catalogue: Mapping[tuple[str, str], str] = field(default_factory=dict)
    option: Callable[[str, str | None], str] = as_keyword
    with_advice: bool = True

    def __call__(self, message: Message | str) -> str:
        if isinstance(message, str):
            return message
        pattern = parse(self.catalogue.get((message.code, message.pattern), message.pattern))
        text = self._filled(pattern, message.parameters)
        return f"{text} {self(message.advice)}" if message.advice and self.with_advice else text

    def value(self, value: Any, style: str | None = None) -> str:
        """One parameter."""
        # A large bulletin has a million parameters, nearly all of them plain numbers and messages.
        if (type(value) is float or type(value) is int) and style in (None, "percent"):
            return _number(value, style is not None, self.locale)
        if isinstance(value, Message):
            return self(value)
        if isinstance(value, list | tuple):
            return self._list(value, style)
        if style == "quoted":
            return f"'{str(value)[:_LONGEST_QUOTE]}'"
        if isinstance(value, bool):
            return str(value).lower()
        if style == "plain":
            return str(value)
        if isinstance(value, dt.date):
            return _date(value, style, self.locale)
        if isinstance(value, Real):
            number = int(value) if isinstance(value, Integral) else float(value)
            return _number(number, style == "percent", self.locale)
        return str(value)

    @cached_property
    def _cldr(self) -> "Locale":
        from babel import Locale

        return Locale.parse(self.locale)

    def _filled(
        self, pattern: Pattern, parameters: Mapping[str, Any], style: str | None = None
    ) -> str:
        pieces = []
        for part in pattern:
            if type(part) is str:
                pieces.append(part)
            elif type(part) is Slot:
                pieces.append(self.value(parameters[part.name], part.style or style))
            elif type(part) is Fork:
                pieces.append(self._filled(self._branch(part, parameters[part.name]), parameters))
            elif type(part) is OptionName:
                typed = part.value and self._filled(part.value, parameters, "plain")
                pieces.append(self.option(part.name, typed or None))
        return "".join(pieces)

    def _branch(self, fork: Fork, value: Any) -> Pattern:
        value = len(value) if fork.is_plural and isinstance(value, list | tuple) else value
        is_number = fork.is_plural and isinstance(value, Real)
        keys = _plural_keys(float(value), self.locale) if is_number else (str(value).lower(),)
        for key in keys:
            if key in fork.branches:
                return fork.branches[key]
        return fork.branches["other"]

    def _list(self, items: Sequence[Any], style: str | None) -> str:
        from babel.lists import format_list

        limit = {"some": _EXAMPLES, "quoted": _QUOTED_EXAMPLES}.get(style or "", len(items))
        shown = [self.value(item, style) for item in items[:limit]]
        if style == "plain":
            return ",".join(shown)
        if (more := len(items) - limit) > 0:
            shown.append(self(Message("list.more", "{count} more", count=more)))
        return format_list(shown, "or" if style == "or" else "standard", self._cldr)


@lru_cache(maxsize=4096)
def _plural_keys(number: float, locale: str) -> tuple[str, ...]:
    from babel import Locale

    count = int(number) if number % 1 == 0 else number
    return (f"={count}", Locale.parse(locale).plural_form(count)) if math.isfinite(count) else ()


@lru_cache(maxsize=4096)
def _date(day: dt.date, style: str | None, locale: str) -> str:
    from babel.dates import format_date, format_skeleton

    if style == "iso":
        return day.isoformat()
    if style is None:
        return format_date(day, "long", locale)
    return format_skeleton(style, day, locale=locale)


@lru_cache(maxsize=2**15)
def _number(number: float, is_percent: bool, locale: str) -> str:
    from babel.numbers import format_decimal, format_percent

    if not math.isfinite(number):
        return "–"
    if is_percent:
        return format_percent(round(number, 2) + 0.0, locale=locale)
    # Two decimals would show a small rate as zero.
    return format_decimal(number + 0, "@@#" if 0 < abs(number) < 1 else "#,##0.##", locale=locale)


ENGLISH = Wording()
"""For the library's errors and for tables, which are the same whoever asked for them."""
