"""What the forecaster expects of each of the latest periods, from those before it alone.

When little of a period is in, this is most of what is known of it.
"""

import numpy as np

from epivane.core.arrays import Floats
from epivane.core.nowcasting.ladder import Ladder
from epivane.core.nowcasting.triangle import Triangle
from epivane.core.periods import Period
from epivane.core.pretrained.quantiles import log_quantiles
from epivane.core.pretrained.windows import History, doubt_figures
from epivane.core.quantiles import MEDIAN, deviation

_AGES = {Period.DAY: 6, Period.WEEK: 3, Period.MONTH: 3}
# A normal error's mean distance over the quantile levels, in standard deviations.
_DOUBT_PER_DEVIATION = 0.8


def prior(triangle: Triangle, ladder: Ladder, ages: int) -> tuple[Floats, Floats]:
    """The median and the standard deviation of the log, by (series, age); NaN for older ages."""
    counts = triangle.now.copy()
    counts[:, : triangle.extent.ages] = np.expm1(ladder.estimate[:, 0, : triangle.extent.ages])
    rows, nearest = np.arange(len(counts)), np.arange(min(ages, _AGES[triangle.period]))
    origins = counts.shape[1] - 2 - nearest
    history = History.of(counts[:, ::-1], triangle.calendar, origins, triangle.is_rate)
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
