"""Models as the first release ran them, for what it stored."""

from dataclasses import replace

from epivane.core.model.contract import Model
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
