"""Other estimates of the latest periods, as logs by (series, age), for the network to weigh."""

import numpy as np

from epivane.core.arrays import Floats, mean_observed
from epivane.core.nowcasting.ladder import LEAST_SHARE, Ladder, fading
from epivane.core.nowcasting.past import HALF_LIVES, Past
from epivane.core.nowcasting.triangle import Triangle
from epivane.core.periods import Period

_DRIFT_HALF_LIVES = (0.3, 1.2, 4)
_SEASONS = 6


def by_usual_shares(past: Past, ladder: Ladder, ages: int) -> list[Floats]:
    """The latest values over their usual shares: recent and lasting, own and pooled."""
    reported, final = ladder.reported[..., :ages], ladder.final[..., :ages]
    shares = [ladder.share[:, 0, :ages]]
    for life in HALF_LIVES:
        came, due = (past.sums(x, past.trust, life) for x in (reported, final))
        pooled = (came.sum(0) + 0.5) / (due.sum(0) + 0.5)
        shares += [(came + 2 * pooled) / (due + 2), pooled]
    return [np.log1p(reported[:, 0] / np.maximum(share, LEAST_SHARE)) for share in shares]


def recent_shares(ladder: Ladder, ages: int) -> list[Floats]:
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


def if_closed(ladder: Ladder, ages: int) -> list[Floats]:
    """The estimates if nothing came in the latest version, or the latest two."""
    count, share = ladder.reported[:, 0, :ages], ladder.share[:, 0]
    younger = np.pad(share, ((0, 0), (2, 0)), constant_values=np.nan)
    return [np.log1p(count / younger[:, start : start + ages]) for start in (1, 0)]


def course_around(
    triangle: Triangle, ladder: Ladder, ages: int
) -> tuple[list[Floats], list[Floats]]:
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
