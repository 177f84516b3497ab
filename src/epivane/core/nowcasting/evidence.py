"""The network's inputs: how the first estimate has erred before, and what is unusual this time.

Errors range from a few in ten thousand to a factor of two. So all are measured in a `unit` of each
cell's own, its likely error, and one small network serves every kind of reporting.
"""

from dataclasses import dataclass

import numpy as np

from epivane.core.arrays import Floats, or_else
from epivane.core.nowcasting.guesses import by_usual_shares, course_around, if_closed, recent_shares
from epivane.core.nowcasting.ladder import Ladder
from epivane.core.nowcasting.past import HALF_LIVES, Past
from epivane.core.nowcasting.prior import with_prior
from epivane.core.nowcasting.signs import delay_signs, regressions
from epivane.core.nowcasting.triangle import Triangle
from epivane.core.periods import Period
from epivane.core.pretrained.network import holidays

_SMALLEST_UNIT = 2e-4


@dataclass(frozen=True)
class Evidence:
    """By (series, age[, feature]). The network's output is in `unit`s around `estimate`, a log.

    `guesses` are other estimates, which it may weigh directly; `context` is everything. `prior` is
    the forecaster's log from the periods before, and `spread` its standard deviation.
    """

    estimate: Floats
    unit: Floats
    guesses: Floats
    context: Floats
    prior: Floats
    spread: Floats


def evidence(triangle: Triangle, ladder: Ladder, ages: int) -> Evidence:
    """For the latest `ages` periods."""
    past = Past(ladder, ages)
    reported, final = (np.log1p(x[..., :ages]) for x in (ladder.reported, ladder.final))
    estimate, share = ladder.estimate[:, 0, :ages], ladder.share[:, 0, :ages]
    revision = final - reported
    error = np.where(past.seen, final - ladder.estimate[..., :ages], np.nan)
    versions = past.trust.sum(1)
    chance = np.sqrt(np.abs(1 - share) * np.exp(-estimate))
    sizes = past.means(np.abs(error))
    unproven = np.minimum(np.abs(np.log(share)), 1) * 0.2 / (versions + 0.5) + 0.01 / 3**versions
    alike, *shapes, typical, root, bias, raised, lowered = past.at_this_size(
        np.abs(revision) < 1e-6,
        revision < -1e-6,
        np.abs(error),
        np.sqrt(np.abs(error)),
        error,
        np.maximum(revision, 0),
        np.minimum(revision, 0),
    )
    foreseen, spreads, shocks = with_prior(triangle, ladder, ages)
    # A report far below the prior may be a stall, however prompt the place has been.
    unproven += 0.2 * np.fmax(foreseen[0] - 3 * spreads[0] - estimate, 0)
    unproven += 0.4 * ladder.unsure[:, :ages] * (reported[:, 0] == 0)
    unit = 0.5 * sizes[0] + 0.4 * typical + 0.3 * chance + unproven + _SMALLEST_UNIT
    lead = reported[:, 0] - estimate
    regressed, surprises = regressions(past, error, delay_signs(past, ladder, ages))
    course, steps = course_around(triangle, ladder, ages)
    lately = recent_shares(ladder, ages)
    guesses = [
        *(each - estimate for each in (*foreseen, *if_closed(ladder, ages))),
        lead,
        bias,
        lead + raised,
        lead + raised + lowered,
        ladder.expected[:, 0, :ages] - estimate,
        *(each - estimate for each in by_usual_shares(past, ladder, ages)),
        *(lead + mean for life in HALF_LIVES for mean in past.means(revision, life)),
        *(mean for life in HALF_LIVES for mean in past.means(error, life)),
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
        typical,
        root**2,
        raised,
        lowered,
        *(mean / past.size[:, 0] for mean in past.means(np.abs(error) * past.size)),
        1 / past.size[:, 0] ** 2,
        *past.means(np.abs(error), HALF_LIVES[0]),
        *past.means(np.abs(error), HALF_LIVES[-1]),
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
        alike - 2,
        *(3 * each - 1 for each in shapes),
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
    direct = np.clip(linear[..., : len(guesses)], -8, 8)
    return Evidence(estimate, unit, direct, context, foreseen[0], spreads[0])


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
