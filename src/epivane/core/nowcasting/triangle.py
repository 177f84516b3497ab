"""The reporting triangle: what each recent period stood at, at each age."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median_low

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from epivane.core.arrays import Bools, Floats, Ints, mean_observed, median_observed, or_else
from epivane.core.panel import Panel
from epivane.core.periods import Calendar, Period
from epivane.core.revisions import Revisions
from epivane.core.work.memo import once_for_each


@dataclass(frozen=True)
class Extent:
    """How much of the past is read.

    Attributes:
        versions: Earlier versions, one period apart.
        ages: The periods for which a value may still change.
        settled: The periods before those, in each version.
        periods: Those of the latest version, which reach several seasons back.
    """

    versions: int
    ages: int
    settled: int
    periods: int

    @property
    def width(self) -> int:
        return self.ages + self.settled


EXTENTS = {
    Period.DAY: Extent(42, 35, 14, 91),
    Period.WEEK: Extent(54, 12, 5, 336),
    Period.MONTH: Extent(26, 8, 5, 90),
}
_RARE, _SELDOM = 0.03, 0.15
_BUSY, _LONGEST_CLOSURE = 30, 3
_SURELY_SOME, _FEWEST_LOADED = 10, 4
_CUT_SHORT, _STILL_FLOWING = 0.8, 1 / 3
_COMPARED = 8
_NEARLY_ALL = 0.9


@dataclass(frozen=True)
class Triangle:
    """Some series of one kind. Time runs backward: 0 is the latest version, and its last period.

    Attributes:
        then: By (series, version, age), the values published one period apart; NaN for a version
            that there is not.
        now: By (series, age), the latest values.
        calendar: That of `now`, from its oldest period on.
    """

    calendar: Calendar
    is_rate: bool
    then: Floats
    now: Floats

    @classmethod
    def of(cls, panel: Panel, revisions: Revisions) -> "Triangle":
        period = panel.calendar.period
        extent, last = EXTENTS[period], panel.n_periods - 1
        values = np.full((panel.n_series, extent.periods), np.nan, np.float32)
        values[:, : panel.n_periods] = panel.values[:, ::-1][:, : extent.periods]
        now = values.copy()
        late = _days_late(revisions, panel.calendar)
        chosen = one_a_period(revisions, period, extent.versions, late)
        then = np.full((panel.n_series, max(chosen) + 1, extent.width), np.nan, np.float32)
        end = len(revisions.series)
        for back, version in chosen.items():
            start = int(revisions.replaced_on.searchsorted(revisions.versions[version], "right"))
            # The earliest change to a cell is written last.
            undone = np.arange(start, end)[::-1]
            undone = undone[last - revisions.period[undone] < extent.periods]
            cells = revisions.series[undone], last - revisions.period[undone]
            values[cells] = revisions.previous[undone]
            then[:, back], end = values[:, back : back + extent.width], start
        then[then < 0], now[now < 0] = np.nan, np.nan
        if late:
            days = np.full(then.shape[1], np.nan, np.float32)
            days[list(chosen)] = revisions.versions[list(chosen.values())].astype(int)
            _move_on(then, np.minimum(late / -np.diff(days), 1))
        return cls(panel.calendar.shifted(panel.n_periods - extent.periods), False, then, now)

    @property
    def period(self) -> Period:
        return self.calendar.period

    @property
    def phase(self) -> float:
        """How far through the year the last period is."""
        return float(self.calendar.year_phase(self.extent.periods - 1))

    @property
    def extent(self) -> Extent:
        return EXTENTS[self.period]

    @property
    def has_history(self) -> bool:
        """Whether any earlier version shows a period that can still be seen."""
        return not np.isnan((self.then + self.since)[:, 1:, : self.extent.ages]).all()

    def without_slips(self) -> "Triangle":
        """A lone correction, or a rare figure that was far too high, is no reporting process."""
        since = self.since
        changed = np.abs(self.then - since) > 1e-5 * since
        far_too_high = self.then > 2 * since + 5
        periods = np.add.outer(np.arange(since.shape[1]), np.arange(since.shape[2]))

        def count(cells: Bools) -> int:
            series, version, age = np.nonzero(cells)
            return len(np.unique(series * periods.size + periods[version, age]))

        first_reports = np.count_nonzero(~np.isnan(self.then[:, 1:, 0]))
        if count(changed) == 1 and first_reports > 2:
            return replace(self, then=np.where(changed, since, self.then))
        if count(far_too_high) <= max(_RARE * first_reports, 1):
            return replace(self, then=np.where(far_too_high, since, self.then))
        return self

    def without_absences(self) -> "Triangle":
        """Before a place's old cases were loaded, its versions show nothing of its delays."""
        # However long the delays, something of the older periods would be in.
        older = slice(self.extent.ages // 3, None)
        then, since = self.then[..., older], self.since[..., older]
        is_absent = ((then == 0) & (since > 0)).sum(-1) >= _FEWEST_LOADED
        is_absent &= 10 * (self.then > 0).sum(-1) <= (self.since > 0).sum(-1)
        before = np.logical_or.accumulate(is_absent, axis=1)
        return replace(self, then=np.where(before[..., None], np.nan, self.then))

    def without_closures(self) -> "Triangle":
        """An earlier version to which nothing at all was added, as over a holiday, is none."""
        is_busy = or_else(self.since[:, :-1, 0]).sum(0) >= _BUSY
        closed = np.append(self._are_idle & is_busy & ~self._are_idle.cumprod(dtype=bool), False)
        return replace(self, then=np.where(closed[:, None], np.nan, self.then))

    @property
    def closed_for(self) -> int:
        """For how many of the latest versions nothing has come in, though much usually does."""
        count = int(self._are_idle.cumprod().sum())
        before = self._arrivals[count : count + _LONGEST_CLOSURE]
        is_busy = len(before) == _LONGEST_CLOSURE and (before >= _BUSY).all()
        return count if is_busy and count <= _LONGEST_CLOSURE else 0

    @property
    def stalled_for(self) -> Ints:
        """By series, the same where it has hardly ever sent nothing for so long."""
        sent, stride = self._sent, self.period.stride
        count = np.where(sent[:, :1] >= 0, (~(sent > 0)).cumprod(1), 0).sum(1)
        found = np.zeros(len(sent), dtype=int)
        for length in np.unique(count[(count > 0) & (2 * count < sent.shape[1])]).tolist():
            rows = np.flatnonzero(count == length)
            before = sliding_window_view(sent[rows, length:], length, axis=1)
            sums = np.where(np.isnan(before).all(-1), np.nan, or_else(before).sum(-1))
            is_rare = (sums == 0).sum(1) <= _RARE * (sums >= 0).sum(1)
            usual = median_observed(sent[rows, length + 1 :][:, : 3 * stride])
            least = np.fmin.reduce(sums[:, 1 : 3 * stride + 1], axis=1)
            is_busy = np.fmin(least, usual * min(length, stride)) >= _SURELY_SOME
            # A stall may have begun part of the way through the version before.
            began = sent[rows, length] < _CUT_SHORT * usual
            found[rows] = (is_rare & is_busy) * (length + began)
        return found

    @property
    def come_in_batches(self) -> Bools:
        """By series, whether it is busy and yet often sends nothing while the others do."""
        sent = self._sent[:, self._arrivals > 0]
        is_often = (sent == 0).sum(1) > _SELDOM * (sent >= 0).sum(1)
        is_busy = mean_observed(sent) >= _SURELY_SOME
        return np.asarray(is_often & is_busy & (self.period is not Period.DAY))

    @property
    def is_early(self) -> bool:
        """Whether no version has shown so young a period, and older ones were still filling up."""
        then, since = self.then[:, 1:, 1], self.since[:, 1:, 1]
        came, due = (each.sum(where=then + since >= 0) for each in (then, since))
        return bool(np.isnan(self.then[:, 1:, 0]).all() and came < _NEARLY_ALL * due)

    def kept_coming(self, ages: int) -> Bools:
        """By (series, age): when that period was new, earlier ones' reports were still flowing."""
        stride = self.period.stride
        sent = np.pad(self._sent, ((0, 0), (0, ages + stride)), constant_values=np.nan)
        late = np.nansum(self.then[:, :-1, 1:] - self.then[:, 1:, :-1], -1)
        late = np.pad(late, ((0, 0), (0, ages)))
        return np.asarray(late[:, :ages] > _STILL_FLOWING * sent[:, stride : ages + stride])

    def only(self, rows: Ints) -> "Triangle":
        return replace(self, then=self.then[rows], now=self.now[rows])

    def without_last_period(self) -> "Triangle":
        then, now = (
            np.concatenate([each[..., 1:], np.nan * each[..., :1]], -1)
            for each in (self.then, self.now)
        )
        return Triangle(self.calendar.shifted(-1), self.is_rate, then, now)

    def rewound(self, versions: int) -> "Triangle":
        """As it stood before the latest versions, and so without their periods."""
        now = np.pad(self.now[:, versions:], ((0, 0), (0, versions)), constant_values=np.nan)
        then = self.then[:, versions]
        np.copyto(now[:, : then.shape[1]], then, where=~np.isnan(then))
        return Triangle(
            self.calendar.shifted(-versions), self.is_rate, self.then[:, versions:], now
        )

    @cached_property
    def _sent(self) -> Floats:
        """By series and version but the oldest, all that it added or changed, if that is known."""
        changes = np.abs(self.then[:, :-1, 1:] - self.then[:, 1:, :-1])
        sent = np.nansum(changes, -1) + or_else(self.then[:, :-1, 0])
        return np.where(np.isnan(changes).all(-1), np.nan, sent)

    @cached_property
    def _arrivals(self) -> Floats:
        return np.where(np.isnan(self._sent).all(0), np.nan, np.nansum(self._sent, 0))

    @property
    def _are_idle(self) -> Bools:
        """Days off, and batches that come every few weeks, are part of the rhythm."""
        idle: Bools = self._arrivals == 0
        is_rare = idle.sum() <= max(_SELDOM * len(idle), _LONGEST_CLOSURE)
        return idle & (is_rare and self.period is not Period.DAY)

    @property
    def since(self) -> Floats:
        """Like `then`: what each of those values has become."""
        return by_version(self.now, self.then.shape[1], self.extent.width)


def by_version(latest: Floats, versions: int, width: int) -> Floats:
    """From (series, age now) to (series, version, age in that version)."""
    return sliding_window_view(latest, width, axis=1)[:, :versions]


@once_for_each
def comes_too_late(panel: Panel) -> bool:
    """Whether a tenth of the count is usually still to come when a nowcast takes it for final."""
    if panel.revisions is None:
        return False
    extent, period = EXTENTS[panel.calendar.period], panel.calendar.period
    furthest = min(extent.versions, panel.n_periods - extent.width)
    versions, shares = list(one_a_period(panel.revisions, period, furthest).items()), []
    for back, version in versions[:: -max(len(versions) // 4, 1)][:3]:
        then = panel.revisions.undo(panel.values, panel.revisions.versions[version].item())
        end = panel.n_periods - back - extent.ages
        span = np.s_[panel.is_count, end - extent.settled : end]
        now = np.nansum(panel.values[span], where=~np.isnan(then[span]))
        shares += [np.nansum(then[span]) / now] if now >= _BUSY else []
    return bool(shares and np.median(shares) < _NEARLY_ALL)


def one_a_period(revisions: Revisions, period: Period, most: int, late: int = 0) -> dict[int, int]:
    """For each whole number of periods before the latest version, the nearest one, if any is.

    They are counted from the day on which the latest was due, if it is so many days `late`.
    """
    days = (revisions.versions[-1] - revisions.versions).astype(int)
    elapsed = np.append(np.abs(days[:-1] - late) + 1e-3, 0) / period.days
    back: Ints = np.rint(elapsed).astype(int)
    nearest_last = np.lexsort((-np.abs(elapsed - back), back))
    return {int(back[at]): int(at) for at in nearest_last if back[at] <= most}


def _move_on(then: Floats, way: Floats) -> None:
    """In place, each earlier version goes a share of the time to the next. Arrivals die away."""
    arrivals = or_else(then[:, :-1, 1:] - then[:, 1:, :-1])
    first, second = np.abs(arrivals[..., :2]).sum((0, 1))
    left = np.clip(second / (first + 1e-9), 0.05, 0.99)
    then[:, 1:, :-1] += or_else((1 - left**way) / (1 - left))[:, None] * arrivals


def _days_late(revisions: Revisions, calendar: Calendar) -> int:
    """How much longer than usual the latest version has had to fill up, as after a holiday."""
    versions, length = revisions.versions[-_COMPARED - 1 :], round(calendar.period.days)
    ends = calendar.starts(revisions.reaches[-_COMPARED - 1 :] + 1)
    waits = (versions - ends).astype(int)
    if len(waits) < 2 or np.median(np.diff(versions).astype(int)) < 0.8 * length:
        return 0
    late = max(int(waits[-1] - median_low(waits[:-1])), 0) % length
    # Nearly a period late is a little early for the next.
    return late if late < 0.8 * length else 0
