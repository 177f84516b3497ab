"""How an option is declared, and what can be asked of a group of them."""

import dataclasses
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Self, TypeVar, Union, get_args, get_origin

from epivane.core.errors import SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.places.names import Names, listed

T = TypeVar("T")
FilePath = str | os.PathLike[str]
Role = Literal["input", "output"]


@dataclass(frozen=True)
class Option:
    """One option, as `options_of` reports it. See `option` for the fields."""

    name: str
    hint: Any
    default: Any
    pattern: str
    file: Role | None = None
    folder: bool = False
    repeatable: bool = False
    stored: bool = True
    guarded: bool = False
    least: float | None = None

    @property
    def meaning(self) -> Message:
        return Message(f"option.{self.name}", self.pattern)

    @cached_property
    def plain_type(self) -> Any:
        """Its hint, if that holds only numbers, truth values and fixed words; else None."""
        parts = get_args(self.hint) if get_origin(self.hint) in (Union, UnionType) else [self.hint]
        simple = (bool, int, float, NoneType)
        return self.hint if all(p in simple or get_origin(p) is Literal for p in parts) else None

    @property
    def choices(self) -> list[str]:
        parts = (self.hint, *get_args(self.hint))
        return [word for part in parts if get_origin(part) is Literal for word in get_args(part)]

    def checked(self, given: Any) -> Any:
        """The value in the option's own type. A set, an array or a column becomes a tuple."""
        if isinstance(given, Iterable) and getattr(given, "ndim", 1) == 1 and _is_list(given):
            given = tuple(given)
        if given is self.default:
            return given
        if self.plain_type is None:
            return self._checked_text(given)
        import msgspec

        try:
            plain = given.item() if hasattr(given, "item") else given
            plain = str(plain) if isinstance(plain, str) else plain
            value = msgspec.convert(plain, self.plain_type, strict=False)
        except msgspec.ValidationError:
            raise SettingError(self.refusal(given)) from None
        if self.least is not None and value is not None and not value >= self.least:
            raise SettingError(self.refusal(given))
        return value

    def _checked_text(self, given: Any) -> Any:
        """A number may stand for a text, as in a title of 2024, but not for a file."""
        if self.hint in (str, str | None) and not isinstance(given, str):
            if isinstance(given, tuple | Mapping):
                raise SettingError(self.refusal(given))
            return self.default if given is None else str(given)
        if not self.file and self.name != "models":
            return _decoded(given)
        is_file = self.hint == FilePath | None
        if is_file and not isinstance(given, str | os.PathLike):
            raise SettingError(self.refusal(given))
        return given

    def refusal(self, given: Any) -> Message:
        return Message(
            "option.invalid",
            "{option} cannot be {given, quoted}.",
            option=mention(self.name),
            given=str(given),
            advice=suggestions(str(given), self.choices) if self.choices else self.meaning,
        )


def option(
    default: T,
    meaning: str,
    *,
    file: Role | None = None,
    folder: bool = False,
    repeatable: bool = False,
    stored: bool = True,
    guarded: bool = False,
    least: float | None = None,
) -> T:
    """Declare an option, as a field of a group.

    Args:
        default: Its value when nothing is said.
        meaning: Its help, as a message's pattern: another option's name goes in backticks.
        file: Whether it may name a file to read or one to write. No run replaces an input, and
            `run.toml` finds it again after a move.
        folder: Whether that input may be a folder.
        repeatable: Whether it takes several values that may themselves hold commas.
        stored: Whether a run records it in `run.toml`, as it must if results depend on it.
        guarded: Whether a run file, which may be someone else's, is forbidden to set it.
        least: The smallest number that it takes.
    """
    storage = {"file": file, "folder": folder, "stored": stored, "guarded": guarded}
    details = {"pattern": meaning, "repeatable": repeatable, "least": least, **storage}
    return dataclasses.field(default=default, metadata=details)


@dataclass(frozen=True, kw_only=True, eq=False)
class Group:
    """Options that belong together. Each is checked when the group is made."""

    heading: ClassVar[str]

    def __post_init__(self) -> None:
        for name, declared in options_of(type(self)).items():
            object.__setattr__(self, name, declared.checked(getattr(self, name)))

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From keywords, all of which must be this group's."""
        refuse_unknown(given, options_of(cls))
        return cls(**given)

    def changed(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        return {
            name: value
            for name, declared in options_of(type(self)).items()
            if type(value := getattr(self, name)) is not type(declared.default)
            or value != declared.default
        }


def _options_of(group: type) -> Mapping[str, Option]:
    return {
        field.name: Option(field.name, field.type, field.default, **field.metadata)
        for field in dataclasses.fields(group)
    }


# Not as a decorator: mypy takes a group's class for unhashable.
options_of: Callable[[type], Mapping[str, Option]] = cache(_options_of)


def mention(name: str) -> Message:
    """An option's name, for a message that learns only at run time which option it is about."""
    return Message(f"mention.{name}", f"`{name}`")


def by_key(
    given: Names | Mapping[str, Any] | None, refusal: Callable[[str], Message]
) -> dict[str, Any]:
    """An option that takes a mapping, or texts such as `KEY=VALUE`."""
    if isinstance(given, Mapping):
        return {str(key): value for key, value in given.items()}
    values = {}
    for text in listed(given):
        key, equals, value = (part.strip() for part in text.partition("="))
        if not key or not equals:
            raise SettingError(refusal(text))
        values[key] = value
    return values


def refuse_unknown(given: Iterable[str], valid: Iterable[str]) -> None:
    names = list(valid)
    for name in given:
        if name not in names:
            raise SettingError(
                Message(
                    "option.unknown",
                    "Unknown option {name, quoted}.",
                    name=name,
                    advice=suggestions(name, names),
                )
            )


def _decoded(given: Any) -> Any:
    """Where the locale is C, typed accents arrive as raw bytes. Only a file's name stays so."""
    if isinstance(given, tuple):
        return tuple(map(_decoded, given))
    if not isinstance(given, str) or given.isascii():
        return given
    raw = re.sub("[\ud800-\udc7f\udd00-\udfff]", "\ufffd", given).encode(errors="surrogateescape")
    return raw.decode(errors="replace")


def _is_list(given: object) -> bool:
    """Frames can be iterated too, but they have columns."""
    return not isinstance(given, str | bytes | Mapping) and not hasattr(given, "columns")
