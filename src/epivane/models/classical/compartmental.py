"""SIR and SEIR epidemics, fitted to one wave of incidence by nonlinear least squares."""

import datetime as dt
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from epivane.core.arrays import Floats
from epivane.core.errors import ModelError
from epivane.core.messages.message import Message
from epivane.core.model.contract import State, Tables
from epivane.core.model.local import Series
from epivane.core.model.settings import setting
from epivane.core.panel import Panel
from epivane.core.quantiles import normal_scores
from epivane.models.classical import regression
from epivane.models.classical.outbreak_curve import incidence, wave_length
from epivane.models.classical.regression import StatisticalModel
from epivane.models.idle import unused_covariates

# Incidence alone says little about how long a case lasts, so weak log-normal priors steady the fit.
_USUAL_DAYS = {"infectious days": 7.0, "latent days": 4.0}
_PRIOR_SPREADS = {"infectious days": 0.7, "latent days": 0.5, "R": 1.0, "at risk": 2.0}
# For derivatives. A finer step would measure the solver's own error.
_STEP = 1e-5


@dataclass(frozen=True, kw_only=True)
class Sir(StatisticalModel):
    """Susceptible, infectious, recovered: one epidemic wave, with β, γ and R estimated."""

    name = "sir"
    needs_incidence = True
    fewest_periods = 4

    history: int | None = setting(None, "Periods to fit: 0 for all; none for this wave.", low=0)
    infectious_days: float | None = setting(
        None, "The mean infectious period, 1/γ; none to estimate.", low=0.5, search=(2.0, 21.0)
    )
    at_risk: float | None = setting(
        None, "Susceptible people whose illness would be reported; none to estimate.", low=1
    )
    anchor: bool = setting(
        True, "Shift the forecast to start from the latest values.", search=(False, True)
    )

    def idle_settings(self, panel: Panel, horizon: int) -> Iterator[Message]:
        return unused_covariates(self, panel)

    def fit_series(self, series: Series) -> State:
        from scipy.optimize import approx_fprime, least_squares

        series = self.recent(series)
        guess, low, high = self._starting_point(series)
        state: State = {"start": series.calendar.start.isoformat(), "free": list(guess)}
        centre = np.log(list(guess.values()))
        priors = np.array([1 / _PRIOR_SPREADS.get(name, np.inf) for name in guess])
        seen, observed = ~np.isnan(series.reported), self.scaled(series.values)

        def misfit(logs: Floats) -> Floats:
            return (self._curve(state, logs, series, len(observed)) - observed)[seen]

        def penalised(logs: Floats, noise: float) -> Floats:
            return np.append(misfit(logs) / noise, priors * (logs - centre))

        def slopes_at(logs: Floats, noise: float) -> Floats:
            return np.asarray(approx_fprime(logs, penalised, _STEP, noise))

        # The noise weighs the data against the priors, and is itself known only from a fit.
        logs, noise = np.clip(centre, low, high), 0.1 * float(observed.std()) + 1e-3
        for _ in range(2):
            fit = least_squares(
                penalised, logs, slopes_at, (low, high), args=(noise,), ftol=1e-4, max_nfev=40
            )
            logs, used, noise = fit.x, noise, _effective_noise(misfit(fit.x), len(guess))
        slopes = fit.jac[: seen.sum()] * used / noise
        precision = slopes.T @ slopes + np.diag(priors**2 + 1e-2)
        return state | {"logs": logs, "covariance": np.linalg.pinv(precision, hermitian=True)}

    def forecast_series(self, state: State, series: Series) -> Floats:
        observed, count = self._since_start(state, series)
        # The curve at the estimates, then with each of them nudged.
        nudges = np.vstack([np.zeros(len(state["logs"])), _STEP * np.eye(len(state["logs"]))])
        curves = np.array(
            [
                self._curve(state, logs, series, count + series.horizon)
                for logs in state["logs"] + nudges
            ]
        )
        misfits = observed - curves[:, count - len(observed) : count]
        week = min(series.calendar.period.stride, len(observed) - 1)
        ahead = curves[:, count:] + self.anchor * misfits[:, -week:].mean(1, keepdims=True)
        slopes = (ahead[1:] - ahead[0]) / _STEP
        from_parameters = np.einsum("ih,ij,jh->h", slopes, state["covariance"], slopes)
        # No real outbreak follows the curve: the misfit goes on wandering as it has so far.
        misfit = misfits[0]
        wander = np.mean((misfit[week:] - misfit[:-week]) ** 2) / week
        from_misfit = np.mean(misfit**2) + wander * np.arange(1, series.horizon + 1)
        spread = np.sqrt(from_parameters + from_misfit)
        return self.unscaled(ahead[0, :, None] + spread[:, None] * normal_scores())

    def fitted_values(self, state: State, series: Series) -> Floats:
        """The epidemic curve, never anchored; NaN before the wave that was fitted."""
        observed, count = self._since_start(state, series)
        curve = self.unscaled(self._curve(state, state["logs"], series, count))[-len(observed) :]
        return np.append(np.full(len(series.values) - len(curve), np.nan), curve)

    def explain_series(self, state: State, series: Series) -> Tables:
        curve = self.fitted_values(state, series)
        components = {"observed": series.reported, "epidemic curve": curve}
        fitted = ~np.isnan(curve)
        return {
            "parameters": self._parameter_table(state),
            "components": regression.component_table(
                series.dates[fitted], {name: values[fitted] for name, values in components.items()}
            ),
        }

    def recent(self, series: Series) -> Series:
        if self.history is None:
            length = wave_length(series.values, series.calendar.period)
            return regression.last_periods(series, length)
        return super().recent(series)

    def _given(self) -> dict[str, float | None]:
        return {"infectious days": self.infectious_days, "at risk": self.at_risk}

    def _parameters(self, state: State, logs: Floats) -> dict[str, Any]:
        return self._given() | dict(zip(state["free"], np.exp(logs), strict=True))

    def _starting_point(self, series: Series) -> tuple[dict[str, float], Floats, Floats]:
        """A guess at each free parameter, and the logs of its bounds."""
        values, days = series.values, series.calendar.period.days
        total, peak = float(values.sum()) + 1, int(values.argmax())
        lasts = self.infectious_days or _USUAL_DAYS["infectious days"]
        span = max(peak, len(values) // 3)
        growth = np.log((values[span] + 1) / (values[0] + 1)) / (span * days)
        # Rates are not people, so the population bounds only counts.
        counted = series.population if series.target.kind == "count" else None
        most = max(counted or 1e4 * total, 2 * total)
        ranges: dict[str, tuple[float, float, float]] = {
            "R": (float(np.clip(1 + 1.3 * growth * lasts, 0.5, 8)), 0.05, 30),
            "infectious at start": ((values[0] + 0.5) * lasts / days, 1e-4, 100 * total),
            "at risk": (min(10 * total, most), total / 2, most),
            **{name: (usual, 0.5, 120) for name, usual in _USUAL_DAYS.items()},
        }
        free = ["R", "infectious at start", *(k for k, v in self._given().items() if v is None)]
        low, high = np.log(np.array([ranges[name][1:] for name in free])).T
        return {name: ranges[name][0] for name in free}, np.asarray(low), np.asarray(high)

    def _curve(self, state: State, logs: Floats, series: Series, count: int) -> Floats:
        known = self._parameters(state, logs)
        shares = incidence(
            known["R"],
            known["infectious days"],
            known.get("latent days"),
            min(known["infectious at start"] / known["at risk"], 1),
            np.arange(count + 1) * series.calendar.period.days,
        )
        return self.scaled(known["at risk"] * shares)

    def _since_start(self, state: State, series: Series) -> tuple[Floats, int]:
        """The values that the series has of the wave, and the periods since the wave began."""
        count = len(series.values) - series.calendar.index(dt.date.fromisoformat(state["start"]))
        if min(count, len(series.values)) < 2:
            raise ModelError(
                Message(
                    "wave.too_little",
                    "The series has too little of the wave that {model} was fitted to.",
                    model=self.name,
                )
            )
        return self.scaled(series.values[-count:]), count

    def _parameter_table(self, state: State) -> pl.DataFrame:
        """Each is a product of powers of the estimates, so its interval is log-normal too."""
        known = self._parameters(state, state["logs"])
        powers = {"beta": {"R": 1, "infectious days": -1}, "gamma": {"infectious days": -1}}
        if "latent days" in known:
            powers["sigma"] = {"latent days": -1}
        powers |= {name: {name: 1} for name in known}
        exponents = np.array([[row.get(name, 0) for name in known] for row in powers.values()])
        free = exponents[:, [list(known).index(name) for name in state["free"]]]
        errors = np.sqrt(np.einsum("pi,ij,pj->p", free, state["covariance"], free))
        logs = exponents @ np.log(list(known.values()))
        table = regression.parameter_table(list(powers), logs, errors)
        return table.with_columns(
            pl.col("estimate", "lower", "upper").exp(),
            std_error=pl.col("std_error") * pl.col("estimate").exp(),
        )


@dataclass(frozen=True, kw_only=True)
class Seir(Sir):
    """SIR with a latent stage between infection and infectiousness."""

    name = "seir"

    latent_days: float | None = setting(
        None, "The mean latent period, 1/σ; none to estimate.", low=0.5, search=(1.0, 14.0)
    )

    def _given(self) -> dict[str, float | None]:
        return super()._given() | {"latent days": self.latent_days}


def _effective_noise(misfit: Floats, parameters: int) -> float:
    """The misfit's standard deviation, widened because correlated errors carry less evidence."""
    total = misfit @ misfit + 1e-6
    correlation = np.clip(misfit[1:] @ misfit[:-1] / total, 0, 0.9)
    variance = total / max(len(misfit) - parameters, 1)
    return float(np.sqrt(variance * (1 + correlation) / (1 - correlation)))
