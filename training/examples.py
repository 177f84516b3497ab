"""Drawing examples from real and simulated epidemics."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, fields
from hashlib import sha256

import numpy as np
from numpy.random import Generator

from epivane.core.arrays import Floats, Ints, at_periods, mean_observed, or_else
from epivane.core.periods import Period
from epivane.core.pretrained.channel import Channel
from epivane.core.pretrained.features import LONGEST_HORIZON, features
from epivane.core.pretrained.windows import History, Windows
from epivane.core.units import as_counts
from training import augment
from training.corpus import Epidemic
from training.reporting import log_uniform
from training.simulator import REGIMES, simulate

HORIZONS = 6
USUAL_HORIZON = {Period.DAY: 21, Period.WEEK: 8, Period.MONTH: 12}
_PER_DRAW = 256
_LIFTS = {Period.DAY: 0.25, Period.WEEK: 0.4, Period.MONTH: 0}
_SHARES = {
    "real": 0.14,
    "drifted": 0.17,
    "staggered": 0.05,
    "rereported": 0.05,
    "dormant": 0.08,
    "blended": 0.08,
    "as_months": 0.04,
    "as_weeks": 0.04,
    "as_days": 0.11,
    "endemic": 0.07,
    "pandemic": 0.07,
    "outbreak": 0.06,
    "sporadic": 0.04,
}
_EPIDEMIC_DISEASES = ("influenza", "covid", "rsv", "dengue", "hand", "enterovirus", "zika", "ebola")


@dataclass(frozen=True)
class Examples:
    """Inputs with the change that followed (NaN if unreported), and each horizon's loss weight.

    `lift` is how far the shipped network is to lie above its teachers, in standard deviations.
    """

    past: Floats
    ahead: Floats
    change: Floats
    level: Floats
    weight: Floats
    lift: Floats

    @classmethod
    def joined(cls, parts: list["Examples"]) -> "Examples":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def digest(self, recipe: object) -> str:
        """Tells these examples and this recipe from others, to name a checkpoint."""
        sample = self.past[::997].tobytes() + self.ahead[::997].tobytes() + self.change.tobytes()
        return sha256(sample + repr(recipe).encode()).hexdigest()[:16]


def training_examples(corpus: list[Epidemic], count: int, seed: int) -> list[Examples]:
    rng = np.random.default_rng(seed)
    draws = rng.multinomial(count // _PER_DRAW, list(_SHARES.values()))
    parts = []
    for way, number in zip(_SHARES, draws.tolist(), strict=True):
        for epidemic in varied_epidemics(rng, corpus, way, number):
            if way in ("outbreak", "as_weeks") and rng.random() < 0.5:
                epidemic = augment.after_quiet_years(rng, epidemic)
            parts += draw(rng, epidemic, _PER_DRAW, is_training=True)
    return parts


def draw(rng: Generator, epidemic: Epidemic, count: int, is_training: bool) -> list[Examples]:
    """Examples at random locations and origins; none if the epidemic has nothing to forecast."""
    counts, _ = as_counts(epidemic.values, epidemic.is_rate)
    if epidemic.is_rate and is_training:
        counts = counts * log_uniform(rng, 0.4, 2.5)
    logs = np.log1p(counts, dtype=np.float32)
    chances = origin_chances(logs)
    if not chances.any():
        return []
    count = min(count, int(np.count_nonzero(chances)))
    cells = rng.choice(chances.size, count, p=chances.ravel() / chances.sum())
    rows, origins = np.divmod(cells, chances.shape[1])
    windows = History.of(counts, epidemic.calendar, origins, epidemic.is_rate).windows(
        rows, origins
    )
    windows = augment.impair(rng, windows) if is_training else windows
    return [examples_of(rng, windows, logs[rows], origins, 0.1 * is_training)]


def examples_of(
    rng: Generator, windows: Windows, logs: Floats, origins: Ints, far_share: float
) -> Examples:
    """From windows, and the whole of their series as it turned out, by (row, period)."""
    horizons = _horizons(rng, windows.period, len(logs), far_share)
    inputs = features(windows, horizons)
    later = at_periods(logs, np.arange(len(logs))[:, None], origins[:, None] + horizons)
    change = later - inputs.level[:, None]
    steps = horizons / (3 if windows.period is Period.DAY else 1) + 1
    weight = 1 / np.sqrt(steps * (inputs.roughness[:, None] + 0.15))
    return Examples(
        inputs.past.astype(np.float16, order="C"),
        inputs.ahead.astype(np.float16, order="C"),
        change.astype(np.float32),
        inputs.level,
        weight.astype(np.float32),
        _lift(windows, inputs.level, horizons).astype(np.float32),
    )


def _lift(windows: Windows, level: Floats, horizons: Ints) -> Floats:
    """On epidemics that they have not seen, the teachers end a shared rise too early.

    The lift is whole once the panel's mean has doubled in three weeks, in a place with 20 cases.
    A weekly rise of the place alone gets half of it.
    Monthly rises, and weekly ones with no earlier season, last no longer than they expect.
    """
    period = windows.period

    def doubled(logs: Floats) -> Floats:
        growth = -or_else(Channel.of(logs, period).smooth[-1 - 3 * period.stride])
        return np.asarray(np.clip(growth / np.log(2), 0, 1) * np.minimum(level / 3, 1))

    surge = doubled(windows.mean)
    if period is Period.WEEK:
        seasoned = np.clip((~np.isnan(windows.own)).sum(0) / 26 - 1, 0, 1)
        surge = np.maximum(surge, doubled(windows.own) / 2) * seasoned
    nearness = np.minimum(USUAL_HORIZON[period] / horizons, 1)
    return np.asarray(_LIFTS[period] * surge[:, None] * nearness)


def origin_chances(logs: Floats) -> Floats:
    """How often to draw each cell as an origin: less in a lull, more in an outbreak."""
    seen = ~np.isnan(logs)
    totals = np.nancumsum(logs, axis=1)
    totals[:, 8:] -= totals[:, :-8].copy()
    usable = seen & (np.cumsum(seen, axis=1) >= 3)
    usable[:, :-1] &= seen[:, 1:]
    usable[:, -1] = False
    usual = np.nancumsum(logs, axis=1) / np.maximum(np.cumsum(seen, axis=1), 1)
    unusual = np.clip(np.nan_to_num(logs) - usual - 1, 0, 2)
    return np.asarray(usable * np.clip(totals / 12, 0.15, 1) * (1 + unusual), dtype=float)


def _horizons(rng: Generator, period: Period, count: int, far_share: float) -> Ints:
    """One from each part of the usual range, and now and then one far beyond it."""
    usual = USUAL_HORIZON[period]
    spread = (np.arange(HORIZONS) + rng.random((count, HORIZONS))) / HORIZONS
    near = 1 + usual * spread**1.25
    far = usual * (1.1 * LONGEST_HORIZON[period] / usual) ** (rng.random(near.shape) ** 1.5) + 1
    return np.where(rng.random(near.shape) < far_share, far, near).astype(int)


def varied_epidemics(
    rng: Generator, corpus: list[Epidemic], way: str, count: int
) -> list[Epidemic]:
    if way in REGIMES:
        batches = [simulate(rng, way, min(100, count - done)) for done in range(0, count, 100)]
        return [augment.vary(rng, epidemic) for batch in batches for epidemic in batch]
    chances = source_chances(corpus) * [_suitability(epidemic, way) for epidemic in corpus]
    chosen = (corpus[index] for index in rng.choice(len(corpus), count, p=chances / chances.sum()))

    def partner(epidemic: Epidemic) -> Epidemic:
        period = epidemic.calendar.period
        alike = chances * [
            other.calendar.period is period and not other.is_rate for other in corpus
        ]
        return corpus[rng.choice(len(corpus), p=alike / alike.sum())]

    def sometimes_staggered(epidemic: Epidemic) -> Epidemic:
        return augment.staggered(rng, epidemic) if rng.random() < 0.4 else epidemic

    ways: dict[str, Callable[[Epidemic], Epidemic]] = {
        "real": lambda epidemic: epidemic,
        "drifted": lambda epidemic: augment.drifted(rng, epidemic),
        "staggered": lambda epidemic: augment.staggered(rng, augment.drifted(rng, epidemic)),
        "rereported": lambda epidemic: augment.rereported(rng, augment.drifted(rng, epidemic)),
        "dormant": lambda epidemic: augment.dormant(rng, epidemic),
        "blended": lambda epidemic: augment.blended(rng, epidemic, partner(epidemic)),
        "as_months": lambda epidemic: augment.as_months(augment.drifted(rng, epidemic)),
        "as_weeks": lambda epidemic: augment.as_weeks(rng, epidemic),
        "as_days": lambda epidemic: augment.as_days(rng, sometimes_staggered(epidemic)),
    }
    return [ways[way](augment.vary(rng, epidemic)) for epidemic in chosen]


def source_chances(corpus: list[Epidemic]) -> Floats:
    """A source by the root of its size; within it, large and epidemic diseases more often."""
    sizes = np.array([np.count_nonzero(epidemic.values > 0) for epidemic in corpus], dtype=float)
    activity = [np.nan_to_num(mean_observed(np.log1p(e.values), axis=None)) for e in corpus]
    within = np.sqrt(sizes) * np.clip(np.array(activity) / 3, 0.2, 1)
    source_size: Counter[str] = Counter()
    source_total: Counter[str] = Counter()
    for epidemic, size, share in zip(corpus, sizes, within, strict=True):
        source_size[epidemic.source] += size
        source_total[epidemic.source] += share
    scale = [source_size[e.source] ** 0.4 / source_total[e.source] for e in corpus]
    boost = [2.5 if any(name in e.disease for name in _EPIDEMIC_DISEASES) else 1 for e in corpus]
    return np.asarray(within * scale * boost)


def _suitability(epidemic: Epidemic, way: str) -> float:
    period, length = epidemic.calendar.period, epidemic.values.shape[1]
    if way == "as_months":
        return float(period is Period.WEEK and length > 150)
    if way == "dormant":
        is_long = length > 4 * period.per_year
        return float(is_long and bool(mean_observed(epidemic.values, axis=None) > 10))
    if way == "as_weeks":
        return float(period is Period.DAY)
    busy = not epidemic.is_rate and bool(mean_observed(epidemic.values, axis=None) > 40)
    if way == "rereported":
        return float(busy and period is Period.WEEK)
    if way == "as_days":
        return {Period.DAY: 4.0, Period.WEEK: 1.0, Period.MONTH: 0.0}[period] * busy
    return 1.0
