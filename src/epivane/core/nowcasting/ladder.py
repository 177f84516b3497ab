"""A first estimate: the share that is usually in, weighed against what earlier periods suggest."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from epivane.core.arrays import Floats, mean_observed, median_observed, or_else
from epivane.core.nowcasting.triangle import Triangle, by_version
from epivane.core.periods import Period

LEAST_SHARE = 0.004
HALF_LIFE = 12
# A place's own shares count for half once they rest on this many cases, beyond one period's.
_PRIOR_CASES = 20
_OTHER_WEEKDAY = 0.03
# Where at least this many cases were due, a report of none says nothing of the count.
_SURELY_SOME = 6
# How much the share still out is taken to vary before it is seen to, and a series at the least.
_DELAY_NOISE, _SERIES_NOISE = 0.25, 0.05


@dataclass(frozen=True)
class Ladder:
    """By (series, version, age). `estimate` runs on through the settled ages.

    Attributes:
        reported: The triangle, with any restatement of the whole history taken out.
        final: What each value has become, and is still expected to.
        weight: How far `final` can be trusted; zero for the latest version.
        usual: Near 0 for a stall or a blunder, which says little of other times; else near 1.
        share: How much of the final value is usually in.
        expected: The log of what the periods before would suggest.
        estimate: The log of the best guess from both.
        roughness: By series, the usual error of `expected` on settled values.
        scatter: By (series, age), the variance of a log estimate from the share, beyond chance.
        unsure: By (series, age), the standard deviation of the latest `estimate`.
    """

    reported: Floats
    final: Floats
    weight: Floats
    usual: Floats
    share: Floats
    expected: Floats
    estimate: Floats
    roughness: Floats
    scatter: Floats
    unsure: Floats

    @classmethod
    def of(cls, triangle: Triangle) -> "Ladder":
        ages = triangle.extent.ages
        reported = _unrestated(triangle)
        usual = _usualness(triangle, reported)
        share, grown = _shares(triangle, reported, usual)
        versions, width = reported.shape[1:]
        final = by_version(triangle.now / grown, versions, width)
        weight = by_version(np.minimum(grown, 1) ** 2, versions, width) * ~np.isnan(
            final + reported
        )
        weight[:, 0] = 0
        roughness = _roughness(triangle)
        scatter = _scatter(reported, final, weight * usual, share)
        expected, estimate, unsure = _filtered(triangle, reported, share, scatter, roughness)
        parts = reported, final, weight, usual, share, expected
        reported, final, weight, usual, share, expected = (each[..., :ages] for each in parts)
        return cls(
            reported,
            final,
            weight,
            usual,
            share,
            expected,
            estimate,
            roughness,
            scatter[:, :ages],
            unsure,
        )


@cache
def fading(versions: int, half_life: float) -> Floats:
    return (0.5 ** (np.arange(versions) / half_life)).astype(np.float32)


def _unrestated(triangle: Triangle) -> Floats:
    """A change that settled periods share, such as a new case definition, will not come again."""
    first = triangle.extent.ages
    settled = slice(first, first + 5)
    ratios = (triangle.since[..., settled] + 1) / (triangle.then[..., settled] + 1)
    return triangle.then * or_else(median_observed(ratios), 1)[..., None]


def _usualness(triangle: Triangle, reported: Floats) -> Floats:
    """By how far each revision lies from those of the same age and weekday."""
    cycle = triangle.period.stride
    revisions = np.log1p(triangle.since) - np.log1p(reported)
    revisions[:, 0] = np.nan
    usual = np.ones_like(revisions)
    for weekday in range(min(cycle, revisions.shape[1])):
        alike = revisions[:, weekday::cycle].swapaxes(1, 2)
        distance = np.abs(alike - median_observed(alike)[..., None])
        chance = np.exp(-np.log1p(triangle.since[:, weekday::cycle].swapaxes(1, 2)) / 2)
        limit = 6 * median_observed(distance)[..., None] + 2 * chance + 0.15
        usual[:, weekday::cycle] = or_else(1 / (1 + (distance / limit) ** 4), 1).swapaxes(1, 2)
    return usual


def _shares(triangle: Triangle, reported: Floats, usual: Floats) -> tuple[Floats, Floats]:
    """The usual share by (series, version, age), and that of each latest value by (series, age).

    A value's final size is what it has become, over the share usual at its present age. So the
    ages are solved from the oldest.
    """
    versions = reported.shape[1]
    cycle = triangle.period.stride
    weekdays = np.arange(versions) % cycle
    kernel = np.where(weekdays[:, None] == np.arange(cycle), 1, _OTHER_WEEKDAY).astype(np.float32)
    kernel *= fading(versions, HALF_LIFE * (2 if cycle > 1 else 1))[:, None]
    kernel[0] = 0
    share, grown = np.ones_like(reported), np.ones_like(triangle.now)
    for age in reversed(range(triangle.extent.ages)):
        later = slice(age, age + versions)
        then, final = reported[..., age], triangle.now[:, later] / grown[:, later]
        seen = ~np.isnan(then + final)
        trust = np.minimum(grown[:, later], 1) ** 2 * seen * usual[..., age]
        came, due = ((np.where(seen, x, 0) * trust) @ kernel for x in (then, final))
        pooled = (came.sum(0) + 0.5 * grown[:, age + 1].mean()) / (due.sum(0) + 0.5)
        prior = _PRIOR_CASES + due / (trust @ kernel + 0.3)
        own = np.clip((came + prior * pooled) / (due + prior), LEAST_SHARE, 3)
        share[..., age], grown[:, age] = own[:, weekdays], own[:, 0]
    return share, grown


def _roughness(triangle: Triangle) -> Floats:
    extent = triangle.extent
    settled = np.log1p(triangle.now[:, extent.ages // 2 : extent.ages + 2 * extent.width])
    before = by_version(settled[:, 1:], settled.shape[1], extent.settled)
    errors = settled[:, : before.shape[1]] - _expected(before, triangle.period)
    return or_else(mean_observed(np.abs(errors)), 0.3)


def _chance(share: Floats, final: Floats) -> Floats:
    """The variance of a log estimate from the usual share, were cases reported one by one."""
    return np.asarray(np.abs(1 - share) / (share * final + 0.3))


def _scatter(reported: Floats, final: Floats, weight: Floats, share: Floats) -> Floats:
    """By (series, age), the variance that such estimates have shown beyond chance."""
    chance = _chance(share, or_else(final))
    excess = np.minimum(or_else(np.log1p(reported / share) - np.log1p(final)) ** 2, 1 + chance)
    weight = weight / (1 + 20 * chance)
    fade = fading(reported.shape[1], 2 * HALF_LIFE)
    total, count = fade @ (weight * (excess - chance)), fade @ weight
    assumed = (_DELAY_NOISE * (1 - share[:, 0])) ** 2 / share[:, 0]
    pooled = (np.maximum(total.sum(0), 0) + assumed) / (count.sum(0) + 1)
    return np.asarray((np.maximum(total, 0) + 4 * pooled) / (count + 4))


def _expected(before: Floats, period: Period) -> Floats:
    """The next log value, from those before it (…, nearest first)."""
    if period is Period.DAY:
        week, earlier = mean_observed(before[..., :7]), mean_observed(before[..., 7:14])
        weekday = mean_observed(np.stack([before[..., 6] - week, before[..., 13] - earlier], -1))
        return np.asarray(week + or_else(0.4 * (week - earlier)) + 0.8 * or_else(weekday))
    level = mean_observed(before[..., :2])
    level = np.where(np.isnan(before[..., 0]), level, (level + before[..., 0]) / 2)
    return np.asarray(level + 0.15 * or_else(level - mean_observed(before[..., 2:4])))


def _filtered(
    triangle: Triangle, reported: Floats, share: Floats, scatter: Floats, roughness: Floats
) -> tuple[Floats, Floats, Floats]:
    """From the oldest age on, each period's estimate becomes part of the next's expectation."""
    extent = triangle.extent
    # With each age's values side by side in memory, the loop is twice as fast.
    reported, share = np.asfortranarray(reported), np.asfortranarray(share)
    estimate, expected = np.log1p(reported), np.zeros_like(reported)
    doubt = (1.25 * roughness[:, None] + _SERIES_NOISE) ** 2
    unsure = np.empty((len(reported), extent.ages), np.float32)
    for age in reversed(range(extent.ages)):
        count, inside = reported[..., age], share[..., age]
        before = _expected(estimate[..., age + 1 : age + 1 + extent.settled], triangle.period)
        before = np.maximum(np.where(np.isnan(before), np.log1p(count / inside), before), 0)
        estimate[..., age], left = weighed(count, inside, scatter[:, age, None], before, doubt)
        expected[..., age], unsure[:, age] = before, np.sqrt(left[:, 0])
    return np.ascontiguousarray(expected), np.ascontiguousarray(estimate), unsure


def weighed(
    count: Floats, share: Floats, scatter: Floats, expected: Floats, doubt: Floats
) -> tuple[Floats, Floats]:
    """A log estimate and its variance, from a report and an `expected` log of variance `doubt`."""
    scaled, usual = count / share, np.expm1(expected)
    noise = _chance(share, np.maximum(usual, count)) + scatter
    has_stalled = (count == 0) & (share * np.expm1(expected - 3 * np.sqrt(doubt)) > _SURELY_SOME)
    belief = doubt / (doubt + noise) * ~has_stalled
    blend = belief * scaled + (1 - belief) * usual
    return np.log1p(np.maximum(blend, np.minimum(count, scaled))), (1 - belief) * doubt
