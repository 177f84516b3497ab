"""Finding the rows of a matrix that are the sums of others."""

from collections.abc import Iterator

import numpy as np

from epivane.core.arrays import Floats, Ints, or_else, sum_observed

_FEWEST_AGREEMENTS = 6
MOST_ROWS = 200
"""Among more, `subsets` does not search."""

_NOISE_LEFT, _FEWEST_TO_TRACK = 0.25, 12


def sections(values: Floats, order: Ints) -> Iterator[tuple[int, int]]:
    """In this order of the rows, each that is the sum of several just after it, and their end."""
    sums = sum_observed(values)[order]
    reached = sums.cumsum()
    ends = np.searchsorted(reached, reached + sums, side="right") - 1
    for head in np.flatnonzero(reached[ends] == reached + sums):
        rows = or_else(values[order[head : max(ends[head], head) + 1]])
        if _is_sum(rows[0], rows[1:]):
            yield int(head), int(ends[head]) + 1


def subsets(values: Floats) -> Iterator[tuple[int, list[int]]]:
    """Each row that is the sum of others anywhere, from the smallest; none is a part twice."""
    if not 2 < len(values) <= MOST_ROWS:
        return
    order = np.argsort(values.sum(1), kind="stable")
    order = order[values[order].any(1)]
    suspects = np.ones(len(order), dtype=bool)
    if 0 < len(order) < values.shape[1]:
        # A sum of smaller rows adds far less than a count's own noise to the space that they span.
        gains = np.abs(np.diag(np.linalg.qr(values[order].T, mode="r")))
        freedom = 1 - np.arange(len(order)) / values.shape[1]
        suspects = gains**2 < _NOISE_LEFT * freedom * values[order].sum(1)
    free = np.ones(len(order), dtype=bool)
    wholes: list[int] = []
    for at in np.flatnonzero(suspects):
        total = values[order[at]]
        fitting = np.flatnonzero(free[:at] & (values[order[:at]] <= total).all(1))
        # `US residents` and `Total` may be equal for years.
        parts = [
            part
            for part in fitting.tolist()
            if part in wholes and (values[order[part]] == total).all()
        ]
        parts = parts or _parts(total, values[order[fitting]], fitting)
        if parts:
            free[parts] = False
            wholes.append(int(at))
            yield int(order[at]), order[parts].tolist()


def tracks(total: Floats, sums: Floats) -> bool:
    """Whether a series shares the very noise of a sum, as no independent count would."""
    if len(total) < _FEWEST_TO_TRACK or total.mean() < 5 or sums.sum() <= 0:
        return False
    is_noisy = np.mean(np.diff(total, 2) ** 2) > 2 * total.mean()
    left = total - sums * total.sum() / sums.sum()
    return bool(is_noisy and np.mean(left**2) < _NOISE_LEFT * total.mean())


def _parts(total: Floats, rows: Floats, positions: np.ndarray) -> list[int]:
    if not 1 < len(rows) < np.count_nonzero(total) - 2 or rows.sum() < 0.9 * total.sum():
        return []
    shares = np.linalg.lstsq(rows.T, total, rcond=None)[0]
    chosen = shares > 0.5
    sums = rows[chosen].sum(0)
    is_close = chosen.sum() > 1 and tracks(total, sums) and total.sum() < 1.05 * sums.sum()
    return positions[chosen].tolist() if is_close or _is_sum(total, rows[chosen]) else []


def _is_sum(total: Floats, parts: Floats) -> bool:
    """It must agree often, and on various numbers, lest that be chance."""
    is_telling = np.count_nonzero(total) >= _FEWEST_AGREEMENTS and parts.any(1).sum() > 1
    return bool(is_telling and (parts.sum(0) == total).all() and len(set(total)) > 2)
