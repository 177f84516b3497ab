"""Reporting processes: how a final count comes in, version after version."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import gammaincc

from epivane.core.arrays import Floats, Ints
from epivane.core.nowcasting.triangle import EXTENTS, Triangle
from epivane.core.periods import Calendar, Period
from training.reporting import drift, log_uniform

_PERIODS_IN_A_DELAY = {Period.DAY: 3.5, Period.WEEK: 1.0, Period.MONTH: 0.6}


@dataclass(frozen=True)
class Reports:
    """`values` by (place, period, age); the last age is final. `published` is by period."""

    calendar: Calendar
    is_rate: bool
    values: Floats
    published: Floats

    def triangle(self, rng: Generator, origin: int) -> Triangle:
        """As seen at an origin, by an office that has kept some of the earlier versions."""
        period = self.calendar.period
        extent = EXTENTS[period]
        step = 7 if period is Period.DAY and rng.random() < 0.25 else 1
        kept = extent.versions if rng.random() < 0.6 else step * int(log_uniform(rng, 1, 40))
        back, ages = np.ogrid[: min(kept, extent.versions) + 1, : extent.width]
        then = self._at(origin - back, ages)
        skipped = (rng.random(len(back)) < rng.choice([0, 0, 0.05, 0.4])) | (back[:, 0] % step > 0)
        then[:, 1:][:, skipped[1:]] = np.nan
        now = self._at(np.array(origin), np.arange(extent.periods))
        return Triangle(self.calendar.shifted(origin + 1 - extent.periods), self.is_rate, then, now)

    def _at(self, version: np.ndarray, age: np.ndarray) -> Floats:
        periods, version = np.maximum(version - age, 0), np.maximum(version, 0) + 0 * age
        values = self.values[:, periods, np.minimum(age, self.values.shape[2] - 1)]
        return np.where(version >= age, values * self.published[:, version], np.nan)


def simulate_reports(
    rng: Generator, final: Floats, calendar: Calendar, is_rate: bool, recent: int
) -> Reports:
    """With delays that drift and stall, cases that are withdrawn, and figures that are redone.

    Periods before the `recent` ones are final from the start.
    """
    first = max(final.shape[1] - recent, 0)
    counts, period = np.nan_to_num(final).round(), calendar.period
    hazards = _hazards(rng, period)
    values = np.repeat(counts[..., None], len(hazards), -1).astype(np.float32)
    counts = counts[:, first:]
    if is_steady := rng.random() < 0.22:
        when = np.arange(counts.shape[1])[:, None] + np.arange(len(hazards))
        chances = -np.expm1(-hazards * np.exp(_reform(rng, when)))
        values[:, first:] = _arrivals(rng, counts, counts, chances)
    else:
        values[:, first:] = _unsteady(rng, counts, calendar.shifted(first), hazards, is_rate)
    if rng.random() < 0.4:
        frozen = int(rng.integers(2, 11) * _PERIODS_IN_A_DELAY[period]) + 1
        values[..., frozen:] = values[..., frozen : frozen + 1]
    if not is_steady and rng.random() < 0.15:  # Figures that are published with few digits.
        step = np.maximum(counts.mean(1) * log_uniform(rng, 0.002, 0.04), 1)[:, None, None]
        values = (np.round(values / step) * step).astype(np.float32)
    if not is_rate:
        values = values.round()
    late = rng.random(final.shape) < rng.choice([0, 0, 0, 0.02, 0.15]) * (not is_steady)
    values[late, 0] = np.nan
    values[np.isnan(final)] = np.nan
    restated = rng.random(final.shape) < rng.choice([0, 0, 0, 0, 0.003, 0.02]) * (not is_steady)
    restated[:, :first] = False
    scale = np.cumsum(restated * rng.normal(0, 0.15, final.shape), 1)
    return Reports(calendar, is_rate, values, np.exp(scale, dtype=np.float32))


def _unsteady(
    rng: Generator, counts: Floats, calendar: Calendar, hazards: Floats, is_rate: bool
) -> Floats:
    # Age groups are reported by the same offices, and so share their delays.
    offices = 1 if rng.random() < 0.2 else len(counts)
    when = np.arange(counts.shape[1])[:, None] + np.arange(len(hazards))
    working, festive = (
        f(rng, offices, when.max() + 1, calendar)[:, when] for f in (_open, _festive)
    )
    # Over the holidays, a prompt system stays fairly prompt, unless its offices close.
    if rng.random() < 0.7:
        hazards = hazards * festive
    else:
        working *= festive
    is_batched = rng.random() < 0.7
    chances = _chances(rng, counts, offices, when, hazards) * (1 if is_batched else working)
    sites = log_uniform(rng, 8, 1000) * log_uniform(rng, 0.4, 2.5, (len(counts), 1))
    returns = np.minimum(counts, sites.round()) if rng.random() < 0.5 else counts
    values = _arrivals(rng, counts, returns, chances)
    if is_batched:
        values = _withheld(rng, values, working)
    values = _with_false_cases(rng, values * _errors(rng, chances.shape, is_rate))
    # Some places send a figure once, and seldom look at it again.
    prompt = rng.random(offices) < _sometimes(rng, 0.25, 0.15, 0.7) * (offices > 1)
    final_at_once = prompt[:, None] & (rng.random(counts.shape) > log_uniform(rng, 0.005, 0.3))
    return np.where(final_at_once[..., None], values[..., -1:], values)


def _sometimes(rng: Generator, chance: float, low: float, high: float) -> float:
    return float(log_uniform(rng, low, high)) * (rng.random() < chance)


def _hazards(rng: Generator, period: Period) -> Floats:
    """The usual rate at which outstanding cases come in, at each age."""
    ages = np.arange(EXTENTS[period].ages + 1)
    stretch = _PERIODS_IN_A_DELAY[period]
    shape, mean = log_uniform(rng, 0.5, 4), log_uniform(rng, 0.4, 4) * stretch
    later = gammaincc(shape, ages * shape / mean)
    tail = _sometimes(rng, 0.6, 0.02, 0.4)
    later = (1 - tail) * later + tail * np.exp(-ages / (log_uniform(rng, 1.5, 5) * stretch))
    odds = rng.uniform(-5.5, 0) if rng.random() < 0.6 - 0.3 * (stretch > 1) else rng.uniform(-1, 4)
    outstanding = np.append(1, later / (1 + np.exp(-odds)) + 1e-7)
    hazards = np.maximum(-np.diff(np.log(outstanding)), 0.02)
    hazards[0] *= rng.random() > 0.04
    return np.asarray(hazards)


def _chances(rng: Generator, counts: Floats, places: int, when: Ints, hazards: Floats) -> Floats:
    """By (place, period, age), that a case which is still out comes in."""
    periods, days = counts.shape[1], when.max() + 1
    unrest = log_uniform(rng, 0.02, 0.45)

    def noise(shape: tuple[int, ...], memory: float, chance: float) -> Floats:
        """Part shared by all places, and part their own."""
        shared, own = drift(rng, (1, *shape), memory), drift(rng, (places, *shape), memory)
        return unrest * (
            _sometimes(rng, chance, 0.2, 1.2) * shared + _sometimes(rng, chance, 0.2, 1.2) * own
        )

    pace = noise((days,), float(log_uniform(rng, 3, 60)), 0.8) + noise((days,), 0.4, 0.7)
    pace += rng.normal(0, _sometimes(rng, 0.85, 0.05, 0.8), (places, 1))
    pace += rng.normal(0, _sometimes(rng, 0.15, 0.1, 0.6)) * (np.arange(days) > rng.integers(days))
    logs = pace[:, when] + _reform(rng, when) + noise(when.shape, 0.5, 0.7)
    logs += noise((periods,), float(log_uniform(rng, 0.4, 6)), 0.6)[..., None]
    load = np.log1p(counts) - np.log1p(counts).mean(1, keepdims=True)
    logs = logs - (rng.normal(0.05, 0.08) * (rng.random() < 0.5) * load)[..., None]
    return np.asarray(-np.expm1(-hazards * np.exp(logs)))


def _reform(rng: Generator, when: Ints) -> Floats:
    """A lasting change of pace, sudden or gradual: for all reports, or for later cases only."""
    size = _sometimes(rng, 0.25, 0.3, 2.5) * rng.choice([-0.6, 1])
    length, end = log_uniform(rng, 1, 45), when.shape[0] - rng.uniform(-10, 45)
    times = when if rng.random() < 0.5 else when[:, :1]
    return np.asarray(size * np.clip((times - end) / length + 1, 0, 1))


def _open(rng: Generator, places: int, days: int, calendar: Calendar) -> Floats:
    """By (place, period), the share of offices that report: fewer on days off and in a stall."""
    working = np.ones((places, days))
    for rows in (1, places):
        often = _sometimes(rng, 0.45, 0.004, 0.15) * log_uniform(rng, 0.2, 3, (rows, 1))
        stalls = rng.random((rows, days)) < often
        depth = log_uniform(rng, 0.02, 1.5) * rng.exponential(1, (rows, days))
        stalls[:, 1:] |= stalls[:, :-1] & (rng.random((rows, days - 1)) < 0.25)
        working *= 1 - stalls * np.minimum(depth, 1)
    if rng.random() < 0.12:  # All offices close for a while, as no calendar foretells.
        for start in days - rng.integers(5, 60, 2):
            working[:, max(start, 0) :][:, : rng.integers(1, 4)] = 0
    if calendar.period is Period.DAY and rng.random() < 0.8:
        weekday = (np.arange(days) + rng.integers(7)) % 7
        depth = np.minimum(rng.uniform(0.1, 1.3) * np.exp(rng.normal(0, 0.2, (places, 1))), 1)
        working *= (
            1 - depth * np.array([rng.uniform(0.3, 1), 1, rng.uniform(0, 0.3), 0, 0, 0, 0])[weekday]
        )
    if calendar.period is not Period.MONTH:
        working *= np.abs(_from_holidays(rng, days, calendar)) >= _sometimes(rng, 0.15, 3, 9)
    return working


def _festive(rng: Generator, places: int, days: int, calendar: Calendar) -> Floats:
    """By (place, period), the pace of work, which slackens at the year's end."""
    depth = _sometimes(rng, 0.7, 0.02, 0.6) * np.exp(rng.normal(0, 0.5, (places, 1)))
    nearness = np.exp(-((_from_holidays(rng, days, calendar) / 7) ** 2))
    return np.asarray(1 - np.minimum(depth, 1) * nearness * (calendar.period is not Period.MONTH))


