"""Array types, and operations along the time axis that tolerate missing values."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Dates = NDArray[np.datetime64]

# Few enough to stay in the processor's cache.
_CELLS_PER_BLOCK = 100_000
THREAD_CELLS = 250_000
"""For a block on a thread. With fewer, threads mostly hand each other the interpreter's lock."""


def blocks(rows: int, width: int = 1, cells: int = _CELLS_PER_BLOCK) -> Iterator[slice]:
    """Slices of so many rows of this width. Worked through in turn, they need no large copies."""
    size = max(cells // max(width, 1), 1)
    return (slice(start, start + size) for start in range(0, rows, size))


def sum_observed(values: Floats) -> Floats:
    """As `np.nansum` along the last axis, but copying only the rows that have a gap."""
    sums = np.asarray(values.sum(-1))
    has_gap = np.isnan(sums)
    sums[has_gap] = np.nansum(values[has_gap], axis=-1)
    return sums


def or_else(values: Floats | Bools, default: float = 0) -> Floats:
    """With a default for what is missing; on small arrays, five times as fast as `nan_to_num`."""
    return np.where(np.isnan(values), default, values)


def mean_observed(values: Floats, axis: int | tuple[int, ...] | None = -1) -> Floats:
    """The mean of what is not missing; NaN, without a warning, where nothing is."""
    seen = ~np.isnan(values)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(np.where(seen, values, 0).sum(axis) / seen.sum(axis, dtype=values.dtype))


def median_observed(values: Floats) -> Floats:
    """The median of what is not missing along the last axis; far faster than `np.nanmedian`."""
    ordered = np.sort(values)
    count = (~np.isnan(values)).sum(-1, keepdims=True)
    low = np.take_along_axis(ordered, np.maximum(count - 1, 0) // 2, -1)
    high = np.take_along_axis(ordered, count // 2, -1)
    return np.asarray((low + high)[..., 0] / 2)


def previous_observed(values: Floats) -> Ints:
    """For each period, the index of the latest observation at or before it; -1 if none."""
    positions, missing = np.arange(values.shape[-1], dtype=np.int32), np.isnan(values)
    found, has_gap = np.broadcast_to(positions, values.shape).copy(), missing.any(-1)
    found[has_gap] = np.maximum.accumulate(np.where(missing[has_gap], -1, positions), axis=-1)
    return found


def at_periods(values: Floats, rows: Ints, periods: Ints) -> Floats:
    """The values of these rows at these periods; NaN outside the data."""
    inside = (periods >= 0) & (periods < values.shape[1])
    return np.asarray(np.where(inside, values[rows, periods * inside], np.nan))


def reports_at(values: Floats, rows: Ints, periods: Ints) -> Floats:
    """By row and the periods' own shape. NaN outside the data, and for a correction."""
    inside = (periods >= 0) & (periods < values.shape[1])
    first, last = (
        periods[inside].min(initial=values.shape[1] - 1),
        periods[inside].max(initial=0),
    )
    span = values[rows, first : max(first, last) + 1]
    found: Floats = span.take(periods - first, axis=1, mode="clip").astype(float, copy=False)
    found[(found < 0) | ~inside] = np.nan
    return found


def earlier(values: NDArray[Any], lag: int, before: float = np.nan) -> NDArray[Any]:
    """By (row, period), the value so many periods before. The first have `before`, or False."""
    moved = np.full_like(values, False if values.dtype == bool else before)
    moved[:, lag:] = values[:, : max(values.shape[1] - lag, 0)]
    return moved


def carry_forward(values: Floats) -> Floats:
    """Fill each gap with the observation before it."""
    filled, has_gap = values.copy(), np.isnan(values).any(-1)
    gapped = values[has_gap]
    filled[has_gap] = np.take_along_axis(gapped, np.maximum(previous_observed(gapped), 0), -1)
    return filled


def interpolate(values: Floats) -> Floats:
    """Fill gaps linearly, holding the first and last observation outward; all-missing stays so."""
    filled = values.reshape(-1, values.shape[-1]).copy()
    missing = np.isnan(filled)
    positions = np.arange(filled.shape[1])
    for row in np.flatnonzero(missing.any(1) & ~missing.all(1)):
        seen = ~missing[row]
        filled[row] = np.interp(positions, positions[seen], filled[row, seen])
    return filled.reshape(values.shape)
