"""From the models and settings that a spec names to models, and back."""

import inspect
import re
import runpy
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from epivane.api.steps.assigning import assigned, changed_everywhere
from epivane.core.errors import ModelError, SettingError, reason, suggestions
from epivane.core.messages.message import Message
from epivane.core.model.contract import Model
from epivane.evaluation.trials import Unavailable
from epivane.models import registry
from epivane.models.registry import ModelLike
from epivane.spec.model_choice import ModelChoice, assignments, model_choices
from epivane.spec.run_spec import RunSpec

# Labels become column names in league tables, beside these.
_RESERVED = ("location", "window", "best", "worst")
_LABEL = re.compile(r"[\w][\w +-]*")


class _Entry(NamedTuple):
    label: str
    model: Model


def model(name: ModelLike, /, **settings: Any) -> Model:
    """A model with some of its settings changed.

    Every model also takes `prepare`, a list of preparation steps to run before it.

    Example:
        epivane.model("arima", order=(1, 1, 1), prepare=["spikes"])
    """
    return registry.create(name, **settings)


def chosen_models(spec: RunSpec, default: str, *, lenient: bool = False) -> dict[str, Model]:
    """By label, with the stored settings and then those of `set`.

    If `lenient`, a model that cannot be imported is there, and fails when it is run.
    """
    given = default if spec.models.models is None else spec.models.models
    entries = list(_entries(given, lenient))
    if not entries:
        raise SettingError(
            Message("models.none", "Name at least one model. `epivane models` lists them.")
        )
    labels = [label for label, _ in entries]
    models = assigned(_with_stored(entries, spec), labels, assignments(spec.models.set))
    chosen: dict[str, Model] = {}
    for label, each in zip(labels, models, strict=True):
        _add(chosen, label or each.label, each)
    return chosen


def naming(spec: RunSpec, models: Mapping[str, Model]) -> RunSpec:
    """The spec with text and settings that would make these models again."""
    working = {label: each for label, each in models.items() if not isinstance(each, Unavailable)}
    choices = (_choice(k, working[k]) if k in working else ModelChoice(k) for k in models)
    settings = {
        label: {name: value for name, value in registry.spec(each).items() if name != "model"}
        for label, each in working.items()
    }
    named = spec.with_options(models=",".join(map(str, choices)), set=None)
    return replace(named, settings=settings)


def _entries(given: Any, lenient: bool) -> Iterator[_Entry]:
    if isinstance(given, str):
        for choice in model_choices(given):
            yield _named(choice, lenient)
    elif isinstance(given, Mapping):
        for label, each in given.items():
            yield from (_Entry(str(label), one) for _, one in _entries([each], lenient))
    else:
        for each in given if isinstance(given, list | tuple) else [given]:
            is_text = isinstance(each, str)
            yield from _entries(each, lenient) if is_text else [_Entry("", registry.create(each))]


def _named(choice: ModelChoice, lenient: bool) -> _Entry:
    if choice.file:
        return _Entry(choice.label, _from_file(choice))
    try:
        return _Entry(choice.label, registry.create(choice.name))
    except ModelError as error:
        if not lenient:
            raise
        return _Entry(choice.label or choice.name, Unavailable(why=str(error)))


def _from_file(choice: ModelChoice) -> Model:
    file = Path(choice.file).absolute()
    try:
        found = runpy.run_path(str(file), run_name=file.stem)
    except Exception as error:  # The user's own code can fail in any way.
        raise SettingError(
            Message(
                "models.file_fails",
                "{file} cannot be run. {why}",
                file=choice.file,
                why=reason(error),
            )
        ) from error
    classes = {k: v for k, v in found.items() if isinstance(v, type) and issubclass(v, Model)}
    if choice.name not in classes:
        raise SettingError(
            Message(
                "models.not_in_file",
                "{file} has no model {name, quoted}.",
                file=choice.file,
                name=choice.name,
                advice=suggestions(choice.name, classes),
            )
        )
    kind = classes[choice.name]
    # The file's module is gone once it has run, so the class itself remembers where it is from.
    kind.chosen_as = ModelChoice(choice.name, file=str(file))  # type: ignore[attr-defined]
    return registry.register(kind)()


def _with_stored(entries: list[_Entry], spec: RunSpec) -> list[Model]:
    """Settings under a model's name reach it wherever it is. Those under a label come last."""
    models = [each for _, each in entries]
    # A run's own file may hold the settings of models that have since been left out.
    is_typed = not (spec.repeat and spec.repeat.record)
    # Under a label that is also a name, a prepared model's settings are not its namesake's.
    wrapped = {label for label, each in entries if label != each.name}
    for owner, settings in spec.settings.items():
        if owner not in wrapped and (is_typed or owner in registry.names()):
            name = registry.model_class(owner).name
            models = [changed_everywhere(each, name, settings) for each in models]
    return [
        each
        if isinstance(each, Unavailable)
        else registry.create(each, **spec.settings.get(label or entry.name, {}))
        for (label, entry), each in zip(entries, models, strict=True)
    ]


def _add(chosen: dict[str, Model], label: str, each: Model) -> None:
    if not _LABEL.fullmatch(label) or label in _RESERVED:
        raise SettingError(
            Message(
                "models.label",
                "A model cannot be labelled {label, quoted}. Use letters, digits, spaces, + and -, "
                "and none of: {reserved}.",
                label=label,
                reserved=", ".join(_RESERVED),
            )
        )
    if chosen.setdefault(label, each) != each:
        raise SettingError(
            Message(
                "models.same_label",
                "Two different models are called {label}. Label them, as in "
                "`models={label},other={label}`.",
                label=label,
            )
        )


def _choice(label: str, each: Model) -> ModelChoice:
    kind = type(each)
    choice: ModelChoice = vars(kind).get("chosen_as", ModelChoice(each.name))
    if not choice.file and _goes_by_its_file(kind):
        choice = ModelChoice(kind.__name__, file=inspect.getfile(kind))
    return choice._replace(label="" if label == each.name else label)


def _goes_by_its_file(kind: type[Model]) -> bool:
    """A class of the user's own does, unless that file is the program being run."""
    # Built-in names come first, since listing the plug-ins' takes a while.
    if kind.name in registry.BUILT_IN or kind.__module__ == "__main__":
        return False
    is_importable = getattr(sys.modules.get(kind.__module__), kind.__name__, None) is kind
    return is_importable and kind.name not in registry.names()