def _from_holidays(rng: Generator, days: int, calendar: Calendar) -> Floats:
    # A week is reported in the next, whichever of its days it is dated by.
    offset = rng.uniform(-9, 0) if calendar.period is Period.WEEK else 0
    return np.asarray(((calendar.year_phase(np.arange(days)) + 0.5) % 1 - 0.5) * 366 + 3 - offset)


def _withheld(rng: Generator, values: Floats, working: Floats) -> Floats:
    """What a closed office keeps back comes in all at once when it opens."""
    sent = np.zeros(values.shape[:2])
    for age in range(values.shape[2] - 1):
        waiting = np.maximum(values[..., age] - sent, 0).round().astype(np.int64)
        values[..., age] = sent = sent + rng.binomial(waiting, working[..., age])
    return values


def _arrivals(rng: Generator, counts: Floats, units: Floats, chances: Floats) -> Floats:
    """Cases come one by one, or in fewer `units`: the returns of unequal sites."""
    left, outstanding = units.astype(np.int64), np.empty((*counts.shape, chances.shape[-1]))
    for age in range(chances.shape[-1]):
        left -= rng.binomial(left, chances[..., age])
        outstanding[..., age] = left
    lumpy = (units < counts)[..., None] / np.sqrt(outstanding[..., :1] + 1)
    outstanding *= np.exp(lumpy * (rng.standard_normal((*counts.shape, 1)) - lumpy / 2))
    return np.asarray(
        counts[..., None] * np.maximum(1 - outstanding / np.maximum(units, 1)[..., None], 0)
    )


