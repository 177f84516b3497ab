"""The default threshold: an upper quantile of the counts that are usual at this time of year."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import ClassVar, NamedTuple, Self

import numpy as np

from epivane.core.arrays import THREAD_CELLS, Bools, Floats, Ints, blocks
from epivane.core.messages.message import Message, ReaderMessage
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.core.places.totals import reported_rows
from epivane.core.work.memo import Memo
from epivane.core.work.workers import run_threads
from epivane.surveillance.methods import baseline
from epivane.surveillance.methods.counts import lower_limit, upper_limit
from epivane.surveillance.methods.evidence import evidence
from epivane.surveillance.methods.seasons import in_years
from epivane.surveillance.methods.terms import FOR_OWN_SEASON, FOR_SEASON, Terms
from epivane.surveillance.thresholds import Cells, Channel, Method

YEARS, _HALF_LIFE = 5, 4
QUANTILE, _SCORE = 0.997, 2.748
_MOST_LENDERS = 200
# A fit is renewed on fixed dates, so most origins of a track record share theirs.
_remembered = Memo[baseline.Baseline](lambda fit: fit.precision.nbytes + fit.coefficients.nbytes)
_WARM_UP = {Period.DAY: 42, Period.WEEK: 13, Period.MONTH: 6}
# With no zeros to show what one case is worth, a rate is taken to be good to about 2%.
_CASES_IN_A_RATE = 2500


class Schedule(NamedTuple):
    """A fit `every` so many periods, without the `recent` ones, given enough `reports`."""

    recent: int
    every: int
    reports: int


# A series takes the first that it has the reports for.
_SCHEDULES = {
    Period.DAY: [(56, 182, 910), (28, 56, 140), (14, 28, 28), (5, 9, 10), (1, 3, 6), (1, 1, 6)],
    Period.WEEK: [(8, 26, 130), (4, 10, 26), (4, 4, 8), (1, 2, 6), (1, 1, 6)],
    Period.MONTH: [(2, 6, 36), (2, 3, 18), (2, 1, 8), (1, 1, 6)],
}


@dataclass(frozen=True)
class Auto(Method):
    """Fits fall on fixed dates, so a period's threshold is the same whenever it is asked for."""

    skipped: tuple[int, ...] = ()
    least: ClassVar[int] = 2

    @property
    def label(self) -> str:
        return "auto"

    def skipping(self, years: tuple[int, ...]) -> Self:
        return replace(self, skipped=years)

    def channel(self, cells: Cells) -> Channel:
        return Channel(*self._estimates(cells, with_evidence=False)[:3])

    def judge(self, cells: Cells) -> tuple[Channel, Floats]:
        lower, centre, threshold, scores = self._estimates(cells, with_evidence=True)
        return Channel(lower, centre, threshold), scores

    def fitted_since(self, panel: Panel, period: int) -> int:
        for schedule in map(Schedule._make, _SCHEDULES[panel.calendar.period]):
            if (end := int(_ends(panel, np.array(period), schedule))) >= schedule.reports:
                return end + schedule.recent
        return period

    def describe(self, panel: Panel) -> Message:
        return ReaderMessage(
            "threshold.auto",
            "The value that an ordinary {period, select, day {day} week {week} other {month}} "
            "passes one time in {odds}. It allows for the trend and the season"
            "{period, select, day { and the day of the week} other {}}, from up to {years} years "
            "of reports{skips, plural, =0 {} other { other than {skipped}}}, with past outbreaks "
            "weighted down.",
            period=panel.calendar.period,
            odds=round(1 / (1 - QUANTILE)),
            years=YEARS,
            skips=len(self.skipped),
            skipped=list(map(str, self.skipped)),
        )

    def _estimates(self, cells: Cells, with_evidence: bool) -> Floats:
        """The lower limit, the mean, the threshold and the evidence, by (row, period)."""
        found = np.full((4, *cells.shape), np.nan)
        period = cells.panel.calendar.period
        waiting = np.ones(cells.shape, dtype=bool)

        def keep(wanted: Ints, columns: Ints, at: Ints, part: Floats) -> None:
            rows = wanted[at, None]
            is_new, waiting[rows, columns] = waiting[rows, columns], False
            if not is_new.all():
                part = np.where(is_new, part, found[:, rows, columns])
            found[:, rows, columns] = part

        for schedule in map(Schedule._make, _SCHEDULES[period]):
            ends = _ends(cells.panel, cells.known, schedule)
            for end in np.unique(ends[waiting.any(0) & (ends >= schedule.reports)]).tolist():
                columns = np.flatnonzero(ends == end)
                asked = replace(cells, periods=cells.periods[columns], known=cells.known[columns])
                wanted = np.flatnonzero(waiting[:, columns].any(1))
                into = partial(keep, wanted, columns)
                self._from_fit(asked.only(wanted), end, schedule.reports, with_evidence, into)
        return found

    def _from_fit(
        self,
        cells: Cells,
        end: int,
        fewest: int,
        with_evidence: bool,
        keep: Callable[[Ints, Floats], None],
    ) -> None:
        """`keep` gets the positions of rows with enough reports, and their estimates."""
        panel, period = cells.panel, cells.panel.calendar.period
        terms, periods = Terms(period, end), self._history(panel, end)
        ages = np.arange(len(periods))[::-1] / period.per_year
        design, recency = terms.design(periods), 0.5 ** (ages / _HALF_LIFE)
        counted, targets = panel.is_count, len(panel.targets)
        # Only revised data is judged anew from each origin.
        is_met_again = panel.revisions is not None

        def fitted(
            values: Floats, rows: Ints, lent: Floats | None
        ) -> tuple[Floats, baseline.Baseline]:
            unit = _unit(values, counted[rows])
            years = (~np.isnan(values)).sum(1) / period.per_year
            scaled = np.ascontiguousarray((values / unit[:, None]).T, np.float32)
            inputs = scaled, design, recency, terms.prior(years, lent), period
            fit = partial(baseline.fit, *inputs)
            return unit, _remembered.of(inputs, fit) if is_met_again else fit()

        @cache
        def lent(target: int) -> Floats | None:
            rows = np.flatnonzero(reported_rows(panel)) * targets + target
            rows = rows[:: 1 + len(rows) // _MOST_LENDERS]
            values = replace(cells, rows=rows).at(periods)
            able = (~np.isnan(values)).sum(1) >= FOR_SEASON * period.per_year
            able &= np.nansum(values, axis=1) > 0
            return fitted(values[able], rows[able], None)[1].coefficients if able.any() else None

        def estimated(block: slice) -> None:
            chunk = cells.only(block)
            values = chunk.at(periods)
            reports = (~np.isnan(values)).sum(1)
            borrows = (reports < FOR_OWN_SEASON * period.per_year) & (len(panel.locations) > 2)
            kinds = np.where(borrows, chunk.rows % targets, -1)
            for kind in np.unique(kinds[reports >= fewest]).tolist():
                at = np.flatnonzero((kinds == kind) & (reports >= fewest))
                fit = fitted(values[at], chunk.rows[at], lent(kind) if kind >= 0 else None)
                keep(block.start + at, _predicted(chunk.only(at), end, *fit, with_evidence))

        label = Message("progress.assessing", "Assessing risk")
        chunks = list(blocks(len(cells.rows), len(periods), THREAD_CELLS))
        run_threads(estimated, chunks, label)

    def _history(self, panel: Panel, end: int) -> Ints:
        """Reaches further back for each year that is skipped."""
        periods = np.arange(end)
        if self.skipped:
            periods = periods[~in_years(panel.calendar, periods, self.skipped)]
        return periods[-round(YEARS * panel.calendar.period.per_year) :]


def _ends(panel: Panel, known: Ints, schedule: Schedule) -> Ints:
    """For each last known period, the first one that its fit leaves out."""
    origin = schedule.reports
    if schedule == _SCHEDULES[panel.calendar.period][0]:
        # From a fixed day, so that an export which drops its oldest rows keeps the same fits.
        origin = int(panel.calendar.indices(np.datetime64("2000-01-01")))
    latest = known - schedule.recent
    return latest - (latest - origin) % schedule.every


def _unit(values: Floats, counted: Bools) -> Floats:
    """What one case is worth, so that the unit of a rate changes nothing."""
    if counted.all():
        return np.ones(len(values))
    smallest = np.where(values > 0, values, np.inf).min(1)
    is_sparse = (values == 0).sum(1) > 0.1 * (~np.isnan(values)).sum(1)
    unit = np.where(is_sparse, smallest, np.nanmean(values, axis=1) / _CASES_IN_A_RATE)
    return np.where(counted, 1, np.where(np.isfinite(unit), unit, 1e-12))


def _predicted(
    cells: Cells, end: int, unit: Floats, fitted: baseline.Baseline, with_evidence: bool
) -> Floats:
    period = cells.panel.calendar.period
    terms = Terms(period, end)
    is_past = (cells.periods == cells.known) & with_evidence
    first = max(end - _WARM_UP[period], 0) if is_past.any() else cells.periods.min()
    periods = np.arange(first, cells.periods.max() + 1)
    design = terms.design(periods)
    means, doubts = fitted.mean(design), fitted.doubt(design)
    mean, doubt = means[cells.periods - first], doubts[cells.periods - first]
    lasting = np.minimum(fitted.drift, baseline.MOST_DRIFT) + fitted.unseen + doubt
    variance = fitted.noise(mean) + lasting * mean**2
    upper, scores = upper_limit(_SCORE, mean, variance), np.full(mean.shape, np.nan)
    upper = np.where(cells.panel.is_count[cells.rows], np.floor(upper + 0.5), upper)
    if is_past.any():
        values = cells.at(periods).T / unit
        scores[is_past] = evidence(values, means, doubts, fitted, period)[
            cells.periods[is_past] - first
        ]
    limits = np.array([lower_limit(_SCORE, mean, variance), mean, upper]) * unit
    # A product's last digits depend on how many periods were asked for at once.
    limits[:2] = limits[:2].astype(np.float32)
    return np.concatenate([limits, scores[None]]).swapaxes(1, 2)
