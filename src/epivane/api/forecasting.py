"""Running a forecast."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from epivane.api.fitted_forecast import FittedForecast
from epivane.api.steps.choosing import chosen_models, naming
from epivane.api.steps.earlier_run import after_earlier_run, keep_versions
from epivane.api.steps.provenance import read_data
from epivane.api.steps.saving import KEPT_MODEL, check_out, inputs_of, recording
from epivane.api.storing import check_model_file, load, save
from epivane.core.errors import ModelError, SettingError
from epivane.core.messages.message import Message
from epivane.core.model.contract import Fitted, Model
from epivane.core.panel import Panel
from epivane.core.places.totals import with_totals
from epivane.models import registry
from epivane.outputs.folder.manifest import Manifest
from epivane.outputs.folder.writing import refuse_if_input
from epivane.spec.options.alerts import AlertOptions
from epivane.spec.options.bulletin import BulletinOptions
from epivane.spec.options.declaration import FilePath, options_of, refuse_unknown
from epivane.spec.run_file import PAGE
from epivane.spec.run_spec import RunSpec

if TYPE_CHECKING:
    from epivane.api.steps.publishing import Plan
    from epivane.outputs.bulletin.content import Bulletin


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(FittedForecast):
    """What `forecast` returns: a Forecast with its fitted model, and the `spec` that repeats it.

    Example:
        result = epivane.forecast("cases.csv")
        result.table()
        result.write("week-41", title="Dengue")
    """

    spec: RunSpec

    def write(self, folder: FilePath, **options: Any) -> "Bulletin":
        """Write the folder that `epivane forecast` writes: the bulletin, the tables and run.toml.

        Takes the options of `forecast` that concern the alerts and the bulletin.
        """
        refuse_unknown(options, [*options_of(AlertOptions), *options_of(BulletinOptions)])
        spec = self.spec.with_options(out=folder, **options)
        return _write(self, spec, _plan(spec, self.panel), folder)


def run_forecast(spec: RunSpec) -> tuple[Result, "Bulletin | None"]:
    """The bulletin is made only if the spec names a folder."""
    chosen, spec = _chosen(spec)
    if why := registry.unavailable(chosen.model if isinstance(chosen, Fitted) else chosen):
        raise ModelError(why)
    own_rows, spec = read_data(spec)
    spec, own_rows = after_earlier_run(spec, own_rows)
    panel = with_totals(own_rows)
    horizon = _horizon(spec, chosen, panel)
    spec = spec.with_options(horizon=horizon)
    out, model_file = spec.running.out, spec.fits.save_model
    check_out(spec, [PAGE])
    if model_file is not None:
        refuse_if_input(Path(model_file), inputs_of(spec))
        check_model_file(Path(model_file))
    plan = None if out is None else _plan(spec, panel)
    result = Result.by(chosen, panel, horizon, spec.models.seed, spec.running.workers, spec=spec)
    if model_file is not None:
        save(result.fitted, model_file)
    return result, None if out is None or plan is None else _write(result, spec, plan, out)


def _plan(spec: RunSpec, panel: Panel) -> "Plan":
    from epivane.api.steps.publishing import Plan

    return Plan.checked(spec, panel)


def _write(result: Result, spec: RunSpec, plan: "Plan", folder: FilePath) -> "Bulletin":
    # A fit that no file holds goes into the folder, since a repeat cannot make it again.
    unkept = result.fitted if result.was_fitted_before and spec.fits.load_model is None else None
    # An earlier run that was named only at writing has not revised the forecast.
    is_revised = result.spec.alerts.previous is not None and result.panel.revisions is not None
    record: dict[str, Any] = {} if spec.alerts.previous is None else {"revised": is_revised}
    with recording(spec, folder, result.panel, fitted=unkept, **record) as draft:
        keep_versions(result.panel, draft)
        return plan.write(result, draft)


def _chosen(spec: RunSpec) -> tuple[Model | Fitted, RunSpec]:
    given, saved = spec.models.models, spec.fits.load_model
    if not isinstance(given, Fitted) and saved is None:
        chosen, *others = chosen_models(spec, "auto").values()
        if others:
            raise SettingError(
                Message(
                    "forecast.one_model",
                    "A forecast takes one model. To choose among several, run `epivane compare`; "
                    "to combine them, see `epivane models ensemble`.",
                )
            )
        return chosen, naming(spec, {chosen.name: chosen})
    if spec.models.set:
        raise SettingError(
            Message("forecast.fitted", "The model is fitted already, so `set` cannot change it.")
        )
    if isinstance(given, Fitted) or saved is None:
        return given, replace(spec.with_options(models=None, load_model=None), settings={})
    # A model of the user's own must be known before its file can be read.
    named = [] if given is None else [each.name for each in chosen_models(spec, "").values()]
    fitted, path = load(saved), Path(saved)
    if named not in ([], [fitted.model.name]):
        raise SettingError(
            Message(
                "forecast.other_model",
                "{path} holds {saved}, but the run names {named}.",
                path=path,
                saved=fitted.model.name,
                named=named,
            )
        )
    is_kept = path.name == KEPT_MODEL and Manifest.read(path.parent).owns(KEPT_MODEL)
    text = given if isinstance(given, str) else None
    spec = spec.with_options(models=text, load_model=None if is_kept else path.absolute())
    return fitted, replace(spec, settings={})


def _horizon(spec: RunSpec, chosen: Model | Fitted, panel: Panel) -> int:
    asked = spec.models.horizon
    if not isinstance(chosen, Fitted):
        return spec.models.horizon_for(panel.calendar.period)
    if asked not in (None, chosen.horizon):
        raise ModelError(
            Message(
                "forecast.other_horizon",
                "This model was fitted for a horizon of {fitted}, not {asked}.",
                fitted=chosen.horizon,
                asked=asked,
            )
        )
    return chosen.horizon
