"""What a way of setting outbreak thresholds is asked, and what it answers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints, carry_forward, reports_at
from epivane.core.errors import SettingError
from epivane.core.messages.message import Message, ReaderMessage
from epivane.core.panel import Panel, Target
from epivane.core.periods import Period

PER = 100_000
RUN = {Period.DAY: 3, Period.WEEK: 2, Period.MONTH: 2}
"""The periods in a row above a threshold that make an outbreak."""

QUIET = {Period.DAY: 14, Period.WEEK: 4, Period.MONTH: 2}
"""The quiet periods in a row that end an alert."""


@dataclass(frozen=True, eq=False)
class Cells:
    """Some series of a panel, at some periods, which may lie after its end.

    `known` is, for each of those periods, the last one whose data may be used for it.
    """

    panel: Panel
    rows: Ints
    periods: Ints
    known: Ints

    @classmethod
    def of(cls, panel: Panel, periods: Ints, rows: Ints | None = None) -> "Cells":
        """Each period with the data up to it."""
        rows = np.arange(panel.n_series) if rows is None else rows
        return cls(panel, rows, periods, np.minimum(periods, panel.n_periods - 1))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.periods)

    def only(self, positions: Ints | Bools | slice) -> "Cells":
        """Some of the rows."""
        return replace(self, rows=self.rows[positions])

    def at(self, periods: Ints) -> Floats:
        """By row and the periods' own shape. NaN outside the data, and for a correction."""
        return reports_at(self.panel.values, self.rows, periods)


@dataclass(frozen=True)
class Channel:
    """The usual range and its centre by (series, period); NaN where they are not known."""

    lower: Floats
    centre: Floats
    threshold: Floats

    @classmethod
    def level(cls, threshold: Floats) -> "Channel":
        nothing = np.full(threshold.shape, np.nan)
        return cls(nothing, nothing, threshold)

    @property
    def usual(self) -> Floats:
        """The centre; for a method without one, half the threshold."""
        return np.where(np.isnan(self.centre), self.threshold / 2, self.centre)

    def between(self, share: float) -> Floats:
        """This share of the way from the usual to the threshold."""
        return self.usual + share * (self.threshold - self.usual)


class Method(ABC):
    """A way to set thresholds.

    Attributes:
        least: The smallest count that is above one, unless the user says otherwise.
        uses_history: Whether it comes from the series' own past.
        is_decisive: Whether it defines an epidemic, so that one period above it is one.
    """

    least: ClassVar[int] = 0
    uses_history: ClassVar[bool] = True
    is_decisive: ClassVar[bool] = False

    @property
    @abstractmethod
    def label(self) -> str:
        """Tells it from other methods in a table."""

    @abstractmethod
    def channel(self, cells: Cells) -> Channel:
        """The usual range."""

    @abstractmethod
    def describe(self, panel: Panel) -> Message:
        """The definition, for a reader."""

    def judge(self, cells: Cells) -> tuple[Channel, Floats]:
        """The channel, and any evidence of a rise that adds up over periods, as a normal score."""
        return self.channel(cells), np.full(cells.shape, np.nan)

    def fitted_since(self, panel: Panel, period: int) -> int:
        """The first of the periods that share this one's fit, and so cost little more to judge."""
        return period

    def applied_to(self, panel: Panel) -> Self:
        """Ready for this panel or any part of it. Refuses one that lacks what the method needs."""
        return self

    def covers(self, target: Target) -> bool:
        """Whether it has anything to say of a target, once applied to the panel."""
        return True

    def skipping(self, years: tuple[int, ...]) -> Self | None:
        """With these years left out of its history; None if it does not go by years."""
        return None


def population(panel: Panel, periods: Ints) -> Floats:
    """By series and the periods' own shape; the latest known holds for later periods."""
    known = np.full((len(panel.locations), 1), np.nan)
    if panel.population is not None:
        known = carry_forward(np.where(panel.population > 0, panel.population, np.nan))
    at_periods = known[:, np.clip(periods, 0, known.shape[1] - 1)]
    return np.repeat(at_periods, len(panel.targets), axis=0)


def require_population(panel: Panel) -> None:
    if panel.population is None and panel.is_count.any():
        raise SettingError(
            Message(
                "threshold.no_population",
                "The threshold is a rate, but the data has no population.",
                advice=Message("threshold.add_population", "Add `population=FILE`."),
            )
        )


def require_counts(panel: Panel, method: str) -> None:
    if rates := [target.name for target in panel.targets if target.kind != "count"]:
        raise SettingError(
            Message(
                "threshold.needs_counts",
                "The method {method} is for counts, but {target} is a rate.",
                method=method,
                target=rates[0],
                advice=Message("threshold.use_auto", "The default, `threshold=auto`, takes rates."),
            )
        )


def spanning(period: Period, count: int) -> Message:
    """A length of time, such as "4 weeks"."""
    return ReaderMessage(
        "alerts.span",
        "{period, select, day {{count, plural, one {# day} other {# days}}} "
        "week {{count, plural, one {# week} other {# weeks}}} "
        "other {{count, plural, one {# month} other {# months}}}}",
        period=period,
        count=count,
    )
