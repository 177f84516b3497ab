"""Running a comparison."""

import datetime as dt
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from epivane.api.steps.choosing import chosen_models, naming
from epivane.api.steps.judging import comma_list, entries_of, places_in, scoring_of
from epivane.api.steps.provenance import read_data
from epivane.api.steps.saving import UnsavedError, check_out, recording
from epivane.core.errors import EpivaneError, SettingError, suggestions
from epivane.core.messages.message import Message
from epivane.core.model.contract import Model
from epivane.core.panel import Panel
from epivane.core.places.names import Names
from epivane.core.work.workers import workers
from epivane.evaluation import comparison
from epivane.evaluation.design import Design
from epivane.evaluation.spans import since_first_case
from epivane.evaluation.submitted.entries import Entries
from epivane.evaluation.trials import BASELINE, Unavailable, run_trials
from epivane.models import registry
from epivane.outputs.comparison import files, sections, summary
from epivane.outputs.comparison.fits import View
from epivane.outputs.kit.chart import Chart
from epivane.outputs.kit.report import file_names
from epivane.spec.options.backtest import ChartOptions
from epivane.spec.options.declaration import FilePath, mention, options_of, refuse_unknown
from epivane.spec.recording import is_storable
from epivane.spec.run_file import PAGE
from epivane.spec.run_spec import RunSpec

DEFAULT_MODELS = "auto,arima,holt-winters,prophet,lstm"
_DECIDED_BY_ENTRIES = ("protocol", "ratio", "origins", "step", "scale", "fit_totals")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(comparison.Comparison):
    """A comparison that can show, draw and save itself, with the `spec` that repeats it."""

    spec: RunSpec

    def __repr__(self) -> str:
        return summary.as_text(self)

    def _repr_html_(self) -> str:
        return summary.as_html(self)

    @property
    def models(self) -> dict[str, Model]:
        return {trial.entry.label: trial.entry.model for trial in self.trials}

    def plot(
        self,
        name: str = "ranking",
        target: str | None = None,
        *,
        locations: Names | None = None,
        log: bool | None = None,
    ) -> Chart:
        """A chart of the report, by the name of its file: `"models"`, `"predictions-arima"`…

        A wrong name gets the list of them. Charts of series show `locations`, by default the
        busiest, and take a log scale if `log` says so or if a forecast would flatten the rest.

        Example:
            result = epivane.compare("cases.csv", "seasonal", horizon=4)
            result.plot("models", log=True).sized(width=180).save("figure-1.pdf")
        """
        view = View(self, self.sheet(target).target, places_in(locations, self.panel), log)
        names = []
        for figure in sections.figures(view):
            if name in (figure.name, *file_names([figure.name])):
                return figure.chart
            names.append(figure.name)
        raise SettingError(
            Message(
                "compare.unknown_chart",
                "Unknown chart {name, quoted}.",
                name=name,
                advice=suggestions(name, names),
            )
        )

    def save(self, folder: FilePath, **options: Any) -> Path:
        """Write what `epivane compare` writes, and return the path of the report.

        Takes the options of `compare` that concern the charts, and `explain` and `format`.
        """
        refuse_unknown(
            options,
            [*options_of(ChartOptions), "explain", "format", "chart_locations", "log_scale"],
        )
        spec = self.spec.with_options(**options)
        chosen = {
            name: value for group in spec.groups.values() for name, value in vars(group).items()
        }
        if chosen["entries"] is not None and not is_storable(chosen["entries"]):
            raise SettingError(
                Message(
                    "compare.entries_unsaved",
                    "To save a run that can be repeated, give its entries as files, not as frames.",
                )
            )
        explain = chosen.get("explain", False)
        places = places_in(chosen["chart_locations"], self.panel)
        report = sections.report(self, explain, places, chosen["log_scale"])
        with recording(spec, folder, self.panel) as draft:
            files.write_tables(self, draft, explain)
            if chosen["format"] == "hubverse":
                files.write_model_output(self, draft)
            # A cluster's workers could not write to this folder.
            with workers(self.jobs if isinstance(self.jobs, int | None) else 1):
                report.write(draft, spec.charts.charts, size=spec.charts.size)
        return Path(folder) / PAGE


