"""The network's inputs: how the first estimate has erred before, and what is unusual this time.

Errors range from a few in ten thousand to a factor of two. So all are measured in a `unit` of each
cell's own, its likely error, and one small network serves every kind of reporting.
"""

from dataclasses import dataclass

import numpy as np

from epivane.core.arrays import Bools, Floats, mean_observed, or_else
from epivane.core.nowcasting.ladder import HALF_LIFE, LEAST_SHARE, Ladder, fading, weighed
from epivane.core.nowcasting.prior import prior
from epivane.core.nowcasting.triangle import Triangle
from epivane.core.periods import Period
from epivane.core.pretrained.network import holidays

_HALF_LIVES = (1.5, 5, 30)
_DRIFT_HALF_LIVES = (0.3, 1.2, 4)
_RANKS = np.array([0.03, 0.15, 0.5, 0.85, 0.97])
_RANKED_VERSIONS = 28
_SEASONS = 6
_SMALLEST_UNIT = 2e-4


@dataclass(frozen=True)
class Evidence:
    """By (series, age[, feature]). The network's output is in `unit`s around `estimate`, a log.

    `guesses` are other estimates, which it may weigh directly; `context` is everything.
    """

    estimate: Floats
    unit: Floats
    guesses: Floats
    context: Floats