def _errors(rng: Generator, shape: tuple[int, ...], is_rate: bool) -> Floats:
    """Factors that fade with age: estimates from part of a sample, and the odd gross mistake."""
    usual = _sometimes(rng, 0.8 if is_rate else 0.35, 0.002, 0.12)
    size = usual * log_uniform(rng, 0.4, 2.5, (shape[0], 1, 1))
    steps = rng.standard_t(rng.uniform(2.5, 8), shape) + rng.uniform(0, 1) * rng.standard_normal(
        shape[1:]
    )
    steps *= rng.uniform(0.3, 0.85) ** np.arange(shape[2]) * size
    steps *= rng.random(shape) < rng.uniform(0.2, 1.5)
    if rng.random() < 0.5:  # A site that joins or leaves changes all recent periods at once.
        when = np.arange(shape[1])[:, None] + np.arange(shape[2])
        moves = rng.standard_t(3, (shape[0], when.max() + 1)) + rng.standard_normal(when.max() + 1)
        moves *= size[..., 0] * rng.uniform(0.1, 0.8) * (rng.random(when.max() + 1) < 0.3)
        steps += moves[:, when] * rng.uniform(0.6, 1) ** np.arange(shape[2])
    blunders = rng.random(shape[:2]) < _sometimes(rng, 0.3, 0.001, 0.02)
    steps[..., 0] += blunders * rng.normal(0, 0.6, shape[:2])
    steps[..., -1] = 0
    return np.asarray(np.exp(np.clip(np.cumsum(steps[..., ::-1], -1)[..., ::-1], -3, 3)))


def _with_false_cases(rng: Generator, values: Floats) -> Floats:
    """Duplicates and suspected cases, which are struck off in time."""
    rate = _sometimes(rng, 0.35, 0.0005, 0.03) + _sometimes(rng, 0.08, 0.03, 0.4)
    if not rate:
        return values
    usual = values[..., -1] * rate * log_uniform(rng, 0.4, 2.5, (len(values), 1))
    shape = log_uniform(rng, 0.3, 20)
    left = rng.poisson(usual * rng.gamma(shape, 1 / shape, usual.shape))
    staying, arrived = rng.uniform(0.2, 0.8), values / np.maximum(values[..., -1:], 1)
    for age in range(values.shape[2] - 1):
        values[..., age] += left * np.minimum(arrived[..., age], 1)
        left = rng.binomial(left, staying)
    return values
