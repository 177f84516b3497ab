"""From a panel's versions to its nowcast, by one pass of a small pretrained network."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from epivane.core.arrays import Bools, Floats, Ints
from epivane.core.falls import CHANCE_INCOMPLETE, COLLAPSE, FEWEST_DUE
from epivane.core.nowcasting.evidence import Evidence, evidence
from epivane.core.nowcasting.ladder import Ladder
from epivane.core.nowcasting.nowcast import Nowcast
from epivane.core.nowcasting.prior import onward
from epivane.core.nowcasting.triangle import Triangle
from epivane.core.panel import Panel
from epivane.core.periods import Period
from epivane.core.places.totals import totals_and_parts
from epivane.core.pretrained.network import Weights, forward
from epivane.core.pretrained.weights import load_networks
from epivane.core.quantiles import LEVELS, MEDIAN, from_log, mixture, normal_scores
from epivane.core.revisions import Revisions
from epivane.core.units import as_counts
from epivane.core.work.memo import Memo
from epivane.core.work.workers import one_thread

SHIPPED = Path(__file__).with_name("weights.safetensors")

_FEWEST_PERIODS = {Period.DAY: 14, Period.WEEK: 4, Period.MONTH: 4}
# A period is nowcast while, on average, it is this far from its final value.
_UNSETTLED = 0.01
# In standard deviations of the forecaster's prior.
_SURELY = 4
_LARGE_PART = 0.1
# In weeks, or in months.
_LONGEST_BRIDGED = 3

# A fit, its forecast, the track records and the pages all ask about the same triangles.
_remembered = Memo[Floats](lambda grid: grid.nbytes)


def nowcast_of(panel: Panel) -> Nowcast | None:
    """None unless the panel has earlier versions to learn from, and is as reported."""
    if panel.revisions is None or panel.doubt is not None:
        return None
    grid = _grid(panel, panel.revisions)
    return None if grid is None else Nowcast(panel, grid)


def estimated(panel: Panel) -> Panel:
    """With the nowcast's medians for the latest values; without a nowcast, the panel itself."""
    found = nowcast_of(panel)
    return panel if found is None else found.estimated


def final_quantiles(triangle: Triangle, networks: Sequence[Weights]) -> Floats:
    """By (series, age, level), for the ages that are still changing."""
    if closed := triangle.closed_for:
        return _carried_on(triangle, triangle.rewound(closed), closed, networks)
    if triangle.is_early:
        return _carried_on(triangle, triangle.without_last_period(), 1, networks)
    grid, stalled = _by_network(triangle, networks), triangle.stalled_for
    for length in np.unique(stalled[stalled > 0]).tolist():
        rows = np.flatnonzero(stalled == length)
        if length > _LONGEST_BRIDGED * triangle.period.stride:
            grid[rows, :length] = np.nan
            continue
        part = triangle.only(rows)
        own = _carried_on(part, part.rewound(length), length, networks)
        settled = triangle.now[:, grid.shape[1] : own.shape[1], None]
        grid = np.hstack([grid, np.repeat(settled, len(LEVELS), -1)])
        grid[rows, : own.shape[1]] = own
    return grid


def _carried_on(
    triangle: Triangle, earlier: Triangle, periods: int, networks: Sequence[Weights]
) -> Floats:
    """The last periods, whose reports say nothing, are forecast from the nowcast of the earlier."""
    known = _by_network(earlier, networks)
    ahead = onward(earlier, known, periods)[:, ::-1]
    grid = np.hstack([ahead, known])
    return _from_reported(grid + 0 * triangle.now[:, : grid.shape[1], None], triangle)


def _by_network(triangle: Triangle, networks: Sequence[Weights]) -> Floats:
    triangle = triangle.without_absences().without_slips().without_closures()
    ladder = Ladder.of(triangle)
    unsettled = np.flatnonzero(np.abs(ladder.share[:, 0] - 1).mean(0) > _UNSETTLED)
    ages = max(_FEWEST_PERIODS[triangle.period], unsettled.max(initial=0) + 1)
    found = evidence(triangle, ladder, int(ages))
    context = found.context.reshape(found.unit.size, -1)
    guesses = found.guesses.reshape(len(context), 1, -1)
    errors = np.mean([forward(network, context, guesses) for network in networks], axis=0)
    errors = errors.reshape(*found.unit.shape, -1) * found.unit[..., None]
    logs = found.estimate[..., None].astype(float) + errors
    # A rate from some of the returns is about that from all.
    return _from_reported(
        from_log(logs if triangle.is_rate else _if_stalled(logs, found, triangle)), triangle
    )