class _Past:
    """Weighted summaries over the earlier versions, of arrays by (series, version, age)."""

    def __init__(self, ladder: Ladder, ages: int) -> None:
        self.seen = ladder.weight[..., :ages] > 0
        self.known = ladder.weight[..., :ages] > 0.3
        self.trust = (ladder.weight * ladder.usual)[..., :ages]
        self.size = np.sqrt(or_else(ladder.final[..., :ages]) + 1)
        # Periods of about the present size tell most about the present.
        now = np.exp(or_else(ladder.estimate[:, :1, :ages]) / 2)
        self.likeness = self.trust * np.minimum(self.size / now, np.sqrt(now / self.size))

    def sums(self, values: Floats | Bools, weights: Floats, half_life: float) -> Floats:
        return fading(self.seen.shape[1], half_life) @ (or_else(values) * weights)

    def means(self, values: Floats | Bools, half_life: float = HALF_LIFE) -> list[Floats]:
        """The series' own, and that of all series."""
        total = self.sums(values, self.likeness, half_life)
        weight = fading(self.seen.shape[1], half_life) @ self.likeness
        pooled = total.sum(0) / (weight.sum(0) + 1e-9)
        return [(total + 0.02 * pooled) / (weight + 0.02), pooled]

    def across(self, values: Floats) -> Floats:
        """The mean over the series, by (version, age), with the large counting more."""
        weights = self.size * ~np.isnan(values)
        return np.asarray((or_else(values) * weights).sum(0) / (weights.sum(0) + 1e-9))

    def ranked(self, values: Floats) -> list[Floats]:
        """Some quantiles: the series' own, then those of all series."""
        recent = np.where(self.known, values, np.nan)[:, 1 : 1 + _RANKED_VERSIONS]
        pooled = recent[:: -(-len(recent) // 64)].reshape(1, -1, recent.shape[-1])
        found: list[Floats] = []
        for sample in (recent, pooled):
            last = np.maximum((~np.isnan(sample)).sum(1, keepdims=True) - 1, 0)
            picks = np.rint(last * _RANKS[:, None]).astype(int)
            found += list(np.take_along_axis(np.sort(sample, 1), picks, 1).swapaxes(0, 1))
        return found


def evidence(triangle: Triangle, ladder: Ladder, ages: int) -> Evidence:
    """For the latest `ages` periods."""
    past = _Past(ladder, ages)
    reported, final = (np.log1p(x[..., :ages]) for x in (ladder.reported, ladder.final))
    estimate, share = ladder.estimate[:, 0, :ages], ladder.share[:, 0, :ages]
    revision = final - reported
    error = np.where(past.seen, final - ladder.estimate[..., :ages], np.nan)
    versions = past.trust.sum(1)
    chance = np.sqrt(np.abs(1 - share) * np.exp(-estimate))
    sizes = past.means(np.abs(error))
    unproven = np.minimum(np.abs(np.log(share)), 1) * 0.2 / (versions + 0.5) + 0.01 / 3**versions
    unit = 0.6 * sizes[0] + 0.3 * sizes[1] + 0.3 * chance + unproven + _SMALLEST_UNIT
    lead = reported[:, 0] - estimate
    regressed, surprises = _regressions(past, error, _signs(past, ladder, ages))
    course, steps = _course(triangle, ladder, ages)
    lately = _recent_shares(ladder, ages)
    foreseen, spreads, shocks = _with_prior(triangle, ladder, ages)
    guesses = [
        *(each - estimate for each in (*foreseen, *_if_closed(ladder, ages))),
        lead,
        ladder.expected[:, 0, :ages] - estimate,
        *(each - estimate for each in _ladders(past, ladder, ages)),
        *(lead + mean for life in _HALF_LIVES for mean in past.means(revision, life)),
        *(mean for life in _HALF_LIVES for mean in past.means(error, life)),
        *(lead + rank for rank in past.ranked(revision)),
        *past.ranked(error),
        *regressed,
        *course,
        *(np.log1p(ladder.reported[:, 0, :ages] / each) - estimate for each in lately),
    ]
    shared = past.across(error)
    echoes = [1, 2, 3, 4, round(triangle.period.cycle)]
    relative = [
        *guesses,
        *(_version(x, back) for x in (error, shared) for back in echoes),
        *sizes,
        *past.means(np.abs(error), _HALF_LIVES[0]),
        *past.means(np.abs(error), _HALF_LIVES[-1]),
        past.means(np.abs(shared))[1],
        chance,
        *spreads,
        ladder.unsure[:, :ages],
        ladder.roughness[:, None],
    ]
    upsets = (1 - ladder.usual[..., :ages]).sum(1) / (past.seen.sum(1) + 1)
    absolute = [
        *surprises,
        *shocks,
        *(2 * change for change in (*course, *steps)),
        np.log(unit) / 2 + 2,
        np.log(share),
        np.log(np.abs(1 - share) + 1e-3) / 3 + 1,
        ladder.share[:, 0, np.minimum(np.arange(ages) + 1, triangle.extent.ages - 1)] - share,
        reported[:, 0] / 3 - 1,
        np.exp(-reported[:, 0]),
        estimate / 3 - 1,
        np.exp(-estimate / 2),
        estimate - past.means(final)[0],
        np.log(ladder.roughness[:, None] + 0.02) + 1.5,
        np.log1p(versions) - 2,
        np.log1p(past.likeness.sum(1)) - 2,
        *past.means(np.abs(revision) < 1e-6),
        *(3 * mean for mean in past.means(revision < -1e-6)),
        *(3 * mean for mean in past.means(reported == 0)),
        *(8 * each for each in (upsets, upsets.mean(0))),
        *(1 - _version(ladder.usual[..., :ages], back) for back in (1, 2)),
        *_setting(triangle, ages),
        *(3 * np.log(each / share) for each in lately),
    ]
    linear = _joined([each / unit for each in relative], unit.shape)
    context = np.arcsinh(np.concatenate([linear, _joined(absolute, unit.shape)], -1))
    return Evidence(estimate, unit, np.clip(linear[..., : len(guesses)], -8, 8), context)


def _ladders(past: _Past, ladder: Ladder, ages: int) -> list[Floats]:
    """The latest values over their usual shares: recent and lasting, own and pooled."""
    reported, final = ladder.reported[..., :ages], ladder.final[..., :ages]
    shares = [ladder.share[:, 0, :ages]]
    for life in _HALF_LIVES:
        came, due = (past.sums(x, past.trust, life) for x in (reported, final))
        pooled = (came.sum(0) + 0.5) / (due.sum(0) + 0.5)
        shares += [(came + 2 * pooled) / (due + 2), pooled]
    return [np.log1p(reported[:, 0] / np.maximum(share, LEAST_SHARE)) for share in shares]


def _recent_shares(ladder: Ladder, ages: int) -> list[Floats]:
    """The shares if values grow from age to age as they just have, which soon follows a drift."""
    younger, older = ladder.reported[:, 1:, :-1], ladder.reported[:, :-1, 1:]
    seen = ~np.isnan(younger + older)
    usual = ladder.share[:, 0, :-1] / ladder.share[:, 0, 1:]
    shares = []
    for life in _DRIFT_HALF_LIVES:
        came, due = (fading(seen.shape[1], life) @ np.where(seen, x, 0) for x in (younger, older))
        pooled = (came.sum(0) + usual.mean(0)) / (due.sum(0) + 1)
        for steps in (pooled, (came + 10 * pooled) / (due + 10)):
            steps = np.concatenate([steps, np.ones_like(steps[..., :1])], -1)
            chained = np.cumprod(steps[..., ::-1], -1)[..., ::-1]
            shares.append(np.clip(chained[..., :ages], LEAST_SHARE, 3))
    return shares


def _signs(past: _Past, ladder: Ladder, ages: int) -> list[Floats]:
    """What could give away an unusual delay, by (series, version, age)."""
    scaled = np.log1p(ladder.reported / ladder.share)
    surprise = scaled - ladder.expected
    # How much more than usual came in since the version before.
    arrival = np.zeros_like(scaled)
    arrival[:, :-1, 1:] = scaled[:, :-1, 1:] - ladder.estimate[:, 1:, : scaled.shape[2] - 1]
    older = np.pad(arrival[..., 1:], ((0, 0), (0, 0), (0, 1)))
    before = np.pad(arrival[:, 1:, :-1], ((0, 0), (0, 1), (1, 0)))
    own = [each[..., :ages] for each in (surprise, arrival, older, before)]
    return [*own, *map(past.across, own[:3]), *_paces(ladder, ages)]


def _paces(ladder: Ladder, ages: int) -> list[Floats]:
    """The log of all late reports in a version over those that were due: own, and of all series."""
    came = ladder.reported[:, :-1, 1:] - ladder.reported[:, 1:, :-1]
    steps = ladder.share[:, :-1, 1:] - ladder.share[:, 1:, :-1]
    due = np.expm1(ladder.estimate[:, 1:, : came.shape[2]]) * steps
    seen = ~np.isnan(came + due)
    sums = np.stack([np.where(seen, each, 0).sum(-1) for each in (came, due)])
    logs = [np.log(np.maximum(each, 0) + 3) for each in (sums, sums.sum(1))]
    paces = [np.append(each[0] - each[1], 0 * each[0, ..., :1], -1) for each in logs]
    return [np.repeat(np.clip(pace, -3, 3)[..., None], ages, -1) for pace in paces]


def _with_prior(
    triangle: Triangle, ladder: Ladder, ages: int
) -> tuple[list[Floats], list[Floats], list[Floats]]:
    """Estimates that use the forecaster's prior, their spreads, and how the reports stand to it."""
    median, spread = prior(triangle, ladder, ages)
    count, share = ladder.reported[:, 0, :ages], ladder.share[:, 0, :ages]
    scatter, doubt = ladder.scatter[:, :ages], spread**2 + 1e-4
    blends = [weighed(count, share, scatter, median, doubt * trust) for trust in (1, 0.25, 4)]
    gap = np.log1p(count / share) - median
    left = blends[0][1]
    score = gap * np.sqrt(np.maximum(doubt - left, 0)) / doubt
    around = np.pad(score, ((0, 0), (1, 1)))
    return (
        [
            median,
            *(estimate for estimate, _ in blends),
            np.log1p(count / share) - mean_observed(gap, 0),
        ],
        [spread, np.sqrt(left)],
        [
            score,
            mean_observed(score, 0),
            around[:, :-2],
            around[:, 2:],
            2 * left / doubt,
            np.log(doubt) / 2 + 1,
        ],
    )


def _if_closed(ladder: Ladder, ages: int) -> list[Floats]:
    """The estimates if nothing came in the latest version, or the latest two."""
    count, share = ladder.reported[:, 0, :ages], ladder.share[:, 0]
    younger = np.pad(share, ((0, 0), (2, 0)), constant_values=np.nan)
    return [np.log1p(count / younger[:, start : start + ages]) for start in (1, 0)]


def _regressions(
    past: _Past, error: Floats, signs: list[Floats]
) -> tuple[list[Floats], list[Floats]]:
    """The error that each sign foretells, by how it has before; and how strong and sure it is."""
    foretold: list[Floats] = []
    strengths: list[Floats] = []
    spreads = past.means(error**2, _HALF_LIVES[-1])
    for sign in signs:
        latest = or_else(sign[..., 0, :])
        powers = past.means(sign**2, _HALF_LIVES[-1])
        products = past.means(sign * error, _HALF_LIVES[-1])
        for power, product, spread in zip(powers, products, spreads, strict=True):
            foretold.append(latest * product / (power + latest**2 / 30 + 1e-9))
            strengths.append(2 * product / np.sqrt(power * spread + 1e-14))
        strengths += [latest / np.sqrt(powers[0] + 1e-8), 3 * latest]
    return foretold, strengths


def _course(triangle: Triangle, ladder: Ladder, ages: int) -> tuple[list[Floats], list[Floats]]:
    """Beside each estimate: what the periods around it suggest, and how earlier seasons ran."""
    known = np.log1p(triangle.now)
    known[:, : triangle.extent.width] = ladder.estimate[:, 0]
    known = np.pad(known, ((0, 0), (2, 0)), constant_values=np.nan)

    def before(*offsets: int) -> Floats:
        return mean_observed(np.stack([known[:, 2 + at : 2 + at + ages] for at in offsets]), 0)

    stride = 2 if triangle.period is Period.DAY else 1
    spans = [range(1, 3), range(1, 5), range(5, 9), range(1, 14 + stride)]
    levels = [before(*offsets) for offsets in ([1], [2], [3], [-1], [-2], *spans)]
    seasons = [round(count * triangle.period.cycle) for count in range(1, _SEASONS + 1)]
    same, *earlier = (before(*(at + back for at in seasons)) for back in range(3))
    around, lead_up = (
        before(*(at + back for at in seasons for back in backs))
        for backs in (range(-1, 2), range(1, 5))
    )
    steps = [same - earlier[0], same - earlier[1], same - around, around - lead_up]
    steps.append(before(seasons[0]) - before(seasons[0] + 1, seasons[0] + 2))
    shared = [mean_observed(each, axis=0) for each in (*steps, levels[0] - before(0))]
    seasonal = [
        levels[5] + (steps[0] + steps[1]) / 2,
        levels[6] + steps[3],
        same,
        before(seasons[0]),
    ]
    return [each - before(0) for each in (*levels, *seasonal)], [*steps, *shared]


def _setting(triangle: Triangle, ages: int) -> list[Floats]:
    age = np.arange(ages, dtype=np.float32)
    kind = [*(triangle.period is period for period in Period), triangle.is_rate]
    return [
        *np.array([*kind, np.log(len(triangle.now)) / 2], np.float32),
        *((age == each).astype(np.float32) for each in range(3)),
        np.log1p(age) - 1,
        *holidays(np.array(triangle.phase)),
        *holidays(triangle.phase - age / triangle.period.per_year),
    ]


def _version(values: Floats, back: int) -> Floats:
    return values[..., back, :] if back < values.shape[-2] else np.zeros(1)


def _joined(parts: list[Floats], shape: tuple[int, ...]) -> Floats:
    joined = np.empty((*shape, len(parts)), np.float32)
    for at, part in enumerate(parts):
        joined[..., at] = part
    return np.asarray(np.clip(or_else(joined), -200, 200))
