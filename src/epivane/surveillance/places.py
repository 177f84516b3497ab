"""Naming a panel's locations for a reader, and telling totals from their parts."""

import numpy as np

from epivane.core.arrays import Bools
from epivane.core.panel import Panel


def labels(panel: Panel) -> list[str]:
    """Names, with the parent or else the id where names alone would not tell locations apart."""
    return [panel.tree.labels[place.id] for place in panel.locations]


def is_total(panel: Panel) -> Bools:
    """By series: whether its place contains others of the panel."""
    has_parts = np.isin(np.arange(len(panel.locations)), list(panel.tree.rows_with_parts))
    return np.repeat(has_parts, len(panel.targets))