def run_comparison(spec: RunSpec) -> Comparison:
    options, seed, jobs = spec.backtest, spec.models.seed, spec.running.workers
    models = _with_baseline(chosen_models(spec, DEFAULT_MODELS, lenient=True))
    models = {
        label: Unavailable(why=str(why)) if (why := registry.unavailable(each)) else each
        for label, each in models.items()
    }
    trimmed = (
        spec.data.first is None if options.from_first_case is None else options.from_first_case
    )
    panel, spec = read_data(naming(spec, models))
    check_out(spec, [PAGE])
    places_in(options.chart_locations, panel)
    tested = since_first_case(panel) if trimmed else panel
    latest = since_first_case(panel, keep_caseless=True) if trimmed else panel
    entries = entries_of(options, tested)
    if entries is not None:
        kinds = [panel.targets.index(target) for target in entries.panel.targets]
        tested, latest = entries.panel, latest.take(targets=kinds)
    design = _design(spec, tested, entries)
    scoring = scoring_of(options, list(models), entries)
    # A panel that was read beforehand brings its own `first`, which must not change the choice.
    spec = spec.with_options(from_first_case=trimmed, horizon=None if entries else design.horizon)
    folder = None if options.checkpoints is None else Path(options.checkpoints)
    with workers(jobs):
        trials = run_trials(design.entries(models, tested), tested, seed, folder)
    trials += entries.trials() if entries else ()
    notes = entries.notes if entries else ()
    return saved(
        Comparison(latest, design, scoring, tuple(trials), seed, jobs, folder, notes, spec=spec)
    )


def saved(result: Comparison) -> Comparison:
    """Written to its spec's folder, if that names one."""
    if result.spec.running.out is not None:
        try:
            result.save(result.spec.running.out)
        except EpivaneError as error:
            raise UnsavedError(error.message, result) from error
    return result


def _with_baseline(models: dict[str, Model]) -> dict[str, Model]:
    if models.setdefault(BASELINE, registry.create(BASELINE)).label != BASELINE:
        raise SettingError(
            Message(
                "compare.baseline_label",
                "The label {label} is kept for the flat forecast. Choose another.",
                label=BASELINE,
            )
        )
    return models


def _design(spec: RunSpec, panel: Panel, entries: Entries | None) -> Design:
    options, horizon = spec.backtest, spec.models.horizon
    shared: dict[str, Any] = {field.name: vars(options).get(field.name) for field in fields(Design)}
    own: dict[str, Any] = {
        "protocol": options.protocol or ("rolling" if options.ratio is None else "holdout"),
        "horizon": spec.models.horizon_for(panel.calendar.period),
        "origins": _origins(options.origins),
        "windows": comma_list(options.windows),
        "fit_once": comma_list(options.fit_once or ()),
    }
    if entries is not None:
        decided = [name for name in options.changed() if name in _DECIDED_BY_ENTRIES]
        decided += ["horizon"] * (horizon not in (None, entries.protocol.horizon))
        if decided:
            raise SettingError(
                Message(
                    "compare.entries_decide",
                    "With `entries`, their rounds decide what is forecast. Leave out {options}.",
                    options=list(map(mention, decided)),
                )
            )
        own |= {"horizon": entries.protocol.horizon, "origins": entries.rounds}
    return Design(**(shared | own))


def _origins(given: Any) -> int | tuple[dt.date, ...] | None:
    if given is None:
        return None
    parts = comma_list(given)
    try:
        if len(parts) == 1 and parts[0].lstrip("-").isdecimal():
            return int(parts[0])
        return tuple(dt.date.fromisoformat(part[:10]) for part in parts or [""])
    except ValueError:
        raise SettingError(
            Message(
                "compare.origins",
                "`origins` takes a number, or dates such as 2026-01-03, not {given, quoted}.",
                given=str(given),
            )
        ) from None
