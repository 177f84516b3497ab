"""What an earlier run said, which holds its alerts open and marks each new, continuing or ended."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
import polars as pl

from epivane.core.arrays import Ints
from epivane.core.panel import KEYS, Panel
from epivane.surveillance.status import ALERT, LOW, NEVER, WATCH, Standing
from epivane.surveillance.thresholds import QUIET

NEW, CONTINUING, ENDED, UNKNOWN = "new", "continuing", "ended", "unknown"
RULE_CHANGED = "rule changed"


@dataclass(frozen=True)
class Earlier:
    """`series` has `location`, `target`, `was_alert`, `alert_since` and `rule`, at `origin`.

    `was_corrected` marks those whose latest report of then has since been cut by half or more.
    """

    origin: dt.date
    series: pl.DataFrame

    def beside(self, table: pl.DataFrame) -> pl.DataFrame:
        """Adds `was_alert`, `was_since` and, where it differs from `rule`, `previous_rule`."""
        then = self.series.rename({"alert_since": "was_since", "rule": "previous_rule"})
        return table.join(then, KEYS, "left", maintain_order="left").with_columns(
            pl.col("was_alert", "was_corrected").fill_null(False),
            pl.when(pl.col("previous_rule") != pl.col("rule")).then("previous_rule"),
        )

    def held_since(self, table: pl.DataFrame, now: Standing, panel: Panel) -> Ints:
        """For `beside`'s table: the first period of each alert that has not ended, or `NEVER`.

        One that the forecast raised gets as long to come true as any other needs to end. One
        whose report has since been corrected does not.
        """
        calendar, origin = panel.calendar, panel.calendar.index(self.origin)
        is_dated = table["was_since"].is_not_null().to_numpy()
        since = calendar.indices(table["was_since"].fill_null(self.origin).to_numpy())
        has_ended = now.cleared > np.where(
            is_dated, np.maximum(origin, since + QUIET[calendar.period] - 1), origin
        )
        applies = (table["was_alert"] & table["previous_rule"].is_null()).to_numpy()
        has_ended |= table["was_corrected"].to_numpy()
        return np.where(applies & ~has_ended, since, NEVER)


def change() -> pl.Expr:
    """An alert whose place can no longer be judged, or is judged by another rule, has not ended."""
    status, was = pl.col("status"), pl.col("was_alert")
    return (
        pl.when(status == ALERT)
        .then(pl.when(was).then(pl.lit(CONTINUING)).otherwise(pl.lit(NEW)))
        .when(was & ~status.is_in([WATCH, LOW]))
        .then(pl.lit(UNKNOWN))
        .when(was & pl.col("previous_rule").is_not_null())
        .then(pl.lit(RULE_CHANGED))
        .when(was)
        .then(pl.lit(ENDED))
    )
