"""The form of settings, made from the options' declarations."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from epivane.core.errors import SettingError
from epivane.core.messages.message import Message
from epivane.models import registry
from epivane.spec.options.declaration import Option, options_of
from epivane.spec.run_spec import RunSpec
from epivane.web.labels import label_of

ATTACHMENTS = ("map", "population", "rules", "threshold")
"""Options that name a file, and are set by uploading one."""
COMMON = ("title", "horizon", "locations", "target", "period", "incomplete", "threshold", "models")
# The bulletin's other options choose its language and files, which the app does itself.
_BULLETINS_OWN = ("title", "credit")


@dataclass(frozen=True)
class Field:
    """`shown` is what the form holds, and `stored` what the project held when it was sent."""

    name: str
    label: Message
    meaning: Message
    stored: str
    shown: str
    choices: tuple[str, ...]
    has_lines: bool


def fields(spec: RunSpec, entered: Mapping[str, str]) -> list[Field]:
    """The common ones first."""
    given = {declared.name: _as_text(declared, value) for declared, value in spec.given()}
    made = [
        Field(
            each.name,
            label_of(each.name),
            _meaning(each),
            given.get(each.name, ""),
            entered.get(each.name, given.get(each.name, "")),
            _choices(each),
            each.repeatable,
        )
        for each in _offered(spec)
    ]
    return sorted(made, key=lambda field: (*COMMON, field.name).index(field.name))


def changed(spec: RunSpec, entered: Mapping[str, str]) -> RunSpec:
    """Only what was edited is changed, so an old tab does not undo what another has set."""
    options: dict[str, Any] = {}
    for each in _offered(spec):
        text = entered.get(each.name)
        if text is None or text.split() == entered.get(f"was-{each.name}", "").split():
            continue
        if text and _choices(each) and text not in _choices(each):
            raise SettingError(each.refusal(text))
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        if each.name not in _BULLETINS_OWN:
            # The examples beside a field have the quotes that a terminal needs.
            lines = [re.sub(r'^"([^"]*)"$', r"\1", line) for line in lines]
        options[each.name] = (lines if each.repeatable else " ".join(lines)) or each.default
    return spec.with_options(**options)


def attached(spec: RunSpec) -> dict[str, Path]:
    """The files that options have been set to."""
    given = {declared.name: Path(str(value)) for declared, value in spec.given()}
    return {name: given[name] for name in ATTACHMENTS if given.get(name, Path()).is_absolute()}


def model_names() -> list[str]:
    """Those that run with no settings of the user's."""
    return [name for name in registry.names() if name != "prepared"]


def _offered(spec: RunSpec) -> Iterator[Option]:
    """No form may name a file."""
    uploaded = attached(spec)
    for group in spec.groups.values():
        for each in options_of(type(group)).values():
            is_typed = each.file is None or (each.name == "threshold" and each.name not in uploaded)
            is_free = group is not spec.bulletin or each.name in _BULLETINS_OWN
            if each.stored and is_typed and is_free:
                yield each


def _meaning(option: Option) -> Message:
    if option.name == "models":
        return Message("app.model_meaning", "The default, auto, is the best for most data.")
    return option.meaning


def _choices(option: Option) -> tuple[str, ...]:
    if option.name == "models":
        return tuple(name for name in model_names() if registry.unavailable(name) is None)
    if option.plain_type in (bool, bool | None):
        return "true", "false"
    return () if option.name == "year" else tuple(option.choices)


def _as_text(option: Option, value: Any) -> str:
    if isinstance(value, Mapping):
        value = [f"{name}={item}" for name, item in value.items()]
    if isinstance(value, list | tuple):
        return ("\n" if option.repeatable else ",").join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
