"""The patterns of messages: a part of ICU's MessageFormat, and backticks around an option.

    {name}                       a parameter, written as its type demands
    {name, STYLE}                the same in one of the styles of `Wording`, such as `percent`
    {count, plural, =0 {none} one {# case} other {# cases}}
    {period, select, day {daily} week {weekly} other {monthly}}
    `level` or `incomplete={count}`     an option, perhaps with a value

Unlike in ICU, an apostrophe is only ever an apostrophe.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

_TOKEN = re.compile(
    r"\{(?P<name>\w+)(?:,\s*(?P<style>\w+))?(?P<end>[,}])"
    r"|`(?P<option>[a-z][a-z_]*)(?:=(?P<value>[^`]*))?`"
    r"|[#{}]"
)
_BRANCH = re.compile(r"\s*(?:([=\w-]+)\s*\{|\})")


@dataclass(frozen=True)
class Slot:
    name: str
    style: str | None = None


@dataclass(frozen=True)
class Fork:
    """A wording for each plural form of a number, or for each value of a word."""

    name: str
    is_plural: bool
    branches: Mapping[str, "Pattern"]


@dataclass(frozen=True)
class OptionName:
    name: str
    value: "Pattern | None"


Part = str | Slot | Fork | OptionName
Pattern = tuple[Part, ...]


@cache
def parse(text: str) -> Pattern:
    """Raises ValueError if the braces do not match, or a fork has no `other`."""
    pattern, end = _parts(text, 0, None)
    if end < len(text):
        raise ValueError(f"unmatched brace in {text!r}")
    return pattern


def walk(pattern: Pattern) -> Iterator[Part]:
    """Every part, at any depth."""
    for part in pattern:
        yield part
        if isinstance(part, Fork):
            for branch in part.branches.values():
                yield from walk(branch)
        elif isinstance(part, OptionName):
            yield from walk(part.value or ())


def _parts(text: str, at: int, counted: str | None) -> tuple[Pattern, int]:
    """Up to the first brace that belongs to no part. `#` stands for the `counted` parameter."""
    parts: list[Part] = []
    while token := _TOKEN.search(text, at):
        parts.append(text[at : token.start()])
        at = token.end()
        if token["option"]:
            value = token["value"]
            parts.append(OptionName(token["option"], None if value is None else parse(value)))
        elif token["end"] == "}":
            parts.append(Slot(token["name"], token["style"]))
        elif token["style"] in ("plural", "select"):
            fork, at = _fork(text, at, token["name"], token["style"] == "plural", counted)
            parts.append(fork)
        elif token[0] == "#":
            parts.append(Slot(counted) if counted else "#")
        else:
            return tuple(filter(None, parts)), token.start()
    return tuple(filter(None, [*parts, text[at:]])), len(text)


def _fork(text: str, at: int, name: str, is_plural: bool, counted: str | None) -> tuple[Fork, int]:
    branches: dict[str, Pattern] = {}
    while (start := _BRANCH.match(text, at)) and start[1]:
        branches[start[1]], end = _parts(text, start.end(), name if is_plural else counted)
        at = end + 1
    if start is None or "other" not in branches:
        raise ValueError(f"{name} needs an `other` branch and a closing brace in {text!r}")
    return Fork(name, is_plural, branches), start.end()
