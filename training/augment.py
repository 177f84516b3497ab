"""Variations on real epidemics, so that the network learns their laws rather than their dates."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from epivane.core.arrays import Floats, at_periods, interpolate, mean_observed
from epivane.core.periods import Calendar, Period
from epivane.core.pretrained.windows import Windows
from training.corpus import Epidemic
from training.reporting import delay, drift, log_uniform, report


def vary(rng: Generator, epidemic: Epidemic) -> Epidemic:
    """Some of the locations, perhaps merged, thinned, or with steeper or flatter waves."""
    size = 1 if rng.random() < 0.1 else int(log_uniform(rng, 2, 8) if rng.random() < 0.15 else 60)
    values = epidemic.values[rng.permutation(len(epidemic.values))]
    if len(values) >= 12 and rng.random() < 0.25:
        group = int(rng.integers(2, min(len(values) // 4, 8) + 1))
        values = values[: len(values) // group * group].reshape(-1, group, values.shape[1]).sum(1)
    values = values[:size]
    if not epidemic.is_rate and rng.random() < 0.25:
        kept = rng.binomial(np.nan_to_num(values).astype(int), log_uniform(rng, 0.03, 1))
        values = np.where(np.isnan(values), np.nan, kept)
    if not epidemic.is_rate and rng.random() < 0.4:
        values = np.round(np.minimum(values ** log_uniform(rng, 0.75, 1.35), 1e8))
    if (
        epidemic.calendar.period is Period.DAY
        and epidemic.disease != "simulated"
        and rng.random() < 0.3
    ):
        values = delay(rng, values, Period.DAY)
    return replace(epidemic, values=values.astype(np.float32))


def drifted(rng: Generator, epidemic: Epidemic) -> Epidemic:
    """With a reported share that wanders, so that no two draws of one wave are alike."""
    places, periods = epidemic.values.shape
    memory = float(log_uniform(rng, 60, 700)) / epidemic.calendar.period.days
    walks = gaussian_filter1d(drift(rng, (places + 1, periods), memory), memory / 8 + 0.5)
    factors = np.exp(rng.uniform(0, 0.5) * walks[:1] + rng.uniform(0, 0.35) * walks[1:])
    return replace(epidemic, values=_scaled(rng, epidemic.values, factors, epidemic.is_rate))


def dormant(rng: Generator, epidemic: Epidemic) -> Epidemic:
    """With most seasons all but wiped out, so that the rest come as outbreaks after quiet years."""
    places, periods = epidemic.values.shape
    year = epidemic.calendar.period.per_year
    phases = (np.arange(periods) % year).astype(int)
    typical = np.nan_to_num(mean_observed(np.log1p(epidemic.values), axis=0))
    trough = np.argmin(np.bincount(phases, typical) / np.bincount(phases))
    seasons = ((np.arange(periods) - trough) // year + 1).astype(int)
    vigour = drift(rng, (places + 1, seasons[-1] + 1), memory=1.5)
    asleep = vigour[:1] + rng.uniform(0, 0.8) * vigour[1:] < rng.uniform(-0.5, 0.8)
    depth = gaussian_filter1d(asleep[:, seasons] * rng.uniform(1.5, 6), year / 12)
    return replace(epidemic, values=_scaled(rng, epidemic.values, np.exp(-depth), epidemic.is_rate))


def after_quiet_years(rng: Generator, epidemic: Epidemic) -> Epidemic:
    """A weekly outbreak that follows years of stray cases."""
    quiet = int(log_uniform(rng, 30, 400))
    values = np.pad(epidemic.values, ((0, 0), (quiet, 0)))
    strays = log_uniform(rng, 0.02, 3) * np.exp(rng.normal(0, 0.7, (len(values), 1)))
    values += rng.poisson(strays * np.exp(rng.uniform(0, 0.8) * drift(rng, values.shape, 8)))
    return replace(epidemic, calendar=epidemic.calendar.shifted(-quiet), values=values)


def blended(rng: Generator, epidemic: Epidemic, other: Epidemic) -> Epidemic:
    """The sum of two diseases, in any of their years, as a syndrome or two strains would be."""
    own, theirs = epidemic.values, other.values
    year = epidemic.calendar.period.cycle
    years = rng.integers(-own.shape[1] // 2, max(theirs.shape[1] - own.shape[1] // 2, 1)) // year
    offset = other.calendar.index(epidemic.calendar.start) % year + years * year
    periods = np.arange(own.shape[1]) + round(offset)
    added = theirs[rng.integers(len(theirs), size=len(own))][:, periods % theirs.shape[1]]
    added[:, (periods < 0) | (periods >= theirs.shape[1])] = np.nan
    share = log_uniform(rng, 0.2, 1.5) * mean_observed(own) / (mean_observed(added) + 1e-6)
    factors = np.nan_to_num(np.minimum(share, 1.5))[:, None]
    return replace(epidemic, values=own + _scaled(rng, added, factors, epidemic.is_rate))


def staggered(rng: Generator, epidemic: Epidemic) -> Epidemic:
    """With each location early or late, as the waves of distant countries are."""
    places, periods = epidemic.values.shape
    spread = log_uniform(rng, 10, 90) / epidemic.calendar.period.days
    sources = np.arange(periods) + rng.normal(0, spread, (places, 1)).round().astype(int)
    values = at_periods(epidemic.values, np.arange(places)[:, None], sources)
    return replace(epidemic, values=values)


def rereported(rng: Generator, epidemic: Epidemic) -> Epidemic:
    """The same waves at another size, with their noise smoothed away and drawn anew."""
    values = epidemic.values
    smooth = gaussian_filter1d(np.nan_to_num(interpolate(values)), rng.uniform(0.7, 1.5))
    counts = report(rng, smooth * log_uniform(rng, 0.05, 3), epidemic.calendar)
    return replace(epidemic, values=np.where(np.isnan(values), np.nan, counts))


def _scaled(rng: Generator, values: Floats, factors: Floats, is_rate: bool) -> Floats:
    """Counts stay whole, by thinning."""
    if is_rate:
        return values * factors
    whole, part = np.divmod(factors, 1)
    thinned = rng.binomial(np.nan_to_num(values).astype(int), part)
    return np.asarray(values * whole + thinned, np.float32)


def as_months(epidemic: Epidemic) -> Epidemic:
    """Weeks summed to calendar months."""
    days = epidemic.calendar.dates(np.arange(epidemic.values.shape[1]))
    months, starts = np.unique(days.astype("datetime64[M]"), return_index=True)
    weeks = np.diff(starts, append=len(days))
    values = np.add.reduceat(epidemic.values, starts, axis=1) / weeks * 4.35
    calendar = Calendar(Period.MONTH, months[0].astype("datetime64[D]").item())
    return replace(
        epidemic, calendar=calendar, values=values if epidemic.is_rate else values.round()
    )


def as_weeks(rng: Generator, epidemic: Epidemic) -> Epidemic:
    """Days summed to weeks."""
    first = int(rng.integers(7))
    weeks = (epidemic.values.shape[1] - first) // 7
    values = epidemic.values[:, first : first + 7 * weeks].reshape(-1, weeks, 7).sum(-1)
    calendar = Calendar(Period.WEEK, epidemic.calendar.date(first + 6))
    return replace(epidemic, calendar=calendar, values=values)


def as_days(rng: Generator, epidemic: Epidemic) -> Epidemic:
    """The waves of daily or weekly data, run at another speed and reported anew day by day."""
    is_daily = epidemic.calendar.period is Period.DAY
    first = 0 if is_daily else int(rng.integers(max(epidemic.values.shape[1] - 120, 1)))
    values = epidemic.values[:, first : None if is_daily else first + 120]
    smooth = gaussian_filter1d(np.nan_to_num(interpolate(values)), 3.5 if is_daily else 0.9)
    speed = log_uniform(rng, 0.9, 2.0) if is_daily else log_uniform(rng, 0.8, 1.6) / 7
    times = np.arange(0, values.shape[1] - 1, float(speed))
    logs = np.array([np.interp(times, np.arange(len(row)), np.log(row + 0.05)) for row in smooth])
    if not is_daily:
        logs = gaussian_filter1d(logs, 2.5)
    calendar = Calendar(Period.DAY, epidemic.calendar.date(first))
    counts = report(rng, np.exp(logs) * log_uniform(rng, 0.7, 6), calendar)
    # Where the source is sparse, the smoothing has made its noise look like waves.
    unusable = np.isnan(values[:, times.astype(int)]) | ~(mean_observed(values)[:, None] > 15)
    return replace(epidemic, calendar=calendar, values=np.where(unusable, np.nan, counts))


def impair(rng: Generator, windows: Windows) -> Windows:
    """Histories cut short, and last values that are missing, incomplete or in doubt."""
    length, rows = windows.own.shape
    channels = np.stack(np.broadcast_arrays(windows.own, windows.total, windows.mean))
    ago = np.arange(length)[::-1, None]
    kept = np.where(rng.random(rows) < 0.25, log_uniform(rng, 4, 260, (rows,)), length)
    np.copyto(channels, np.nan, where=ago + 1 > kept)
    fate = rng.random(rows)
    size = log_uniform(rng, 0.015, 0.25, (rows,))
    shared, own = rng.laplace(0, 0.6, (2, rows)) * size
    incomplete, corrected = fate < 0.1, (fate >= 0.1) & (fate < 0.18)
    shared = np.where(incomplete, -np.abs(shared) - size / 2, shared * corrected * 0.6)
    # Late returns only add, so a corrected value is more often far too low than far too high.
    own = np.where(corrected, own * np.where(own < 0, 1.3, 0.7), own)
    own = np.where(incomplete, -np.abs(own), own * corrected * 1.4)
    # An export in the middle of a period has only a part of it.
    cut_short = np.log(rng.uniform(0.1, 0.75, rows)) * (fate < 0.02)
    _misreport(rng, channels[:, -1], cut_short, 1e-6 * cut_short, windows.is_rate)
    for back, share in ((1, 1.0), (2, 0.3)):
        _misreport(rng, channels[:, -back], share * shared, share * own, windows.is_rate)
    doubt = np.where(corrected, np.outer([1, 0.35, 0.15, 0.04, 0.9], size), windows.doubt)
    np.copyto(channels[0], np.nan, where=ago < rng.geometric(0.5, rows) * (fate > 0.97))
    laws = windows.laws * (kept > 40)
    laws[:, :, -2] = np.where(laws[:, :, -2] > 0, laws[:, :, -2], 0.1**0.5)
    own, total, mean = channels
    return replace(windows, own=own, total=total, mean=mean, doubt=doubt, laws=laws)


def _misreport(rng: Generator, latest: Floats, shared: Floats, own: Floats, is_rate: bool) -> None:
    counts = np.expm1(latest[0]) * np.exp(shared + own)
    rounded = counts if is_rate else np.floor(counts + rng.random(len(counts)))
    latest[0] = np.where(own != 0, np.log1p(rounded), latest[0])
    latest[1:] += shared
