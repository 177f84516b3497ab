"""Models as the first release ran them, for what it stored."""

from dataclasses import replace
from typing import Any

from epivane.core.model.contract import Fitted, Model
from epivane.models.members import changed_throughout, has_built_in

# Settings that have been added since, with the values that do what it did.
_ADDED = {"tails": "raw", "covariate_lags": None, "direct": False, "weighting": "equal"}


def as_first_run(model: Model) -> Model:
    """With everything turned off that a later release turned on."""

    def older(part: Model) -> Model:
        return replace(part, **{k: v for k, v in _ADDED.items() if has_built_in(part, k)})

    return changed_throughout(model, older)


def from_first_spec(model: Model) -> Model:
    """A model that was made from stored settings, in which None stood for all covariates."""

    def upgraded(part: Model) -> Model:
        meant_all = has_built_in(part, "covariates") and vars(part)["covariates"] is None
        return replace(part, **dict.fromkeys(["covariates"] * meant_all, "all"))

    return changed_throughout(as_first_run(model), upgraded)


def from_first_file(value: Any) -> Any:
    """A saved model of format 1, with every fitted member that its state holds."""
    match value:
        case Fitted():
            model, state = from_first_spec(value.model), from_first_file(value.state)
            return replace(value, model=model, state=state)
        case {"lag": lag, "mean": mean, "sd": sd} if len(value) == 3:
            # A covariate entered at one lag, which the model now takes in a list.
            return {"lags": [lag], "mean": mean, "sd": sd}
        case dict():
            return {name: from_first_file(item) for name, item in value.items()}
        case list():
            return list(map(from_first_file, value))
    return value
