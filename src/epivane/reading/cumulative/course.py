"""Course: what the ups and downs of some series show."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from epivane.core.arrays import Bools, Floats, blocks, carry_forward
from epivane.core.periods import Calendar
from epivane.reading.cumulative.differences import new_years

_MOST_FALLS, _TELLING_ZERO = 0.4, 20
MANY_RISES = 40
# Among thousands of places, it takes this many moves to stand out beyond chance.
_TELLING_MOVES, _EXTREMES = 16, 20


@dataclass(frozen=True, eq=False)
class Course:
    """How some series move. Counts fall about as often as they rise; running totals hardly ever."""

    values: Floats
    calendar: Calendar
    are_counts: bool = True

    @cached_property
    def _levels(self) -> Floats:
        """A zero after a large value may only be a day without a report."""
        is_false = (self.values == 0) & (np.fmax.accumulate(self.values, axis=1) >= _TELLING_ZERO)
        return np.where(is_false, np.nan, self.values)

    @cached_property
    def _moves(self) -> tuple[Floats, Floats, Bools]:
        """Each step to a report, the level before it, and which steps lie within one year."""
        levels = self._levels
        before = (carry_forward(levels) if np.isnan(levels).any() else levels)[:, :-1]
        within = ~new_years(self.calendar, self.values.shape[1])[1:]
        return self._levels[:, 1:] - before, before, within

    @cached_property
    def _tallies(self) -> tuple[Floats, Floats, Floats]:
        """By series: rises, falls, and the log odds against counts falling so seldom by chance."""
        steps, before, within = self._moves
        rises, falls = (steps > 0).sum(1), ((steps < 0) & within).sum(1)
        if not self.are_counts or (falls > rises * 0.7).all():
            return rises, falls, np.zeros(len(rises))
        # In units of the noise that counts of that size would have.
        sizes = np.where(before > 0, steps, np.nan) / np.sqrt(2 * np.fmax(before, 1))
        ups = np.where(sizes >= 0, sizes, np.inf)
        # Close to -log Φ(step): how unlikely a count was not to fall, given a trend of that step.
        surprise = (0.69 * np.exp(-1.2 * ups - 0.3 * ups**2)).sum(1)
        cost = np.where((steps < 0) & within, np.fmin(0.5 - 6 * sizes, 3), 0).sum(1)
        return rises, falls, np.minimum(surprise, rises) - cost

    @property
    def surprise(self) -> float:
        return float(self._tallies[2].sum()) if self.fall_share <= _MOST_FALLS else 0

    @property
    def rises(self) -> int:
        return int(self._tallies[0].sum())

    @property
    def falls(self) -> int:
        return int(self._tallies[1].sum())

    @property
    def periods(self) -> int:
        return int((self._moves[0] > 0).any(0).sum())

    @property
    def fall_share(self) -> float:
        return self.falls / max(self.rises + self.falls, 1)

    @property
    def is_steady(self) -> bool:
        """Whether its steps are too small for counts of that size to keep rising."""
        return self.fall_share <= _MOST_FALLS / 2 and self.surprise >= 10

    @property
    def wavers(self) -> bool:
        """Whether it falls more than corrections would explain."""
        rises, falls, _ = self._tallies
        is_mostly_pure = 2 * np.count_nonzero((rises >= 5) & (falls == 0)) >= np.count_nonzero(
            rises >= 5
        )
        is_corrected = self.fall_share <= 0.15 and (is_mostly_pure or self.falls == 1)
        if is_corrected and self._taken_back < 0.03:
            return False
        climbs = self._taken_back < 0.3 or self.fall_share < 0.15
        return self.fall_share > 0.05 and not (self.surprise >= 6 and climbs)

    @property
    def _taken_back(self) -> float:
        """The share of its rises that its falls undo."""
        steps = self._moves[0][:, self._moves[2]]
        return float(-steps[steps < 0].sum() / max(steps[steps > 0].sum(), 1e-9))

    @property
    def restarts_yearly(self) -> bool:
        steps, before, within = self._moves
        steps, before = steps[:, ~within], before[:, ~within]
        return bool(np.nansum(steps) < -0.5 * np.nansum(before * ~np.isnan(steps)) < 0)

    @property
    def grows_on(self) -> bool:
        """A growing outbreak never falls either, and its differences look just like it."""
        totals = np.nansum(carry_forward(self._levels), axis=0)
        totals = totals[totals > 0]
        logs = np.log(totals)
        if (third := len(logs) // 3) < 1:
            return False
        early, late = logs[third] - logs[0], logs[-1] - logs[-1 - third]
        quickens = totals[-1] - totals[-1 - third] > 1.2 * (totals[third] - totals[0])
        is_ruled = len(set(np.diff(totals))) <= 2  # Real counts never lie on a straight line.
        return bool(is_ruled or (late > 0.015 * third and late > 0.5 * early and quickens))

    @property
    def collapses(self) -> bool:
        """Whether a long climb ends in one deep fall, as when totals give way to counts."""
        steps, before, _ = self._moves
        falling = np.flatnonzero((steps < 0).any(0))
        if not len(falling) or falling[0] < 8 or np.count_nonzero(steps[:, : falling[0]] > 0) < 12:
            return False
        return bool(np.nansum(steps[:, falling[0]]) < -0.7 * np.nansum(before[:, falling[0]]))

    @property
    def running(self) -> Bools:
        """The series that hardly fall."""
        rises, falls, _ = self._tallies
        return np.asarray(falls <= rises / 9)

    @property
    def extremes(self) -> "Course":
        """The few series that are most like running totals, and the few most like counts."""
        within = ~new_years(self.calendar, self.values.shape[1])[1:]
        rises, falls = np.zeros((2, len(self.values)), dtype=int)
        for rows in blocks(*self.values.shape):
            later, earlier = self.values[rows, 1:], self.values[rows, :-1]
            rises[rows] = (later > earlier).sum(1, dtype=np.int32)
            falls[rows] = ((later < earlier) & within).sum(1, dtype=np.int32)
        leads = rises - 10 * falls, np.where(falls > 0.6 * rises, falls, 0)
        best = [
            np.argsort(-lead)[: min((lead >= _TELLING_MOVES).sum(), _EXTREMES)] for lead in leads
        ]
        return replace(self, values=self.values[np.concatenate(best)])

    @property
    def is_mixed(self) -> bool:
        """Whether some series are plainly running totals, and others plainly not."""
        rises, falls, _ = self._tallies

        def has_counts_for_steps(row: int) -> bool:
            steps = self._moves[0][row]
            turns = np.diff(steps[~np.isnan(steps)])
            return bool(np.mean(turns < 0) > 0.25 and len(set(turns)) > 4)

        steps = np.where(self._moves[2], self._moves[0], np.nan)
        swings = np.nansum(np.fmin(steps, 0), 1) < -0.6 * np.nansum(np.fmax(steps, 0), 1)
        pure = np.flatnonzero((rises >= 12) & (falls <= rises / 20))
        has_counts = (swings & (falls >= 4) & (falls > rises / 3)).any()
        return bool(has_counts) and any(map(has_counts_for_steps, pure.tolist()))