def _from_reported(grid: Floats, triangle: Triangle) -> Floats:
    only_grows = not (triangle.then > triangle.since).any()
    return np.maximum(grid, triangle.now[:, : grid.shape[1], None]) if only_grows else grid


def _if_stalled(logs: Floats, found: Evidence, triangle: Triangle) -> Floats:
    """A collapse is mostly a stall, even in a place that has had none.

    The network learned on real counts, which keep such faults for good, and so believes too many.
    """
    fall = found.prior - logs[..., MEDIAN]
    is_due = found.prior - _SURELY * found.spread > np.log1p(FEWEST_DUE * COLLAPSE)
    stalled = is_due & (fall > np.maximum(-np.log(COLLAPSE), _SURELY * found.spread))
    stalled &= ~triangle.kept_coming(logs.shape[1])
    if stalled.any():
        usual = found.prior[stalled, None] + found.spread[stalled, None] * normal_scores()
        logs[stalled] = mixture(usual, logs[stalled], CHANCE_INCOMPLETE)
    return logs


def _shipped_quantiles(triangle: Triangle) -> Floats:
    def made() -> Floats:
        with one_thread():
            return final_quantiles(triangle, load_networks(SHIPPED))

    inputs = repr(triangle.calendar), triangle.is_rate, triangle.then, triangle.now
    return _remembered.of(inputs, made)


def _grid(panel: Panel, revisions: Revisions) -> Floats | None:
    whole, totals = Triangle.of(panel, revisions), totals_and_parts(panel, only_summed=True)
    parts, is_stalled = [], np.zeros(panel.n_series, dtype=bool)
    for rows in _peers(panel):
        is_rate = not panel.is_count[rows[0]]
        if totals and not is_rate:
            _revise_as_the_parts(whole, rows, totals)
        now, factor = as_counts(whole.now[rows], is_rate)
        triangle = replace(whole, is_rate=is_rate, then=whole.then[rows] * factor, now=now)
        if triangle.has_history:
            grid = _shipped_quantiles(triangle) / factor
            is_whole = not is_rate and not (now % 1 > 0).any()
            parts.append((rows, np.rint(grid) if is_whole else grid))
            is_stalled[rows] = not is_rate and (triangle.stalled_for > 0) | triangle.come_in_batches
    if not parts:
        return None
    ages = min(max(grid.shape[1] for _, grid in parts), panel.n_periods)
    latest = panel.values[:, ::-1][:, :ages, None]
    by_age = np.repeat(np.where(latest < 0, np.nan, latest), len(LEVELS), -1).astype(float)
    for rows, grid in parts:
        by_age[rows, : grid.shape[1]] = grid[:, :ages]
    if is_stalled.any():
        _add_up_around(is_stalled, totals, by_age)
    return np.asarray(np.minimum(by_age[:, ::-1], panel.bounds[:, None, None]))


def _revise_as_the_parts(whole: Triangle, rows: Ints, totals: dict[int, Ints]) -> None:
    """In place, and the parts first. A part that came in late, or a slip, revises no total."""
    if not (own := [row for row in rows.tolist() if row in totals]):
        whole.then[rows] = whole.only(rows).without_slips().then
    for total in own:
        parts = whole.only(totals[total])
        is_seen = parts.then + parts.since >= 0
        then, since = (each.sum(0, where=is_seen) for each in (parts.then, parts.since))
        # A part that a version lacks is taken to have been as complete as the others.
        share = np.divide(then, since, out=np.ones_like(then), where=since > 0)
        rest = np.maximum(whole.since[total] - since, 0)
        whole.then[total] = then + rest * np.minimum(share, 1) + 0 * whole.then[total]


def _add_up_around(is_stalled: Bools, totals: dict[int, Ints], grid: Floats) -> None:
    """A total's own versions hide a large part's stalls and batches, so it is the parts' sum."""
    sizes = np.nansum(grid[..., MEDIAN], axis=1)
    for total, parts in totals.items():
        if sizes[parts] @ is_stalled[parts] > _LARGE_PART * sizes[parts].sum():
            grid[total] = np.nansum(grid[parts], axis=0) + 0 * grid[total]


def _peers(panel: Panel) -> list[Ints]:
    """The series that learn from each other: a target's own rows, and its sums at each level."""
    levels = np.array([panel.tree.depth(p.id) if p.summed else -1 for p in panel.locations])
    count = len(panel.targets)
    places = [np.flatnonzero(levels == level) for level in np.unique(levels)]
    return [each * count + target for each in places for target in range(count)]
