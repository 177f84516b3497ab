"""How many places are flagged when there is no outbreak."""

from itertools import product

import numpy as np
import polars as pl

import epivane
from benchmarks.alerts.harness import COMMAND, panel_of
from benchmarks.figures import report
from epivane.core.periods import Period

_PLACES = 100
_MEANS = (0.5, 5, 30, 200)
_SIZES = (np.inf, 5)  # Of the negative binomial; the first is Poisson.
# A period, the lengths of history in weeks, and the seasons' amplitudes on the log scale.
_GROUPS = {
    **{f"{period.capitalize()}s": (period, (60, 130, 418), (0, 0.7)) for period in Period},
    "14 months, with a sevenfold season": (Period.MONTH, (60,), (1,)),
}


def quiet(threshold: str = "auto", seed: int = 0) -> None:
    """Poisson and negative binomial counts, with and without a season, by the default model."""
    rng, rows = np.random.default_rng(seed), []
    for label, (period, lengths, seasons) in _GROUPS.items():
        cases = product(lengths, _MEANS, _SIZES, seasons)
        statuses = [_statuses(period, *case, threshold, rng) for case in cases]
        alert = [(status == "alert").mean() for status in statuses]
        flagged = [status.is_in(["alert", "watch"]).mean() for status in statuses]
        rows.append(
            {
                "Data": label,
                "Cases": len(statuses),
                "On alert": (np.mean(alert), max(alert)),
                "On alert or watch": (np.mean(flagged), max(flagged)),
            }
        )
    formats = dict.fromkeys(("On alert", "On alert or watch"), "{:.1%}, at worst {:.0%}")
    is_default = (threshold, seed) == ("auto", 0)
    report("alerts-quiet", rows, formats, command=f"{COMMAND} quiet", save=is_default)


def _statuses(
    period: Period,
    weeks: int,
    level: float,
    size: float,
    season: float,
    threshold: str,
    rng: np.random.Generator,
) -> pl.Series:
    phase = np.arange(round(7 * weeks / period.days)) / period.per_year + rng.random()
    mean = np.tile(level * np.exp(season * np.sin(2 * np.pi * phase)), (_PLACES, 1))
    counts = rng.poisson(mean if np.isinf(size) else rng.gamma(size, mean / size))
    result = epivane.forecast(panel_of(counts, period), jobs=1)
    return epivane.outlook(result, threshold).alerts["status"]
