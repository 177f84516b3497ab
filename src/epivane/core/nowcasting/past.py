"""How earlier versions turned out, summed up for each of the latest periods."""

import numpy as np

from epivane.core.arrays import Bools, Floats, or_else
from epivane.core.nowcasting.ladder import HALF_LIFE, Ladder, fading

HALF_LIVES = (1.5, 5, 30)
_RANKS = np.array([0.03, 0.15, 0.5, 0.85, 0.97])
_RANKED_VERSIONS = 28
_LOG_SIZES = np.arange(0, 12, 1.25, dtype=np.float32)


class Past:
    """Weighted summaries over the earlier versions, of arrays by (series, version, age)."""

    def __init__(self, ladder: Ladder, ages: int) -> None:
        self.seen = ladder.weight[..., :ages] > 0
        self.known = ladder.weight[..., :ages] > 0.3
        self.trust = (ladder.weight * ladder.usual)[..., :ages]
        self.size = np.sqrt(or_else(ladder.final[..., :ages]) + 1)
        # Periods of about the present size tell most about the present.
        now = np.exp(or_else(ladder.estimate[:, :1, :ages]) / 2)
        self.likeness = self.trust * np.minimum(self.size / now, np.sqrt(now / self.size))
        sizes = np.minimum(or_else(ladder.estimate[..., :ages]), _LOG_SIZES[-1])
        self.nearness = np.exp(-((sizes[..., None] - _LOG_SIZES) ** 2)).transpose(2, 0, 1, 3)

    def at_this_size(self, *values: Floats | Bools) -> list[Floats]:
        """Over the periods of any series that were then of about the present size: the log of
        their number, and the mean of each of these."""
        weights = self.trust * fading(self.seen.shape[1], HALF_LIVES[-1])[:, None]
        terms = (np.stack([np.ones_like(weights), *map(or_else, values)]) * weights).astype("f")
        ages = len(self.nearness)
        by_size = terms.reshape(len(terms), -1, ages).transpose(2, 0, 1) @ self.nearness.reshape(
            ages, -1, len(_LOG_SIZES)
        )
        # A size that has not been seen takes after the rest.
        by_size += by_size.sum(-1, keepdims=True) / 1000
        weight, *totals = (by_size @ self.nearness[:, :, 0].swapaxes(1, 2)).transpose(1, 2, 0)
        return [np.log1p(weight), *(total / (weight + 1e-9) for total in totals)]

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
