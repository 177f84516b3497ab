"""Simulated epidemics: coupled SEIRS populations with seasons, variants and changing behaviour."""

import datetime as dt
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from epivane.core.arrays import Floats
from epivane.core.periods import Calendar, Period
from training.corpus import Epidemic
from training.reporting import drift, log_uniform, report

_PLACES = 12
Range = tuple[float, float]


@dataclass(frozen=True)
class Regime:
    """A kind of epidemic. Times are in days, and each range is drawn from log-uniformly."""

    period: Period = Period.WEEK
    days: int = 7 * 900
    burn_in: int = 7 * 250
    step: float = 3.5
    generation: Range = (3.5, 24)
    reproduction: Range = (1.2, 3.2)
    seasonality: Range = (0.04, 0.35)
    slow_drift: float = 0.12
    between_variants: int = 900
    imports: Range = (1e-8, 3e-5)
    cautious_share: float = 0.15
    typical_count: Range = (2, 3000)
    counted_from_lulls: bool = False


_NEW = Regime(
    days=770,
    burn_in=0,
    step=1,
    generation=(3.5, 14),
    slow_drift=0.25,
    between_variants=200,
    imports=(1e-8, 1e-6),
    cautious_share=0.8,
)
REGIMES = {
    "endemic": Regime(),
    "pandemic": replace(_NEW, period=Period.DAY),
    "outbreak": replace(_NEW, days=420),
    # A trickle of imported cases, which takes off only in some seasons and places.
    "sporadic": Regime(
        generation=(5, 20),
        reproduction=(0.6, 1.1),
        seasonality=(0.1, 0.7),
        slow_drift=0.3,
        imports=(2e-7, 1e-5),
        cautious_share=0.7,
        typical_count=(0.1, 8),
        counted_from_lulls=True,
    ),
}


def simulate(rng: Generator, name: str, count: int) -> list[Epidemic]:
    regime = REGIMES[name]
    infections = _infections(rng, regime, count)[..., round(regime.burn_in / regime.step) :]
    steps = round(regime.period.days / regime.step)
    epidemics = []
    for expected in infections.reshape(count, _PLACES, -1, steps).sum(-1):
        usual = np.quantile(expected, 0.3) if regime.counted_from_lulls else expected.mean()
        typical = log_uniform(rng, *regime.typical_count) * np.exp(rng.normal(0, 1, (_PLACES, 1)))
        start = dt.date(2000, 1, 1) + dt.timedelta(int(rng.integers(3650)))
        calendar = Calendar(regime.period, start)
        counts = report(rng, expected / usual * typical, calendar)
        epidemics.append(Epidemic(name, "simulated", calendar, counts))
    return epidemics


def _infections(rng: Generator, regime: Regime, count: int) -> Floats:
    """New infections per person by (epidemic, place, step)."""
    step, one, each = regime.step, (count, 1), (count, _PLACES)
    reproduction = log_uniform(rng, *regime.reproduction, one) * log_uniform(rng, 0.9, 1.1, each)
    onward = np.minimum(2 * step / log_uniform(rng, *regime.generation, one), 1)
    waning = step / log_uniform(rng, 150, 2500, one)
    forcing, escape = _forcing(rng, regime, count), _variants(rng, regime, count)
    mixing = log_uniform(rng, 0.0003, 0.1, one)
    imports = log_uniform(rng, *regime.imports, one) * step
    caution = log_uniform(rng, 30, 3000, one) * (rng.random(one) < regime.cautious_share)
    reaction = step / log_uniform(rng, 10, 60, one)
    susceptible = np.minimum(1 / reproduction, 1) if regime.burn_in else np.ones(each)
    exposed = infectious = log_uniform(rng, 1e-8, 1e-5, each)
    alarm = np.zeros(each)
    infections = np.empty_like(forcing)
    for now in range(forcing.shape[-1]):
        contacts = (1 - mixing) * infectious + mixing * infectious.mean(1, keepdims=True)
        force = reproduction * forcing[..., now] * onward * contacts / np.sqrt(1 + caution * alarm)
        new = susceptible * -np.expm1(-force - imports)
        susceptible = susceptible - new + (1 - susceptible) * (waning + escape[..., now])
        infections[..., now] = onward * exposed
        infectious = infectious * (1 - onward) + onward * exposed
        exposed = exposed * (1 - onward) + new
        alarm += reaction * (infectious - alarm)
    return infections


def _forcing(rng: Generator, regime: Regime, count: int) -> Floats:
    """Transmission relative to its mean: the season, and shared and local drift."""
    steps, one, each = round(regime.days / regime.step), (count, 1, 1), (count, _PLACES, 1)
    phase = rng.random(one) + rng.normal(0, 1, each) * log_uniform(rng, 0.005, 0.2, one)
    angle = 2 * np.pi * (np.arange(steps) * regime.step / 365.25 + phase)
    season = np.cos(angle) + rng.uniform(0, 0.6, one) * np.cos(2 * angle + 6.3 * rng.random(one))
    forcing = log_uniform(rng, *regime.seasonality, one) * season
    for memory, most in ((12, 0.15), (70, regime.slow_drift)):
        shared, local = (drift(rng, (count, n, steps), memory / regime.step) for n in (1, _PLACES))
        forcing += rng.uniform(0, most, one) * shared + rng.uniform(0.02, most, one) * local
    return np.asarray(np.exp(forcing))


def _variants(rng: Generator, regime: Regime, count: int) -> Floats:
    """The share of immunity lost in each step, as variants reach one place after another."""
    shape = count, round(regime.days / regime.step)
    arrives = rng.random(shape) < regime.step / regime.between_variants
    spread = gaussian_filter1d(arrives * rng.uniform(0.2, 1.5, shape), 5)
    lags = (rng.random((count, _PLACES, 1)) * rng.uniform(3, 50, (count, 1, 1))).astype(int)
    return np.take_along_axis(spread[:, None], np.maximum(np.arange(shape[1]) - lags, 0), -1)
