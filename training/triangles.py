"""Examples from simulated reporting: for the nowcast, and for forecasts that start from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from epivane.core.arrays import Floats, mean_observed
from epivane.core.nowcasting.estimation import final_quantiles
from epivane.core.nowcasting.evidence import evidence
from epivane.core.nowcasting.ladder import Ladder
from epivane.core.nowcasting.nowcast import doubt_of
from epivane.core.nowcasting.triangle import EXTENTS, Triangle
from epivane.core.periods import Period
from epivane.core.pretrained.network import Weights
from epivane.core.pretrained.windows import LENGTH, History, doubt_figures
from epivane.core.quantiles import MEDIAN
from epivane.core.units import as_counts
from training.corpus import Epidemic
from training.delays import Reports, simulate_reports
from training.examples import USUAL_HORIZON, Examples, examples_of, origin_chances, varied_epidemics
from training.reporting import log_uniform

_ORIGINS, _SPAN = 3, 40
_PER_ORIGIN = 48
_SHARES = {
    "real": 0.45,
    "drifted": 0.15,
    "rereported": 0.1,
    "blended": 0.05,
    "as_weeks": 0.04,
    "as_days": 0.08,
    "endemic": 0.04,
    "pandemic": 0.03,
    "outbreak": 0.06,
}


@dataclass(frozen=True)
class _Moment:
    """What was known at an origin, and by (place, period) what all of it came to."""

    reports: Reports
    origin: int
    triangle: Triangle

    @property
    def final(self) -> Floats:
        return self.reports.values[..., -1] * self.reports.published[:, self.origin, None]


def nowcast_examples(corpus: list[Epidemic], processes: int, seed: int) -> Examples:
    rng = np.random.default_rng(seed)
    return Examples.joined(
        [_to_nowcast(rng, at) for at in _moments(rng, corpus, processes, 40, 0.25)]
    )


def nowcasted_examples(
    corpus: list[Epidemic], processes: int, networks: Sequence[Weights], seed: int
) -> list[Examples]:
    """For the forecast: series whose last values are these networks' nowcasts."""
    rng = np.random.default_rng(seed)
    # With shocks, it would learn that the future is wilder whenever there is a nowcast.
    moments = _moments(rng, corpus, processes, 200, 0)
    return [_to_forecast(rng, moment, networks) for moment in moments]


def _moments(
    rng: Generator, corpus: list[Epidemic], processes: int, most_places: int, shocked: float
) -> Iterator[_Moment]:
    for way, share in _SHARES.items():
        for epidemic in varied_epidemics(rng, corpus, way, round(share * processes)):
            places = 1 if rng.random() < 0.22 else int(log_uniform(rng, 2, most_places))
            reports = _reports(rng, replace(epidemic, values=epidemic.values[:places]), shocked)
            if reports is None:
                continue
            end = reports.values.shape[1] - USUAL_HORIZON[reports.calendar.period] // 2
            for origin in rng.integers(max(end - _SPAN, 3), max(end, 4), _ORIGINS).tolist():
                triangle = reports.triangle(rng, origin)
                if triangle.has_history and not triangle.closed_for:
                    yield _Moment(reports, origin, triangle)


def _reports(rng: Generator, epidemic: Epidemic, shocked: float) -> Reports | None:
    """Of a stretch that ends after a lively time, and has shocks with some chance."""
    period = epidemic.calendar.period
    chances, extent = origin_chances(np.log1p(epidemic.values)).sum(0)[4:], EXTENTS[period]
    if not chances.any():
        return None
    end = 5 + int(rng.choice(len(chances), p=chances / chances.sum())) + _SPAN // 2
    end = min(end, epidemic.values.shape[1])
    first = max(end - _SPAN - (LENGTH[period] if rng.random() < 0.7 else extent.width), 0)
    values, is_rate = epidemic.values[:, first:end], epidemic.is_rate or rng.random() < 0.05
    if epidemic.is_rate:
        values = as_counts(values, True)[0] * log_uniform(rng, 1, 30)
    elif rng.random() < 0.25:
        values = rng.poisson(np.nan_to_num(values) * log_uniform(rng, 1, 10)) + 0 * values
    if rng.random() < shocked:
        values = _with_shocks(rng, values, period)
    calendar, recent = epidemic.calendar.shifted(first), _SPAN + extent.versions + extent.width
    reports = simulate_reports(rng, values, calendar, is_rate, recent)
    factor = as_counts(values, True)[1] * float(log_uniform(rng, 0.4, 2.5)) if is_rate else 1
    return replace(reports, values=reports.values * factor)


