"""Settings: dataclass fields that know their meaning, their limits and where to search."""

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import msgspec

from epivane.core.errors import SettingError
from epivane.core.messages.message import Message

T = TypeVar("T")
_WORDS = {
    int: Message("takes.whole_number", "a whole number"),
    float: Message("takes.number", "a number"),
    bool: Message("takes.truth", "true or false"),
    str: Message("takes.text", "text"),
    NoneType: Message("takes.none", "none"),
}


@dataclass(frozen=True)
class Setting:
    """One setting of a model, as `settings_of` reports it."""

    name: str
    hint: Any
    default: Any
    meaning: str = ""
    low: float | None = None
    high: float | None = None
    search: tuple[Any, ...] = ()
    log: bool = False

    @property
    def valid(self) -> Message:
        """The values that it takes, in words."""
        kind = _in_words(self.hint)
        if self.high is None:
            least = Message("takes.at_least", "{kind} (at least {low})", kind=kind, low=self.low)
            return kind if self.low is None else least
        if self.low is None:
            return Message("takes.at_most", "{kind} (at most {high})", kind=kind, high=self.high)
        return Message(
            "takes.between",
            "{kind} (at least {low} and at most {high})",
            kind=kind,
            low=self.low,
            high=self.high,
        )

    def parse(self, value: object, owner: Message | str) -> Any:
        """The value in the setting's own type. Text is read as on a command line: `1,1,1`."""
        for reading in _readings(value):
            try:
                parsed = msgspec.convert(reading, self.hint, strict=False)
            except msgspec.ValidationError:
                continue
            if all(map(self._within_limits, parsed if isinstance(parsed, tuple) else [parsed])):
                return parsed
        raise SettingError(
            Message(
                "setting.invalid",
                "{owner}'s {name} cannot be {value}. It takes {valid}.",
                owner=owner,
                name=self.name,
                value=repr(value),
                valid=self.valid,
            )
        )

    def _within_limits(self, value: object) -> bool:
        if not isinstance(value, int | float):
            return True
        low = -1e300 if self.low is None else self.low
        return low <= value <= (1e300 if self.high is None else self.high)


def setting(
    default: T,
    meaning: str,
    *,
    low: float | None = None,
    high: float | None = None,
    search: tuple[Any, ...] = (),
    log: bool = False,
) -> T:
    """Declare a setting. `search` is the tuner's range (two numbers) or else its choices.

    Example:
        from dataclasses import dataclass

        @dataclass(frozen=True, kw_only=True)
        class Recent(epivane.LocalModel):
            window: int = epivane.setting(4, "Periods to average.", low=1, search=(1, 12))
    """
    details = {"meaning": meaning, "low": low, "high": high, "search": search, "log": log}
    return dataclasses.field(default=default, metadata=details)


@cache
def settings_of(model: type) -> dict[str, Setting]:
    hints = get_type_hints(model)
    return {
        field.name: Setting(field.name, hints[field.name], field.default, **field.metadata)
        for field in dataclasses.fields(model)
    }


def parse_settings(
    settings: object, owner: Message | str, skip: Callable[[Setting], bool] = lambda _: False
) -> None:
    """Check and convert a frozen dataclass's fields in place, from its `__post_init__`."""
    kind: type = type(settings)
    for name, declared in settings_of(kind).items():
        if not skip(declared):
            object.__setattr__(settings, name, declared.parse(getattr(settings, name), owner))


def _readings(value: object) -> Iterator[object]:
    if isinstance(value, str) and value.lower() == "none":
        yield None
    yield value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str):
        yield [part.strip() for part in value.strip("[]()").split(",") if part.strip()]
    elif isinstance(value, int | float):
        yield [value]


def _in_words(hint: Any) -> Message:
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Literal:
        return Message("takes.one_of", "one of {choices}", choices=", ".join(map(str, parts)))
    if origin in (Union, UnionType):
        return Message("takes.either", "{kinds, or}", kinds=list(map(_in_words, parts)))
    if origin is tuple:
        each = _in_words(parts[0])
        if parts[-1] is ...:
            return Message("takes.list", "a list, each {kind}", kind=each)
        return Message("takes.tuple", "a list of {count}, each {kind}", count=len(parts), kind=each)
    return _WORDS.get(hint, Message("takes.model", "a model"))
