"""What the forecaster expects of each of the latest periods, from those before it alone.

When little of a period is in, this is most of what is known of it.
"""

import numpy as np

from epivane.core.arrays import Floats, Ints, mean_observed
from epivane.core.nowcasting.ladder import Ladder, weighed
from epivane.core.nowcasting.nowcast import doubt_of
from epivane.core.nowcasting.triangle import Triangle
from epivane.core.periods import Period
from epivane.core.pretrained.quantiles import log_quantiles
from epivane.core.pretrained.windows import History, doubt_figures
from epivane.core.quantiles import MEDIAN, deviation, from_log

_AGES = {Period.DAY: 6, Period.WEEK: 3, Period.MONTH: 3}
# A normal error's mean distance over the quantile levels, in standard deviations.
_DOUBT_PER_DEVIATION = 0.8


def with_prior(
    triangle: Triangle, ladder: Ladder, ages: int
) -> tuple[list[Floats], list[Floats], list[Floats]]:
    """Estimates that use the forecaster's prior, their spreads, and how the reports stand to it."""
    median, spread = _prior(triangle, ladder, ages)
    count, share = ladder.reported[:, 0, :ages], ladder.share[:, 0, :ages]
    scatter, doubt = ladder.scatter[:, :ages], spread**2 + 1e-4
    blends = [weighed(count, share, scatter, median, doubt * trust) for trust in (1, 0.25, 4)]
    gap = np.log1p(count / share) - median
    left = blends[0][1]
    score = gap * np.sqrt(np.maximum(doubt - left, 0)) / doubt
    around = np.pad(score, ((0, 0), (1, 1)))
    guesses = [median, *(estimate for estimate, _ in blends), gap + median - mean_observed(gap, 0)]
    scores = [score, mean_observed(score, 0), around[:, :-2], around[:, 2:]]
    return guesses, [spread, np.sqrt(left)], [*scores, 2 * left / doubt, np.log(doubt) / 2 + 1]


def onward(triangle: Triangle, nowcast: Floats, horizon: int) -> Floats:
    """Quantiles (series, horizon, level) of the periods after a nowcast (series, age, level)."""
    rows, last = np.arange(len(nowcast)), np.full(len(nowcast), triangle.extent.periods - 1)
    history = _history(triangle, nowcast[..., MEDIAN], last)
    horizons = np.tile(np.arange(1, horizon + 1), (len(rows), 1))
    doubt = doubt_figures(doubt_of(np.log1p(nowcast)))
    return from_log(log_quantiles(history, rows, last, horizons, doubt))


def _history(triangle: Triangle, latest: Floats, origins: Ints) -> History:
    counts = np.hstack([latest, triangle.now[:, latest.shape[1] :]])
    return History.of(counts[:, ::-1], triangle.calendar, origins, triangle.is_rate)


def _prior(triangle: Triangle, ladder: Ladder, ages: int) -> tuple[Floats, Floats]:
    """The median and the standard deviation of the log, by (series, age); NaN for older ages."""
    rows, nearest = np.arange(len(triangle.now)), np.arange(min(ages, _AGES[triangle.period]))
    origins = triangle.extent.periods - 2 - nearest
    history = _history(triangle, np.expm1(ladder.estimate[:, 0, : triangle.extent.ages]), origins)
    doubts = [doubt_figures(_DOUBT_PER_DEVIATION * ladder.unsure[:, age + 1 :]) for age in nearest]
    logs = log_quantiles(
        history,
        np.tile(rows, len(nearest)),
        np.repeat(origins, len(rows)),
        np.ones((len(rows) * len(nearest), 1), dtype=int),
        np.hstack(doubts),
    )
    found = np.full((2, len(rows), ages), np.nan, np.float32)
    for part, values in zip(
        found, (np.maximum(logs[..., MEDIAN], 0), deviation(logs)), strict=True
    ):
        part[:, nearest] = values.reshape(len(nearest), -1).T
    return found[0], found[1]
