"""The one rounding that a number gets on its way to a reader. None takes it across a limit."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from epivane.core.arrays import Bools, Floats
from epivane.core.panel import Panel
from epivane.core.work.memo import once_for_each

_FIGURES = 3
_UNNOTICED = 0.02
_RECENT = 30


@once_for_each
def is_whole(panel: Panel) -> Bools:
    """By series, whether its target counts people, and so has no use for decimals."""
    fractions = (np.nan_to_num(panel.cube[..., -_RECENT:]) % 1 != 0).mean((0, 2))
    # A few stand where a suppressed count was estimated, or a report spread over a gap.
    whole = [
        t.kind == "count" and share < 0.5 for t, share in zip(panel.targets, fractions, strict=True)
    ]
    return np.tile(whole, len(panel.locations))


def rounded(values: Floats, whole: Bools | bool = False, down: bool = False) -> Floats:
    """To a whole number, or else to three figures. `whole` is by row.

    A threshold is rounded `down`, so that a count is above it exactly when it was before.
    """
    values = np.asarray(values, float)
    scale = _scale(values, whole)
    return np.asarray(
        (np.floor(values * scale + 1e-7) if down else np.rint(values * scale)) / scale + 0
    )


def threshold_beside(threshold: Floats, judged: Floats, above: Bools, whole: Bools) -> Floats:
    """Rounded so that the rounded value beside it is higher if, and only if, it is `above`."""
    shown, value = rounded(threshold, whole, down=True), rounded(judged, whole)
    just_under = np.maximum(rounded(value - 1 / _scale(value, whole), whole), 0)
    wrong = np.where(above, value <= shown, value > shown)
    return np.where(wrong, np.where(above, just_under, value), shown)


def per_head(values: Floats) -> Floats:
    """An incidence: 123, 12.3, 1.2 or 0.12, and never zero unless it is."""
    coarse = np.where(values >= 100, values.round(), values.round(1))
    return np.where(values >= 1, coarse, np.where(values >= 0.01, values.round(2), rounded(values)))


def is_moved(estimate: Floats, reported: Floats) -> Bools:
    """Whether a nowcast differs enough from the reports to be worth a reader's notice."""
    return np.asarray(np.abs(estimate - reported) > _UNNOTICED * np.abs(reported))


def percent(share: pl.Expr, limits: Iterable[float] = ()) -> pl.Expr:
    """To a whole per cent, on the same side of every limit as before."""
    nearest = share.round(2)
    for limit in limits:
        under = np.ceil(limit * 100 - 1e-7) / 100 - 0.01
        nearest = (
            pl.when((share < limit) & (nearest >= limit)).then(round(under, 2)).otherwise(nearest)
        )
    return nearest


def _scale(values: Floats, whole: Bools | bool) -> Floats:
    size = np.floor(np.log10(np.abs(np.nan_to_num(values)) + 1e-12))
    decimals = np.clip(_FIGURES - 1 - size, 0, 10)
    return np.asarray(10 ** np.where(np.asarray(whole).T, 0, decimals.T).T)