def _with_shocks(rng: Generator, values: Floats, period: Period) -> Floats:
    """With true jumps, falls and spurts of growth, which must not be taken for odd reporting."""
    places, periods = values.shape
    if rng.random() < 0.5:
        shape = log_uniform(rng, 10, 300)
        values = log_uniform(rng, 3, 500) * rng.gamma(shape, 1 / shape, values.shape) + 0 * values
    stretch, logs = 4 if period is Period.DAY else 1, np.zeros(values.shape)
    for start in periods - rng.integers(1, _SPAN + 8, 3 if stretch == 1 else 2):
        since = (np.arange(periods) - start + 1) / stretch
        if rng.random() < 0.5:
            change = rng.normal(0.2, 1.1) * ((since > 0) & (since <= rng.integers(1, 9)))
        else:
            change = rng.normal(0.15, 0.2) * np.clip(since, 0, rng.integers(3, 11))
        logs += change * (rng.random((places, 1)) < rng.choice([1, 1, 0.5, 0.15]))
    expected = np.minimum(np.nan_to_num(values) * np.exp(np.clip(logs, -3, 4)), 1e7)
    return np.asarray(rng.poisson(expected) + 0 * values)


def _to_nowcast(rng: Generator, moment: _Moment) -> Examples:
    triangle = moment.triangle.without_absences().without_slips().without_closures()
    final = moment.final[:, moment.origin :: -1]
    usual = 14 if triangle.period is Period.DAY else 4
    ages = min(triangle.extent.ages if rng.random() < 0.3 else usual, final.shape[1])
    found = evidence(triangle, Ladder.of(triangle), ages)
    change = (np.log1p(final[:, :ages]) - found.estimate) / found.unit
    # Within a panel, as in its score, the larger errors count more. Panels count alike.
    weight = (found.unit / mean_observed(found.unit, None)) ** 0.7 * (len(final) + 3) ** -0.35
    chosen = rng.permutation(np.flatnonzero(~np.isnan(change)))[:_PER_ORIGIN]
    cells = np.unravel_index(chosen, change.shape)
    return Examples(
        found.context[cells].astype(np.float16),
        found.guesses[cells][:, None].astype(np.float16),
        change[cells][:, None].astype(np.float32),
        found.estimate[cells],
        weight[cells][:, None].astype(np.float32),
        np.zeros((len(chosen), 1), np.float32),
    )


def _to_forecast(rng: Generator, moment: _Moment, networks: Sequence[Weights]) -> Examples:
    triangle, end = moment.triangle, moment.origin + 1
    grid = final_quantiles(triangle, networks)[:, :end]
    grid = grid if triangle.is_rate else np.rint(grid)
    counts = moment.final[:, :end].copy()
    counts[:, ::-1][:, : grid.shape[1]] = grid[..., MEDIAN]
    rows, origins = np.arange(len(counts)), np.full(len(counts), moment.origin)
    history = History.of(counts, moment.reports.calendar, origins, triangle.is_rate)
    windows = replace(history.windows(rows, origins), doubt=doubt_figures(doubt_of(np.log1p(grid))))
    return examples_of(rng, windows, np.log1p(moment.final), origins, 0.05)
