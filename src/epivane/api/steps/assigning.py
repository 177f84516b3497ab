"""Changing settings by name: a model's own, or those of the members inside it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from epivane.core.errors import SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.model.contract import Model
from epivane.core.model.settings import settings_of
from epivane.evaluation.trials import Unavailable
from epivane.models import registry
from epivane.models.members import changed_throughout, members

Values = Mapping[str, Any]


def assigned(models: Sequence[Model], labels: Sequence[str], values: Values) -> list[Model]:
    """Values by `[OWNER.]SETTING`: first those for all, then by model's name, then by label."""
    by_owner: dict[str | None, dict[str, Any]] = {}
    known = registry.names() if values else []
    for path, value in values.items():
        owner, _, inner = path.partition(".")
        owner = owner if owner in labels else owner.lower().replace("_", "-")
        is_owned = bool(inner) and (owner in labels or owner in known)
        by_owner.setdefault(owner if is_owned else None, {})[inner if is_owned else path] = value
    own = [by_owner.get(label, {}) for label in labels]
    models = _set_wherever_known(models, by_owner.pop(None, {}))
    # Compositions come last among the names, and first here, since they may choose their members.
    for name in reversed([name for name in known if name in by_owner and name not in labels]):
        _refuse_absent(name, models)
        models = [changed_everywhere(each, name, by_owner[name]) for each in models]
    return [_changed(each, settings) for each, settings in zip(models, own, strict=True)]


def changed_everywhere(chosen: Model, name: str, settings: Values) -> Model:
    """With the settings applied to every model of that name, also inside compositions."""
    return changed_throughout(
        chosen, lambda each: _changed(each, settings if each.name == name else {})
    )


def _changed(chosen: Model, settings: Values) -> Model:
    is_moot = not settings or isinstance(chosen, Unavailable)
    return chosen if is_moot else registry.create(chosen, **settings)


def _refuse_absent(name: str, models: Sequence[Model]) -> None:
    present = [each.name for chosen in models for each in _tree(chosen)]
    if name not in present:
        raise SettingError(
            Message(
                "set.absent",
                "`set` names {name}, but the models are {present}.",
                name=name,
                present=present,
            )
        )


def _set_wherever_known(models: Sequence[Model], settings: Values) -> list[Model]:
    def known(each: Model) -> list[str]:
        return [*(name for part in _unwrapped(each) for name in settings_of(type(part))), "prepare"]

    def root(path: str) -> str:
        return path.partition(".")[0].replace("-", "_")

    valid = dict.fromkeys(name for each in models for name in known(each))
    for path in settings:
        if root(path) not in valid:
            raise SettingError(
                Message(
                    "set.unknown",
                    "Unknown setting {name, quoted}.",
                    name=path,
                    advice=suggestions(path, valid),
                )
            )
    return [
        _changed(
            each, {path: value for path, value in settings.items() if root(path) in known(each)}
        )
        for each in models
    ]


def _unwrapped(chosen: Model) -> list[Model]:
    return [chosen, *members(chosen)] if chosen.name == "prepared" else [chosen]


def _tree(chosen: Model) -> Iterator[Model]:
    yield chosen
    for member in members(chosen):
        yield from _tree(member)
