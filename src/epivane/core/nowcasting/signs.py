"""What gives away an unusual delay, and how far it has foretold revisions before."""

import numpy as np

from epivane.core.arrays import Floats, or_else
from epivane.core.nowcasting.ladder import Ladder
from epivane.core.nowcasting.past import HALF_LIVES, Past


def delay_signs(past: Past, ladder: Ladder, ages: int) -> list[Floats]:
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


def regressions(
    past: Past, error: Floats, signs: list[Floats]
) -> tuple[list[Floats], list[Floats]]:
    """The error that each sign foretells, by how it has before; and how strong and sure it is."""
    foretold: list[Floats] = []
    strengths: list[Floats] = []
    spreads = past.means(error**2, HALF_LIVES[-1])
    for sign in signs:
        latest = or_else(sign[..., 0, :])
        powers = past.means(sign**2, HALF_LIVES[-1])
        products = past.means(sign * error, HALF_LIVES[-1])
        for power, product, spread in zip(powers, products, spreads, strict=True):
            foretold.append(latest * product / (power + latest**2 / 30 + 1e-9))
            strengths.append(2 * product / np.sqrt(power * spread + 1e-14))
        strengths += [latest / np.sqrt(powers[0] + 1e-8), 3 * latest]
    return foretold, strengths
