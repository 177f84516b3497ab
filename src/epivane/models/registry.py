"""Models by name, and as plain data for `run.toml` and saved files."""

import pkgutil
from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any, TypeVar, get_origin

from epivane.core.errors import ModelError, SettingError, reason, suggestions
from epivane.core.messages.message import Message
from epivane.core.model.contract import Model, holds_models
from epivane.core.model.settings import Setting, settings_of
from epivane.models.libraries import lacking

M = TypeVar("M", bound=type[Model])
ModelLike = Model | str | Mapping[str, Any]
"""A model, its name, or its spec: `{"model": "arima", "order": [1, 1, 1]}`."""

BUILT_IN = {
    "auto": "auto.model:Auto",
    "pretrained": "pretrained:Pretrained",
    "flat": "baselines:Flat",
    "seasonal": "baselines:Seasonal",
    "arima": "classical.arima:Arima",
    "holt-winters": "classical.holt_winters:HoltWinters",
    "prophet": "classical.prophet:Prophet",
    "linear": "classical.linear:Linear",
    "bayesian-linear": "classical.linear:BayesianLinear",
    "xgboost": "classical.xgboost:XGBoost",
    "sir": "classical.compartmental:Sir",
    "seir": "classical.compartmental:Seir",
    "lstm": "neural.models:Lstm",
    "stacked-lstm": "neural.models:StackedLstm",
    "bi-lstm": "neural.models:BiLstm",
    "ed-lstm": "neural.models:EdLstm",
    "seq2seq": "neural.models:Seq2Seq",
    "cnn": "neural.models:Cnn",
    "cnn-lstm": "neural.models:CnnLstm",
    "attention-lstm": "neural.models:AttentionLstm",
    "nbeats": "neural.models:NBeats",
    "deepar": "neural.models:DeepAr",
    "narnn": "neural.models:Narnn",
    "arima-narnn": "compositions.hybrids:ArimaNarnn",
    "sir-seq2seq": "compositions.hybrids:SirSeq2Seq",
    "ensemble": "compositions.ensemble:Ensemble",
    "prepared": "compositions.prepared:Prepared",
    "chronos": "chronos:Chronos",
}
_ENTRY_POINTS = "epivane.models"
_registered: dict[str, type[Model]] = {}


def register(model: M) -> M:
    """A class decorator that lets a model of your own be chosen, saved and loaded by its name.

    Example:
        @epivane.register
        class Last(epivane.LocalModel):
            name = "last"
            gives_quantiles = False

            def fit_series(self, series):
                return {}

            def forecast_series(self, state, series):
                return [series.values[-1]] * series.horizon

        epivane.forecast("cases.csv", model="last")
    """
    if model.name in BUILT_IN:
        raise SettingError(
            Message(
                "registry.taken",
                "'{name}' is the name of a built-in model. Choose another.",
                name=model.name,
            )
        )
    _registered[model.name] = model
    return model


def names() -> list[str]:
    return list(dict.fromkeys([*BUILT_IN, *_registered, *entry_points(group=_ENTRY_POINTS).names]))


def model_class(name: str) -> type[Model]:
    key = name.strip().lower().replace("_", "-")
    if found := _registered.get(name.strip(), _registered.get(key)):
        return found
    if key in BUILT_IN:
        path = f"epivane.models.{BUILT_IN[key]}"
    elif plugins := entry_points(group=_ENTRY_POINTS, name=key):
        path = plugins[key].value
    else:
        raise SettingError(
            Message(
                "registry.unknown_model",
                "Unknown model '{name}'.",
                name=name,
                advice=suggestions(name, names()),
            )
        )
    try:
        loaded: type[Model] = pkgutil.resolve_name(path)
    except ImportError as error:
        raise ModelError(
            Message(
                "registry.unimportable",
                "The model {name} cannot be imported. {reason}",
                name=key,
                reason=reason(error),
            )
        ) from error
    return loaded


def create(model: ModelLike, /, **settings: Any) -> Model:
    """A model with some settings changed: `create("arima", order=(1, 1, 1))`.

    Every model also takes `prepare`, the preparation steps to run before it. `member.setting`
    reaches into a composition.
    """
    kind, given = _unpack(model)
    return _build(kind, given | {name.replace("-", "_"): v for name, v in settings.items()})


def unavailable(model: ModelLike) -> Message | None:
    """Why a model cannot run on this computer, if it cannot. Nothing heavy is imported."""
    try:
        return lacking(model if isinstance(model, Model) else create(model))
    except ModelError as error:
        return error.message


def _build(kind: type[Model], given: dict[str, Any]) -> Model:
    declared = settings_of(kind)
    if "prepare" in given and "prepare" not in declared:
        steps = given.pop("prepare")
        return create("prepared", member=_build(kind, given), prepare=steps)
    if kind.name == "prepared":
        given = {name if name in declared else f"member.{name}": v for name, v in given.items()}
    nested = {name: given.pop(name) for name in list(given) if "." in name}
    for name in (*given, *(path.partition(".")[0] for path in nested)):
        if name not in declared:
            raise SettingError(
                Message(
                    "registry.unknown_setting",
                    "Unknown setting of {model} '{name}'.",
                    model=kind.name,
                    name=name,
                    advice=suggestions(name, [*declared, "prepare"]),
                )
            )
    for name in filter(lambda name: holds_models(declared[name]), given):
        given[name] = _members(declared[name], given[name])
    for path, value in nested.items():
        name, _, inner = path.partition(".")
        member = given.get(name, declared[name].default)
        if not isinstance(member, Model):
            raise SettingError(
                Message(
                    "registry.not_one_member",
                    "{model}'s {name} is not one model, so '{path}' cannot be set.",
                    model=kind.name,
                    name=name,
                    path=path,
                )
            )
        given[name] = create(member, **{inner: value})
    return kind(**given)


def spec(model: Model) -> dict[str, Any]:
    """A model as plain data, which `create` turns back into it."""
    return {"model": model.name} | {
        name: _plain(getattr(model, name)) for name in settings_of(type(model))
    }


def _unpack(model: ModelLike) -> tuple[type[Model], dict[str, Any]]:
    if isinstance(model, Model):
        return type(model), {name: getattr(model, name) for name in settings_of(type(model))}
    if isinstance(model, str):
        return model_class(model), {}
    if not isinstance(model, Mapping) or not isinstance(model.get("model"), str):
        raise SettingError(
            Message(
                "registry.not_a_model",
                "{given} is not a model. Give a name, such as 'arima', or a model.",
                given=repr(model),
            )
        )
    return model_class(model["model"]), {k: v for k, v in model.items() if k != "model"}


def _members(declared: Setting, value: Any) -> Model | tuple[Model, ...]:
    if get_origin(declared.hint) is not tuple:
        return create(value)
    return tuple(map(create, value.split(",") if isinstance(value, str) else value))


def _plain(value: Any) -> Any:
    if isinstance(value, Model):
        return spec(value)
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
